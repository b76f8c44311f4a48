//! What a reader of Markdown does not see: HTML tags, and escapes.

/// Anything else in angle brackets, such as `<your-name>` or `List<String>`, is text.
const HTML_TAGS: &[&str] = &[
    "a",
    "abbr",
    "b",
    "big",
    "blockquote",
    "br",
    "caption",
    "center",
    "cite",
    "code",
    "dd",
    "del",
    "details",
    "div",
    "dl",
    "dt",
    "em",
    "figcaption",
    "figure",
    "font",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "hr",
    "i",
    "iframe",
    "img",
    "ins",
    "kbd",
    "li",
    "mark",
    "ol",
    "p",
    "picture",
    "pre",
    "s",
    "samp",
    "section",
    "small",
    "span",
    "strong",
    "sub",
    "summary",
    "sup",
    "table",
    "tbody",
    "td",
    "th",
    "thead",
    "tr",
    "tt",
    "u",
    "ul",
    "var",
    "video",
    "wbr",
];

pub fn tag_name(tag: &str) -> &str {
    let mut parts = tag
        .trim_start_matches(['<', '/'])
        .split([' ', '\n', '/', '>']);
    parts.next().unwrap_or_default()
}

/// Whether what stands in angle brackets is a tag, which a reader does not see.
pub fn is_markup(tag: &str) -> bool {
    let is_element = tag.starts_with("</") || tag.ends_with("/>") || tag.contains("=\"");
    is_element || tag.starts_with("<!--") || HTML_TAGS.contains(&tag_name(tag))
}

/// Without the backslashes before punctuation, with which some generators write even `1\.2`.
pub fn unescaped(markdown: &str) -> String {
    let mut text = String::new();
    let mut characters = markdown.chars().peekable();
    while let Some(next) = characters.next() {
        let escaped = characters.next_if(|after| next == '\\' && after.is_ascii_punctuation());
        text.push(escaped.unwrap_or(next));
    }
    text
}
