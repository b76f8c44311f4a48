//! Markdown with front matter, and MDX.

use super::{Converted, blocks, embedded, front_matter, mdx, written};
use crate::{
    base::{
        finding::{Code, Result},
        json,
    },
    ingest::{Format, text::to_document},
};

pub fn read(path: &str, text: &str, extension: &str) -> Result<Converted> {
    let mut warnings = Vec::new();
    let (mut fields, body) = match front_matter::split(text) {
        Some((Ok(fields), body)) => (fields, body),
        Some((Err(detail), _)) => {
            let cause = phrase!(
                "Its front matter could not be read ({detail}) and is kept as text.",
                detail = detail
            );
            warnings.push(
                Code::Unreadable
                    .because(cause)
                    .fix(phrase!("Correct it and add the file again.")),
            );
            Default::default()
        }
        None if extension == "txt" => {
            return Ok(Converted::one(
                to_document(path, &embedded::without_pictures(text), Format::Text)?,
                warnings,
            ));
        }
        None => (Default::default(), text),
    };
    let body = if warnings.is_empty() { body } else { text };
    let mut body = if extension == "mdx" {
        embedded::mended(&mdx::without_code(&embedded::without_pictures(body)))
    } else {
        embedded::mended(body)
    };
    let name = fields
        .keys()
        .find(|name| name.eq_ignore_ascii_case("title"))
        .cloned();
    let title = name
        .and_then(|name| fields.shift_remove(&name))
        .map(|title| json::plain(&title).into_owned());
    if let Some(description) = fields.get("description").filter(|_| body.trim().is_empty()) {
        body = blocks::lines(&blocks::escaped(&json::plain(description)));
    }
    let mut document = written(path, title, body)?;
    fields.retain(|_, value| !value.is_null());
    document.details.fields = fields;
    Ok(Converted::one(document, warnings))
}
