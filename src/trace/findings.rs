//! The warnings about a run, computed from its log.

use super::{Ending, Purpose, Reading, Run};
use crate::{
    finding::{Code, Finding},
    tools::ToolResult,
};
use std::sync::Arc;

impl Run {
    /// What went wrong or looks doubtful. A healthy run has none.
    pub fn findings(&self, history: &[Arc<Run>]) -> Vec<Finding> {
        let mut findings = Vec::new();
        if let Some(Ending::Failed { error }) = self.ending() {
            findings.push(error.clone());
        }
        for step in self.steps() {
            if let Some(Reading::Unusable { finding }) = step.reading {
                findings.push(finding.clone());
            }
        }
        let cited = self.citations(history);
        let results = self.results();
        let is_sound = |result: &ToolResult| matches!(result, ToolResult::Found(found) if found.findings.is_empty());
        let sound = || results.iter().filter(|finished| is_sound(finished.result));
        // A search that missed is no warning once another has found what the answer cites.
        let recovered =
            sound().flat_map(|finished| finished.numbers).any(|number| cited.iter().any(|(known, _)| known == number));
        for finished in
            results.iter().filter(|finished| !(recovered && matches!(finished.result, ToolResult::Found(_))))
        {
            findings
                .extend(finished.result.findings().iter().filter(|finding| finding.code != Code::Interrupted).cloned());
        }

        if self.ending() == Some(&Ending::Answered) {
            let numbers = self.cited_numbers();
            if let Some(unknown) = numbers.iter().find(|&number| cited.iter().all(|(known, _)| known != number)) {
                findings.push(
                    Code::BadCitation
                        .because(phrase!(
                            "The answer cites [{number}], a passage that the model was never given.",
                            number = unknown
                        ))
                        .fix(phrase!("Treat that statement as unsupported.")),
                );
            } else if cited.is_empty() && self.setup().response_schema.is_none() && sound().next().is_some() {
                findings.push(
                    Code::ResultsUnused
                        .because(phrase!("Passages were found, but the answer cites none of them."))
                        .fix(phrase!("Compare the answer with the passages in the trace.")),
                );
            }
            findings.extend(self.cut_short());
        }
        let mut distinct = Vec::new();
        findings.into_iter().for_each(|finding| distinct.extend((!distinct.contains(&finding)).then_some(finding)));
        distinct
    }

    fn cut_short(&self) -> impl Iterator<Item = Finding> {
        let truncated = self.last_words().filter(|reply| reply.truncated).map(|_| {
            Code::BadReply
                .because(phrase!("The answer is incomplete: the model reached its limit on output."))
                .fix(phrase!("Ask for a shorter answer, or raise the limit on the server."))
        });
        self.steps()
            .iter()
            .any(|step| step.purpose == Purpose::StepLimit)
            .then(|| self.step_limit())
            .into_iter()
            .chain(truncated)
    }

    pub fn step_limit(&self) -> Finding {
        Code::StepLimit
            .because(phrase!(
                "The agent used up its {steps|step|steps} and was told to answer without tools.",
                steps = self.setup().max_steps
            ))
            .fix(phrase!("Raise the step limit in Settings, or ask a narrower question."))
    }
}
