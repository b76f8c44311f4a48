//! How near two spellings are.

#[doc(hidden)]
pub use crate::compat::spelling::*;

/// The number of edits between `typed` and `word`, if it is few enough for a word of that length.
pub fn edit_distance(typed: &[char], word: &str) -> Option<usize> {
    let allowed = match typed.len() {
        0..=3 => return None,
        4..=6 => 1,
        _ => 2,
    };
    if word.chars().count().abs_diff(typed.len()) > allowed {
        return None;
    }
    Some(distance(typed, &word.chars().collect::<Vec<_>>()))
        .filter(|edits| (1..=allowed).contains(edits))
}

/// Edit distance in which swapping two neighbours is one edit.
fn distance(a: &[char], b: &[char]) -> usize {
    let mut rows: [Vec<usize>; 3] = std::array::from_fn(|_| (0..=b.len()).collect());
    for i in 0..a.len() {
        rows.rotate_left(1);
        let [before_last, last, row] = &mut rows;
        row[0] = i + 1;
        for j in 0..b.len() {
            row[j + 1] = (last[j] + usize::from(a[i] != b[j]))
                .min(last[j + 1] + 1)
                .min(row[j] + 1);
            if i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j] {
                row[j + 1] = row[j + 1].min(before_last[j - 1] + 1);
            }
        }
    }
    rows[2][b.len()]
}

#[cfg(test)]
mod tests {
    #[test]
    fn longer_words_may_have_more_edits() {
        let edits =
            |typed: &str, word| super::edit_distance(&typed.chars().collect::<Vec<_>>(), word);
        assert_eq!(edits("ferry", "ferry"), None);
        assert_eq!(edits("frery", "ferry"), Some(1));
        assert_eq!(edits("farri", "ferry"), None);
        assert_eq!(edits("harpsicort", "harpsichord"), Some(2));
    }
}
