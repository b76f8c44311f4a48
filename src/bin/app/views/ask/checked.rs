//! What an answer was checked for, and no more than that.

use crate::{
    language::paragraph,
    state::signals::Turn,
    views::widgets::{disclosure, hint},
};
use leptos::prelude::*;

pub fn checked(turn: &Turn) -> Option<AnyView> {
    let run = turn.run.get_untracked();
    let claims = run.claims(&turn.history);
    let cited = claims
        .iter()
        .filter(|claim| !claim.cites.is_empty())
        .count();
    let mut lines = Vec::new();
    if cited > 0 {
        lines.push(t!(
        "Limpid looked for the numbers, dates, codes, names and quotations of {count|sentence|sentences} in the passages that are cited, and compared their subjects.",
        count = cited
    ));
    }
    if cited < claims.len() {
        lines.push(t!("Where a sentence cites nothing, it looked for numbers and codes in all passages and results."));
    }
    if claims.iter().any(|claim| claim.is_translated) {
        lines.push(t!(
            "Names and quotations cannot be compared between two languages."
        ));
    }
    if !run.opinions().is_empty() {
        lines.push(t!(
            "Where the words differed, a model in this page compared the meaning."
        ));
    }
    lines.push(t!("It cannot see a wrong conclusion, a dropped “not”, or the right number given to the wrong thing."));
    let text = paragraph(&lines);
    (!claims.is_empty()).then(|| {
        disclosure("fold checked", t!("What was checked"), move || {
            hint(text.clone())
        })
    })
}
