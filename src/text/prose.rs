//! An answer as its reader sees it: plain text, with the places of its citations and its code.

use super::{citations, cues::Cues};
use pulldown_cmark::{Event, Tag, TagEnd};
use std::ops::Range;

/// After these, `[2, 5]` is a thing and not a source.
#[rustfmt::skip]
const BEFORE_A_LIST: Cues = Cues(&[
    "interval", "range", "list", "array", "vector", "matrix", "tuple", "shape", "domain", "is", "are", "be",
    "was", "were", "returns", "returned", "gives", "becomes", "equals", "lies in", "x in", "=", "∈", "区间",
    "范围", "列表", "数组", "向量", "是", "为", "得到", "返回", "intervall",
]);
/// After these, `items[1]` was an expression.
const AFTER_AN_INDEX: Cues = Cues(&["=", "is", "returns", "holds", "gives", "refers", "equals"]);
/// With this much of the text before it, a mark that is also in a source was copied from there.
const COPIED_CHARS: usize = 6;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prose {
    /// What [`Prose::text_of`] gives for each of the answer's events.
    pub text: String,
    pub citations: Vec<Citation>,
    pub(crate) inline_code: Vec<Range<usize>>,
    pub(crate) code_blocks: Vec<Range<usize>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Citation {
    pub range: Range<usize>,
    pub numbers: Vec<usize>,
}

impl Prose {
    /// `material` is what the model had read. It tells a citation from a bracket that was copied.
    pub fn read(markdown: &str, material: &[&str]) -> Self {
        let mut prose = Self::default();
        let mut block_start = None;
        for event in citations::events(markdown) {
            let start = prose.text.len();
            prose.text.push_str(Self::text_of(&event));
            match event {
                Event::Start(Tag::CodeBlock(_)) => block_start = Some(start),
                Event::End(TagEnd::CodeBlock) => {
                    prose
                        .code_blocks
                        .push(block_start.take().unwrap_or(start)..start);
                }
                Event::Code(_) => prose.inline_code.push(start..prose.text.len()),
                Event::Text(text) | Event::Html(text) if block_start.is_none() => {
                    for (range, numbers) in citations::find(&text) {
                        let range = start + range.start..start + range.end;
                        prose.citations.push(Citation { range, numbers });
                    }
                }
                _ => {}
            }
        }
        let text = &prose.text;
        prose
            .citations
            .retain(|citation| !is_literal(text, citation, material));
        prose
    }

    /// What an event adds to the text. Each block ends its line.
    pub fn text_of<'a>(event: &'a Event) -> &'a str {
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) | Event::Code(text) => {
                text
            }
            Event::End(TagEnd::TableCell) => " | ",
            Event::End(
                TagEnd::Emphasis
                | TagEnd::Strong
                | TagEnd::Strikethrough
                | TagEnd::Link
                | TagEnd::Image,
            ) => "",
            Event::End(_)
            | Event::Start(Tag::List(_) | Tag::CodeBlock(_))
            | Event::SoftBreak
            | Event::HardBreak => "\n",
            _ => "",
        }
    }

    /// The distinct numbers that it cites, in order.
    pub fn cited(&self) -> Vec<usize> {
        let mut cited = Vec::new();
        for &number in self.citations.iter().flat_map(|citation| &citation.numbers) {
            if !cited.contains(&number) {
                cited.push(number);
            }
        }
        cited
    }

    /// The text with spaces for its citations and code blocks, so that every other word keeps its place.
    pub fn words(&self) -> String {
        let mut words = self.text.clone();
        let citations = self.citations.iter().map(|citation| &citation.range);
        for range in citations.chain(&self.code_blocks) {
            words.replace_range(range.clone(), &" ".repeat(range.len()));
        }
        words
    }
}

/// Whether a number in brackets is part of what is said.
fn is_literal(text: &str, citation: &Citation, material: &[&str]) -> bool {
    const NEAR: usize = 400;
    let Range { start, end } = citation.range;
    let mark = &text[start..end];
    if mark.contains(char::is_alphabetic) {
        return false;
    }
    let before = &text[text.floor_char_boundary(start.saturating_sub(NEAR))..start];
    let before = before.rsplit('\n').next().unwrap_or_default();
    let after = &text[end..text.floor_char_boundary(end + NEAR)];
    let after = after.split('\n').next().unwrap_or_default();
    is_index(before, after, mark, material)
        || (mark.contains([',', '，']) && is_list(before, mark, material))
        || is_copied(before, mark, material)
        || is_inside_quotation(before, after)
}

