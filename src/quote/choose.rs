//! Decides which candidates are quoted, if any.

use crate::{
    base::{
        finding::{Code, Finding},
        phrase::quoted,
    },
    search::Quotation,
    text::words::{shared, terms},
};
use serde::{Deserialize, Serialize};

/// A candidate with less confidence in its words does not answer, and one below the second is doubtful.
const CONFIDENT: f32 = 0.84;
const SURE: f32 = 0.95;
/// With more confidence than that, a logit below 0 will do: by so much for each whole of it.
const LOGIT_PER_CONFIDENCE: f32 = 12.0;
/// A logit that is sure, and leads those of all other passages by the first, is worth the second in confidence.
const CLEAR_LEAD: f32 = 12.0;
const LEAD_WORTH: f32 = 0.2;
const SURELY_ANSWERS: f32 = 4.0;
/// The least nearness in meaning. It is higher within one language, where the words have already failed.
const NEAR_ACROSS_LANGUAGES: f32 = 0.42;
const NEAR: f32 = 0.66;

const MOST_RERANKED: usize = 16;
const MOST_RERANKED_OF_ONE_HIT: usize = 4;
const MOST_EMBEDDED: usize = 8;
/// A second quotation must score within this of the first.
const RUNNER_UP: f32 = 1.0;
const MOST_WORDS_NAMED: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reading {
    /// The best by words first.
    pub candidates: Vec<Candidate>,
    pub is_comparison: bool,
    /// The first block of the first hit, in Markdown: what a lead-in at the end of the passage before would introduce.
    pub beginning: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Candidate {
    /// Its passage's position among the hits.
    pub hit: usize,
    pub markdown: String,
    pub text: String,
    /// With its title and heading, as a model is given it.
    pub in_context: String,
    pub score: f32,
    pub confidence: f32,
    /// Without the words that no document has, which may be the asker's own for something that is there.
    pub confidence_in_known_words: f32,
    /// The question's words.
    pub has: Vec<String>,
    pub lacks: Vec<String>,
    /// Whether its passage lacks a number or a code of the question. No model tells those apart reliably.
    pub lacks_code: bool,
    /// False if a number or a time is asked for, and it has none.
    pub holds_kind: bool,
    /// Whether it is in another script than the question.
    pub is_foreign: bool,
    /// Whether it ends in a lead-in, and what that introduces is in the next passage.
    pub is_cut_off: bool,
    pub is_row: bool,
}

/// A candidate as one of the three judges sees it.
#[derive(Clone, Copy)]
pub struct Judged<'a> {
    pub candidate: &'a Candidate,
    /// For ranking.
    pub score: f32,
    pub answers: bool,
    pub is_doubtful: bool,
}

impl Candidate {
    pub fn by_words(&self) -> Judged<'_> {
        Judged {
            candidate: self,
            score: self.score,
            answers: self.confidence >= CONFIDENT,
            is_doubtful: self.confidence < SURE,
        }
    }

    /// `rival` is the best logit of any other passage. The words must agree with a reranker, since a text on the subject
    /// that lacks the very fact, such as another year's figure, gets the highest logits too.
    pub fn by_reranker(&self, logit: f32, rival: f32) -> Judged<'_> {
        let lead = if logit >= SURELY_ANSWERS {
            ((logit - rival) / CLEAR_LEAD).clamp(0.0, 1.0)
        } else {
            0.0
        };
        // Words say nothing of a text in another language.
        let words_agree =
            self.is_foreign || self.confidence_in_known_words + LEAD_WORTH * lead >= CONFIDENT;
        let surplus = self.confidence - CONFIDENT;
        // Rerankers learn from prose, and make little of a table's row.
        let words_suffice = surplus >= 0.0
            && (logit + LOGIT_PER_CONFIDENCE * surplus >= 0.0
                || (self.is_row && self.lacks.is_empty()));
        Judged {
            candidate: self,
            score: 0.75 * logit + self.score,
            answers: ((logit >= 0.0 && words_agree) || words_suffice) && !self.lacks_code,
            is_doubtful: logit < SURELY_ANSWERS,
        }
    }

    /// `nearness` is 0 for a text that is no nearer to the question than any, and 1 for the question itself.
    pub fn by_meaning(&self, nearness: f32) -> Judged<'_> {
        let least = if self.is_foreign {
            NEAR_ACROSS_LANGUAGES
        } else {
            NEAR
        };
        Judged {
            candidate: self,
            // So that few are near enough to be a runner-up.
            score: 50.0 * nearness,
            // To an embedder all the rows of a table are alike, so within one language the words must pick the row.
            answers: nearness >= least
                && self.holds_kind
                && !self.lacks_code
                && (self.is_foreign || !self.is_row),
            is_doubtful: true,
        }
    }
}

