//! Sentence boundaries, good enough to cut passages and to quote from them.

use std::ops::Range;

const ABBREVIATIONS: [&str; 14] = [
    "Mr", "Mrs", "Ms", "Dr", "St", "Mt", "No", "Fig", "Prof", "vs", "al", "Jr", "Inc", "approx",
];

/// Ranges that together cover `text`, each a sentence with the space that follows it.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut start = 0;
    for (at, character) in text.char_indices() {
        if at < start || !matches!(character, '.' | '!' | '?' | '。' | '！' | '？' | '\n') {
            continue;
        }
        let closed = text[at + character.len_utf8()..]
            .trim_start_matches(|next| "\"'”’」』）)]*".contains(next));
        let next = closed.trim_start();
        let gap = &closed[..closed.len() - next.len()];
        let ends = match character {
            '\n' => {
                gap.contains('\n')
                    || starts_block(next)
                    || starts_block(text[start..at].trim_start())
            }
            '.' | '!' | '?' => {
                !gap.is_empty()
                    && !next.starts_with(char::is_lowercase)
                    && !is_abbreviation(&text[start..at])
            }
            _ => true,
        };
        if ends {
            let end = text.len() - next.len();
            ranges.push(start..end);
            start = end;
        }
    }
    if start < text.len() {
        ranges.push(start..text.len());
    }
    ranges
}

/// Whether a line is a heading, a table row or a list item.
pub(crate) fn starts_block(line: &str) -> bool {
    let after_number = line.trim_start_matches(|character: char| character.is_ascii_digit());
    line.starts_with(['#', '|'])
        || ["- ", "* ", "```"]
            .iter()
            .any(|marker| line.starts_with(marker))
        || (after_number.len() < line.len() && after_number.starts_with(". "))
}

/// Whether a full stop after `before` belongs to an initial, an abbreviation or a list number.
fn is_abbreviation(before: &str) -> bool {
    let word = before
        .rsplit(|character: char| !character.is_alphanumeric())
        .next()
        .unwrap_or_default();
    let is_initial =
        word.len() == 1 && !word.starts_with(|character: char| character.is_ascii_digit());
    is_initial
        || ABBREVIATIONS.contains(&word)
        || before
            .trim_start()
            .bytes()
            .all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<&str> {
        sentences(text)
            .into_iter()
            .map(|range| text[range].trim())
            .collect()
    }

    #[test]
    fn initials_decimals_and_wrapped_lines_do_not_end_a_sentence() {
        assert_eq!(
            split("Dr. J. Lee paid\n3.5 euros. \"Why?\" She left."),
            ["Dr. J. Lee paid\n3.5 euros.", "\"Why?\"", "She left."]
        );
    }

    #[test]
    fn chinese_stops_and_list_items_do() {
        assert_eq!(
            split("他说：“好。”然后走了！\n1. one\n2. two"),
            ["他说：“好。”", "然后走了！", "1. one", "2. two"]
        );
    }
}
