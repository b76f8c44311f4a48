//! A passage's Markdown, read a line at a time for its words.
//!
//! This is our own because pulldown-cmark would be a quarter of what the widget downloads. A mistake here only leaves
//! a mark of punctuation in a snippet.

const ENTITIES: [(&str, &str); 5] = [
    ("&amp;", "&"),
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&quot;", "\""),
    ("&nbsp;", " "),
];

pub(crate) struct Line<'a> {
    pub kind: Kind<'a>,
    /// Without the marks that make it a heading, an item or a row.
    pub text: &'a str,
    /// Where that starts in the passage.
    pub start: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind<'a> {
    Heading { anchor: Option<&'a str> },
    Prose,
    Code,
    TableHead,
    Row,
}

/// A stretch of a line as it is read, and where it starts in the passage. `None` stands between two cells.
pub(crate) type Piece<'a> = Option<(&'a str, usize)>;

fn is_made_of(line: &str, marks: &str, needed: char) -> bool {
    line.contains(needed) && line.chars().all(|character| marks.contains(character))
}

/// The lines that have words.
pub(crate) fn lines(markdown: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::<Line>::new();
    let mut fence = None;
    let mut in_table = false;
    let mut follows_prose = false;
    let mut end = 0;
    for whole in markdown.split_inclusive('\n') {
        end += whole.len();
        let rest = if fence.is_some() {
            whole.trim_start()
        } else {
            without_markers(whole)
        };
        let (mut text, mut start) = (rest.trim_end(), end - rest.len());
        let marks = &text[..text.len() - text.trim_start_matches(['`', '~']).len()];
        let was_prose = std::mem::take(&mut follows_prose);
        in_table &= !text.is_empty();
        let kind = match (fence, lines.last_mut()) {
            (Some(open), _) if marks.starts_with(open) => {
                fence = None;
                continue;
            }
            (Some(_), _) => Kind::Code,
            _ if marks.len() >= 3 && !text[marks.len()..].contains('`') => {
                fence = Some(marks);
                continue;
            }
            (_, Some(last)) if was_prose && is_made_of(text, "-:| ", '|') && text.contains('-') => {
                (last.kind, in_table) = (Kind::TableHead, true);
                continue;
            }
            (_, Some(last))
                if was_prose && (is_made_of(text, "=", '=') || is_made_of(text, "-", '-')) =>
            {
                (last.text, last.kind) = heading(last.text);
                continue;
            }
            _ if text.is_empty() || is_made_of(text, "-* ", '-') || is_made_of(text, "*", '*') => {
                continue;
            }
            _ if in_table => Kind::Row,
            _ if let Some(title) = text
                .strip_prefix('#')
                .and_then(|rest| rest.trim_start_matches('#').strip_prefix(' ')) =>
            {
                let kind;
                start += text.len() - title.len();
                (text, kind) = heading(title);
                kind
            }
            _ => Kind::Prose,
        };
        follows_prose = kind == Kind::Prose;
        lines.push(Line { kind, text, start });
    }
    lines
}

/// Without the marks of quotations and list items before it.
fn without_markers(line: &str) -> &str {
    let line = line.trim_start_matches(['>', ' ', '\t']);
    let after_number = line.trim_start_matches(|character: char| character.is_ascii_digit());
    let rest = match after_number.len() < line.len() {
        true => after_number.strip_prefix(['.', ')']),
        false => line.strip_prefix(['-', '*', '+']),
    };
    rest.and_then(|rest| rest.strip_prefix(' ')).unwrap_or(line)
}

fn heading(text: &str) -> (&str, Kind<'_>) {
    let (text, attributes) = text
        .strip_suffix('}')
        .and_then(|rest| rest.rsplit_once('{'))
        .unwrap_or((text, ""));
    let anchor = attributes
        .split(' ')
        .find_map(|attribute| attribute.strip_prefix('#'));
    let closed = text.trim_end().trim_end_matches('#');
    (
        if closed.ends_with(' ') { closed } else { text }.trim_end(),
        Kind::Heading { anchor },
    )
}

