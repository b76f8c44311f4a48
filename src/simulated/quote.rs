//! Picks the sentences that best answer a query, and quotes them.

use crate::{
    base::phrase::shortened,
    search::{analyzer::Language, marks::matches, query::Query, score::idf},
    text::{markdown_options, sentences::sentences},
};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use serde_json::Value;

const MOST_QUOTES: usize = 3;
/// A further passage is quoted only if its sentence scores at least this much of the best one.
const GOOD_ENOUGH: f32 = 0.75;
const LONGEST_QUOTE: usize = 600;

struct Sentence {
    passage: usize,
    text: String,
    /// How surely it is about each of the query's terms: 1 if it has the term, less if only its heading does.
    has_term: Vec<f32>,
}

/// Markdown quotations with their citations, in the order of the passages.
pub fn best(query: &str, passages: &[&Value]) -> Vec<String> {
    let member = |passage: usize, name: &str| passages[passage][name].as_str().unwrap_or_default();
    let mut candidates = Vec::new();
    for passage in 0..passages.len().min(MOST_QUOTES) {
        let language = Language::of(member(passage, "text"));
        let query = Query::parse(query, &[language], false);
        let mut in_heading = vec![0.0; query.terms.len()];
        for found in matches(member(passage, "source"), language, &query).iter() {
            in_heading[found.term] = 0.8;
        }
        for text in statements(member(passage, "text")) {
            let mut has_term = in_heading.clone();
            for found in matches(&text, language, &query).iter() {
                has_term[found.term] = 1.0;
            }
            candidates.push(Sentence {
                passage,
                text,
                has_term,
            });
        }
    }
    let terms = candidates
        .iter()
        .map(|sentence| sentence.has_term.len())
        .max()
        .unwrap_or(0);
    let count = |term: usize| {
        candidates
            .iter()
            .filter(|sentence| sentence.has_term.get(term) > Some(&0.0))
            .count()
    };
    let weights: Vec<_> = (0..terms)
        .map(|term| 1.0 + idf(count(term), candidates.len()))
        .collect();
    let score = |sentence: &Sentence| {
        sentence
            .has_term
            .iter()
            .zip(&weights)
            .map(|(has, weight)| has * weight)
            .sum::<f32>()
    };
    let top = candidates.iter().map(score).fold(0.0, f32::max);

    let mut quotes: Vec<(&Sentence, &str)> = Vec::new();
    for passage in 0..passages.len() {
        let own = candidates
            .iter()
            .rev()
            .filter(|sentence| sentence.passage == passage);
        let chosen = own.max_by(|a, b| score(a).total_cmp(&score(b)));
        let is_good = |sentence: &&Sentence| {
            quotes.is_empty() || (top > 0.0 && score(sentence) >= top * GOOD_ENOUGH)
        };
        let chosen = chosen
            .filter(is_good)
            .filter(|new| quotes.iter().all(|(old, _)| old.text != new.text));
        quotes.extend(chosen.map(|sentence| (sentence, member(passage, "cite"))));
    }
    // A passage found by its meaning may share no word, and then nothing tells which sentence is meant.
    let text = |sentence: &Sentence| match score(sentence) > 0.0 {
        true => sentence.text.clone(),
        false => statements(member(sentence.passage, "text")).join(" "),
    };
    quotes
        .iter()
        .map(|(sentence, cite)| {
            format!(
                "> {} {cite}",
                escaped(&shortened(&text(sentence), LONGEST_QUOTE))
            )
        })
        .collect()
}

/// The passage's sentences without their markup. A table row is one, with each cell after its column's name.
fn statements(markdown: &str) -> Vec<String> {
    let mut statements = Vec::new();
    let mut headings = Vec::new();
    let mut text = String::new();
    let mut columns = Vec::new();
    let mut cells = Vec::new();
    for event in Parser::new_ext(markdown, markdown_options()) {
        match event {
            Event::Text(more) | Event::Code(more) | Event::Html(more) | Event::InlineHtml(more) => {
                text.push_str(&more)
            }
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            Event::End(TagEnd::Heading(_)) => headings.push(std::mem::take(&mut text)),
            Event::End(TagEnd::TableCell) => cells.push(std::mem::take(&mut text)),
            Event::End(TagEnd::TableHead) => columns = std::mem::take(&mut cells),
            Event::End(TagEnd::TableRow) => {
                let filled = columns
                    .iter()
                    .zip(cells.drain(..))
                    .filter(|(_, cell)| !cell.is_empty());
                statements.push(
                    filled
                        .map(|(column, cell)| format!("{column}: {cell}"))
                        .collect::<Vec<_>>()
                        .join(" · "),
                );
            }
            Event::Start(Tag::List(_))
            | Event::End(
                TagEnd::Paragraph | TagEnd::Item | TagEnd::CodeBlock | TagEnd::HtmlBlock,
            ) => {
                statements.extend(
                    sentences(&text)
                        .into_iter()
                        .map(|sentence| text[sentence].trim().to_owned()),
                );
                text.clear();
            }
            _ => {}
        }
    }
    statements.retain(|statement| !statement.is_empty());
    if statements.is_empty() {
        headings
    } else {
        statements
    }
}

/// Text that Markdown shows as it is, on one line. Its brackets become round, or they would read as citations.
pub fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        match character {
            '[' | '【' => escaped.push('('),
            ']' | '】' => escaped.push(')'),
            '\n' => escaped.push(' '),
            '\\' | '*' | '_' | '`' | '<' | '~' => escaped.extend(['\\', character]),
            '#' | '>' | '-' | '+' if at == 0 => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// A line of an answer as plain text.
pub fn unescaped(line: &str) -> String {
    let mut characters = line
        .trim_start_matches('>')
        .trim()
        .trim_start_matches("- ")
        .chars();
    std::iter::from_fn(|| {
        characters.next().and_then(|next| {
            if next == '\\' {
                characters.next()
            } else {
                Some(next)
            }
        })
    })
    .collect()
}
