//! The little of each hit that a very small model is given. With more it is slow, and takes whichever number is near.

use super::{Candidate, Reading, prose::leans_back};
use crate::{
    base::phrase::shortened,
    search::{Hit, Quotation},
    text::{
        sentences::sentences,
        words::{shared, terms},
    },
};

/// In bytes, or in characters where a text is cut to it.
const SHORT: usize = 600;

impl Reading {
    /// What is quoted of each hit. Of a long one that is not quoted, its nearest part; of a short one, nothing.
    pub(crate) fn excerpts(&self, query: &str, quoted: &[Quotation], hits: &[Hit]) -> Vec<String> {
        let mut excerpts = vec![String::new(); hits.len()];
        for Quotation { hit, markdown, .. } in quoted {
            let mut candidates = self.candidates.iter();
            let text = match candidates.find(|candidate| candidate.markdown == *markdown) {
                Some(candidate) => candidate.excerpt(query, &hits[*hit]),
                None => markdown.clone(),
            };
            excerpts[*hit].extend([&text, "\n"]);
        }
        for nearest in &self.candidates {
            let (hit, excerpt) = (&hits[nearest.hit], &mut excerpts[nearest.hit]);
            if excerpt.is_empty() && hit.passage.text.len() > SHORT {
                *excerpt = shortened(&nearest.text, SHORT);
            }
        }
        excerpts
    }
}

impl Candidate {
    fn excerpt(&self, query: &str, hit: &Hit) -> String {
        let mut asked = terms(query);
        if self.is_row {
            return without_rivals(&self.markdown, &asked);
        }
        // Any sentence of a document may name what the whole is about.
        let title = terms(&hit.passage.title);
        asked.retain(|term| !title.contains(term));
        from_subject(&self.text, &asked).to_owned()
    }
}

/// A paragraph from its first sentence with a word that was `asked`. Such a model tends to copy whichever comes first.
fn from_subject<'a>(text: &'a str, asked: &[String]) -> &'a str {
    let mut start = 0;
    for range in sentences(text).into_iter().filter(|_| !text.contains('\n')) {
        let sentence = &text[range.clone()];
        if !leans_back(sentence.trim_start()) {
            start = range.start;
        }
        if shared(asked, &terms(sentence)) > 0 {
            return &text[start..];
        }
    }
    text
}

/// A header and its row, without the numbers of columns that are named less than another is.
fn without_rivals(table: &str, asked: &[String]) -> String {
    let lines: Vec<_> = table.lines().collect();
    let [header, _, row] = lines[..] else {
        return table.to_owned();
    };
    let named = |text: &str| shared(asked, &terms(text));
    let columns = || cells(header).zip(cells(row)).enumerate();
    // A cell that the question has says which row is meant, and not which column.
    let is_key = |at: usize, cell: &str| at == 0 || named(cell) > 0;
    let mut most = 0;
    for (at, (name, cell)) in columns() {
        if !is_key(at, cell) {
            most = most.max(named(name));
        }
    }
    let mut kept = [const { String::new() }; 3];
    for (at, (name, cell)) in columns() {
        if is_key(at, cell) || named(name) == most || !cell.starts_with(char::is_numeric) {
            kept[0].extend(["| ", name, " "]);
            kept[1].push_str("|-");
            kept[2].extend(["| ", cell, " "]);
        }
    }
    kept.join("|\n") + "|"
}

/// A bar inside a cell has a backslash before it.
fn cells(line: &str) -> impl Iterator<Item = &str> {
    let inside = line
        .strip_prefix("| ")
        .and_then(|line| line.strip_suffix(" |"));
    inside.unwrap_or(line).split(" | ")
}
