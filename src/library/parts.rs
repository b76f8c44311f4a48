//! Immutable parts, named by their content and cached in memory.

use crate::base::{
    finding::{Finding, Result},
    store::{Bytes, Host, Store},
};
use foldhash::HashMap;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{cell::RefCell, cmp::Reverse, collections::BinaryHeap, fmt, rc::Rc};
use xxhash_rust::xxh3::xxh3_128;

/// Room for the text and index of about 200,000 passages. Beyond it, the parts unused for longest are let go.
const CACHE_BYTES: usize = 400 << 20;

/// Larger parts are pieces of original files, which are read once and shown.
const LARGEST_CACHED: usize = 7_000_000;

/// The XXH3-128 hash of a part, which is both its name and its checksum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct PartId(u128);

impl PartId {
    pub fn of(bytes: &[u8]) -> Self {
        Self(xxh3_128(bytes))
    }

    pub fn to_bytes(self) -> [u8; 16] {
        self.0.to_be_bytes()
    }
}

impl fmt::Display for PartId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:032x}", self.0)
    }
}

impl From<PartId> for String {
    fn from(id: PartId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for PartId {
    type Error = std::num::ParseIntError;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        u128::from_str_radix(&hex, 16).map(Self)
    }
}

/// Parts at hand, whether loaded or newly made.
#[derive(Default)]
pub struct PartSet(pub HashMap<PartId, Bytes>);

impl PartSet {
    pub fn get(&self, id: PartId) -> &[u8] {
        self.0.get(&id).map_or(&[], |bytes| bytes)
    }

    pub fn add(&mut self, bytes: &[u8]) -> PartId {
        let id = PartId::of(bytes);
        self.0.insert(id, bytes.into());
        id
    }

    pub fn add_encoded(&mut self, value: &impl Serialize) -> PartId {
        // Writing plain structs to a vector has no way to fail.
        self.add(&postcard::to_allocvec(value).unwrap_or_default())
    }
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(Finding::damaged)
}

pub struct Parts {
    pub store: Rc<dyn Store>,
    pub prefix: String,
    pub host: Option<Rc<dyn Host>>,
    /// The URL of the pack beside which the parts are that the store lacks.
    pub published_at: RefCell<Option<String>>,
    cache: RefCell<Cache>,
}

#[derive(Default)]
struct Cache {
    /// Each part with the turn in which it was last used.
    parts: HashMap<PartId, (Bytes, u64)>,
    bytes: usize,
    turn: u64,
}

impl Parts {
    pub fn new(store: Rc<dyn Store>, prefix: String) -> Self {
        Self {
            store,
            prefix,
            host: None,
            published_at: RefCell::default(),
            cache: RefCell::default(),
        }
    }

    pub fn key(&self, id: PartId) -> String {
        format!("{}{id}", self.prefix)
    }

    /// Fetches what is not cached in one request, and checks it.
    pub async fn load(&self, ids: impl IntoIterator<Item = PartId>) -> Result<PartSet> {
        let mut loaded = PartSet::default();
        let missing = self.cache.borrow_mut().take_into(ids, &mut loaded);
        if missing.is_empty() {
            Ok(loaded)
        } else {
            Box::pin(self.load_missing(missing, loaded)).await
        }
    }

    /// Apart from [`Self::load`], so that its code is not repeated for each kind of iterator.
    async fn load_missing(&self, mut missing: Vec<PartId>, mut loaded: PartSet) -> Result<PartSet> {
        missing.sort_unstable();
        missing.dedup();
        let absent = self.read_stored(&missing, &mut loaded).await?;
        if !absent.is_empty() {
            let url = self
                .published_at
                .borrow()
                .clone()
                .ok_or_else(|| Finding::damaged(absent[0]))?;
            let fetched = self.fetch(&url, &absent).await?;
            // With no room to store them, they are only fetched again next time.
            let _ = self.put(&fetched).await;
            loaded.0.extend(fetched.0);
        }
        self.keep(&loaded);
        Ok(loaded)
    }

    /// Adds the parts that are stored and sound to `loaded`, and returns the others.
    pub async fn read_stored(&self, ids: &[PartId], loaded: &mut PartSet) -> Result<Vec<PartId>> {
        let keys = ids.iter().map(|&id| self.key(id)).collect::<Vec<_>>();
        let mut absent = Vec::new();
        for (&id, bytes) in ids.iter().zip(self.store.get(&keys).await?) {
            match bytes.filter(|bytes| PartId::of(bytes) == id) {
                Some(bytes) => drop(loaded.0.insert(id, bytes)),
                None => absent.push(id),
            }
        }
        Ok(absent)
    }

    pub fn keep(&self, parts: &PartSet) {
        let cache = &mut *self.cache.borrow_mut();
        for (&id, bytes) in parts
            .0
            .iter()
            .filter(|(_, bytes)| bytes.len() <= LARGEST_CACHED)
        {
            if cache
                .parts
                .insert(id, (bytes.clone(), cache.turn))
                .is_none()
            {
                cache.bytes += bytes.len();
            }
        }
        if cache.bytes > CACHE_BYTES {
            let mut oldest_first: BinaryHeap<_> = cache
                .parts
                .iter()
                .map(|(&id, &(_, turn))| Reverse((turn, id)))
                .collect();
            while cache.bytes > CACHE_BYTES / 4 * 3
                && let Some(Reverse((_, id))) = oldest_first.pop()
            {
                cache.forget(id);
            }
        }
    }

    pub fn forget(&self, id: PartId) {
        self.cache.borrow_mut().forget(id);
    }

    pub fn forget_all(&self) {
        self.cache.take();
    }
}

impl Cache {
    /// Copies the cached parts into `loaded`, and returns the others.
    fn take_into(
        &mut self,
        ids: impl IntoIterator<Item = PartId>,
        loaded: &mut PartSet,
    ) -> Vec<PartId> {
        self.turn += 1;
        let mut is_missing = |id: &PartId| {
            let Some((bytes, used)) = self.parts.get_mut(id) else {
                return true;
            };
            *used = self.turn;
            loaded.0.insert(*id, bytes.clone());
            false
        };
        ids.into_iter().filter(|id| is_missing(id)).collect()
    }

    fn forget(&mut self, id: PartId) {
        self.bytes -= self.parts.remove(&id).map_or(0, |(bytes, _)| bytes.len());
    }
}
