//! The telling words of a short text, for matching questions, notes and tools to each other.
//!
//! This is cruder than the search analyzer, which the page does not carry.

use crate::text::script::Script;

const STOP_WORDS: &str = "a about after all also am an and any are as at be been before between but by can could d did do does each find \
    for from get give gives had has have he her his how i if in into is it its just know let like ll look m many may me much \
    my need no not now of on one or our out please re return right returns s shall she should show so some such t tell than that the \
    their them then there these they this those to up us use used ve want was we were what whats when where which who whom \
    whose why will with would you your";
/// Longer ones first, since these are cut out in order.
const UNSPACED_STOP_WORDS: &str = "怎么样 为什么 有没有 告诉我 是不是 什么 怎么 怎样 如何 哪些 哪个 哪里 多少 是否 请问 一下 帮我 可以 我们 \
    查询 查看 现在 明天 后天 还有 的 了 是 吗 呢 吧 啊 请 我 你 在 有 和 与 从 到 去 把 给 想 要 查 谁 这 那 会 对";
const MOST_CHARS: usize = 4_000;

pub fn is_unspaced(character: char) -> bool {
    Script::of(character).is_some_and(Script::is_unspaced)
}

/// Whether `word` is one of the words of `list`.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ')
        .any(|known| known.eq_ignore_ascii_case(word))
}

pub fn is_stop_word(word: &str) -> bool {
    is_among(word, STOP_WORDS)
}

/// Whether a text has one of `cues`, which are parted by `|`. A cue in Latin letters must stand as whole words.
pub fn has_cue(text: &str, cues: &str) -> bool {
    let spaced = format!(" {} ", runs(text).join(" ").to_lowercase());
    cues.split('|').any(|cue| {
        if cue.is_ascii() {
            spaced.contains(&format!(" {cue} "))
        } else {
            spaced.contains(cue)
        }
    })
}

/// The stretches of letters and digits, parted also where a script without spaces begins or ends, and in camelCase.
pub fn runs(text: &str) -> Vec<&str> {
    let mut runs = Vec::new();
    let mut start = 0;
    let mut last = ' ';
    let text = &text[..text
        .char_indices()
        .nth(MOST_CHARS)
        .map_or(text.len(), |(end, _)| end)];
    for (at, character) in text.char_indices().chain([(text.len(), ' ')]) {
        let turns = is_unspaced(character) != is_unspaced(last)
            || (last.is_lowercase() && character.is_uppercase());
        if turns || !character.is_alphanumeric() || !last.is_alphanumeric() {
            if last.is_alphanumeric() {
                runs.push(&text[start..at]);
            }
            start = at;
        }
        last = character;
    }
    runs
}

/// The text with spaces for its Chinese function words.
pub fn without_function_words(text: &str) -> String {
    let text = crate::base::phrase::shortened(text, MOST_CHARS);
    if text.is_ascii() {
        return text;
    }
    UNSPACED_STOP_WORDS
        .split(' ')
        .fold(text, |text, word| text.replace(word, " "))
}

/// Distinct stems, and for scripts without spaces pairs of characters.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    let mut add = |term: String| terms.extend((!terms.contains(&term)).then_some(term));
    for run in runs(&without_function_words(text)) {
        if run.starts_with(is_unspaced) {
            let characters: Vec<_> = run.chars().collect();
            for pair in characters.windows(characters.len().min(2)) {
                add(pair.iter().collect());
            }
        } else if !is_stop_word(run) {
            add(stem(&run.to_lowercase()).to_owned());
        }
    }
    terms
}

fn stem(mut word: &str) -> &str {
    for endings in [
        &["ies", "s"][..],
        &["ility", "ation", "ing", "ate", "le", "ed", "e", "y"],
    ] {
        let shorter = endings
            .iter()
            .find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() >= 3));
        word = shorter.filter(|_| !word.ends_with("ss")).unwrap_or(word);
    }
    word
}

/// How many of `terms` are among `others`.
pub fn shared(terms: &[String], others: &[String]) -> usize {
    terms.iter().filter(|term| others.contains(term)).count()
}

#[cfg(test)]
mod tests {
    use super::terms;

    #[test]
    fn forms_of_a_word_meet() {
        assert_eq!(
            terms("Which cities are available for booking flights?"),
            terms("city_availability bookFlight")
        );
        assert_eq!(
            terms("乌鲁木齐的天气怎么样"),
            ["乌鲁", "鲁木", "木齐", "天气"]
        );
    }
}
