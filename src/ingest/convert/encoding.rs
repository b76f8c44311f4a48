//! Finds out how a text is encoded.

use crate::{
    finding::{Code, Finding},
    ingest::sniff::is_control,
};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{BIG5, EUC_KR, Encoding, GBK, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

const SAMPLE: usize = 1 << 16;
/// With fewer bytes outside ASCII than this, chardetng has too little to go on.
const LITTLE_EVIDENCE: usize = 32;

/// The text, with `\n` for every line end, and a warning if some of it may be wrong. `None` if it is not text.
pub fn decode(bytes: &[u8]) -> Option<(String, Option<Finding>)> {
    let (text, warning) = match bytes {
        [0xFF, 0xFE, 0, 0, rest @ ..] => (utf_32(rest, u32::from_le_bytes)?, None),
        [0, 0, 0xFE, 0xFF, rest @ ..] => (utf_32(rest, u32::from_be_bytes)?, None),
        _ => {
            let (encoding, is_sure) = detect(bytes)?;
            let (text, encoding, has_errors) = encoding.decode(bytes);
            let name = encoding.name();
            let doubt = if has_errors {
                Some(phrase!("Some characters are not valid in {encoding} and are shown as �.", encoding = name))
            } else {
                (!is_sure).then(|| {
                    phrase!("It is too short to tell its encoding. It was read as {encoding}.", encoding = name)
                })
            };
            let fix = phrase!("If it looks wrong, save it as UTF-8 and add it again.");
            (text.into_owned(), doubt.map(|doubt| Code::Unreadable.because(doubt).fix(fix)))
        }
    };
    let mut text = without_colours(text.trim_start_matches('\u{feff}')).replace("\r\n", "\n").replace('\r', "\n");
    text.retain(|character| !u8::try_from(character).is_ok_and(|byte| is_control(&byte)));
    Some((text, warning))
}

/// A text without the codes that colour it in a terminal.
pub fn without_colours(text: &str) -> String {
    let mut parts = text.split("\u{1b}[");
    let first = parts.next();
    let rest = parts.map(|part| {
        let part = part.trim_start_matches(|next: char| next.is_ascii_digit() || next == ';');
        part.strip_prefix(|last: char| last.is_ascii_alphabetic()).unwrap_or(part)
    });
    first.into_iter().chain(rest).collect()
}

fn utf_32(bytes: &[u8], number: fn([u8; 4]) -> u32) -> Option<String> {
    bytes.as_chunks().0.iter().map(|&unit| char::from_u32(number(unit))).collect()
}

fn detect(bytes: &[u8]) -> Option<(&'static Encoding, bool)> {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return Some((encoding, true));
    }
    // Old programs pad a text with zeros or end it with Ctrl-Z.
    let unpadded = &bytes[..bytes.iter().rposition(|byte| !matches!(byte, 0 | 0x1a)).map_or(0, |last| last + 1)];
    let sample = &unpadded[..unpadded.len().min(SAMPLE)];
    let controls = sample.iter().filter(|byte| is_control(byte)).count();
    let is_utf_8 = is_mostly_utf_8(unpadded);
    // A stray zero does not make UTF-8 into UTF-16, but a few Han characters in UTF-16 can pass for ASCII.
    let is_likely = if is_utf_8 { controls * 10 > sample.len() } else { controls > 0 || unpadded.len() < bytes.len() };
    let is_possible = bytes.len().is_multiple_of(2) && bytes.ends_with(b"\n\0") && !sample.contains(&b' ');
    if (is_likely || is_possible)
        && let Some(encoding) = utf_16(&bytes[..bytes.len().min(SAMPLE)])
    {
        return Some((encoding, is_likely));
    }
    if controls > 1 && controls * if is_utf_8 { 10 } else { 50 } > sample.len() {
        return None;
    }
    if is_utf_8 {
        return Some((UTF_8, true));
    }
    Some(declared(bytes).map_or_else(|| legacy(bytes), |encoding| (encoding, true)))
}

