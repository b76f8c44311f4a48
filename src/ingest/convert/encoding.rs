//! Bytes to text: by a byte order mark, a declared charset, or else chardetng's guess.

use crate::{
    base::finding::{Code, Finding},
    ingest::sniff::is_control,
};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

/// With fewer bytes outside ASCII than this, a guess is reported as one.
const LITTLE_EVIDENCE: usize = 32;

/// The text, with `\n` for every line end, and a warning if some of it may be wrong. `None` if it is not text.
pub fn decode(bytes: &[u8], locale: &str) -> Option<(String, Option<Finding>)> {
    let known = Encoding::for_bom(bytes)
        .map(|(encoding, _)| encoding)
        .or_else(|| declared(bytes));
    let (text, encoding, has_errors) = known.unwrap_or_else(|| guess(bytes, locale)).decode(bytes);
    if is_binary(&text) {
        return None;
    }
    let is_doubtful = known.is_none()
        && encoding != UTF_8
        && (bytes.iter().filter(|byte| !byte.is_ascii()).count() < LITTLE_EVIDENCE
            || guess(bytes, "") != encoding);
    let doubt = if has_errors {
        Some(phrase!(
            "Some characters are not valid in {encoding} and are shown as �.",
            encoding = encoding.name()
        ))
    } else if is_doubtful {
        Some(phrase!(
            "Its encoding is not certain. It was read as {encoding}.",
            encoding = encoding.name()
        ))
    } else {
        None
    };
    let fix = phrase!("If it looks wrong, save it as UTF-8 and add it again.");
    let mut text = without_colours(text.trim_start_matches('\u{feff}'))
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    text.retain(|character| !u8::try_from(character).is_ok_and(|byte| is_control(&byte)));
    Some((
        text,
        doubt.map(|doubt| Code::Unreadable.because(doubt).fix(fix)),
    ))
}

/// `locale` is a tag with a region, such as `pl-PL`, or empty.
pub fn guess(bytes: &[u8], locale: &str) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // A file may have been cut inside a character, so the detector is not told that it ends.
    detector.feed(bytes, false);
    detector.guess(
        country_domain(locale).as_ref().map(String::as_bytes),
        Utf8Detection::Allow,
    )
}

/// chardetng takes its hint as a country's domain. English is the default everywhere, and so says nothing.
fn country_domain(locale: &str) -> Option<String> {
    let mut subtags = locale.split(['-', '_', '.']);
    if subtags.next()? == "en" {
        return None;
    }
    let region = subtags.find(|subtag| {
        subtag.len() == 2 && subtag.bytes().all(|byte| byte.is_ascii_alphabetic())
    })?;
    Some(region.to_ascii_lowercase())
}

/// The encoding that a web page declares, unless its bytes contradict it.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]).to_ascii_lowercase();
    let mut tags = head.trim_start().strip_prefix('<')?.split('<');
    let (_, rest) = tags.find_map(|tag| match tag.split_once('>')?.0 {
        tag if tag.starts_with("meta") => tag.split_once("charset"),
        tag if tag.starts_with("?xml") => tag.split_once("encoding"),
        _ => None,
    })?;
    let label = rest
        .trim_start_matches(['=', '"', '\'', ' '])
        .split(['"', '\'', ' ', ';', '/'])
        .next()?;
    let encoding =
        Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.is_ascii_compatible())?;
    // A page that was saved again as UTF-8 often keeps its old declaration.
    let is_stale = encoding != UTF_8 && str::from_utf8(bytes).is_ok();
    let fits = encoding
        .decode_without_bom_handling_and_without_replacement(bytes)
        .is_some();
    (fits && !is_stale).then_some(encoding)
}

fn is_binary(text: &str) -> bool {
    // Old programs pad a text with zeros or end it with Ctrl-Z.
    let text = text.trim_end_matches(['\0', '\u{1a}']);
    let controls = text.bytes().filter(is_control).count();
    controls > 1 && controls * 50 > text.chars().count()
}

/// A text without the codes that colour it in a terminal.
pub fn without_colours(text: &str) -> String {
    let mut parts = text.split("\u{1b}[");
    let first = parts.next();
    let rest = parts.map(|part| {
        let part = part.trim_start_matches(|next: char| next.is_ascii_digit() || next == ';');
        part.strip_prefix(|last: char| last.is_ascii_alphabetic())
            .unwrap_or(part)
    });
    first.into_iter().chain(rest).collect()
}
