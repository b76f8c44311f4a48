//! Sentences in which a model says that it has done something, or is about to.

use super::{
    cues::Cues,
    sentences::sentences,
    words::{is_unspaced, runs},
};
use std::ops::Range;

/// A kind of action, by the words that name it.
pub struct Action {
    /// As a request or a tool's name has it.
    pub plain: Cues,
    done: Cues,
    under_way: Cues,
    /// Whether it can also be done to the answer's own text: "I have removed the commas".
    pub is_everyday: bool,
}

#[rustfmt::skip]
pub static SEARCHING: Action = Action {
    plain: Cues(&[
        "search", "look", "check", "find", "fetch", "retrieve", "query", "call", "use", "run", "calculate",
        "查", "搜", "检索", "调用", "计算", "suche", "nachsehen",
    ]),
    done: Cues(&["searched", "looked up", "queried", "gesucht"]),
    under_way: Cues(&["searching", "looking", "checking", "fetching", "calling"]),
    is_everyday: false,
};

#[rustfmt::skip]
pub static EFFECTS: [Action; 7] = [
    Action {
        plain: Cues(&[
            "book", "reserve", "订", "预约", "buche", "buchen", "reserviere",
        ]),
        done: Cues(&[
            "booked", "reserved", "confirmed", "gebucht", "reserviert", "réservé",
        ]),
        under_way: Cues(&["booking", "reserving"]),
        is_everyday: false,
    },
    Action {
        plain: Cues(&[
            "send", "email", "mail", "notify", "forward", "post", "发送", "发出", "发给", "发了", "发邮件",
            "通知", "转发", "sende",
        ]),
        done: Cues(&[
            "sent", "emailed", "messaged", "notified", "informed", "contacted", "ve let", "have let", "forwarded", "posted", "gesendet", "geschickt",
            "envoyé",
        ]),
        under_way: Cues(&["sending", "emailing", "forwarding"]),
        is_everyday: false,
    },
    Action {
        plain: Cues(&[
            "pay", "order", "buy", "purchase", "transfer", "refund", "submit", "支付", "付款",
            "下单", "购买", "转账", "退款", "提交",
        ]),
        done: Cues(&[
            "paid", "bought", "purchased", "placed", "transferred", "refunded", "submitted", "processed",
            "bezahlt", "bestellt",
        ]),
        under_way: Cues(&["paying", "placing", "submitting", "processing"]),
        is_everyday: false,
    },
    Action {
        plain: Cues(&["cancel", "取消", "退订"]),
        done: Cues(&["cancelled", "canceled", "storniert", "annulé"]),
        under_way: Cues(&["cancelling", "canceling"]),
        is_everyday: false,
    },
    Action {
        plain: Cues(&[
            "save", "remember", "store", "record", "write", "保存", "记下", "记住", "记录", "存入",
        ]),
        done: Cues(&["saved", "stored", "recorded", "made a note", "gespeichert"]),
        under_way: Cues(&["saving", "storing"]),
        is_everyday: true,
    },
    Action {
        plain: Cues(&[
            "create", "add", "schedule", "set", "update", "change", "move", "turn", "switch",
            "创建", "添加", "安排", "设置", "修改", "更新", "打开", "关闭",
        ]),
        done: Cues(&[
            "created", "added", "scheduled", "set", "updated", "changed", "moved", "rescheduled", "turned",
            "switched", "opened", "filed", "erstellt",
        ]),
        under_way: Cues(&["creating", "adding", "scheduling", "updating"]),
        is_everyday: true,
    },
    Action {
        plain: Cues(&["delete", "remove", "forget", "erase", "删", "移除", "清除"]),
        done: Cues(&["deleted", "removed", "erased", "forgotten", "gelöscht"]),
        under_way: Cues(&["deleting", "removing"]),
        is_everyday: true,
    },
];

/// What may stand between the speaker and the verb.
#[rustfmt::skip]
const FILLERS: Cues = Cues(&[
    "have", "ve", "just", "now", "also", "already", "successfully", "gone", "went", "go", "ahead", "and",
    "quickly", "first", "to", "going", "am", "m", "then", "immediately",
]);
#[rustfmt::skip]
const HEDGES: Cues = Cues(&[
    "if", "once", "when", "after", "until", "unless", "before", "whether", "shall", "would", "如果", "一旦",
    "是否", "之后", "确认后", "wenn", "sobald", "si",
]);
const DENIALS: Cues = Cues(&[
    "not", "t", "no", "never", "nothing", "cannot", "unable", "没", "未", "无法", "不能", "不会",
    "失败", "可以", "nicht", "nichts", "kein", "keine", "pas",
]);
#[rustfmt::skip]
const HAN_DONE: Cues = Cues(&[
    "已为", "已帮", "已经为", "已经帮", "我已", "已成功", "已将", "已把", "已给", "已替", "我帮", "我为",
    "我把", "我给",
]);
#[rustfmt::skip]
const HAN_SOON: Cues = Cues(&[
    "我将", "我会", "我来", "我这就", "我马上", "我现在", "我先", "我去", "让我", "我正在", "马上为",
    "马上帮",
]);
const HAVE: Cues = Cues(&["ich habe", "habe ich", "j'ai", "j’ai"]);

