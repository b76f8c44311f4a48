//! Citations as models write them: `[1]`, `[1, 2]`, `[1-3]`, `[^1]`, `[ID:1]`, `(source 1)` and `【1†L1-L2】`.

use super::{markdown_options, prose::Prose, script::half_width};
use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};
use std::ops::Range;

/// Outside these, a number in brackets is an index or an id.
const NUMBERS: Range<usize> = 1..10_000;
const YEARS: Range<usize> = 1500..2200;
const LONGEST: usize = 80;
const LONGEST_RANGE: usize = 10;
pub(crate) const OPENING: [char; 5] = ['[', '【', '［', '(', '（'];
const CLOSING: [char; 3] = [']', '】', '］'];
const DASHES: [char; 5] = ['-', '–', '—', '~', '至'];
/// What may stand before a number. Where one begins with another, the longer comes first.
#[rustfmt::skip]
const LABELS: &[&str] = &[
    "source", "src", "document", "doc", "passage", "reference", "ref", "citation", "cite", "context",
    "chunk", "result", "id", "quelle", "fuente", "来源", "资料", "文档", "文献", "引用", "参考", "段落",
    "片段",
];

/// The number for the passage after the one numbered `last`.
pub fn next_number(last: usize) -> usize {
    if YEARS.contains(&last.saturating_add(1)) {
        YEARS.end
    } else {
        last.saturating_add(1)
    }
}

/// Where anything in the form of a citation stands in a stretch of plain text, and its numbers.
pub fn find(text: &str) -> Vec<(Range<usize>, Vec<usize>)> {
    let mut found: Vec<(Range<usize>, Vec<usize>)> = Vec::new();
    for (start, _) in text.match_indices(OPENING) {
        let Some((range, numbers)) = citation_at(text, start) else {
            continue;
        };
        match found.last_mut() {
            Some((last, _)) if range.start < last.end => {}
            // `[1]–[3]`
            Some((last, before))
                if text[last.end..range.start].strip_prefix(DASHES) == Some("")
                    && let ([first], [end]) = (&before[..], &numbers[..])
                    && let Some(all) = from_to(*first, *end) =>
            {
                last.end = range.end;
                *before = all;
            }
            _ => found.push((range, numbers)),
        }
    }
    found
}

pub(crate) fn citation_at(text: &str, start: usize) -> Option<(Range<usize>, Vec<usize>)> {
    let rest = &text[start..];
    let rest = &rest[..rest.floor_char_boundary(LONGEST)];
    let (inside, after) = if let Some(inside) = rest.strip_prefix("[[") {
        inside.split_once("]]")?
    } else if let Some(inside) = rest.strip_prefix(['[', '【', '［']) {
        inside.split_once(CLOSING)?
    } else {
        let (inside, after) = rest.strip_prefix(['(', '（'])?.split_once([')', '）'])?;
        // In round brackets a bare number, or an id, is anything but a citation.
        let inside_lower = inside.to_lowercase();
        let is_labelled = ["source", "passage", "quelle", "fuente", "来源"]
            .iter()
            .any(|label| inside_lower.starts_with(label));
        is_labelled.then_some((inside, after))?
    };
    Some((start..start + rest.len() - after.len(), numbers(inside)?))
}

fn numbers(list: &str) -> Option<Vec<usize>> {
    let list: String = list.to_lowercase().chars().map(half_width).collect();
    // What follows a dagger says where in the passage.
    let list = match list.split_once('†') {
        Some((before, _)) => before.split(':').next()?.to_owned(),
        None => list.replace(" and ", ",").replace(" to ", "-"),
    };
    let mut numbers = Vec::new();
    for item in list.split([',', '、', ';', '&', '和']).map(str::trim) {
        let is_page = ["p.", "pp.", "page"]
            .iter()
            .any(|word| item.starts_with(word));
        if is_page && !numbers.is_empty() {
            break;
        }
        let item = without_label(item);
        let (first, last) = item.split_once(DASHES).unwrap_or((item, item));
        numbers.extend(from_to(number(first)?, number(last)?)?);
    }
    Some(numbers)
}

fn without_label(mut item: &str) -> &str {
    while let Some(rest) = LABELS.iter().find_map(|label| item.strip_prefix(label)) {
        item = rest
            .strip_prefix('s')
            .unwrap_or(rest)
            .trim_start_matches([' ', ':', '_', '-', '.', '=']);
    }
    item
}

fn number(text: &str) -> Option<usize> {
    let number = without_label(text.trim())
        .trim_matches(['^', '#'])
        .parse()
        .ok()?;
    (NUMBERS.contains(&number) && !YEARS.contains(&number)).then_some(number)
}

fn from_to(first: usize, last: usize) -> Option<Vec<usize>> {
    (first <= last && last - first < LONGEST_RANGE).then(|| (first..=last).collect())
}

/// The distinct numbers that a Markdown text cites, in order. Code cites nothing.
pub fn numbers_in(markdown: &str) -> Vec<usize> {
    Prose::read(markdown, &[]).cited()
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
            Event::Text(text) if quotes > 0 && !in_code && text.starts_with(OPENING) => {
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
    fn reads_labels_ranges_and_places() {
        for (written, numbers) in [
            ("[ID:1]", &[1][..]),
            ("[ID: 1, ID: 3]", &[1, 3]),
            ("[Source 2]", &[2]),
            ("[sources 1 and 2]", &[1, 2]),
            ("[source_id=4]", &[4]),
            ("[doc1][doc2]", &[1, 2]),
            ("[citation:3]", &[3]),
            ("[^1^]", &[1]),
            ("[[2]]", &[2]),
            ("【1†L1-L2】", &[1]),
            ("【2:0†manual.md】", &[2]),
            ("［１，２］", &[1, 2]),
            ("[来源1]", &[1]),
            ("（来源：2）", &[2]),
            ("(Source 1)", &[1]),
            ("(fuente 1)", &[1]),
            ("(source: [2])", &[2]),
            ("[1]–[3]", &[1, 2, 3]),
            ("[2~4]", &[2, 3, 4]),
            ("[1, p. 14]", &[1]),
        ] {
            assert_eq!(
                numbers_in(&format!("So it says {written}.")),
                numbers,
                "{written}"
            );
        }
        assert_eq!(numbers_in("Two (2) of them (id 7) [source] [3-1]"), [0; 0]);
    }

    #[test]
    fn code_indexes_and_years_are_not_citations() {
        assert_eq!(
            numbers_in("`a[1]` b[0] in [2019] [x]\n\n```\nc[2]\n```"),
            [0; 0]
        );
    }
}
