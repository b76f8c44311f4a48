//! One hit, with a picture of its score.

use crate::{language::say, views::passage::link_to};
use leptos::prelude::*;
use limpid::{
    base::phrase::shortened,
    search::{Explanation, Hit},
};

const MOST_TERMS_NAMED: usize = 6;

pub fn hit(hit: &Hit, snippet: Option<Vec<(String, bool)>>, query: &str, top: f32) -> AnyView {
    let piece = |(text, is_marked): (String, bool)| {
        if is_marked {
            view! { <mark>{text}</mark> }.into_any()
        } else {
            text.into_any()
        }
    };
    view! {
        <li class="hit">
            {link_to(&hit.passage, query)}
            <p>
                {snippet
                    .unwrap_or_else(|| vec![(shortened(&hit.passage.text, 200), false)])
                    .into_iter()
                    .map(piece)
                    .collect_view()}
            </p> {score(&hit.explanation, top)}
        </li>
    }
    .into_any()
}

/// Without the float formatter, which the page would otherwise have no use for.
pub fn two_places(value: f32) -> String {
    let hundredths = (value.abs() * 100.0).round() as u64;
    format!(
        "{}{}.{:02}",
        if value < 0.0 { "−" } else { "" },
        hundredths / 100,
        hundredths % 100
    )
}

/// A bar as long as the score, against the `top` one, with a stretch for each term and boost, and one for the cosine.
pub fn score(explanation: &Explanation, top: f32) -> AnyView {
    let Explanation {
        keyword,
        semantic,
        cosine,
        terms,
        reranked,
        boosts,
        page_weight,
        ..
    } = explanation;
    let percent = |share: f32| (share * 100.0).round() as u32;
    let stretch = |class: &'static str, title: String, points: f32| {
        view! { <span class=class title=title style:width=format!("{}%", percent(points / top))></span> }
    };
    let for_terms = boosts
        .iter()
        .fold(*keyword, |rest, boost| rest - boost.points);
    let mut terms = terms.clone();
    terms.sort_by_key(|term| u32::MAX - percent(term.share));
    let stretches = terms
        .iter()
        .map(|term| stretch("by-keyword", term.term.clone(), for_terms * term.share));
    let stretches = stretches
        .chain(
            boosts
                .iter()
                .map(|boost| stretch("by-boost", say(&boost.cause.label()), boost.points)),
        )
        .chain([stretch("by-meaning", t!("Meaning"), *semantic)])
        .collect_view();
    let shares: Vec<_> = terms
        .iter()
        .take(MOST_TERMS_NAMED)
        .map(|term| format!("{} {}%", term.term, percent(term.share)))
        .collect();
    let by_keyword = (!terms.is_empty()).then(|| {
        t!(
            "Keywords {points}: {terms}",
            points = two_places(for_terms),
            terms = shares.join(", ")
        )
    });
    let by_boost = boosts.iter().map(|boost| {
        let text = format!("{} {}", say(&boost.cause.label()), two_places(boost.points));
        view! { <span class="legend by-boost">{text}</span> }
    });
    let by_page = page_weight.map(|weight| {
        t!(
            "All times its page’s weight, {weight}",
            weight = two_places(weight)
        )
    });
    let by_meaning = cosine.map(|cosine| {
        t!(
            "Meaning {points}: cosine {cosine}",
            points = two_places(*semantic),
            cosine = two_places(cosine)
        )
    });
    let by_reranker = reranked.map(|reranked| {
        t!(
            "Reranker {logit}: it was at rank {rank} by score",
            logit = two_places(reranked.logit),
            rank = reranked.rank_before
        )
    });
    view! {
        <div class="score">
            <b>{two_places(explanation.score())}</b>
            <span class="score-bar" aria-hidden="true">
                {stretches}
            </span>
            {by_keyword.map(|text| view! { <span class="legend by-keyword">{text}</span> })}
            {by_boost.collect_view()}
            {by_meaning.map(|text| view! { <span class="legend by-meaning">{text}</span> })}
            {by_page.map(|text| view! { <span>{text}</span> })}
            {by_reranker.map(|text| view! { <span class="legend by-reranker">{text}</span> })}
        </div>
    }
    .into_any()
}
