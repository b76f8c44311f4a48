//! A Bloom filter of words. The build script writes it with this same file.

/// Nine bits for each of 177,000 words, so that one slip in seventy is taken for a word.
pub const BYTES: usize = 200_000;
const PROBES: u64 = 7;

/// The bits that stand for a word, each as a byte's position and a mask.
pub fn bits(word: &str) -> impl Iterator<Item = (usize, u8)> {
    (0..PROBES).map(|seed| {
        let bit = xxhash_rust::xxh3::xxh3_64_with_seed(word.as_bytes(), seed) % (8 * BYTES as u64);
        (bit as usize / 8, 1 << (bit % 8))
    })
}
