//! Turns a file's bytes into documents. The content decides the format, and the extension only breaks ties.

mod archive;
mod blocks;
mod encoding;
mod front_matter;
mod html;
mod markdown;
mod notebook;
mod office;
pub mod pdf;
mod records;
mod refusal;
mod tree;

pub use super::{Choices, is_clutter};
pub use archive::{Archive, Entry};
#[cfg(feature = "command")]
pub use html::select::{SelectedPage, Selection};

use super::{
    Document, Format,
    sniff::{self, Look},
    text,
};
use crate::base::finding::{Finding, Result};
use archive::{Kind, Package};

#[derive(Debug)]
pub enum Converted {
    /// At least one document. `columns` are the fields found in a file of records.
    Documents {
        documents: Vec<Document>,
        warnings: Vec<Finding>,
        columns: Vec<String>,
    },
    /// A PDF, to be read by `pdf-text.js` and then laid out by [`pdf::document`].
    Pdf,
    /// A ZIP, whose entries are to be converted in turn.
    Archive(Archive),
}

impl Converted {
    fn one(document: Document, warnings: Vec<Finding>) -> Self {
        Self::Documents {
            documents: vec![document],
            warnings,
            columns: Vec::new(),
        }
    }
}

pub fn convert(path: &str, bytes: &[u8], choices: &Choices) -> Result<Converted> {
    convert_for("", path, bytes, choices)
}

/// The user's `locale`, such as `pl-PL`, helps to tell the encoding of a text that does not name its own.
pub fn convert_for(locale: &str, path: &str, bytes: &[u8], choices: &Choices) -> Result<Converted> {
    if let Some(document) = text::from_plain_file(path, bytes) {
        return Ok(Converted::one(document?, Vec::new()));
    }
    let extension = sniff::extension(path);
    if archive::is_zip(bytes) {
        let mut package = Package::open(bytes.into())?;
        return match package.kind() {
            Kind::Word => office::word::read(path, &mut package),
            Kind::Slides => office::slides::read(path, &mut package),
            Kind::Workbook => records::lay_out(path, records::workbook::read(bytes)?, choices),
            Kind::OtherDocument => Err(refusal::other_office()),
            Kind::Files => Archive::new(path, bytes, locale).map(Converted::Archive),
        };
    }
    // Readers allow some junk before a PDF's signature, but a text may also just mention it.
    let signature = bytes
        .windows(5)
        .take(1024)
        .position(|window| window == b"%PDF-");
    if signature.is_some_and(|at| at == 0 || extension == "pdf" || str::from_utf8(bytes).is_err()) {
        return Ok(Converted::Pdf);
    }
    refusal::check_signature(bytes)?;
    let (text, warning) =
        encoding::decode(bytes, locale).ok_or_else(|| refusal::binary(&extension))?;
    let mut converted = from_text(path, &extension, &text, choices)?;
    if let Converted::Documents { warnings, .. } = &mut converted {
        warnings.extend(warning);
    }
    Ok(converted)
}

fn from_text(path: &str, extension: &str, text: &str, choices: &Choices) -> Result<Converted> {
    let is_records = matches!(extension, "csv" | "tsv" | "json" | "jsonl");
    let text = unfenced(text).filter(|_| is_records).unwrap_or(text);
    let start = text.trim_start();
    if start.is_empty() {
        return Err(text::no_text());
    }
    let look = sniff::look(text);
    let named_json = matches!(extension, "json" | "jsonl" | "ndjson" | "ipynb");
    if look == Some(Look::Json) || named_json {
        match records::json::parse(text) {
            Ok((values, _)) if notebook::is_notebook(&values) => {
                return notebook::read(path, &values[0]);
            }
            Ok((values, warnings)) if named_json || warnings.is_empty() => {
                return records::lay_out(path, records::json::read(values, warnings)?, choices);
            }
            Err(finding)
                if named_json && start.starts_with(['{', '[']) && look != Some(Look::Html) =>
            {
                return Err(finding);
            }
            _ => {}
        }
    }
    let is_markdown = matches!(extension, "md" | "markdown" | "mdx");
    let has_tags = start.starts_with('<') && start.contains("</");
    let table = || records::lay_out(path, records::delimited::read(text, extension)?, choices);
    match (look, extension) {
        (Some(Look::Pdf), _) => Ok(Converted::Pdf),
        (Some(Look::RichText), _) => Err(refusal::other_office()),
        (Some(Look::Html), _) => html::read(path, text),
        (_, "html" | "htm" | "xhtml") if text.contains('<') => html::read(path, text),
        (_, "svg") if has_tags => Err(refusal::picture()),
        (_, "" | "xls" | "xlsx" | "doc" | "csv") if has_tags => html::read(path, text),
        (_, "csv" | "tsv" | "tab") => table(),
        (Some(Look::Table), _) if !is_markdown => table(),
        (Some(Look::FrontMatter), _) => markdown::read(path, text, extension),
        _ if is_markdown || (extension != "txt" && start.starts_with("# ")) => {
            markdown::read(path, text, extension)
        }
        _ => Ok(Converted::one(
            text::to_document(path, text, Format::Text)?,
            Vec::new(),
        )),
    }
}

/// The content of a code fence, in which data copied from a chat often comes.
fn unfenced(text: &str) -> Option<&str> {
    Some(
        text.trim()
            .strip_prefix("```")?
            .strip_suffix("```")?
            .split_once('\n')?
            .1,
    )
}

/// A document of Markdown that a converter wrote.
fn written(path: &str, title: Option<String>, text: String) -> Result<Document> {
    let mut document = text::to_document(path, &text, Format::Markdown)?;
    if let Some(title) = title
        .map(|title| blocks::one_line(&title))
        .filter(|title| !title.is_empty())
    {
        document.title = crate::base::phrase::shortened(&title, 200);
    }
    Ok(document)
}

/// Ascending numbers as `1, 4–6`, cut short if there are very many.
fn numbers(numbers: &[usize]) -> String {
    let runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}–{last}"),
        _ => run[0].to_string(),
    });
    crate::base::phrase::shortened(&runs.take(200).collect::<Vec<_>>().join(", "), 400)
}
