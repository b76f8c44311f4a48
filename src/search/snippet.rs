//! A short stretch of a hit as plain text, around its matching words.

use super::Hit;
use crate::{ingest::Format, text::markdown_options};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// In bytes, which makes it about two lines in any script.
const LENGTH: usize = 280;
const LEAD: usize = 50;

/// Pieces of text, each with whether it matched.
pub fn snippet(hit: &Hit) -> Vec<(String, bool)> {
    let (text, marked) = flattened(hit);
    let starts: Vec<_> = (0..marked.len())
        .filter(|&at| marked[at] && (at == 0 || !marked[at - 1]))
        .collect();
    let density = |&start: &usize| {
        starts
            .iter()
            .filter(|&&other| (start..start + LENGTH - LEAD).contains(&other))
            .count()
    };
    let focus = starts
        .iter()
        .copied()
        .rev()
        .max_by_key(density)
        .unwrap_or(0);
    let lead = text.floor_char_boundary(
        focus
            .saturating_sub(LEAD)
            .min(text.len().saturating_sub(LENGTH)),
    );
    let start = text[lead..focus]
        .find(' ')
        .filter(|_| lead > 0)
        .map_or(lead, |space| lead + space + 1);
    let end = text.floor_char_boundary(start + LENGTH);
    let end = text[..end]
        .rfind(' ')
        .filter(|&space| end < text.len() && space + 20 > end.max(start + 20))
        .unwrap_or(end);

    let mut pieces = vec![(if start > 0 { "…" } else { "" }.to_owned(), false)];
    let shown = text[start..end]
        .trim_end()
        .char_indices()
        .map(|(at, character)| (character, marked[start + at]));
    for (character, is_marked) in shown.chain((end < text.trim_end().len()).then_some(('…', false)))
    {
        match pieces.last_mut() {
            Some((piece, was_marked)) if *was_marked == is_marked => piece.push(character),
            _ => pieces.push((character.into(), is_marked)),
        }
    }
    pieces.retain(|(piece, _)| !piece.is_empty());
    pieces
}

/// The passage on one line without its markup, and for each byte whether it matched.
fn flattened(Hit { passage, marks, .. }: &Hit) -> (String, Vec<bool>) {
    let mut text = String::new();
    let mut marked = Vec::new();
    let mut add = |more: &str, start: Option<usize>| {
        for (at, character) in more.char_indices() {
            if !character.is_whitespace() {
                text.push(character);
            } else if !text.is_empty() && !text.ends_with(' ') {
                text.push(' ');
            }
            marked.resize(
                text.len(),
                start.is_some_and(|start| marks.iter().any(|mark| mark.contains(&(start + at)))),
            );
        }
    };
    if passage.format == Format::Text {
        add(&passage.text, Some(0));
        return (text, marked);
    }
    let mut events = Parser::new_ext(&passage.text, markdown_options())
        .into_offset_iter()
        .peekable();
    // The headings that open a passage are shown above its snippet.
    while events
        .next_if(|(event, range)| {
            matches!(event, Event::Start(Tag::Heading { .. })) && range.end < passage.text.len()
        })
        .is_some()
    {
        events.find(|(event, _)| matches!(event, Event::End(TagEnd::Heading(_))));
    }
    while let Some((event, range)) = events.next() {
        match event {
            Event::Text(more) | Event::Code(more) | Event::Html(more) | Event::InlineHtml(more) => {
                add(
                    &more,
                    passage.text[range.clone()]
                        .find(&*more)
                        .map(|at| range.start + at),
                );
            }
            Event::End(TagEnd::TableCell)
                if matches!(events.peek(), Some((Event::Start(_), _))) =>
            {
                add(" · ", None)
            }
            Event::End(TagEnd::TableRow | TagEnd::TableHead) => add(" | ", None),
            Event::End(
                TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link,
            ) => {}
            Event::End(_) | Event::SoftBreak | Event::HardBreak => add(" ", None),
            _ => {}
        }
    }
    (text, marked)
}
