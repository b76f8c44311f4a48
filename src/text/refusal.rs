//! A model saying that its material does not answer.

use super::cues::Cues;

/// These say it by themselves.
#[rustfmt::skip]
const PLAIN: Cues = Cues(&[
    "not find", "t find", "not found", "found nothing", "found no", "unable to find", "unable to locate",
    "unable to answer", "cannot find", "cannot answer", "t answer", "not know", "t know", "no information",
    "not have information", "t have information", "t have any information", "t have that information",
    "not have any information", "enough information", "no mention", "not mentioned", "t mentioned",
    "not specified", "t specified", "not stated", "no results", "no way to search", "know nothing", "t have access", "no access to", "没有可用的", "没有适合", "没有找到", "没找到", "未找到", "未能找到",
    "找不到", "查不到", "没有查到", "未提", "没有提", "没提", "无法回答", "无法确定", "不知道", "没有相关",
    "无相关", "未说明", "没有说明", "nicht finden", "nichts gefunden", "keine information", "keine angabe",
    "keine angaben", "keine informationen", "pas trouvé", "aucune information", "no encontr",
    "no hay información",
]);
/// These do when a denial follows them.
#[rustfmt::skip]
const MATERIAL: Cues = Cues(&[
    "document", "documents", "documentation", "passage", "passages", "source", "sources", "text", "context",
    "results", "search", "knowledge base", "guide", "manual", "notes", "文档", "资料", "段落", "知识库",
    "手册", "检索", "搜索", "dokumente", "dokumenten", "unterlagen", "documentos",
]);
#[rustfmt::skip]
const DENIALS: Cues = Cues(&[
    "not say", "t say", "not mention", "t mention", "not contain", "t contain", "not cover", "t cover",
    "not specify", "t specify", "not state", "t state", "not give", "t give", "not provide", "t provide",
    "not include", "t include", "not list", "t list", "not answer", "not address", "t address", "nothing",
    "silent", "没有", "未", "不包含", "并无", "nichts", "nicht", "keine", "ne disent", "ne mentionnent",
    "no dicen", "no mencionan",
]);
/// In bytes, from the end of the one to the start of the other.
const NEAR: usize = 24;

pub fn says_nothing_found(text: &str) -> bool {
    let denials = DENIALS.find(text);
    let is_denied = |word: &std::ops::Range<usize>| {
        denials.iter().any(|denial| {
            (word.end..word.end + NEAR).contains(&denial.start)
                || (denial.end..denial.end + 9).contains(&word.start)
        })
    };
    PLAIN.are_in(text) || MATERIAL.find(text).iter().any(is_denied)
}