impl<'a> Line<'a> {
    /// Its words, without escapes, emphasis and the addresses of links.
    pub fn pieces(&self) -> Vec<Piece<'a>> {
        if self.kind == Kind::Code {
            return vec![Some((self.text, self.start))];
        }
        let mut pieces = Vec::new();
        let mut at = 0;
        while at < self.text.len() {
            let (length, piece) = self.piece_at(at);
            pieces.extend(
                piece.map(|piece| piece.map(|(text, offset)| (text, self.start + at + offset))),
            );
            at += length;
        }
        pieces
    }

    /// The length of what stands at a place, and the piece that it is read as, counted from there.
    fn piece_at(&self, at: usize) -> (usize, Option<Piece<'a>>) {
        let (before, rest) = self.text.split_at(at);
        let words = |range: std::ops::Range<usize>| Some(Some((&rest[range.clone()], range.start)));
        let first = rest.chars().next().unwrap_or(' ');
        let after = rest.trim_start_matches(first);
        let run = &rest[..rest.len() - after.len()];
        // The line is only searched this far, so that one of many brackets takes no time.
        let near = &after[..after.floor_char_boundary(2000)];
        match first {
            '\\' if rest[1..].starts_with(|next: char| next.is_ascii_punctuation()) => {
                (2, words(1..2))
            }
            '`' if let Some(length) = near.find(run) => {
                (length + 2 * run.len(), words(run.len()..run.len() + length))
            }
            '|' if matches!(self.kind, Kind::Row | Kind::TableHead) => {
                (1, (at > 0 && rest.len() > 1).then_some(None))
            }
            '!' if after.starts_with('[') && near.contains("](") => (1, None),
            '[' if near
                .split_once(']')
                .is_some_and(|(_, next)| next.starts_with('(')) =>
            {
                (1, None)
            }
            ']' if let Some((address, _)) =
                near.strip_prefix('(').and_then(|rest| rest.split_once(')')) =>
            {
                (run.len() + address.len() + 2, None)
            }
            '&' if let Some((name, text)) =
                ENTITIES.iter().find(|(name, _)| rest.starts_with(name)) =>
            {
                (name.len(), Some(Some((text, 0))))
            }
            '*' | '_' | '~' => {
                let is_between =
                    |test: fn(char) -> bool| before.ends_with(test) && after.starts_with(test);
                let is_paired = near.contains(run)
                    || before[before.floor_char_boundary(at.saturating_sub(2000))..].contains(run);
                let is_text = !is_paired
                    || run == "~"
                    || is_between(char::is_whitespace)
                    || (first == '_' && is_between(char::is_alphanumeric));
                (run.len(), if is_text { words(0..run.len()) } else { None })
            }
            _ => {
                let next = rest[first.len_utf8()..]
                    .find(['\\', '`', '|', '!', '[', ']', '&', '*', '_', '~']);
                let length = next.map_or(rest.len(), |next| next + first.len_utf8());
                (length, words(0..length))
            }
        }
    }
}

/// A heading inside a passage. Those with nothing under them share a passage with the next.
pub(crate) struct Section {
    pub start: usize,
    pub heading_end: usize,
    pub heading: String,
    pub anchor: Option<String>,
}

pub(crate) fn sections(markdown: &str) -> Vec<Section> {
    let section = |line: Line| match line.kind {
        Kind::Heading { anchor } => Some(Section {
            start: line.start,
            heading_end: line.start + line.text.len(),
            heading: line
                .pieces()
                .into_iter()
                .flatten()
                .map(|(text, _)| text)
                .collect(),
            anchor: anchor.map(str::to_owned),
        }),
        _ => None,
    };
    lines(markdown).into_iter().filter_map(section).collect()
}
