//! Every passage's score for a query, and the explanation of any one of them.

use super::{
    Library,
    indexing::IN_TITLE,
    lookup::{Posting, frequency_in},
    matching::Matched,
    pages::Weighted,
    snapshot::Snapshot,
    vectors::NO_VECTOR,
};
use crate::{
    base::finding::Result,
    search::{
        Boost, Cause, Explanation, Mode, SearchRequest, TermShare, Weights,
        names::Rank,
        score::{self, best, bm25, keyword_part, name_part, semantic_part},
        wording::Wording,
    },
};

pub(super) const EXCLUDED: f32 = f32::NEG_INFINITY;
/// This many of a lookup's best passages are read for their wording. Each may cost a visitor a download.
const PASSAGES_READ: usize = 10;

pub(super) struct Ranking<'a> {
    pub matched: Matched,
    /// The request's weights, less what its mode leaves out.
    pub weights: Weights,
    /// Empty if the search is by keywords alone.
    cosines: Vec<f32>,
    length_norms: &'a [f32],
    weighted: &'a [Weighted],
    wordings: Vec<(u32, Wording)>,
    pub scores: Vec<f32>,
}

impl Library {
    pub(super) async fn rank<'a>(
        &self,
        snapshot: &'a Snapshot,
        request: &SearchRequest,
    ) -> Result<Ranking<'a>> {
        let comparable = request.vector.as_ref().filter(|query| {
            let stored = snapshot.manifest.vectors_by(&query.embedder);
            request.mode != Mode::Keyword
                && stored.is_some_and(|stored| stored.dimensions == query.values.len())
        });
        let cosines = match comparable {
            Some(query) => self.vector_index(snapshot).await?.cosines(&query.values),
            None => Vec::new(),
        };
        self.rank_with(snapshot, request, cosines).await
    }

    /// `cosines` has one for each passage, or none.
    pub(super) async fn rank_with<'a>(
        &self,
        snapshot: &'a Snapshot,
        request: &SearchRequest,
        cosines: Vec<f32>,
    ) -> Result<Ranking<'a>> {
        let matched = self.match_terms(snapshot, request).await?;
        let weights = match request.mode {
            Mode::Semantic => Weights {
                keyword: 0.0,
                semantic: 1.0,
            },
            // With nothing to weigh the keywords against, a weight of 0 would only hide every hit.
            _ if cosines.is_empty() && request.weights.keyword == 0.0 => Weights::default(),
            _ => request.weights,
        };
        let mut ranking = Ranking {
            matched,
            weights,
            cosines,
            length_norms: &snapshot.length_norms,
            weighted: self.weighted(snapshot).await?,
            wordings: Vec::new(),
            scores: Vec::new(),
        };
        ranking.scores = ranking.of_all();
        if let Some(allowed) = self.allowed(snapshot, &request.filter).await? {
            for (score, is_allowed) in ranking.scores.iter_mut().zip(allowed) {
                if !is_allowed {
                    *score = EXCLUDED;
                }
            }
        }
        if weights.keyword > 0.0 && !ranking.matched.in_headings.is_empty() {
            // Wording only adds, so these stay ahead of all the others.
            let leading = best(&ranking.scores, 0.0, PASSAGES_READ);
            for (loaded, &passage) in self
                .load_passages(snapshot, &leading)
                .await?
                .iter()
                .zip(&leading)
            {
                let text = loaded.info.text_to_embed(&loaded.chunk, &loaded.details);
                let wording = Wording::of(
                    &text,
                    loaded.info.language,
                    &request.query,
                    &ranking.matched.query,
                );
                ranking.wordings.push((passage, wording));
                ranking.scores[passage as usize] = ranking.points(passage).score();
            }
        }
        Ok(ranking)
    }
}

impl Weighted {
    fn factor(&self) -> f32 {
        self.weight
            * if self.is_contents {
                score::CONTENTS_WEIGHT
            } else {
                1.0
            }
    }
}

