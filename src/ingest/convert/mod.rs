//! Turns a file's bytes into documents. The content decides the format, and the extension only breaks ties.

mod archive;
mod blocks;
mod embedded;
mod encoding;
mod epub;
mod front_matter;
mod html;
mod inline;
mod losses;
mod mail;
mod markdown;
mod math;
mod mdx;
mod notebook;
mod number_format;
mod numerals;
mod office;
mod open_document;
mod paged;
pub mod pdf;
mod records;
mod refusal;
mod symbols;
mod tables;
mod tree;
mod xml;

pub use super::{Choices, is_clutter};
pub use archive::{Archive, Entry};
#[cfg(feature = "command")]
pub use html::select::{SelectedPage, Selection};

use super::{
    Document, Format,
    sniff::{self, Look},
    text,
};
use crate::base::finding::{Code, Finding, Result};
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

    fn warn(&mut self, warning: Finding) {
        if let Self::Documents { warnings, .. } = self {
            warnings.push(warning);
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
            Kind::Workbook => {
                records::lay_out(path, records::xlsx::read(bytes, &mut package)?, choices)
            }
            Kind::OpenDocument => open_document::read(path, &mut package, choices),
            Kind::Book => epub::read(path, &mut package),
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
    if let Some(stream) = records::xls::stream(bytes) {
        return records::lay_out(path, records::xls::read(bytes, &stream)?, choices);
    }
    refusal::check_signature(bytes)?;
    if mail::is_message(bytes) && !matches!(&*extension, "md" | "markdown" | "mdx") {
        return mail::read(path, bytes, locale);
    }
    let (text, warning) =
        encoding::decode(bytes, locale).ok_or_else(|| refusal::binary(&extension))?;
    let mut converted = from_text(path, &extension, &text, choices)?;
    if let Some(warning) = warning {
        converted.warn(warning);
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
        (_, "svg") if has_tags => Err(refusal::other_picture()),
        _ if (start.starts_with("<?xml") && !is_markdown)
            || (has_tags && matches!(extension, "xml" | "rss" | "atom" | "dita")) =>
        {
            from_xml(path, start, choices)
        }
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

fn from_xml(path: &str, text: &str, choices: &Choices) -> Result<Converted> {
    match tree::Node::from_xml(text) {
        Ok(root) if root.is("svg") => Err(refusal::other_picture()),
        Ok(root) if open_document::is_flat(&root) => open_document::read_flat(path, &root, choices),
        Ok(root) if records::xml_workbook::is_workbook(&root) => {
            records::lay_out(path, records::xml_workbook::read(&root)?, choices)
        }
        Ok(root) if root.is("wordDocument") || root.at(&["part", "xmlData"]).is_some() => {
            Err(refusal::other_office())
        }
        Ok(root) => xml::read(path, root),
        Err(refusal) if refusal.code == Code::Unreadable => {
            let cause =
                phrase!("It is not well-formed XML, so it was read as plain text, with its tags.");
            let warning = Code::Unreadable
                .because(cause)
                .fix(phrase!("Correct it and add the file again."));
            Ok(Converted::one(
                text::to_document(path, text, Format::Text)?,
                vec![warning],
            ))
        }
        Err(refusal) => Err(refusal),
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
