//! What shows that a run did not need the documents, so that finding nothing in them is no fault.

use crate::{
    claims::Source,
    text::{
        refusal::says_nothing_found,
        sentences::sentences,
        small_talk::{is_courteous_exchange, is_small_talk},
    },
    tools::ToolResult,
    trace::{Finished, Run},
};

impl Run {
    /// Whether the answer opens by saying that the material does not answer, or is short and says so anywhere.
    pub(super) fn declines(&self) -> bool {
        let answer = self.answer();
        let all = sentences(answer);
        let is_cited = !self.prose().citations.is_empty();
        let mut said = all.iter().take(if is_cited { 1 } else { 3 });
        said.any(|range| says_nothing_found(&answer[range.clone()]))
    }

    pub(super) fn is_chat(&self) -> bool {
        let question = &self.setup().question;
        is_small_talk(question) || is_courteous_exchange(question, self.answer())
    }

    /// Whether the answer gives what a tool other than a search returned.
    pub(super) fn answers_from_a_value(&self) -> bool {
        let gives = |finished: &Finished| {
            matches!(finished.result, ToolResult::Value(_))
                && Source::new(finished.content.to_owned())
                    .nearest(self.answer())
                    .is_some()
        };
        self.results().iter().any(gives)
    }
}
