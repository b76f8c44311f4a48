//! The kind of thing that a question asks for, told from its wording.

use crate::{search::query::ASKING, text::cues::Cues};

const ASKS_NUMBER: Cues = Cues(&[
    "how many",
    "how much",
    "how long",
    "how often",
    "how far",
    "how old",
    "how big",
    "how large",
    "how fast",
    "how high",
    "number of",
    "maximum",
    "max",
    "minimum",
    "percentage",
    "version",
    "price",
    "cost",
    "多少",
    "多久",
    "多长",
    "多大",
    "多高",
    "多远",
    "多重",
    "几",
    "数量",
    "人数",
    "价格",
    "售价",
    "金额",
]);
pub const NAMES_NUMBER: Cues = Cues(&["number", "amount", "percentage", "version"]);
/// A Chinese query that ends so names a quantity.
const QUANTITY_ENDINGS: [char; 6] = ['量', '率', '额', '数', '价', '值'];
const ASKS_TIME: Cues = Cues(&[
    "what time",
    "what year",
    "which year",
    "what date",
    "what day",
    "时候",
    "时间",
    "何时",
    "日期",
    "哪天",
    "哪一天",
    "哪年",
    "哪一年",
]);
const ASKS_STEPS: Cues = Cues(&[
    "how do",
    "how can",
    "how to",
    "how should",
    "how would",
    "怎么",
    "如何",
    "怎样",
    "咋",
]);
const ASKS_LIST: Cues = Cues(&[
    "what are",
    "which are",
    "list the",
    "difference",
    "differences",
    "区别",
    "哪些",
    "哪几",
]);
const ASKS_MEANING: Cues = Cues(&[
    "what is",
    "what's",
    "whats",
    "what does",
    "是什么",
    "什么是",
    "是啥",
    "干什么",
    "干嘛",
    "干啥",
]);
pub const COMPARES: Cues = Cues(&[
    "difference",
    "differences",
    "differ",
    "compare",
    "compared",
    "versus",
    "vs",
    "区别",
    "不同",
    "比较",
    "对比",
    "相比",
]);
const OPENS_YES_OR_NO: Cues = Cues(&[
    "is", "are", "was", "were", "do", "does", "did", "can", "could", "may", "should", "will",
    "has", "have",
]);
const ASKS_YES_OR_NO: Cues = Cues(&["吗", "是否", "是不是", "有没有", "能不能", "可不可以"]);
/// With more words than this, "what is" asks for a detail.
const MOST_WORDS_DEFINED: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wants {
    Number,
    Time,
    Steps,
    List,
    /// What something is, which is also what a bare name asks.
    Meaning,
    Anything,
}

pub fn wants(question: &str, words: usize) -> Wants {
    let bare = question.trim_end_matches(['?', '？', '。', ' ']);
    let is_bare_name = words <= 3
        && bare == question
        && question.split(' ').count() <= 2
        && !ASKING.are_in(question);
    if ASKS_TIME.are_in(question) || Cues(&["when"]).begins(question) {
        Wants::Time
    } else if ASKS_NUMBER.are_in(question) || bare.ends_with(QUANTITY_ENDINGS) {
        Wants::Number
    } else if ASKS_STEPS.are_in(question) {
        Wants::Steps
    } else if ASKS_LIST.are_in(question) {
        Wants::List
    } else if is_bare_name || (ASKS_MEANING.are_in(question) && words <= MOST_WORDS_DEFINED) {
        Wants::Meaning
    } else {
        Wants::Anything
    }
}

pub fn is_yes_or_no(question: &str) -> bool {
    OPENS_YES_OR_NO.begins(question) || ASKS_YES_OR_NO.are_in(question)
}
