//! A question or a reply that makes no sense without what came before it.

use super::{
    cues::Cues,
    words::{is_stop_word, is_unspaced, runs, terms},
};

const PRONOUNS: Cues = Cues(&[
    "it", "its", "they", "them", "their", "he", "she", "him", "his", "her", "它", "他", "她",
    "这个", "那个", "那里", "那边", "那儿",
]);
/// These point back only where no noun follows them: "how much is that?", but not "is there a sauna?".
const POINTERS: [&str; 7] = ["that", "this", "those", "these", "there", "one", "ones"];
const GOES_ON: Cues = Cues(&[
    "and",
    "but",
    "also",
    "or",
    "what about",
    "how about",
    "what if",
    "那",
    "还有",
]);
/// Where "it" stands for nothing.
const EMPTY_IT: Cues = Cues(&[
    "is it possible",
    "is it safe to",
    "is it ok to",
    "it take to",
    "it cost to",
    "time is it",
    "it rain",
    "it snow",
    "其它",
    "其他",
]);
/// With more telling words than this, a question has its own subject.
const MOST_TERMS: usize = 3;

/// The question, followed in brackets by its subject if it has none of its own. `previous` was made the same way.
pub fn joined(question: &str, previous: &str) -> String {
    if !leans(question) {
        return question.to_owned();
    }
    // A second follow-up has the subject of the first, which may have brought its own.
    let subject = previous
        .strip_suffix(')')
        .and_then(|inside| inside.rsplit_once(" ("));
    let subject = subject
        .filter(|(own, _)| leans(own))
        .map_or(
            previous,
            |(own, subject)| if has_no_subject(own) { subject } else { own },
        );
    format!("{question} ({subject})")
}

/// Whether it leans on the last question and brings no subject in its place, as "what about the bus?" does.
pub fn has_no_subject(question: &str) -> bool {
    const QUALIFIES: Cues = Cues(&[
        "and for",
        "and at",
        "and on",
        "and how",
        "and when",
        "and what does",
        "what about for",
        "what about at",
        "what about on",
    ]);
    let is_new = (GOES_ON.begins(question) || question.contains('呢'))
        && !QUALIFIES.begins(question)
        && !PRONOUNS.are_in(question);
    is_bare(question) || (leans(question) && !is_new)
}

/// Whether a statement takes its subject from the question: "Yes, but only on a lead", "It is free".
pub fn is_reply(statement: &str) -> bool {
    #[rustfmt::skip]
    const OPENS: Cues = Cues(&[
        "yes", "no", "not", "only", "just", "you", "that", "this", "是的", "是，", "对", "不", "可以", "能", "要", "需要",
        "只", "你", "您", "请",
    ]);
    OPENS.begins(statement) || PRONOUNS.begins(statement)
}

/// Chinese leaves the pronoun out: 那要多少钱？
fn is_bare(question: &str) -> bool {
    const ASKS: [&str; 9] = [
        "多少钱",
        "多长时间",
        "多久",
        "几点开门",
        "几点关门",
        "几点",
        "怎么走",
        "贵",
        "收费",
    ];
    let rest = ASKS
        .iter()
        .fold(question.to_owned(), |rest, words| rest.replace(words, " "));
    rest != question && terms(&rest).is_empty()
}

fn leans(question: &str) -> bool {
    let words = runs(question);
    let count = terms(question).len();
    let goes_on = GOES_ON.begins(question)
        || (count <= 1 && question.trim_end_matches(['?', '？']).ends_with('呢'));
    let ends_pointing = words.last().is_some_and(|last| Cues(&POINTERS).has(last));
    let has_inner_pointer = words.windows(2).any(|pair| {
        Cues(&["that", "this"]).has(pair[0])
            && (is_stop_word(pair[1]) || Cues(&["cost", "mean", "take", "work"]).has(pair[1]))
    });
    let has_pronoun = PRONOUNS.are_in(question) && !EMPTY_IT.are_in(question);
    // In "Kyoto and its temples" the pronoun has its noun.
    let has_name = words
        .iter()
        .skip(1)
        .any(|word| word.starts_with(char::is_uppercase) && !is_stop_word(word));
    // Chinese has about two terms for each word.
    let most = if question.contains(is_unspaced) {
        MOST_TERMS + 2
    } else {
        MOST_TERMS
    };
    let is_long = words.len() > 8;
    let points_back = !is_long && (has_pronoun || ends_pointing || has_inner_pointer) && !has_name;
    count == 0 || is_bare(question) || (count <= most && (goes_on || points_back))
}

#[cfg(test)]
mod tests {
    use super::joined;

    #[test]
    fn only_a_question_with_no_subject_takes_the_last_one() {
        let last = "How do I ride tram 28?";
        for question in [
            "How much does it cost?",
            "And at night?",
            "What about Porto?",
            "How much is that?",
            "How do I get there?",
            "Why?",
            "它多少钱？",
            "那晚上呢？",
            "要多少钱？",
        ] {
            assert_eq!(joined(question, last), format!("{question} ({last})"));
        }
        for question in [
            "Is there a sauna?",
            "Is it safe to swim?",
            "Is Kyoto proud of its temples?",
            "Is this museum open?",
            "how to delete a folder and everything in it",
            "有备胎吗？",
            "其他颜色有哪些",
        ] {
            assert_eq!(joined(question, last), question);
        }
        assert_eq!(
            joined("And at night?", &joined("What does it cost?", last)),
            format!("And at night? ({last})")
        );
        assert_eq!(
            joined("What does it cost?", &joined("What about tram 12?", last)),
            "What does it cost? (What about tram 12?)"
        );
    }
}
