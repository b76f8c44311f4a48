//! A shard: a run of the sorted term dictionary with its postings, read where it lies.
//!
//! ```text
//! shard    = count:u32  end:u32 × count  entry × count        (little-endian; ends count from the first entry)
//! entry    = key length:u8  key  is a word:u8  posting …
//! posting  = varint(gap << 1 | frequency == 1)  [varint(frequency)]
//! ```
//! Every read is bounds-checked, so foreign bytes give wrong answers at worst.

/// Small enough to fetch for one word, large enough that there are not too many.
const SHARD_BYTES: usize = 24 * 1024;

#[derive(Clone, Copy, Default)]
pub struct Entry<'a> {
    pub key: &'a [u8],
    /// Whether some document spells a word exactly like this key's term.
    pub is_word: bool,
    pub postings: &'a [u8],
}

/// Packs entries, sorted by key, into shards. Each comes with its first key.
pub fn write<'a>(entries: impl Iterator<Item = Entry<'a>>) -> Vec<(Vec<u8>, Vec<u8>)> {
    write_sized(entries, SHARD_BYTES)
}

pub(crate) fn write_sized<'a>(
    entries: impl Iterator<Item = Entry<'a>>,
    shard_bytes: usize,
) -> Vec<(Vec<u8>, Vec<u8>)> {
    let mut shards = Vec::new();
    let mut entries = entries.peekable();
    while let Some(first_key) = entries.peek().map(|entry| entry.key.to_vec()) {
        let mut ends = Vec::new();
        let mut body = Vec::new();
        // Keys that open with a control character are no terms, and are read at other times.
        let family = |key: &[u8]| key.first().map(|&first| first.min(b' '));
        while let Some(entry) = entries.next_if(|next| {
            let fits = body.len() + next.postings.len() < shard_bytes;
            body.is_empty() || (fits && family(next.key) == family(&first_key))
        }) {
            body.push(entry.key.len() as u8);
            body.extend_from_slice(entry.key);
            body.push(entry.is_word.into());
            body.extend_from_slice(entry.postings);
            ends.extend_from_slice(&(body.len() as u32).to_le_bytes());
        }
        shards.push((
            first_key,
            [&(ends.len() as u32 / 4).to_le_bytes()[..], &ends, &body].concat(),
        ));
    }
    shards
}

#[derive(Clone, Copy, Default)]
pub struct Shard<'a> {
    ends: &'a [[u8; 4]],
    body: &'a [u8],
}

impl<'a> Shard<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let read = || {
            let (count, rest) = bytes.split_first_chunk()?;
            let (ends, body) =
                rest.split_at_checked((u32::from_le_bytes(*count) as usize).checked_mul(4)?)?;
            Some(Self {
                ends: ends.as_chunks().0,
                body,
            })
        };
        read().unwrap_or_default()
    }

    fn entry(self, index: usize) -> Option<Entry<'a>> {
        let end = |index: usize| {
            self.ends
                .get(index)
                .map(|end| u32::from_le_bytes(*end) as usize)
        };
        let start = if index == 0 { 0 } else { end(index - 1)? };
        let (&key_length, rest) = self.body.get(start..end(index)?)?.split_first()?;
        let (key, rest) = rest.split_at_checked(key_length.into())?;
        let (&is_word, postings) = rest.split_first()?;
        Some(Entry {
            key,
            is_word: is_word != 0,
            postings,
        })
    }

    /// The entries whose keys start with `prefix`. A whole key is the prefix of itself alone.
    pub fn starting_with(self, prefix: &'a [u8]) -> impl Iterator<Item = Entry<'a>> {
        let mut low = 0;
        let mut high = self.ends.len();
        while low < high {
            let middle = low.midpoint(high);
            if self.entry(middle).unwrap_or_default().key < prefix {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        (low..)
            .map_while(move |index| self.entry(index))
            .take_while(move |entry| entry.key.starts_with(prefix))
    }
}

#[inline(always)]
pub fn write_posting(out: &mut Vec<u8>, gap: u32, frequency: u32) {
    write_varint(out, gap << 1 | u32::from(frequency == 1));
    if frequency != 1 {
        write_varint(out, frequency);
    }
}

/// Calls `visit` with each passage and how often the term stands in it.
#[inline(always)]
pub fn read_postings(mut bytes: &[u8], mut visit: impl FnMut(u32, u32)) {
    let mut passage = 0_u32;
    while !bytes.is_empty() {
        let head = read_varint(&mut bytes);
        passage = passage.wrapping_add(head >> 1);
        visit(
            passage,
            if head & 1 == 1 {
                1
            } else {
                read_varint(&mut bytes)
            },
        );
    }
}

#[inline(always)]
fn write_varint(out: &mut Vec<u8>, mut value: u32) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

#[inline(always)]
fn read_varint(bytes: &mut &[u8]) -> u32 {
    let mut value = 0;
    let mut shift = 0_u32;
    while let [byte, rest @ ..] = *bytes {
        *bytes = rest;
        value |= u32::from(byte & 0x7F).wrapping_shl(shift);
        if *byte < 0x80 {
            break;
        }
        shift = shift.wrapping_add(7);
    }
    value
}
