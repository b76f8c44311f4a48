//! Citations in an answer: `[1]`, `[1, 2]`, `[1-3]`, `[^1]` and `【1】`.

use crate::text::markdown_options;
use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};
use std::ops::Range;

/// Outside these, a number in brackets is an index or an id.
const NUMBERS: Range<usize> = 1..10_000;
const YEARS: Range<usize> = 1500..2200;

/// The number for the passage after the one numbered `last`.
pub fn next_number(last: usize) -> usize {
    if YEARS.contains(&last.saturating_add(1)) {
        YEARS.end
    } else {
        last.saturating_add(1)
    }
}

/// Where each citation stands in a stretch of plain text, and its numbers.
pub fn find(text: &str) -> Vec<(Range<usize>, Vec<usize>)> {
    let citation = |(start, open): (usize, &str)| {
        let inside = &text[start + open.len()..];
        let (length, close) = inside[..inside.floor_char_boundary(60)]
            .match_indices([']', '】'])
            .next()?;
        Some((
            start..start + open.len() + length + close.len(),
            numbers(&inside[..length])?,
        ))
    };
    text.match_indices(['[', '【'])
        .filter_map(citation)
        .collect()
}

fn numbers(list: &str) -> Option<Vec<usize>> {
    let number = |text: &str| {
        text.trim()
            .trim_start_matches('^')
            .parse()
            .ok()
            .filter(|number| NUMBERS.contains(number) && !YEARS.contains(number))
    };
    let mut numbers = Vec::new();
    for item in list.split([',', '，', '、', ';']) {
        let (first, last) = item.split_once(['-', '–']).unwrap_or((item, item));
        numbers.extend(
            Some(number(first)?..=number(last)?)
                .filter(|range| (1..=10).contains(&range.clone().count()))?,
        );
    }
    Some(numbers)
}

/// The distinct numbers that a Markdown text cites, in order. Code cites nothing.
pub fn numbers_in(markdown: &str) -> Vec<usize> {
    let mut cited = Vec::new();
    let mut in_code = false;
    for event in events(markdown) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(text) | Event::Html(text) if !in_code => {
                for number in find(&text).into_iter().flat_map(|(_, numbers)| numbers) {
                    if !cited.contains(&number) {
                        cited.push(number);
                    }
                }
            }
            _ => {}
        }
    }
    cited
}

/// An answer's Markdown events with each citation whole inside one text.
///
/// Models like to end with a list such as `[1]: manual.md`, which would turn every `[1]` into a link; and some write
/// `[1](manual.md)`. Both are read as the citation that they mean. In a block quote, a bracket that was written with an
/// escape belongs to the quoted text: it comes as inline HTML, which is shown as it is and cites nothing.
pub fn events(markdown: &str) -> impl Iterator<Item = Event<'_>> {
    let mut in_citation = false;
    let mut quotes = 0;
    let mut in_code = false;
    let events = Parser::new_ext(markdown, markdown_options()).into_offset_iter();
    TextMergeStream::new(events.filter_map(move |(event, range)| {
        if in_citation {
            in_citation = event != Event::End(TagEnd::Link);
            return None;
        }
        if let Event::Start(Tag::Link { link_type, .. }) = &event
            && let Some((first, _)) = find(&markdown[range.clone()])
                .first()
                .filter(|(first, _)| first.start == 0)
        {
            in_citation = true;
            let end = if *link_type == pulldown_cmark::LinkType::Inline {
                range.start + first.end
            } else {
                range.end
            };
            return Some(Event::Text(markdown[range.start..end].into()));
        }
        match &event {
            Event::Start(Tag::BlockQuote(_)) => quotes += 1,
            Event::End(TagEnd::BlockQuote(_)) => quotes -= 1,
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(text) if quotes > 0 && !in_code && text.starts_with(['[', '【']) => {
                let is_escaped =
                    markdown[..range.start].ends_with('\\') || markdown[range].starts_with('&');
                if is_escaped {
                    return Some(Event::InlineHtml(text.clone()));
                }
            }
            _ => {}
        }
        Some(event)
    }))
}

#[cfg(test)]
mod tests {
    use super::numbers_in;

    #[test]
    fn reads_the_forms_that_models_write() {
        assert_eq!(
            numbers_in("A [2][1]. B [3, 4]【5】 and [6-7] [^8], again [2]."),
            [2, 1, 3, 4, 5, 6, 7, 8]
        );
        assert_eq!(
            numbers_in("A [1]. B [2](b.md), [3].\n\n[1]: a.md"),
            [1, 2, 3]
        );
    }

    #[test]
    fn code_indexes_and_years_are_not_citations() {
        assert_eq!(
            numbers_in("`a[1]` b[0] in [2019] [x]\n\n```\nc[2]\n```"),
            [0; 0]
        );
    }
}
