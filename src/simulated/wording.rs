//! What the simulated model says. It follows the question's language, not the page's.

use crate::text::script::Script;

pub struct Wording {
    pub why_choose: &'static str,
    pub why_greet: &'static str,
    pub why_respell: &'static str,
    pub why_quote: &'static str,
    pub why_report: &'static str,
    pub why_nothing: &'static str,
    pub why_plan: &'static str,
    pub why_judge: &'static str,
    pub why_check: &'static str,
    pub why_verify: &'static str,
    pub why_revise: &'static str,
    pub why_schema: &'static str,
    pub undescribed: &'static str,
    pub greeting: &'static str,
    pub nothing_fits: &'static str,
    pub no_answer: &'static str,
    /// What comes before and after a query.
    pub no_answer_to: [&'static str; 2],
    pub guessing: [&'static str; 2],
    pub cannot_search: &'static str,
    pub no_tool_fits: &'static str,
    pub no_notes: &'static str,
    pub remembered: &'static str,
    pub recalled: &'static str,
    pub gave: &'static str,
    pub gave_nothing: &'static str,
    pub was_refused: &'static str,
    pub failed: &'static str,
    /// What a table's count of rows is called.
    pub(super) matches: &'static str,
    /// Results give their causes in English. The warning under the answer has them in the page's language.
    pub(super) repeats_causes: bool,
    /// What comes before and after the names of missing arguments.
    pub ask_for: [&'static str; 2],
}

const ENGLISH: Wording = Wording {
    why_choose: "Rule: choose the tool whose name and description share most of the question’s words. The knowledge base scores at least 42%.",
    why_greet: "Rule: a greeting needs no tool.",
    why_respell: "Rule: when the search suggests another spelling, try it once.",
    why_quote: "Rule: quote the part of a passage that says most of what the question asks.",
    why_report: "Rule: report what the tool gave.",
    why_nothing: "Rule: when no passage fits, say so.",
    why_plan: "Rule: make a step for each question, and for each side of a comparison.",
    why_judge: "Rule: try a search that found nothing with another spelling or another tool.",
    why_check: "Rule: each quotation in the draft is a claim to search for.",
    why_verify: "Rule: a passage with a claim’s words supports it if it has the same numbers, and contradicts it if not.",
    why_revise: "Rule: keep only the quotations that were supported.",
    why_schema: "Rule: fill each field from a tool’s value of the same name, or else from the answer’s text. Of a list of choices, take the first if the text has none.",
    undescribed: "no description",
    greeting: "Hello. I am a simulated model that follows rules. Ask me about your documents.",
    nothing_fits: "I found nothing in the knowledge base that fits this question.",
    no_answer: "No passage seems to answer this.",
    no_answer_to: ["No passage seems to answer “", "”."],
    guessing: ["Guessing that you meant “", "”:"],
    cannot_search: "I was given no way to search, and I know nothing by myself.",
    no_tool_fits: "None of my tools fits this question, and I know nothing by myself.",
    no_notes: "I have no note on that.",
    remembered: "I will remember: ",
    recalled: "You told me: ",
    gave: " gave:",
    gave_nothing: " found nothing. ",
    was_refused: " was not allowed, so nothing was done. ",
    failed: " did not work. ",
    matches: "matches",
    repeats_causes: true,
    ask_for: ["Which value should I use for ", "?"],
};

const CHINESE: Wording = Wording {
    why_choose: "规则：选择名称和描述与问题用词最吻合的工具。知识库至少得 42%。",
    why_greet: "规则：问候不需要工具。",
    why_respell: "规则：检索给出别的拼写时，再试一次。",
    why_quote: "规则：摘录段落中最能回答问题的部分。",
    why_report: "规则：如实转述工具的结果。",
    why_nothing: "规则：没有合适的段落时，如实说明。",
    why_plan: "规则：每个问题、比较的每一方各为一步。",
    why_judge: "规则：没有结果的检索，换一种拼写或换一个工具再试。",
    why_check: "规则：草稿里的每条摘录都是一条要检索核对的说法。",
    why_verify: "规则：段落含有某条说法的词语时，数字相同即为支持，不同即为矛盾。",
    why_revise: "规则：只保留得到支持的摘录。",
    why_schema: "规则：每个字段取工具结果中的同名值，否则取自回答的文字；文字里没有任何选项时取第一个选项。",
    undescribed: "没有描述",
    greeting: "你好。我是按规则运行的模拟模型，可以问我文档里的内容。",
    nothing_fits: "知识库里没有找到与这个问题相符的内容。",
    no_answer: "似乎没有段落能回答这个问题。",
    no_answer_to: ["似乎没有段落能回答“", "”。"],
    guessing: ["猜你想问的是“", "”："],
    cannot_search: "我没有可用的检索工具，自己也不具备任何知识。",
    no_tool_fits: "没有适合这个问题的工具，我自己也不具备任何知识。",
    no_notes: "我没有这方面的笔记。",
    remembered: "已记住：",
    recalled: "你告诉过我：",
    gave: " 的结果：",
    gave_nothing: " 没有找到结果。",
    was_refused: " 未获批准，因此没有执行。",
    failed: " 没有成功。",
    matches: "符合的行数",
    repeats_causes: false,
    ask_for: ["还需要一些信息：", " 应该填什么？"],
};

impl Wording {
    pub fn is_request_for_details(answer: &str) -> bool {
        [ENGLISH, CHINESE]
            .iter()
            .any(|say| answer.starts_with(say.ask_for[0]))
    }

    pub fn for_question(question: &str) -> &'static Self {
        if Script::dominant(question) == Some(Script::Han) {
            &CHINESE
        } else {
            &ENGLISH
        }
    }
}
