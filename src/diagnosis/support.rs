//! Warnings about what an answer says: words that its sources lack, and a subject that was lost on the way.

use crate::{
    agent::retrieve,
    base::{
        finding::{Code, Finding},
        json,
        phrase::{Phrase, shortened},
    },
    claims::{Claim, Fault, Lack, Source},
    search::Hit,
    text::{
        follow_up,
        words::{shared, terms},
    },
    trace::Run,
};
use std::sync::Arc;

/// The marks in the answer show the rest.
const MOST_WARNINGS: usize = 3;

impl Run {
    /// One for each of the first sentences that have a fault, with its evidence.
    pub(super) fn unsupported(&self, history: &[Arc<Run>]) -> Vec<(Finding, Vec<Phrase>)> {
        let mut claims = self.claims(history);
        claims.retain(|claim| !claim.faults.is_empty());
        let citable = self.citable(history);
        let warn = |claim: &Claim| {
            let mut evidence = vec![phrase!(
                "The model wrote: {text}",
                text = shortened(&claim.text, 300)
            )];
            for &number in claim.cites.iter().chain(&claim.elsewhere) {
                let hit = citable.iter().find(|(known, _)| *known == number);
                let text = hit.map_or("", |(_, hit)| &hit.passage.text);
                if let Some(range) = Source::new(text.to_owned()).nearest(&claim.text) {
                    evidence.push(phrase!(
                        "The nearest sentence of [{number}] reads: {text}",
                        number = number,
                        text = shortened(&text[range], 300)
                    ));
                }
            }
            let finding = Code::UnsupportedClaim
                .because(explain(claim, &claim.faults[0]))
                .fix(phrase!("Go by the source, and not by the marked words."));
            (finding, evidence)
        };
        claims.iter().take(MOST_WARNINGS).map(warn).collect()
    }

    /// A follow-up that was searched without its subject, and answered from a page about something else.
    pub(super) fn lost_subject(&self, history: &[Arc<Run>]) -> Option<Finding> {
        let question = &self.setup().question;
        let previous = history.last()?;
        let before = previous.citations(&history[..history.len() - 1]);
        let cited = self.citations(history);
        let (_, first) = cited.first()?;
        let is_same_page = cited.iter().any(|(_, hit)| {
            before
                .iter()
                .any(|(_, old)| old.passage.document_id == hit.passage.document_id)
        });
        if before.is_empty() || is_same_page || !follow_up::has_no_subject(question) {
            return None;
        }
        // The subject is what the earlier question shares with the passages that answered it, and this one lacks.
        let own = terms(question);
        let text_of = |hit: &Hit| terms(&format!("{} {}", hit.passage.path(), hit.passage.text));
        let answered: Vec<_> = before.iter().flat_map(|(_, hit)| text_of(hit)).collect();
        let mut subject = terms(&subject_of(history)?);
        subject.retain(|term| !own.contains(term) && answered.contains(term));
        let steps = self.steps();
        let sent = steps
            .iter()
            .flat_map(|step| &step.calls)
            .filter_map(|state| state.started?.get("query"));
        let queries: Vec<_> = sent.map(json::plain).collect();
        let has_subject = |terms: Vec<String>| shared(&subject, &terms) * 2 > subject.len();
        let was_searched = queries
            .iter()
            .any(|query| shared(&subject, &terms(query)) > 0);
        if subject.is_empty()
            || was_searched
            || cited.iter().any(|(_, hit)| has_subject(text_of(hit)))
        {
            return None;
        }
        let cause = phrase!(
            "The search for “{query}” left out the subject of “{earlier}”, and the answer comes from another page, “{page}”.",
            query = shortened(queries.first()?, 80),
            earlier = shortened(&previous.setup().question, 80),
            page = shortened(&first.passage.path(), 80)
        );
        Some(
            Code::WeakMatch
                .because(cause)
                .fix(phrase!("Ask again with the subject in the question.")),
        )
    }
}

/// The last question, with its own subject if it had none.
pub(super) fn subject_of(history: &[Arc<Run>]) -> Option<String> {
    let (last, before) = history.split_last()?;
    Some(retrieve::query(before, &last.setup().question))
}

fn explain(claim: &Claim, fault: &Fault) -> Phrase {
    let cited: String = claim
        .cites
        .iter()
        .map(|number| format!("[{number}]"))
        .collect();
    let words = shortened(&fault.words, 80);
    let instead = fault
        .instead
        .as_ref()
        .filter(|_| fault.lack != Lack::Quotation);
    match (fault.lack, claim.elsewhere, instead) {
        (Lack::Subject, Some(other), _) => phrase!(
            "“{words}” cites {cited}, which is about something else. It comes from [{other}].",
            words = words,
            cited = cited,
            other = other
        ),
        (Lack::Subject, None, _) => phrase!(
            "“{words}” cites {cited}, which seems to be about something else.",
            words = words,
            cited = cited
        ),
        (_, Some(other), _) => phrase!(
            "“{words}” is not in {cited}, which the answer cites for it, but in [{other}].",
            words = words,
            cited = cited,
            other = other
        ),
        (.., Some(instead)) if cited.is_empty() => phrase!(
            "The answer says “{words}” where its sources say “{instead}”.",
            words = words,
            instead = instead
        ),
        (.., Some(instead)) => phrase!(
            "The answer says “{words}” where {cited} says “{instead}”.",
            words = words,
            cited = cited,
            instead = instead
        ),
        _ if cited.is_empty() => phrase!(
            "“{words}” is in no passage and no tool’s result.",
            words = words
        ),
        _ => phrase!(
            "“{words}” is not in {cited}, which the answer cites for it.",
            words = words,
            cited = cited
        ),
    }
}
