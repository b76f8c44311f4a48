//! How near two spellings are.

/// The number of slips between `typed` and `word`, if it is few enough for a word of that length.
pub fn slips(typed: &[char], word: &str) -> Option<usize> {
    let allowed = match typed.len() {
        0..=3 => return None,
        4..=6 => 1,
        _ => 2,
    };
    if word.chars().count().abs_diff(typed.len()) > allowed {
        return None;
    }
    Some(distance(typed, &word.chars().collect::<Vec<_>>())).filter(|slips| (1..=allowed).contains(slips))
}

/// Edit distance in which swapping two neighbours is one edit.
fn distance(a: &[char], b: &[char]) -> usize {
    let mut rows: [Vec<usize>; 3] = std::array::from_fn(|_| (0..=b.len()).collect());
    for i in 0..a.len() {
        rows.rotate_left(1);
        let [before_last, last, row] = &mut rows;
        row[0] = i + 1;
        for j in 0..b.len() {
            row[j + 1] = (last[j] + usize::from(a[i] != b[j])).min(last[j + 1] + 1).min(row[j] + 1);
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
    fn longer_words_may_have_more_slips() {
        let slips = |typed: &str, word| super::slips(&typed.chars().collect::<Vec<_>>(), word);
        assert_eq!(slips("ferry", "ferry"), None);
        assert_eq!(slips("frery", "ferry"), Some(1));
        assert_eq!(slips("farri", "ferry"), None);
        assert_eq!(slips("harpsicort", "harpsichord"), Some(2));
    }
}
