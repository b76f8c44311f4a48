//! The warnings about a run, computed from its log.

use crate::{
    base::finding::{Code, Finding},
    tools::ToolResult,
    trace::{Ending, ParsedReply, Purpose, Run},
};
use std::sync::Arc;

impl Run {
    /// What went wrong or looks doubtful. A healthy run has none.
    pub fn findings(&self, history: &[Arc<Run>]) -> Vec<Finding> {
        let mut findings = Vec::new();
        if let Some(Ending::Failed { error }) = self.ending() {
            findings.push(error.clone());
        }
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
                _ => {}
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
                    Code::NoAnswer => cited.is_empty() || self.has_attached_citations(),
                    _ => !(recovered && is_miss),
                };
                findings.extend(finished.result.findings().iter().filter(matters).cloned());
            }
        }
        findings.extend(self.tool_use(history));
        if self.ending() == Some(&Ending::Answered) {
            findings.extend(self.miscited(&cited).into_iter().chain(self.cut_short()));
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
        if let Some(number) = self
            .cited_numbers()
            .iter()
            .find(|number| !cited.contains(number))
        {
            return Some(
                Code::BadCitation
                    .because(phrase!(
                        "The answer cites [{number}], a passage that the model was never given.",
                        number = number
                    ))
                    .fix(phrase!("Treat that statement as unsupported.")),
            );
        }
        // A schema may leave no place for a citation.
        if !cited.is_empty()
            || self.setup().response_schema.is_some()
            || self.sound_passages(false).is_empty()
        {
            return None;
        }
        let message = if self.admits_nothing_found() {
            phrase!(
                "The answer seems to say that nothing was found, though passages matched. They may lack the answer, or the model may have overlooked it."
            )
        } else {
            phrase!("Passages were found, but the answer cites none of them.")
        };
        Some(Code::ResultsUnused.because(message).fix(phrase!(
            "Compare the answer with the passages in the trace."
        )))
    }

    fn cut_short(&self) -> impl Iterator<Item = Finding> {
        let truncated = self.last_words().filter(|reply| reply.truncated).map(|_| {
            Code::BadReply
                .because(phrase!(
                    "The answer is incomplete: the model reached its limit on output."
                ))
                .fix(phrase!(
                    "Ask for a shorter answer, or raise the limit in Settings or on the server."
                ))
        });
        self.steps()
            .iter()
            .any(|step| step.purpose == Purpose::StepLimit)
            .then(|| self.step_limit())
            .into_iter()
            .chain(truncated)
    }
}