fn is_index(before: &str, after: &str, mark: &str, material: &[&str]) -> bool {
    // In `grid[0][1]` the name stands before the first bracket, which is itself no citation.
    if before.ends_with("[0]") || before.ends_with("[i]") {
        return true;
    }
    let is_of_name = |next: char| next.is_ascii_alphanumeric() || next == '_';
    let rest = before.trim_end_matches(is_of_name);
    let name = &before[rest.len()..];
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return false;
    }
    // "280 m[1]" and "the museum's[1]" end in a single letter too.
    let is_ending = rest.ends_with(['\'', '’', '/', '°'])
        || rest
            .trim_end()
            .ends_with(|last: char| last.is_ascii_digit());
    let is_lower = name.starts_with(|first: char| first.is_ascii_lowercase());
    let is_called_so = |text: &&str| {
        text.contains(&format!("{name}{mark}")) || text.contains(&format!("{name}[0]"))
    };
    (name.len() == 1 && is_lower && !is_ending)
        || name.contains('_')
        || Cues(&["arr", "args", "argv", "nums", "lst"]).has(name)
        || (is_lower && AFTER_AN_INDEX.begins(after))
        || material.iter().chain([&before]).any(is_called_so)
}

fn is_list(before: &str, mark: &str, material: &[&str]) -> bool {
    let before = before.trim_end();
    let follows_its_word = BEFORE_A_LIST
        .find(before)
        .iter()
        .any(|cue| cue.end == before.len());
    let compact = mark.replace(' ', "");
    let spaced = compact.replace(',', ", ");
    follows_its_word
        || material
            .iter()
            .any(|text| text.contains(&compact) || text.contains(&spaced))
}

fn is_copied(before: &str, mark: &str, material: &[&str]) -> bool {
    let Some((from, _)) = before.char_indices().nth_back(COPIED_CHARS - 1) else {
        return false;
    };
    let copied = format!("{}{mark}", &before[from..]);
    material.iter().any(|text| text.contains(&copied))
}

/// One that only closes the quotation is the model's, put a little early.
fn is_inside_quotation(before: &str, after: &str) -> bool {
    [('“', '”'), ('「', '」'), ('«', '»'), ('"', '"')]
        .into_iter()
        .any(|(open, close)| {
            let is_open = if open == close {
                before.matches(open).count() % 2 == 1
            } else {
                before.rfind(open) > before.rfind(close)
            };
            let rest = after.split_once(close).map(|(rest, _)| rest);
            is_open && rest.is_some_and(|rest| rest.contains(char::is_alphabetic))
        })
}

#[cfg(test)]
mod tests {
    use super::Prose;

    fn cited(answer: &str, material: &str) -> Vec<usize> {
        Prose::read(answer, &[material]).cited()
    }

    #[test]
    fn indexes_lists_intervals_and_copied_footnotes_cite_nothing() {
        for (answer, material) in [
            ("The second element is a[1].", ""),
            ("Use row_ids[2], or grid[0][1].", ""),
            ("Then prices[1] is the second price.", ""),
            ("用 names[2] 取第三个。", "names[0] 是第一个"),
            ("Free rooms: [3, 5, 8].", r#"{"rooms":[3,5,8]}"#),
            ("It rises on the interval [2, 5].", ""),
            ("函数在区间[2, 5]上递增。", ""),
            ("It says “clay shrinks[7] as it dries”.", ""),
            (
                "It says \"clay shrinks.[7]\"",
                "Wet clay shrinks.[7] Dry it.",
            ),
        ] {
            assert_eq!(cited(answer, material), [0; 0], "{answer}");
        }
    }

    #[test]
    fn a_citation_may_touch_its_word() {
        for answer in [
            "It costs 7 euros[1][2].",
            "It is 280 m[1] high, in the US[2].",
            "This is described in [1, 2].",
            "票价是7欧元[1]，儿童半价[2]。",
            "It says \"do not tip [1].\" And \"bow\" [2].",
        ] {
            assert_eq!(cited(answer, "It costs 7 euros."), [1, 2], "{answer}");
        }
    }
}
