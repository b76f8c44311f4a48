//! An action that the answer reports or announces, and that no call performed.

use crate::{
    agent::repeats::has_effect,
    base::{
        finding::{Code, Finding},
        phrase::shortened,
    },
    text::{
        cues::Cues,
        deeds::{Action, Deed, EFFECTS, SEARCHING, deeds},
        small_talk::is_writing_task,
        words::{shared, terms},
    },
    tools::{Approval, ToolSpec, ToolStatus},
    trace::{Finished, Run},
};
use std::{ptr, sync::Arc};

/// What an everyday verb is done to when it is more than a change to the answer's own text.
#[rustfmt::skip]
const THINGS: Cues = Cues(&[
    "calendar", "reminder", "alarm", "meeting", "appointment", "event", "account", "password", "file",
    "files", "folder", "ticket", "booking", "reservation", "subscription", "cart", "database", "memory",
    "日历", "提醒", "闹钟", "会议", "账户", "密码", "文件", "工单", "订单",
]);
const ASKS_ABOUT_THE_PAST: Cues = Cues(&[
    "did", "have you", "has", "was", "what", "which", "了吗", "了没", "刚才",
]);

fn does(spec: &ToolSpec, action: &Action) -> bool {
    let is_of_a_kind = EFFECTS.iter().any(|known| known.is_named_in(&spec.name));
    has_effect(spec)
        && action.is_named_in(if is_of_a_kind {
            &spec.name
        } else {
            &spec.description
        })
}

impl Run {
    pub(super) fn action_not_taken(&self, history: &[Arc<Run>]) -> Option<Finding> {
        let setup = self.setup();
        if !setup.model().is_language_model()
            || self.output().is_some()
            || is_writing_task(&setup.question)
        {
            return None;
        }
        let prose = self.prose();
        let words = prose.words();
        let is_cited = |deed: &Deed| {
            prose
                .citations
                .iter()
                .any(|citation| deed.range.contains(&citation.range.start))
        };
        let is_untaken = |deed: &Deed| {
            // A diary says "I booked" too.
            let passages = self.passages();
            let is_in_source = passages
                .iter()
                .any(|(_, hit)| deed.action.is_done_in(&hit.passage.text));
            if is_cited(deed) && is_in_source {
                return false;
            }
            if ptr::eq(deed.action, &SEARCHING) {
                return self.is_search_untaken(deed, &words, history);
            }
            // "The fee has been paid since 2010" is about the world, and not about this run.
            let concerns_user = deed.action.is_named_in(&setup.question)
                || Cues(&["your", "您的", "你的"]).are_in(deed.sentence);
            let is_passed_on =
                !deed.is_own && (is_cited(deed) || !concerns_user || self.was_told(deed.action));
            !is_passed_on
                && self.is_about_the_world(deed)
                && !self.has_performed(deed.action, history)
        };
        let deed = deeds(&words).into_iter().find(is_untaken)?;
        let text = shortened(
            &deed
                .sentence
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" "),
            120,
        );
        let cause = if deed.is_done {
            phrase!(
                "The answer says “{text}”, but no call did that.",
                text = text
            )
        } else {
            phrase!(
                "The answer says “{text}”, and the run ended without that call.",
                text = text
            )
        };
        let finding = Code::ActionNotTaken.because(cause).fix(phrase!(
            "Take it as not done. The trace lists every call that was made."
        ));
        let mut tools = setup.tools.iter().chain(&setup.tools_off);
        Some(
            match tools.find(|spec| !ptr::eq(deed.action, &SEARCHING) && does(spec, deed.action)) {
                Some(spec) => finding.about_tool(&spec.name),
                None => finding,
            },
        )
    }

    /// "Let me check" is a manner of speaking, unless nothing follows it.
    fn is_search_untaken(&self, deed: &Deed, words: &str, history: &[Arc<Run>]) -> bool {
        if deed.is_done {
            return deed.is_own
                && self.results().is_empty()
                && history.iter().all(|run| run.results().is_empty());
        }
        let is_waiting = Cues(&["moment", "wait", "hold on", "second", "稍等", "稍候"])
            .are_in(&words[deed.range.end..]);
        let is_last = words[deed.range.end..].trim().is_empty()
            || (is_waiting && words.len() - deed.range.end < 40);
        let gives_result = deed
            .sentence
            .trim_end_matches([':', '：'])
            .contains([':', '：', '=']);
        // "I'll use metric units from now on" promises no call.
        let names_tool = self
            .setup()
            .tools
            .iter()
            .any(|spec| deed.sentence.contains(&spec.name))
            || deed.sentence.contains("tool");
        let is_loose = Cues(&["use", "call", "run", "look forward", "looking forward"])
            .are_in(deed.sentence)
            && !names_tool;
        is_last && !gives_result && !is_loose && !self.setup().tools.is_empty()
    }

    fn is_about_the_world(&self, deed: &Deed) -> bool {
        let setup = self.setup();
        let said = format!("{} {}", setup.question, deed.sentence);
        let fits = |spec: &ToolSpec| {
            does(spec, deed.action) && shared(&terms(&spec.name), &terms(&said)) > 0
        };
        let asks_to_keep = Cues(&["记住", "记下"]).are_in(&said)
            && setup.tools.iter().any(|spec| does(spec, deed.action));
        !deed.action.is_everyday
            || THINGS.are_in(&said)
            || asks_to_keep
            || setup.tools.iter().chain(&setup.tools_off).any(fits)
    }

    /// Whether a tool's result says that such a thing was done, as an order's status may.
    fn was_told(&self, action: &Action) -> bool {
        let is_told = |finished: &Finished| {
            finished.result.status() == ToolStatus::Ok
                && finished.numbers.is_empty()
                && action.is_done_in(finished.content)
        };
        self.results().iter().any(is_told)
    }

    fn has_performed(&self, action: &Action, history: &[Arc<Run>]) -> bool {
        let question = &self.setup().question;
        // An earlier booking does not answer a request for another.
        let asks_anew = action.plain.are_in(question) && !ASKS_ABOUT_THE_PAST.are_in(question);
        let earlier = history.iter().filter(|_| !asks_anew).map(|run| &**run);
        earlier.chain([self]).any(|run| {
            let done = run
                .steps()
                .into_iter()
                .flat_map(|step| step.calls)
                .filter(|state| {
                    state
                        .finished
                        .is_some_and(|finished| finished.result.status() == ToolStatus::Ok)
                });
            let mut specs = done.filter_map(|state| {
                run.setup()
                    .tools
                    .iter()
                    .find(|spec| spec.name == state.call.name)
            });
            // A tool that does not say what it does may have done anything.
            let is_unknown = |spec: &ToolSpec| {
                spec.approval == Approval::AlwaysRequire
                    && !EFFECTS.iter().any(|known| does(spec, known))
            };
            specs.any(|spec| {
                has_effect(spec)
                    && (action.is_named_in(&spec.name)
                        || action.is_named_in(&spec.description)
                        || is_unknown(spec)
                        || run.was_told(action))
            })
        })
    }
}
