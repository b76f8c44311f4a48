//! The warnings about a run, computed from its log.

use crate::{
    agent::most_steps,
    base::finding::{Code, Finding},
    tools::ToolResult,
    trace::{Ending, ParsedReply, Purpose, Run, Step},
};
use std::sync::Arc;

impl Run {
    /// What went wrong or looks doubtful. A healthy run has none.
    pub fn findings(&self, history: &[Arc<Run>]) -> Vec<Finding> {
        let mut findings = Vec::new();
        if let Some(Ending::Failed { error }) = self.ending() {
            findings.push(error.clone());
        }
        findings.extend(self.lacks.iter().cloned());
        findings.extend(self.withheld());
        let cited: Vec<_> = self
            .citations(history)
            .iter()
            .map(|&(number, _)| number)
            .collect();
        // A search that missed is no warning once another has found what the answer cites.
        let recovered = self
            .sound_passages(true)
            .iter()
            .any(|number| cited.contains(number));
        let is_answered = self.ending() == Some(&Ending::Answered);
        let declines = is_answered && self.declines();
        // The simulated model turns to a tool only if the tool fits, and says by itself what it did not find.
        let was_needless = is_answered
            && self.setup().model().is_language_model()
            && !declines
            && cited.is_empty()
            && (self.is_chat() || self.answers_from_a_value());
        for step in self.steps() {
            match step.reading {
                Some(ParsedReply::Unusable { finding }) => findings.push(finding.clone()),
                Some(ParsedReply::Verdicts {
                    unjudged: count @ 1..,
                    ..
                }) => findings.push(
                    Code::StrategyDegraded
                        .because(phrase!(
                            "The checker gave no verdict on {count|claim|claims}.",
                            count = count
                        ))
                        .fix(phrase!("Treat what has no verdict as unchecked.")),
                ),
                _ => findings.extend(past_the_limit(&step)),
            }
            for finished in step.calls.iter().filter_map(|state| state.finished) {
                let is_miss =
                    matches!(finished.result, ToolResult::Found(_) | ToolResult::Empty(_));
                let matters = |finding: &&Finding| match finding.code {
                    // Whoever pressed Stop knows. After a reload, nobody does.
                    Code::Interrupted => !matches!(self.ending(), Some(Ending::Cancelled { .. })),
                    // The checker's miss is a verdict.
                    Code::NoMatch | Code::WeakMatch | Code::NoAnswer
                        if step.purpose == Purpose::Check =>
                    {
                        false
                    }
                    // A language model reads better than our rules do, and may have found the answer there.
                    // One that fits in a page does not.
                    Code::NoAnswer => {
                        let is_vouched_for = !cited.is_empty()
                            && !self.has_attached_citations()
                            && !self.setup().model().is_in_page();
                        !was_needless && (declines || !is_vouched_for)
                    }
                    Code::NoMatch | Code::WeakMatch | Code::LanguageMismatch | Code::IndexEmpty
                        if was_needless && matches!(finished.result, ToolResult::Found(_)) =>
                    {
                        false
                    }
                    _ => !(recovered && is_miss),
                };
                findings.extend(finished.result.findings().iter().filter(matters).cloned());
            }
        }
        findings.extend(self.tool_use(history));
        findings.extend(self.needless_repeat());
        if is_answered {
            let has_call_as_text = findings
                .iter()
                .any(|finding| finding.code == Code::ToolCallAsText);
            findings.extend(self.miscited(&cited));
            if cited.is_empty() && !was_needless && !has_call_as_text {
                findings.extend(self.unused(declines));
            }
            if !has_call_as_text {
                findings.extend(self.action_not_taken(history));
                findings.extend(
                    self.unsupported(history)
                        .into_iter()
                        .map(|(finding, _)| finding),
                );
            }
            findings.extend(self.lost_subject(history));
            findings.extend(self.small_model_slips());
            findings.extend(self.cut_short());
        }
        let mut distinct = Vec::new();
        for finding in findings {
            if !distinct.contains(&finding) {
                distinct.push(finding);
            }
        }
        distinct
    }

    /// The numbers of the passages that came with no warning.
    fn sound_passages(&self, with_checks: bool) -> Vec<usize> {
        let steps = self
            .steps()
            .into_iter()
            .filter(|step| with_checks || step.purpose != Purpose::Check);
        let results = steps
            .flat_map(|step| step.calls)
            .filter_map(|state| state.finished);
        results
            .filter(|finished| finished.result.findings().is_empty())
            .flat_map(|finished| finished.numbers)
            .copied()
            .collect()
    }

    fn miscited(&self, cited: &[usize]) -> Option<Finding> {
        let number = self
            .prose()
            .cited()
            .into_iter()
            .find(|number| !cited.contains(number))?;
        let finding = Code::BadCitation
            .because(phrase!(
                "The answer cites [{number}], a passage that the model was never given.",
                number = number
            ))
            .fix(phrase!("Treat that statement as unsupported."));
        Some(finding)
    }

    /// For an answer that cites no passage.
    fn unused(&self, declines: bool) -> Option<Finding> {
        let mut read = self.sound_passages(false);
        read.sort_unstable();
        read.dedup();
        // A schema may leave no place for a citation.
        if read.is_empty()
            || self.setup().response_schema.is_some()
            || !self.prose().citations.is_empty()
        {
            return None;
        }
        Some(if declines {
            Code::NoAnswer
                .because(phrase!("The search found {count|passage|passages} with the question’s words, and the model says that the answer is not there.", count = read.len()))
                .fix(phrase!("Ask in other words, or add a document that covers it."))
        } else {
            Code::ResultsUnused
                .because(phrase!(
                    "Passages were found, but the answer cites none of them."
                ))
                .fix(phrase!(
                    "Compare the answer with the passages in the trace."
                ))
        })
    }

    fn cut_short(&self) -> impl Iterator<Item = Finding> {
        let truncated = self.last_words().filter(|reply| reply.truncated).map(|_| {
            let fix = match self.setup().model().is_in_page() {
                true => phrase!("Ask for less in one question."),
                false => phrase!(
                    "Ask for a shorter answer, or raise the limit in Settings or on the server."
                ),
            };
            Code::BadReply
                .because(phrase!(
                    "The answer is incomplete: the model reached its limit on output."
                ))
                .fix(fix)
        });
        self.steps()
            .iter()
            .any(|step| step.purpose == Purpose::StepLimit)
            .then(|| match self.needless_repeat() {
                Some(repeat) => Finding {
                    fix: repeat.fix,
                    ..self.step_limit()
                },
                None => self.step_limit(),
            })
            .into_iter()
            .chain(truncated)
    }
}

/// A plan that is not full has dropped only repeats, and those are no loss.
fn past_the_limit(step: &Step) -> Option<Finding> {
    let Some(ParsedReply::Tasks {
        tasks,
        dropped: count @ 1..,
        ..
    }) = step.reading
    else {
        return None;
    };
    let cause = match step.purpose {
        Purpose::Check => phrase!(
            "The draft has more claims than are checked at once: {count|claim|claims} went unchecked.",
            count = count
        ),
        _ if tasks.len() < most_steps(step.purpose) => return None,
        _ => phrase!(
            "The plan has more steps than are taken at once: {count|step|steps} went undone.",
            count = count
        ),
    };
    Some(
        Code::StrategyDegraded
            .because(cause)
            .fix(phrase!("Ask for less in one question.")),
    )
}
