//! Makes a candidate of every unit of the passages, and keeps the best.

use super::{
    Candidate, Reading,
    blocks::{self, Block},
    line::Line,
    prose::width,
    question::{Presence, Question},
    signs::{Setting, Signs, is_signature},
    units::{self, Kind, Unit},
    write,
};
use crate::{
    search::{Hit, SearchResults, analyzer::Language},
    text::script::Script,
};

/// A passage from a remote index or the web may be of any length.
const LONGEST_READ: usize = 30_000;
const MOST_CANDIDATES: usize = 48;
/// So that a long passage does not crowd the others out.
const MOST_OF_ONE_HIT: usize = 8;

struct Scored {
    hit: usize,
    unit: Unit,
    heading: String,
    signs: Signs,
    score: f32,
}

pub fn read(query: &str, found: &SearchResults) -> Reading {
    let languages: Vec<_> = found
        .hits
        .iter()
        .map(|hit| Language::of(&hit.passage.text))
        .collect();
    let mut distinct = languages.clone();
    distinct.sort_unstable();
    distinct.dedup();
    let question = Question::new(query, &distinct, found);

    let mut all = Vec::new();
    for (at, language) in languages.into_iter().enumerate() {
        let mut own = units_of(&question, &found.hits, at, language);
        own.sort_by(|a, b| b.score.total_cmp(&a.score));
        own.truncate(MOST_OF_ONE_HIT);
        all.extend(own);
    }
    all.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut candidates: Vec<Candidate> = Vec::new();
    for scored in all.iter().take(MOST_CANDIDATES) {
        let rival = all.iter().find(|other| other.hit != scored.hit);
        let lead = scored.score - rival.map_or(0.0, |rival| rival.score);
        let new = candidate(&question, &found.hits[scored.hit], scored, lead);
        if !candidates
            .iter()
            .any(|old| old.hit == new.hit && old.markdown == new.markdown)
        {
            candidates.push(new);
        }
    }
    Reading {
        candidates,
        is_comparison: question.is_comparison,
        beginning: found.hits.first().and_then(beginning),
    }
}

fn blocks_of(hit: &Hit) -> Vec<Block> {
    let text = &hit.passage.text;
    blocks::read(
        &text[..text.floor_char_boundary(LONGEST_READ)],
        hit.passage.format,
    )
}

fn beginning(hit: &Hit) -> Option<String> {
    let blocks = blocks_of(hit);
    let first = blocks
        .first()
        .filter(|first| !matches!(first, Block::Heading(_)))?;
    Some(write::markdown(&units::abridged(first)))
}

fn units_of(question: &Question, hits: &[Hit], at: usize, language: Language) -> Vec<Scored> {
    let passage = &hits[at].passage;
    let has = |text: &str| -> Presence { question.presence(text, language) };
    let blocks = blocks_of(&hits[at]);
    let mut setting = Setting {
        language,
        relevance: relevance(hits, at),
        document_share: document_share(hits, at),
        in_passage: has(&write::plain(&blocks)),
        in_path: has(&passage.path()),
        in_title: has(&passage.title),
        in_id: has(&passage.document_id.replace(['-', '_', '.'], " ")),
        heading: String::new(),
    };
    let mut scored = Vec::new();
    for (own_heading, units) in units::by_section(&blocks) {
        let above = passage.headings.last().unwrap_or(&passage.title);
        let heading = own_heading.cloned().unwrap_or_else(|| Line::plain(above));
        setting.heading.clone_from(&heading.text);
        for mut unit in units {
            // The section began in an earlier passage.
            if unit.kind == Kind::Opening && own_heading.is_none() && passage.index > 0 {
                continue;
            }
            if unit.kind == Kind::Opening && is_signature(&heading.text) {
                unit.blocks.insert(0, Block::Heading(heading.clone()));
            }
            let signs = Signs::of(question, &unit, &setting);
            scored.push(Scored {
                hit: at,
                score: signs.score(),
                heading: heading.text.clone(),
                unit,
                signs,
            });
        }
    }
    scored
}

/// How the search rated a hit beside the best, from 0 to 1. A source that gives no scores is known by its order.
fn relevance(hits: &[Hit], at: usize) -> f32 {
    let top = hits
        .iter()
        .map(|hit| hit.explanation.score())
        .fold(0.0, f32::max);
    if top > 0.0 {
        // The keyword score is a square.
        (hits[at].explanation.score() / top).max(0.0).sqrt()
    } else {
        1.0 / (1.0 + 0.1 * at as f32)
    }
}

/// A document with many good hits is about the subject. From 0 to 1, beside the document with most.
fn document_share(hits: &[Hit], at: usize) -> f32 {
    let of = |at: usize| {
        let is_same =
            |other: &usize| hits[*other].passage.document_id == hits[at].passage.document_id;
        let own = (0..hits.len()).filter(is_same);
        own.map(|other| 1.0 / (other + 3) as f32).sum::<f32>()
    };
    of(at) / (0..hits.len()).map(of).fold(0.0, f32::max)
}

fn candidate(question: &Question, hit: &Hit, scored: &Scored, lead: f32) -> Candidate {
    let Scored {
        unit,
        signs,
        heading,
        ..
    } = scored;
    let words = |is_had: bool| {
        let needs = question.needs.iter().zip(&signs.is_stated);
        let chosen = needs.filter(|(need, is_stated)| !need.is_light && **is_stated == is_had);
        chosen.map(|(need, _)| need.word.clone()).collect()
    };
    let text = write::labelled(&unit.blocks);
    let title = &hit.passage.title;
    let mut place = vec![title.as_str(), heading.as_str()];
    place.dedup();
    // A long heading would leave the reranker no room for the text.
    place.retain(|name| !name.is_empty() && !text.starts_with(name) && width(name) <= 120);
    Candidate {
        hit: scored.hit,
        markdown: write::markdown(&unit.blocks),
        in_context: match place.is_empty() {
            true => text.clone(),
            false => format!("{}: {text}", place.join(" - ")),
        },
        score: scored.score,
        confidence: signs.confidence(question, lead),
        confidence_in_known_words: signs.confidence_in_known_words(question, lead),
        has: words(true),
        lacks: words(false),
        lacks_code: signs.lacks_code,
        holds_kind: signs.holds_kind(),
        is_foreign: Script::dominant(&text)
            .is_some_and(|script| question.script.is_some_and(|own| own != script)),
        is_cut_off: unit.is_cut_off,
        is_row: unit.kind == Kind::Row,
        text,
    }
}
