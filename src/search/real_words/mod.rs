//! Whether a word is English. One that is, and that no document has, is absent and not misspelt.

mod filter;

static FILTER: &[u8; filter::BYTES] = include_bytes!(concat!(env!("OUT_DIR"), "/real-words.bin"));

/// For a word in lower case, of four letters or more.
pub fn is_real_word(word: &str) -> bool {
    filter::bits(word).all(|(byte, mask)| FILTER[byte] & mask != 0)
}