/// A few broken characters, as where a file was cut short, do not make it another encoding.
fn is_mostly_utf_8(bytes: &[u8]) -> bool {
    let (mut good, mut bad) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        good += chunk.valid().bytes().filter(|&byte| byte >= 0xC0).count();
        bad += usize::from(!chunk.invalid().is_empty());
    }
    good >= bad.saturating_mul(5)
}

/// Nearly any bytes decode as Han characters, so the evidence is spaces, line ends, ASCII and Chinese stops.
fn utf_16(sample: &[u8]) -> Option<&'static Encoding> {
    let evidence = |encoding: &'static Encoding| {
        let (mut usual, mut odd) = (0, 0);
        for character in encoding.decode_without_bom_handling(sample).0.chars() {
            match character {
                ' '..='~' | '\t' | '\n' | '\r' | '。' | '，' | '、' => usual += 1,
                '\0'..='\u{9f}' | '\u{e000}'..='\u{f8ff}' | '\u{fffd}' => odd += 1,
                _ => {}
            }
        }
        if usual * 100 >= sample.len() && odd * 200 <= sample.len() { usual } else { 0 }
    };
    let (little, big) = (evidence(UTF_16LE), evidence(UTF_16BE));
    (little.max(big) > 0).then_some(if little >= big { UTF_16LE } else { UTF_16BE })
}

/// The encoding that a web page declares, unless its bytes contradict it.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]).to_ascii_lowercase();
    let mut tags = head.trim_start().strip_prefix('<')?.split('<');
    let label = tags.find_map(|tag| match tag.split_once('>')?.0 {
        tag if tag.starts_with("meta") => tag.split_once("charset"),
        tag if tag.starts_with("?xml") => tag.split_once("encoding"),
        _ => None,
    })?;
    let label = label.1.trim_start_matches(['=', '"', '\'', ' ']).split(['"', '\'', ' ', ';', '/']).next()?;
    Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.is_ascii_compatible() && fits(encoding, bytes))
}

fn fits(encoding: &'static Encoding, bytes: &[u8]) -> bool {
    encoding.decode_without_bom_handling_and_without_replacement(bytes).is_some()
}

/// The likeliest encoding from before Unicode, and whether there was enough to go on.
pub fn legacy(bytes: &[u8]) -> (&'static Encoding, bool) {
    let first = bytes.iter().position(|byte| !byte.is_ascii()).unwrap_or(0).saturating_sub(16);
    let sample = &bytes[first..bytes.len().min(first + 16 * SAMPLE)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The sample may end inside a character, so the detector is not told that it ends.
    detector.feed(sample, false);
    let guess = detector.guess(None, Utf8Detection::Deny);
    let evidence = sample.iter().filter(|byte| !byte.is_ascii()).count();
    if evidence >= LITTLE_EVIDENCE {
        return (guess, true);
    }
    let runs = || sample.split(u8::is_ascii).map(<[u8]>::len);
    let is_in_word = |pair: &[u8]| pair[0].is_ascii_alphabetic() && !pair[1].is_ascii();
    let is_western = runs().all(|run| run <= 1) || (runs().all(|run| run <= 2) && sample.windows(2).any(is_in_word));
    // A language's common characters lie together in its encoding.
    let common = |pair: fn(u8, u8) -> bool| {
        let mut rest = sample.iter();
        while let Some(&lead) = rest.find(|byte| !byte.is_ascii()) {
            if !rest.next().is_some_and(|&trail| pair(lead, trail)) {
                return false;
            }
        }
        true
    };
    let encoding = match () {
        _ if is_western && (evidence < 8 || !guess.is_single_byte()) => WINDOWS_1252,
        _ if is_western || (guess == EUC_KR && evidence >= 16) => guess,
        _ if common(|lead, trail| matches!(lead, 0xA1..=0xA3 | 0xB0..=0xD7) && trail >= 0xA1) => GBK,
        _ if common(|lead, _| matches!(lead, 0x81..=0x98)) && fits(SHIFT_JIS, sample) => SHIFT_JIS,
        _ if common(|lead, _| matches!(lead, 0xA1..=0xC6)) && fits(BIG5, sample) => BIG5,
        _ => guess,
    };
    (encoding, encoding == guess && (is_western || evidence >= 8) || encoding == WINDOWS_1252)
}
