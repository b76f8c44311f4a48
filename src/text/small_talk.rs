//! What needs no search and no tool.

use super::words::{has_cue, is_among, runs, terms};

const SMALL_TALK: &str = "hi hello hey thanks thank thx bye goodbye ok okay good great nice morning afternoon evening night \
    very lot help helps helpful yes cool doing today again cheers perfect awesome welcome name meet";
const UNSPACED_SMALL_TALK: &str =
    "你好 您好 谢谢 多谢 感谢 非常 再见 早上好 下午好 晚上好 晚安 好的 明白 嗨 哈喽 呀 你是谁 能做";

/// Whether it is a greeting, thanks or the like, and nothing more.
pub fn is_small_talk(question: &str) -> bool {
    let rest = UNSPACED_SMALL_TALK
        .split(' ')
        .fold(question.to_owned(), |rest, word| rest.replace(word, " "));
    let other: Vec<_> = runs(&rest)
        .into_iter()
        .filter(|run| !is_among(run, SMALL_TALK))
        .collect();
    let is_polite = rest != question || other.len() < runs(&rest).len() || has_cue(question, "you");
    is_polite && terms(&other.join(" ")).is_empty()
}