impl Reading {
    /// Those that are worth a reranker's time.
    pub fn to_rerank(&self) -> Vec<&Candidate> {
        let mut chosen: Vec<&Candidate> = Vec::new();
        for candidate in &self.candidates {
            let of_its_hit = chosen
                .iter()
                .filter(|other| other.hit == candidate.hit)
                .count();
            // Where no word tells which sentence is meant, each is as likely.
            let has_room = of_its_hit < MOST_RERANKED_OF_ONE_HIT || candidate.has.is_empty();
            if has_room && chosen.len() < MOST_RERANKED {
                chosen.push(candidate);
            }
        }
        chosen
    }

    /// The best of each of the first `hits` hits that has any.
    pub fn best_of_each(&self, hits: usize) -> Vec<&Candidate> {
        let best = |hit: usize| {
            self.candidates
                .iter()
                .find(|candidate| candidate.hit == hit)
        };
        (0..hits).filter_map(best).collect()
    }

    /// Those of one hit that are worth embedding.
    pub fn to_embed(&self, hit: usize) -> Vec<&Candidate> {
        let own = self
            .candidates
            .iter()
            .filter(|candidate| candidate.hit == hit);
        own.filter(|candidate| candidate.holds_kind && !candidate.lacks_code)
            .take(MOST_EMBEDDED)
            .collect()
    }

    /// The best, and a second if it adds something. None, if the best does not answer.
    pub fn choose<'a>(&self, mut judged: Vec<Judged<'a>>) -> Vec<Judged<'a>> {
        judged.sort_by(|a, b| b.score.total_cmp(&a.score));
        let Some((&best, others)) = judged.split_first() else {
            return Vec::new();
        };
        let is_other_side = |other: &&Judged| {
            let lacks = &best.candidate.lacks;
            !lacks.is_empty() && lacks.iter().all(|word| other.candidate.has.contains(word))
        };
        if self.is_comparison
            && best.candidate.has.len() >= best.candidate.lacks.len()
            && let Some(&other) = others.iter().find(is_other_side)
        {
            return match other.candidate.text.contains(&best.candidate.text) {
                true => vec![other],
                false => vec![best, other],
            };
        }
        if !best.answers {
            return Vec::new();
        }
        let said = terms(&best.candidate.text);
        let adds = |other: &&Judged| {
            let own = terms(&other.candidate.text);
            let is_new = 10 * shared(&own, &said) < 6 * own.len().min(said.len());
            other.answers && other.score >= best.score - RUNNER_UP && is_new
        };
        [best]
            .into_iter()
            .chain(others.iter().find(adds).copied())
            .collect()
    }

    /// Why nothing is quoted.
    pub fn no_answer(&self) -> Finding {
        let best = self.candidates.first();
        let lacks = best.map_or(&[][..], |best| &best.lacks);
        let message = if !lacks.is_empty() {
            phrase!(
                "No passage seems to answer this. The nearest lacks {words}.",
                words = quoted(lacks.iter().take(MOST_WORDS_NAMED))
            )
        } else if best.is_some_and(|best| !best.holds_kind) {
            phrase!(
                "No passage seems to answer this. The nearest has the question’s words, but no number or time."
            )
        } else {
            phrase!("No passage seems to answer this, though some have the question’s words.")
        };
        Code::NoAnswer
            .because(message)
            .fix(phrase!("Look at the nearest pages, or ask in other words."))
    }
}

impl Judged<'_> {
    pub fn quotation(&self) -> Quotation {
        Quotation {
            hit: self.candidate.hit,
            markdown: self.candidate.markdown.clone(),
            is_doubtful: self.is_doubtful,
        }
    }
}
