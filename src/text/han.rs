//! Traditional Chinese as Simplified.

/// Sorted pairs of three-byte characters, written by `.dev/write-han-folds.mjs` from Unicode's data.
const HAN_FOLDS: &[[u8; 6]] = include_bytes!("han_folds.txt").as_chunks().0;

/// The Simplified form of a character, or the ordinary character for a radical that looks like it.
pub fn fold_han(character: char) -> char {
    let mut buffer = [0; 4];
    character.encode_utf8(&mut buffer);
    let key = |bytes: &[u8]| u32::from_be_bytes([0, bytes[0], bytes[1], bytes[2]]);
    HAN_FOLDS
        .binary_search_by_key(&key(&buffer), |pair| key(pair))
        .ok()
        .and_then(|index| str::from_utf8(&HAN_FOLDS[index][3..]).ok()?.chars().next())
        .unwrap_or(character)
}