impl Ranking<'_> {
    pub fn has_vectors(&self) -> bool {
        !self.cosines.is_empty()
    }

    pub fn cosine(&self, passage: u32) -> Option<f32> {
        self.cosines
            .get(passage as usize)
            .copied()
            .filter(|&cosine| cosine != NO_VECTOR)
    }

    /// What [`Self::points`] would give for each passage, a term at a time.
    fn of_all(&self) -> Vec<f32> {
        let Self {
            matched, weights, ..
        } = self;
        let mut scores = vec![0.0; self.length_norms.len()];
        if weights.keyword > 0.0 {
            for (postings, weight) in matched.postings.iter().zip(matched.score_weights()) {
                add_term(&mut scores, postings, weight, self.length_norms);
            }
            to_points(&mut scores, *weights);
        }
        for (score, &cosine) in scores.iter_mut().zip(&self.cosines) {
            *score += semantic_part(*weights, cosine);
        }
        for page in self.weighted {
            for score in &mut scores[page.passages.start as usize..page.passages.end as usize] {
                *score *= page.factor();
            }
        }
        for boosted in matched
            .in_headings
            .iter()
            .flatten()
            .chain(&matched.named)
            .chain(&matched.defining)
        {
            scores[boosted.passage as usize] = self.points(boosted.passage).score();
        }
        scores
    }

    /// Each term's part of a passage's coverage.
    fn parts(&self, passage: u32) -> impl Iterator<Item = f32> {
        let norm = self.length_norms[passage as usize];
        let terms = self
            .matched
            .postings
            .iter()
            .zip(self.matched.score_weights());
        terms.map(move |(postings, weight)| {
            frequency_in(postings, passage).map_or(0.0, |frequency| bm25(weight, frequency, norm))
        })
    }

    /// The share of its keyword points that a passage gains for the query's words in its title or heading.
    fn in_heading(&self, passage: u32) -> f32 {
        let mut share = 0.0;
        let mut gain = score::WORDS_IN_HEADING;
        for (postings, weight) in self.matched.in_headings.iter().zip(self.matched.weights()) {
            if let Some(level) = frequency_in(postings, passage) {
                share += weight;
                if level >= IN_TITLE {
                    gain = score::WORDS_IN_TITLE;
                }
            }
        }
        gain * share * share
    }

    /// A passage's explanation, without the names of its terms.
    fn points(&self, passage: u32) -> Explanation {
        let page = self
            .weighted
            .partition_point(|page| page.passages.end <= passage);
        let page = self
            .weighted
            .get(page)
            .filter(|page| page.passages.contains(&passage));
        let factor = page.map_or(1.0, Weighted::factor);
        let coverage = self.parts(passage).fold(0.0, |sum, part| sum + part);
        let for_terms = keyword_part(self.weights, coverage) * factor;

        let mut boosts = Vec::new();
        let mut boost = |cause, points: f32| {
            if points > 0.0 {
                boosts.push(Boost { cause, points });
            }
        };
        let mut for_name = 0.0;
        if let Some(rank) = frequency_in(&self.matched.named, passage).map(Rank::stored_as) {
            let (cause, factor) = match rank {
                // A table of contents is still found by its own title.
                Rank::Title => (Cause::Title, page.map_or(1.0, |page| page.weight)),
                Rank::TitlePart => (Cause::Title, factor),
                Rank::Defined | Rank::Member => (Cause::DefinedName, factor),
                Rank::Heading => (Cause::Heading, factor),
            };
            for_name = name_part(self.weights, rank) * factor;
            boost(cause, for_name);
        } else if frequency_in(&self.matched.defining, passage).is_some() {
            boost(Cause::DefinesWord, for_terms * score::DEFINES_WORD);
        }
        boost(Cause::WordsInHeading, for_terms * self.in_heading(passage));
        if let Some((_, wording)) = self.wordings.iter().find(|(read, _)| *read == passage) {
            boost(
                Cause::ExactForm,
                (for_terms * score::EXACT_FORM + for_name * score::EXACT_NAME) * wording.exact,
            );
            boost(
                Cause::NearWords,
                for_terms * score::NEAR_WORDS * wording.near,
            );
        }
        let cosine = self.cosine(passage);
        Explanation {
            keyword: boosts
                .iter()
                .fold(for_terms, |sum, boost| sum + boost.points),
            semantic: cosine.map_or(0.0, |cosine| semantic_part(self.weights, cosine)) * factor,
            coverage,
            cosine,
            boosts,
            page_weight: page.map(Weighted::factor),
            ..Explanation::default()
        }
    }

    pub fn explain(&self, passage: u32) -> Explanation {
        let mut explanation = self.points(passage);
        for (term, part) in self.matched.query.terms.iter().zip(self.parts(passage)) {
            if part > 0.0 {
                explanation.terms.push(TermShare {
                    term: term.word.clone(),
                    share: part / explanation.coverage,
                });
            }
        }
        explanation
    }
}

/// A browser optimises a function once it has run for a while, and a small one much sooner than a whole search.
#[inline(never)]
fn add_term(coverages: &mut [f32], postings: &[Posting], weight: f32, length_norms: &[f32]) {
    for &Posting { passage, frequency } in postings {
        coverages[passage as usize] += bm25(weight, frequency, length_norms[passage as usize]);
    }
}

/// Eight at a time, since the worker is optimised for size and its loops are not unrolled.
#[inline(never)]
fn to_points(coverages: &mut [f32], weights: Weights) {
    let (eights, rest) = coverages.as_chunks_mut::<8>();
    let points = |coverage| keyword_part(weights, coverage);
    for eight in eights {
        let [a, b, c, d, e, f, g, h] = *eight;
        *eight = [
            points(a),
            points(b),
            points(c),
            points(d),
            points(e),
            points(f),
            points(g),
            points(h),
        ];
    }
    for coverage in rest {
        *coverage = points(*coverage);
    }
}
