//! MIME messages: saved email, and web pages that a browser or Word saved as one file.

use super::{
    Converted,
    blocks::{Block, escaped},
    encoding, html,
    losses::Losses,
    refusal,
};
use crate::base::{
    finding::{Code, Result},
    phrase::{quoted, shortened},
};
use encoding_rs::Encoding;
use mailparse::{DispositionType, MailHeaderMap, ParsedMail};

/// Whether the bytes start with a block of headers that only a message has.
pub fn is_message(bytes: &[u8]) -> bool {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(1 << 16)]).to_ascii_lowercase();
    let mut names = Vec::new();
    let lines = head.trim_start_matches(['\u{feff}', '\r', '\n']).lines();
    for (index, line) in lines.take_while(|line| !line.is_empty()).enumerate() {
        match line.split_once(':') {
            _ if index > 0 && line.starts_with([' ', '\t']) => {}
            _ if index == 0 && line.starts_with("from ") => {}
            Some((name, _)) if name.bytes().all(|byte| byte.is_ascii_graphic()) => names.push(name),
            _ => return false,
        }
    }
    let has = |name| names.contains(&name);
    has("mime-version")
        || (has("from")
            && (has("message-id") || has("content-type") || (has("subject") && has("date"))))
}

fn parse(bytes: &[u8]) -> Result<ParsedMail<'_>> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    mailparse::parse_mail(bytes.trim_ascii_start()).map_err(refusal::damaged)
}

/// The first web page in a message.
pub fn saved_page(bytes: &[u8]) -> Option<String> {
    let message = parse(bytes).ok()?;
    let page = message
        .parts()
        .find(|part| part.ctype.mimetype == "text/html")?;
    text_of(page, "").ok()
}

pub fn read(path: &str, bytes: &[u8], locale: &str) -> Result<Converted> {
    let message = parse(bytes)?;
    let header = |name| message.headers.get_first_value(name);
    // A saved page has no sender, or one such as `<Saved by Blink>`.
    if !header("From").is_some_and(|sender| sender.contains('@')) && header("To").is_none() {
        let pages = message
            .parts()
            .filter(|part| part.ctype.mimetype == "text/html");
        let pages = pages
            .map(|page| text_of(page, locale))
            .collect::<Result<Vec<_>>>()?;
        match &pages[..] {
            [] => {}
            // Excel saves each sheet as a frame.
            [frames, sheets @ ..] if frames.contains("<frameset") => {
                return html::read(path, &sheets.concat());
            }
            // A browser moves the page's style sheets into parts of their own.
            [page, ..] => {
                let sheets = message
                    .parts()
                    .filter(|part| part.ctype.mimetype == "text/css");
                let css: String = sheets
                    .filter_map(|sheet| text_of(sheet, locale).ok())
                    .collect();
                return html::read(path, &format!("{page}<style>{css}</style>"));
            }
        }
    }
    let mut reader = Reader {
        locale,
        blocks: Vec::new(),
        attachments: Vec::new(),
    };
    reader.message(&message, 0)?;
    let mut converted = Losses::default().document(path, header("Subject"), &reader.blocks)?;
    if !reader.attachments.is_empty() {
        let names = shortened(&quoted(&reader.attachments), 400);
        let cause = phrase!("Its attachments were not read: {names}.", names = names);
        converted.warn(
            Code::Unreadable
                .because(cause)
                .fix(phrase!("Save them, and add them as files of their own.")),
        );
    }
    Ok(converted)
}

/// A browser names no charset for the part, and leaves that to the page.
fn text_of(part: &ParsedMail, locale: &str) -> Result<String> {
    let bytes = part.get_body_raw().map_err(refusal::damaged)?;
    let named = part
        .ctype
        .params
        .get("charset")
        .filter(|name| !name.contains("ascii"));
    Ok(
        match named.and_then(|name| Encoding::for_label(name.as_bytes())) {
            Some(encoding) => encoding.decode(&bytes).0.replace('\r', ""),
            None => {
                encoding::decode(&bytes, locale)
                    .ok_or_else(|| refusal::damaged("MIME"))?
                    .0
            }
        },
    )
}

struct Reader<'a> {
    locale: &'a str,
    blocks: Vec<Block>,
    attachments: Vec<String>,
}

impl Reader<'_> {
    /// `depth` counts the messages that this one was forwarded in.
    fn message(&mut self, message: &ParsedMail, depth: usize) -> Result<()> {
        let header = |name| message.headers.get_first_value(name);
        self.blocks
            .extend(header("Subject").map(|subject| Block::heading(depth + 1, escaped(&subject))));
        let lines = ["From", "To", "Cc", "Date"]
            .into_iter()
            .filter_map(|name| Some(format!("{name}: {}\n", header(name)?)));
        self.blocks
            .push(Block::Paragraph(escaped(&lines.collect::<String>())));
        self.part(message, depth)
    }

    fn part(&mut self, part: &ParsedMail, depth: usize) -> Result<()> {
        let disposition = part.get_content_disposition();
        let name = disposition
            .params
            .get("filename")
            .or(part.ctype.params.get("name"));
        let is_attached = disposition.disposition == DispositionType::Attachment;
        let has_text = |form: &&ParsedMail| {
            form.parts().any(|part| {
                matches!(&*part.ctype.mimetype, "text/plain" | "text/html")
                    && part
                        .get_body_raw()
                        .is_ok_and(|body| !body.trim_ascii().is_empty())
            })
        };
        match &*part.ctype.mimetype {
            // The last form is the richest.
            "multipart/alternative" if let Some(form) = part.subparts.iter().rfind(has_text) => {
                self.part(form, depth)?
            }
            kind if kind.starts_with("multipart/") && part.subparts.is_empty() => {
                return Err(refusal::damaged("MIME"));
            }
            kind if kind.starts_with("multipart/") => part
                .subparts
                .iter()
                .try_for_each(|inner| self.part(inner, depth))?,
            "message/rfc822" if depth < 4 => self.message(
                &parse(&part.get_body_raw().map_err(refusal::damaged)?)?,
                depth + 1,
            )?,
            "text/html" if !is_attached => self
                .blocks
                .extend(html::fragment(&text_of(part, self.locale)?)?),
            "text/plain" if !is_attached => {
                let mut text = text_of(part, self.locale)?;
                if part
                    .ctype
                    .params
                    .get("format")
                    .is_some_and(|format| format == "flowed")
                {
                    text = text.replace(" \n", " ");
                }
                self.blocks.extend(
                    text.split("\n\n")
                        .map(|paragraph| Block::Paragraph(escaped(paragraph))),
                );
            }
            // A signature, or a picture that the page places and may describe.
            kind if kind.ends_with("-signature") => {}
            kind if kind.starts_with("image/")
                && !is_attached
                && part.headers.get_first_header("Content-ID").is_some() => {}
            kind => self
                .attachments
                .push(name.map_or(kind, String::as_str).to_owned()),
        }
        Ok(())
    }
}