pub struct Deed<'a> {
    pub sentence: &'a str,
    pub range: Range<usize>,
    pub action: &'static Action,
    /// Whether it is said to be done, and not only announced.
    pub is_done: bool,
    /// Whether the speaker says who did it. "It has been booked" may only pass on what a tool said.
    pub is_own: bool,
}

impl Action {
    pub fn is_done_in(&self, text: &str) -> bool {
        self.done.are_in(text) || (text.contains('已') && self.plain.are_in(text))
    }

    pub fn is_named_in(&self, text: &str) -> bool {
        let spaced = runs(text).join(" ");
        let singular = spaced.replace("s ", " ");
        self.plain.are_in(&spaced)
            || self.plain.are_in(&singular)
            || self.done.are_in(&spaced)
            || self.under_way.are_in(&spaced)
    }
}

pub fn deeds(text: &str) -> Vec<Deed<'_>> {
    let mut deeds = Vec::new();
    for range in sentences(text) {
        let sentence = text[range.clone()].trim();
        let is_question = sentence.ends_with(['?', '？']) && !sentence.contains([',', '，']);
        if is_question || HEDGES.are_in(first_clause(sentence)) {
            continue;
        }
        let unquoted = sentence.split(['"', '“', '”', '「', '」']).step_by(2);
        let clauses = unquoted.flat_map(|piece| piece.split([',', ';', '，', '；', '—']));
        for clause in clauses.filter(|clause| !DENIALS.are_in(clause) && !HEDGES.are_in(clause)) {
            for action in EFFECTS.iter().chain([&SEARCHING]) {
                if let Some((is_done, is_own)) = frame(clause.trim(), action) {
                    deeds.push(Deed {
                        sentence,
                        range: range.clone(),
                        action,
                        is_done,
                        is_own,
                    });
                }
            }
        }
    }
    deeds
}

fn first_clause(sentence: &str) -> &str {
    sentence.split([',', '，']).next().unwrap_or(sentence)
}

/// Whether the clause has the action as done, and as the speaker's own.
fn frame(clause: &str, action: &Action) -> Option<(bool, bool)> {
    if clause.contains(is_unspaced) {
        return han_frame(clause, action);
    }
    let before = |verb: &Range<usize>| {
        let words = runs(&clause[..verb.start])
            .into_iter()
            .map(str::to_lowercase);
        words
            .filter(|word| !FILLERS.has(word))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let ends_with = |words: &str, endings: &[&str]| {
        endings
            .iter()
            .any(|ending| format!(" {words}").ends_with(&format!(" {ending}")))
    };
    for verb in action.done.find(clause) {
        let words = before(&verb);
        // "Set your alarm" is an order, and "booked X and emailed Y" has one speaker.
        let is_order = Cues(&["set"]).has(&clause[verb.clone()]);
        let goes_on =
            clause[..verb.start].ends_with(" and ") && Cues(&["i"]).begins(clause) && !is_order;
        let is_bare = !is_order
            && words.is_empty()
            && (clause[..verb.start].contains("uccessfully")
                || clause[verb.end..].starts_with(['!', '.', ':'])
                || Cues(&["your", "it"]).begins(&clause[verb.end..]));
        if ends_with(&words, &["i"]) || is_bare || goes_on || HAVE.are_in(&clause[..verb.start]) {
            return Some((true, true));
        }
        let is_yours = Cues(&["your", "you"]).are_in(&clause[..verb.start]);
        if ends_with(&words, &["been"])
            || (is_yours && ends_with(&words, &["is", "are", "re", "was", "were", "all"]))
        {
            return Some((true, false));
        }
    }
    let is_soon = action.plain.find(clause).iter().any(|verb| {
        let is_going_to = clause[..verb.start].ends_with("going to ");
        ends_with(&before(verb), &["i will", "i ll", "let me", "i need"])
            || (is_going_to && ends_with(&before(verb), &["i"]))
    });
    let is_under_way = action.under_way.find(clause).iter().any(|verb| {
        ends_with(&before(verb), &["i"])
            || (verb.start == 0
                && (clause.ends_with(['…']) || clause.ends_with("...") || clause.ends_with("now.")))
    });
    (is_soon || is_under_way).then_some((false, true))
}

fn han_frame(clause: &str, action: &Action) -> Option<(bool, bool)> {
    let verb = action
        .plain
        .find(clause)
        .into_iter()
        .find(|verb| !clause[verb.clone()].is_ascii())?;
    let (before, after) = (&clause[..verb.start], &clause[verb.end..]);
    let is_finished = before.contains('已')
        || ["好了", "成功", "完成", "完毕"]
            .iter()
            .any(|word| after.starts_with(word));
    if Cues(&["建议", "推荐", "请"]).are_in(before) {
        None
    } else if HAN_SOON.are_in(before) || Cues(&["正在", "这就"]).begins(before) {
        Some((false, true))
    } else if HAN_DONE.are_in(before) && (is_finished || after.contains('了')) {
        Some((true, true))
    } else {
        is_finished.then_some((true, false))
    }
}
