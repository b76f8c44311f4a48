//! What a search is asked and what it answers.

use super::vectors::QueryVector;
use crate::{
    base::{finding::Finding, phrase::Phrase},
    ingest::Format,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::ops::Range;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct SearchRequest {
    pub query: String,
    pub limit: usize,
    pub mode: Mode,
    /// Whether the last word may be unfinished.
    pub prefix: bool,
    pub filter: Filter,
    pub weights: Weights,
    /// The query's embedding. Without it the search is by keywords alone.
    pub vector: Option<QueryVector>,
    pub with_snippets: bool,
    pub stage: Stage,
    /// The most hits that one document may have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub per_document: Option<usize>,
}

/// How far a search goes. Only a pipeline goes beyond ranking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    #[default]
    Ranking,
    /// A reranker orders the hits, if one is on.
    Reranking,
    /// And the passages are read for what to quote.
    Answering,
}

impl Default for SearchRequest {
    fn default() -> Self {
        Self::new("")
    }
}

impl SearchRequest {
    pub fn new(query: &str) -> Self {
        Self {
            query: query.to_owned(),
            limit: 10,
            mode: Mode::default(),
            prefix: false,
            filter: Filter::default(),
            weights: Weights::default(),
            vector: None,
            with_snippets: false,
            stage: Stage::default(),
            per_document: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Keyword,
    Semantic,
    #[default]
    Hybrid,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Weights {
    pub keyword: f64,
    pub semantic: f64,
}

impl Weights {
    pub const HIGHEST: f64 = 100.0;

    pub fn are_valid(self) -> bool {
        [self.keyword, self.semantic]
            .iter()
            .all(|weight| (0.0..=Self::HIGHEST).contains(weight))
    }
}

impl Default for Weights {
    fn default() -> Self {
        Self {
            keyword: 0.7,
            semantic: 1.0,
        }
    }
}

/// Which documents may match. Every condition must hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    /// Document ids. One that ends in `/` stands for a folder.
    pub documents: Option<Vec<String>>,
    /// The value that a field must have, or a list of values of which it must have one.
    pub fields: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Passage {
    pub id: String,
    pub document_id: String,
    /// Its position in its document, from 0.
    pub index: usize,
    pub title: String,
    pub headings: Vec<String>,
    pub text: String,
    pub format: Format,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub fields: Map<String, Value>,
}

impl Passage {
    /// Its title, or else its document's id.
    pub(crate) fn name(&self) -> &String {
        if self.title.is_empty() {
            &self.document_id
        } else {
            &self.title
        }
    }

    /// The title and the headings above the passage.
    pub fn path(&self) -> String {
        self.headings
            .iter()
            .fold(self.name().clone(), |path, heading| path + " › " + heading)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    pub passage: Passage,
    /// The byte ranges of the passage's text that matched.
    pub marks: Vec<Range<usize>>,
    pub explanation: Explanation,
}

/// The numbers that a hit was ranked by: its score is `keyword + semantic`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    pub keyword: f32,
    pub semantic: f32,
    pub coverage: f32,
    pub cosine: Option<f32>,
    pub terms: Vec<TermShare>,
    /// If a reranker read the hit. Its place is then the reranker's, and not its score's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reranked: Option<Reranked>,
    /// The parts of `keyword` that are not for the terms themselves.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub boosts: Vec<Boost>,
    /// What the points have been multiplied by, for a page that its owner has weighted or that is a list of links.
    #[serde(
        default,
        rename = "pageWeight",
        skip_serializing_if = "Option::is_none"
    )]
    pub page_weight: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Boost {
    pub cause: Cause,
    pub points: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// The query is the page's title.
    Title,
    /// Or the name that the passage defines.
    DefinedName,
    /// Or its heading.
    Heading,
    /// A name in the query, such as `work_mem`, is one of those.
    DefinesWord,
    WordsInHeading,
    ExactForm,
    NearWords,
}

impl Cause {
    pub fn label(self) -> Phrase {
        match self {
            Self::Title => phrase!("Its title"),
            Self::DefinedName => phrase!("The name that it defines"),
            Self::Heading => phrase!("Its heading"),
            Self::DefinesWord => phrase!("It defines a name in the query"),
            Self::WordsInHeading => phrase!("Words in its title or heading"),
            Self::ExactForm => phrase!("Written as typed"),
            Self::NearWords => phrase!("Words close together"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reranked {
    /// For the part of the passage that answers best.
    pub logit: f32,
    /// Its place by score, from 1.
    pub rank_before: usize,
}

/// A part of a hit that answers the query.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Quotation {
    /// Its passage's position among the hits.
    pub hit: usize,
    pub markdown: String,
    /// Whether it only just passed.
    pub is_doubtful: bool,
}

impl Explanation {
    pub fn score(&self) -> f32 {
        self.keyword + self.semantic
    }

    /// Whether the query is the passage's title, heading or defined name.
    pub(crate) fn is_named(&self) -> bool {
        let is_name = |boost: &Boost| {
            matches!(
                boost.cause,
                Cause::Title | Cause::DefinedName | Cause::Heading
            )
        };
        self.boosts.iter().any(is_name)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TermShare {
    pub term: String,
    /// Its part of the keyword score apart from the boosts, from 0 to 1.
    pub share: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TermCount {
    pub term: String,
    pub passages: usize,
    /// The words that were searched for in its place too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub synonyms: Vec<String>,
}

/// Hits, or no hits and the cause among the findings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SearchResults {
    pub hits: Vec<Hit>,
    pub findings: Vec<Finding>,
    pub terms: Vec<TermCount>,
    /// How many passages those counts are out of. 0 if that is not known.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub searched: usize,
    /// The query with its unknown words replaced by near spellings.
    pub suggestion: Option<String>,
    /// The best first. If the passages were read and there is none, a finding says why.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub quotations: Vec<Quotation>,
    /// For each hit, the part that a model in the page reads. An empty one stands for the whole passage.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excerpts: Vec<String>,
    /// That there are documents in a language which the query could not reach, for the remedy of a miss.
    #[serde(
        default,
        rename = "otherLanguage",
        skip_serializing_if = "Option::is_none"
    )]
    pub other_language: Option<Phrase>,
    /// One for each hit, if they were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub snippets: Vec<Vec<(String, bool)>>,
}

impl SearchResults {
    /// Keeps the hits at these positions, in this order, with all that belongs to them.
    pub(crate) fn keep(&mut self, order: &[usize]) {
        fn picked<T: Clone>(all: &[T], order: &[usize]) -> Vec<T> {
            order
                .iter()
                .filter_map(|&at| all.get(at).cloned())
                .collect()
        }
        self.hits = picked(&self.hits, order);
        self.snippets = picked(&self.snippets, order);
        self.excerpts = picked(&self.excerpts, order);
        self.quotations.retain_mut(|quotation| {
            let position = order.iter().position(|&at| at == quotation.hit);
            quotation.hit = position.unwrap_or_default();
            position.is_some()
        });
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
