//! What the built-in model says. It follows the question's language, not the page's.

use crate::script::Script;

pub struct Wording {
    pub why_search: &'static str,
    pub why_calculate: &'static str,
    pub why_respell: &'static str,
    pub why_quote: &'static str,
    pub why_nothing: &'static str,
    pub nothing_fits: &'static str,
    pub cannot_search: &'static str,
}

const ENGLISH: Wording = Wording {
    why_search: "Rule: search the knowledge base with the question’s own words.",
    why_calculate: "Rule: a question that is only a sum goes to the calculator.",
    why_respell: "Rule: when the search suggests another spelling, try it once.",
    why_quote: "Rule: quote the sentences that share the rarest words with the question.",
    why_nothing: "Rule: when no passage fits, say so.",
    nothing_fits: "I found nothing in the knowledge base that fits this question.",
    cannot_search: "I was given no way to search, and I know nothing by myself.",
};

const CHINESE: Wording = Wording {
    why_search: "规则：用问题本身的词语检索知识库。",
    why_calculate: "规则：问题只是一道算式时，交给计算器。",
    why_respell: "规则：检索给出别的拼写时，再试一次。",
    why_quote: "规则：摘录与问题共有最多罕见词的句子。",
    why_nothing: "规则：没有合适的段落时，如实说明。",
    nothing_fits: "知识库里没有找到与这个问题相符的内容。",
    cannot_search: "我没有可用的检索工具，自己也不具备任何知识。",
};

impl Wording {
    pub fn for_question(question: &str) -> &'static Self {
        if Script::dominant(question) == Some(Script::Han) { &CHINESE } else { &ENGLISH }
    }
}
