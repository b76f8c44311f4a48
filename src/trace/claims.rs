//! A run's answer, held against what its model had read.

use super::{Checked, Ending, Event, Run, Support};
use crate::{
    base::json,
    claims::{self, Claim, Material, Opinion, Source},
    search::{Hit, Passage},
    text::{markup::unescaped, prose::Prose},
    tools::ToolResult,
};
use serde_json::Value;
use std::sync::Arc;

/// A model may lean on this many earlier turns.
const TURNS: usize = 10;

/// All that a model is shown of a passage.
fn as_shown(passage: &Passage) -> String {
    let mut text = format!("{}\n\n{}", passage.path(), unescaped(&passage.text));
    for (name, value) in &passage.fields {
        text.push_str(&format!("\n\n{name}: {}", json::plain(value)));
    }
    text.extend(passage.page.map(|page| format!("\n\npage {page}")));
    text.extend(passage.url.iter().map(|url| format!("\n\n{url}")));
    text + "\n\n" + &passage.document_id
}

/// A JSON value as lines of text, so that `[3,5]` is two numbers.
fn as_lines(value: &Value) -> String {
    match value {
        Value::Array(items) => items
            .iter()
            .map(as_lines)
            .chain([format!("({})\n\n", items.len())])
            .collect(),
        Value::Object(members) => members
            .iter()
            .map(|(name, value)| format!("{name}: {}", as_lines(value)))
            .collect(),
        other => format!("{}\n\n", json::plain(other)),
    }
}

fn strings(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n\n"),
        Value::Array(items) => items.iter().map(strings).collect(),
        Value::Object(members) => members.values().map(strings).collect(),
        _ => String::new(),
    }
}

/// It keeps the search's marks if no sentence is near any of the claims.
fn marked<'a>(hit: &Hit, claims: impl IntoIterator<Item = &'a Claim>) -> Hit {
    let source = Source::new(hit.passage.text.clone());
    let mut marks: Vec<_> = claims
        .into_iter()
        .filter_map(|claim| source.nearest(&claim.text))
        .collect();
    marks.sort_by_key(|mark| mark.start);
    marks.dedup();
    let mut hit = hit.clone();
    if !marks.is_empty() {
        hit.marks = marks;
    }
    hit
}

impl Run {
    /// The answer as text with its citations. Of a structured answer, only the strings: `[1, 2]` outside one is a list.
    pub fn prose(&self) -> Prose {
        match self.output() {
            Some(output) => self.read_prose(&strings(&output)),
            None => self.read_prose(self.answer()),
        }
    }

    pub fn read_prose(&self, markdown: &str) -> Prose {
        let mut material = Vec::new();
        // The simulated model escapes the brackets that it quotes.
        if self.setup().model().is_language_model() {
            material.push(self.setup().question.as_str());
            for finished in self.results() {
                match finished.result {
                    ToolResult::Found(found) => {
                        material.extend(found.hits.iter().map(|hit| hit.passage.text.as_str()))
                    }
                    _ => material.push(finished.content),
                }
            }
        }
        Prose::read(markdown, &material)
    }

    pub(crate) fn material(&self, history: &[Arc<Run>]) -> Material {
        let setup = self.setup();
        let mut passages: Vec<(usize, Source)> = Vec::new();
        let recent = &history[history.len().saturating_sub(TURNS)..];
        let cited = self.citations(history);
        for (number, hit) in self.citable(recent).into_iter().chain(cited) {
            if passages.iter().all(|(known, _)| *known != number) {
                passages.push((number, Source::new(as_shown(&hit.passage))));
            }
        }
        let mut material = Material {
            question: Source::new(setup.question.clone()),
            passages,
            results: Vec::new(),
            told: Vec::new(),
            has_read: false,
            opinions: self.opinions().to_vec(),
        };
        // Ours show a citation, and so have a number.
        material
            .told
            .push(Source::new(Prose::read(&setup.instructions, &[]).words()));
        for run in recent.iter().map(|run| &**run).chain([self]) {
            // This run comes last, and decides.
            material.has_read = !run.passages().is_empty();
            material
                .told
                .push(Source::new(run.setup().question.clone()));
            for state in run.steps().iter().flat_map(|step| &step.calls) {
                material
                    .told
                    .extend(state.edited().map(|edited| Source::new(as_lines(edited))));
                match state
                    .finished
                    .map(|finished| (finished.result, finished.content))
                {
                    Some((ToolResult::Value(value), _)) => {
                        material.has_read = true;
                        material.results.push(Source::new(as_lines(value)));
                        // "Booked for 4 January" is true if that is what was sent.
                        material
                            .told
                            .extend(state.started.map(|sent| Source::new(as_lines(sent))));
                    }
                    Some((ToolResult::Empty(_) | ToolResult::Error(_), content)) => {
                        material.told.push(Source::new(content.to_owned()))
                    }
                    _ => {}
                }
            }
        }
        material
    }

    /// What an embedder or a reranker made of the sentences that words could not settle.
    pub fn opinions(&self) -> &[Opinion] {
        let compared = self.events.iter().find_map(|logged| match &logged.event {
            Event::ClaimsCompared { opinions } => Some(&opinions[..]),
            _ => None,
        });
        compared.unwrap_or_default()
    }

    /// The sentences of a language model's answer that there was anything to check against.
    pub fn claims(&self, history: &[Arc<Run>]) -> Vec<Claim> {
        let is_models = self.setup().model().is_language_model() && !self.has_stand_in_answer();
        if self.ending() != Some(&Ending::Answered) || !is_models {
            return Vec::new();
        }
        claims::check(&self.prose(), &self.material(history))
    }

    /// The passages that the answer cites, each with the sentences marked that bear out its claims.
    pub fn cited_passages(&self, history: &[Arc<Run>]) -> Vec<(usize, Hit)> {
        let claims = self.claims(history);
        let mark = |(number, hit)| {
            let citing = claims.iter().filter(|claim| claim.cites.contains(&number));
            (number, marked(hit, citing))
        };
        self.citations(history).into_iter().map(mark).collect()
    }

    /// The passage that one citation opens on. `at` is the citation's place in the answer's text.
    pub fn cited_passage(&self, history: &[Arc<Run>], number: usize, at: usize) -> Option<Hit> {
        let citable = self.citable(history);
        let (_, hit) = citable.into_iter().find(|(known, _)| *known == number)?;
        let claims = self.claims(history);
        let citing = claims
            .iter()
            .rfind(|claim| claim.cites.contains(&number) && claim.range.start <= at);
        Some(marked(hit, citing))
    }

    /// A checker's "supported" stands only if the claim passes the test that answers are held to.
    pub(super) fn overrule(&self, history: &[Arc<Run>], verdicts: &mut [Checked]) {
        if verdicts.is_empty() || !self.setup().model().is_language_model() {
            return;
        }
        let material = self.material(history);
        for verdict in verdicts
            .iter_mut()
            .filter(|verdict| verdict.support == Support::Supported)
        {
            let citations: String = verdict
                .cites
                .iter()
                .map(|number| format!(" [{number}]"))
                .collect();
            let prose = Prose::read(&format!("{}{citations}", verdict.claim), &[]);
            if claims::check(&prose, &material)
                .iter()
                .any(|claim| !claim.faults.is_empty())
            {
                verdict.support = Support::Overruled;
            }
        }
    }
}
