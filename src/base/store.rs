//! Where bytes are kept: IndexedDB in a browser, memory elsewhere.

use crate::base::finding::Result;
use futures::future::LocalBoxFuture;
use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

pub type Bytes = Rc<[u8]>;

/// A key-value store with atomic commits.
pub trait Store {
    /// The value of each key, in order.
    fn get<'a>(&'a self, keys: &'a [String]) -> LocalBoxFuture<'a, Result<Vec<Option<Bytes>>>>;

    /// The values of the keys that start with `prefix`, in key order.
    fn list<'a>(&'a self, prefix: &'a str) -> LocalBoxFuture<'a, Result<Vec<Bytes>>>;

    /// Applies all of the commit or none of it. `false` means that its expectation did not hold.
    fn commit<'a>(&'a self, commit: &'a Commit) -> LocalBoxFuture<'a, Result<bool>>;
}

/// Where published files are read from: a static host in a browser, a folder elsewhere.
pub trait Host {
    /// A file that can change under its name must be `fresh`. An absent one is [`crate::base::finding::Code::NotFound`].
    fn fetch<'a>(&'a self, url: &'a str, fresh: bool) -> LocalBoxFuture<'a, Result<Bytes>>;
}

impl dyn Store {
    pub async fn get_one(&self, key: String) -> Result<Option<Bytes>> {
        Ok(self.get(&[key]).await?.pop().flatten())
    }

    pub async fn put(&self, key: String, value: &[u8]) -> Result<()> {
        self.commit(&Commit {
            put: vec![(key, value.into())],
            ..Commit::default()
        })
        .await
        .map(drop)
    }
}

/// Changes that happen together: the deletions first, then the puts.
#[derive(Default)]
pub struct Commit {
    /// A key and the value that it must still have. This is how tabs take turns: unlike Web Locks, it also works on
    /// a plain-HTTP classroom network.
    pub expect: Option<(String, Option<Bytes>)>,
    pub delete_prefixes: Vec<String>,
    pub delete: Vec<String>,
    pub put: Vec<(String, Bytes)>,
}

#[derive(Default)]
pub struct MemoryStore {
    pub entries: RefCell<BTreeMap<String, Bytes>>,
}

impl Store for MemoryStore {
    fn get<'a>(&'a self, keys: &'a [String]) -> LocalBoxFuture<'a, Result<Vec<Option<Bytes>>>> {
        Box::pin(async move {
            Ok(keys
                .iter()
                .map(|key| self.entries.borrow().get(key).cloned())
                .collect())
        })
    }

    fn list<'a>(&'a self, prefix: &'a str) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        Box::pin(async move {
            let entries = self.entries.borrow();
            Ok(entries
                .iter()
                .filter(|(key, _)| key.starts_with(prefix))
                .map(|(_, value)| value.clone())
                .collect())
        })
    }

    fn commit<'a>(&'a self, commit: &'a Commit) -> LocalBoxFuture<'a, Result<bool>> {
        Box::pin(async move {
            let mut entries = self.entries.borrow_mut();
            if commit
                .expect
                .as_ref()
                .is_some_and(|(key, value)| entries.get(key) != value.as_ref())
            {
                return Ok(false);
            }
            for prefix in &commit.delete_prefixes {
                entries.retain(|key, _| !key.starts_with(prefix));
            }
            for key in &commit.delete {
                entries.remove(key);
            }
            entries.extend(commit.put.iter().cloned());
            Ok(true)
        })
    }
}
