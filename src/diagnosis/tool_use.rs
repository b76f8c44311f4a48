//! Why a tool was never run: not sent, not described, not chosen, written as text, or not yet allowed.

use crate::{
    base::finding::{Code, Finding},
    diagnosis::fit::{FITS, fit, topic},
    text::{
        small_talk::is_writing_task,
        words::{has_cue, shared, terms},
    },
    tools::{
        ToolResult, ToolSpec,
        builtin::SEARCH_KNOWLEDGE,
        lint::{named_but_absent, undescribed},
    },
    trace::{Ending, Run},
};
use std::sync::Arc;

const LEANING: &str = "it|that|this|those|them|above|again|you said|you say|sure|why|summarise|summarize|它|那|这|刚才|上面|总结";
/// A server with many bare tools should not bury the other findings.
const MOST_UNDESCRIBED: usize = 5;

impl Run {
    pub(super) fn tool_use(&self, history: &[Arc<Run>]) -> Vec<Finding> {
        let setup = self.setup();
        let steps = self.steps();
        let calls: Vec<_> = steps.iter().flat_map(|step| &step.calls).collect();
        let mut findings = Vec::new();
        for state in calls
            .iter()
            .filter(|state| state.asked_approval && state.verdict.is_none())
        {
            let tool = &state.call.name;
            let finding = match self.ending() {
                None => Code::AwaitingApproval
                    .because(phrase!(
                        "The model chose “{tool}”, which waits for your approval.",
                        tool = tool
                    ))
                    .fix(phrase!("Allow it, edit its arguments or refuse it. Once another question is asked, it never runs.")),
                Some(_) => Code::AwaitingApproval
                    .because(phrase!(
                        "The run was stopped while “{tool}” waited for approval, so it never ran.",
                        tool = tool
                    ))
                    .fix(phrase!("Ask again, and allow the call.")),
            };
            findings.push(finding.about_tool(tool));
        }
        if self.searches_first() || steps.iter().all(|step| step.reply().is_none()) {
            return findings;
        }

        let sent = self.tools_sent();
        findings.extend(named_but_absent(
            sent,
            &setup.tools_off,
            &setup.instructions,
        ));
        findings.extend(sent.iter().filter_map(undescribed).take(MOST_UNDESCRIBED));
        if sent.is_empty() {
            let fix = if setup.tools.is_empty() {
                phrase!("Switch a tool on.")
            } else {
                phrase!("Raise the step limit above 0.")
            };
            let message =
                phrase!("The request held no tools, so the model could not search or act.");
            findings.push(Code::ToolNotSent.because(message).fix(fix));
        } else if self.ending() == Some(&Ending::Answered) {
            let has_value = self
                .results()
                .iter()
                .any(|finished| matches!(finished.result, ToolResult::Value(_)));
            if let Some(as_text) = self.call_as_text() {
                findings.push(as_text);
            } else if !has_value
                && self.citations(history).is_empty()
                && self.needed_a_tool(history)
                && self.action_not_taken(history).is_none()
                && let Some(new) = self.overlooked(calls.is_empty())
                && findings
                    .iter()
                    .all(|old| old.code != new.code || old.subject != new.subject)
            {
                findings.push(new);
            }
        }
        findings
    }

    /// The tools that the model was told of, in the request or in the prompt of a plan.
    pub fn tools_sent(&self) -> &[ToolSpec] {
        if self.setup().max_steps == 0 || self.searches_first() {
            &[]
        } else {
            &self.setup().tools
        }
    }

    /// A guess at the tool that should have been called.
    fn overlooked(&self, called_none: bool) -> Option<Finding> {
        let setup = self.setup();
        let asked = topic(&setup.question);
        let best = |tools: &'_ [ToolSpec]| {
            let scored = tools
                .iter()
                .map(|spec| (fit(&asked, spec).score, spec))
                .filter(|(score, _)| *score > FITS);
            scored
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .map(|(_, spec)| spec.name.clone())
        };
        let searcher = |tools: &[ToolSpec]| {
            (called_none && tools.iter().any(|spec| spec.name == SEARCH_KNOWLEDGE))
                .then(|| SEARCH_KNOWLEDGE.to_owned())
        };
        let not_chosen = |tool: String| {
            let fix = if tool == SEARCH_KNOWLEDGE && setup.model().is_language_model() {
                phrase!(
                    "The answer is not from your documents. With “Search first”, the model is given passages without having to ask."
                )
            } else {
                phrase!("Say in the tool’s description or in the instructions when to use it.")
            };
            Code::ToolNotChosen
                .because(phrase!(
                    "The model called no tool, though “{tool}” seems to fit the question.",
                    tool = tool
                ))
                .fix(fix)
                .about_tool(&tool)
        };
        let off = |tool: String| {
            Code::ToolNotSent
                .because(phrase!(
                    "“{tool}” seems to fit the question, but it is switched off.",
                    tool = tool
                ))
                .fix(phrase!("Switch it on and ask again."))
                .about_tool(&tool)
        };
        (best(&setup.tools).filter(|_| called_none).map(not_chosen))
            .or_else(|| best(&setup.tools_off).map(off))
            .or_else(|| searcher(&setup.tools).map(not_chosen))
            .or_else(|| {
                searcher(&setup.tools_off)
                    .filter(|_| self.declines())
                    .map(off)
            })
    }

    /// False for small talk, writing tasks, a request for details, and what the conversation already holds.
    fn needed_a_tool(&self, history: &[Arc<Run>]) -> bool {
        let question = &self.setup().question;
        let answer = self.answer().trim_end();
        let asks_back =
            answer.ends_with(['?', '？']) && crate::text::sentences::sentences(answer).len() == 1;
        if self.is_chat() || terms(question).is_empty() || is_writing_task(question) || asks_back {
            return false;
        }
        let mut held = Vec::new();
        for earlier in history.iter().rev().take(10) {
            let results = earlier.results();
            let texts = results
                .iter()
                .map(|finished| finished.content)
                .chain([&earlier.setup().question, earlier.answer()]);
            held.extend(texts.flat_map(terms));
        }
        let is_held = |terms: Vec<String>| shared(&terms, &held) * 2 > terms.len();
        let leans = has_cue(question, LEANING) && terms(question).len() <= 3;
        history.is_empty() || !(leans || is_held(terms(question)) || is_held(terms(answer)))
    }
}
