//! What to offer under an answer that the documents gave only just, or not at all.

use crate::{
    base::{
        finding::{Code, Finding},
        phrase::quoted,
    },
    quote::is_yes_or_no,
    search::{Hit, SearchResults},
    text::{cues::Cues, words::runs},
    tools::ToolResult,
    trace::Run,
};
use std::sync::Arc;

const MOST_PAGES: usize = 3;
/// What begins like a question of yes or no, and only asks politely.
const REQUESTS: Cues = Cues(&["you tell", "you explain", "you know", "告诉"]);

fn is_near_miss(finding: &Finding) -> bool {
    matches!(finding.code, Code::NoAnswer | Code::WeakMatch)
}

impl Run {
    fn searches(&self) -> impl Iterator<Item = &SearchResults> {
        self.results()
            .into_iter()
            .filter_map(|finished| match finished.result {
                ToolResult::Found(found) => Some(found),
                _ => None,
            })
    }

    /// If no passage seemed to answer, the best hit of each of the first few documents.
    pub fn nearest_pages(&self, history: &[Arc<Run>]) -> Vec<&Hit> {
        if !self.findings(history).iter().any(is_near_miss) {
            return Vec::new();
        }
        let is_unanswered =
            |found: &&SearchResults| self.declines() || found.findings.iter().any(is_near_miss);
        let mut pages: Vec<&Hit> = Vec::new();
        for hit in self
            .searches()
            .filter(is_unanswered)
            .flat_map(|found| &found.hits)
        {
            let is_new = pages
                .iter()
                .all(|page| page.passage.document_id != hit.passage.document_id);
            if is_new && pages.len() < MOST_PAGES {
                pages.push(hit);
            }
        }
        pages
    }

    /// Whether it ended with nothing from the documents or a tool: it says so, or its search did and it cites nothing.
    pub fn finds_no_answer(&self, history: &[Arc<Run>]) -> bool {
        let is_miss = |finding: &Finding| {
            is_near_miss(finding)
                || matches!(
                    finding.code,
                    Code::NoMatch
                        | Code::IndexEmpty
                        | Code::LanguageMismatch
                        | Code::FieldNotSearchable
                )
        };
        self.citations(history).is_empty()
            && !self.answers_from_a_value()
            && (self.declines() || self.findings(history).iter().any(is_miss))
    }

    /// The slips of a model in the page that are made of the right words, and so pass the check of an answer.
    pub(super) fn small_model_slips(&self) -> Vec<Finding> {
        if !self.setup().model().is_in_page() || self.declines() || self.last_words().is_none() {
            return Vec::new();
        }
        let slips = [self.borrowed_words(), self.yes_or_no()];
        slips.into_iter().flatten().collect()
    }

    /// It repeats such a question as a statement, whatever the passage says.
    fn yes_or_no(&self) -> Option<Finding> {
        let question = &self.setup().question;
        let is_asked = is_yes_or_no(question) && !REQUESTS.are_in(question);
        let is_given = is_asked || Cues(&["yes"]).begins(self.answer());
        (is_given && !self.passages().is_empty() && !self.is_chat()).then(|| {
            Code::UnsupportedClaim
                .because(phrase!(
                    "A small model often says yes where the answer is no, and Limpid cannot check that."
                ))
                .fix(phrase!("Go by the passage."))
        })
    }

    /// It says of the question's subject whatever it read of another: a tram's fare becomes a taxi's.
    fn borrowed_words(&self) -> Option<Finding> {
        let said = runs(self.answer());
        let searches = self.searches().filter(|found| found.findings.is_empty());
        let absent = searches
            .flat_map(|found| &found.terms)
            .filter(|count| count.passages == 0);
        // Most pairs of Chinese characters are no words, and are not whole runs.
        let borrowed: Vec<_> = absent
            .map(|count| &count.term)
            .filter(|term| said.iter().any(|word| word.eq_ignore_ascii_case(term)))
            .collect();
        let cause = phrase!(
            "The answer speaks of {words}, which no document does. It may be about something else.",
            words = quoted(&borrowed)
        );
        let finding = Code::WeakMatch
            .because(cause)
            .fix(phrase!("Compare it with the quotation."));
        (!borrowed.is_empty()).then_some(finding)
    }

    /// Whether its best quotation only just passed.
    pub fn is_doubtful(&self) -> bool {
        self.searches()
            .filter_map(|found| found.quotations.first())
            .any(|best| best.is_doubtful)
    }

    pub fn was_reranked(&self) -> bool {
        self.searches()
            .flat_map(|found| &found.hits)
            .any(|hit| hit.explanation.reranked.is_some())
    }
}
