//! What each distinct token came to. It is asked once for every token of every document, so short tokens lie in the
//! table itself: a `HashMap<String, _>` spends most of indexing on hashing and on following pointers.

use foldhash::HashMap;

const LONGEST_INLINE: usize = 16;

pub struct TokenTable {
    /// Open addressing. Its length is a power of two, and it is at most half full.
    slots: Vec<Slot>,
    filled: usize,
    long: HashMap<Box<str>, u32>,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    packed: [u64; 2],
    /// 0 in an empty slot.
    length: u32,
    value: u32,
}

/// The first and the last bytes, which overlap. With the length they tell the token.
#[inline(always)]
fn packed(bytes: &[u8]) -> [u64; 2] {
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        [u64::from_le_bytes(first), u64::from_le_bytes(last)]
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        [
            u32::from_le_bytes(first).into(),
            u32::from_le_bytes(last).into(),
        ]
    } else {
        [
            u64::from(bytes[0]) << 8 | u64::from(bytes[bytes.len() / 2]),
            bytes[bytes.len() - 1].into(),
        ]
    }
}

impl Default for TokenTable {
    fn default() -> Self {
        Self {
            slots: vec![Slot::default(); 256],
            filled: 0,
            long: HashMap::default(),
        }
    }
}

impl TokenTable {
    /// The slot that holds the token, or the empty one where it belongs.
    #[inline(always)]
    fn position(&self, [first, last]: [u64; 2], length: u32) -> usize {
        let hash = (first.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29) ^ last)
            .wrapping_mul(0xD6E8_FEB8_6659_FD93);
        let mut at = (hash >> (64 - self.slots.len().trailing_zeros())) as usize;
        loop {
            let slot = &self.slots[at];
            if (slot.packed[0] == first && slot.packed[1] == last && slot.length == length)
                || slot.length == 0
            {
                return at;
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    #[inline(always)]
    pub fn get(&self, token: &str) -> Option<u32> {
        if token.is_empty() || token.len() > LONGEST_INLINE {
            return self.long.get(token).copied();
        }
        let slot = &self.slots[self.position(packed(token.as_bytes()), token.len() as u32)];
        (slot.length != 0).then_some(slot.value)
    }

    pub fn insert(&mut self, token: &str, value: u32) {
        if token.is_empty() || token.len() > LONGEST_INLINE {
            self.long.insert(token.into(), value);
            return;
        }
        self.filled += 1;
        if self.filled * 2 > self.slots.len() {
            let larger = vec![Slot::default(); self.slots.len() * 2];
            std::mem::replace(&mut self.slots, larger)
                .into_iter()
                .filter(|slot| slot.length != 0)
                .for_each(|slot| self.place(slot));
        }
        self.place(Slot {
            packed: packed(token.as_bytes()),
            length: token.len() as u32,
            value,
        });
    }

    fn place(&mut self, slot: Slot) {
        let at = self.position(slot.packed, slot.length);
        self.slots[at] = slot;
    }
}
