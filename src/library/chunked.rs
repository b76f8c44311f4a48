//! A document cut into passages: the form in which it is indexed, stored and read.

use crate::{
    base::json,
    ingest::{
        Details, Document, Format, Span,
        chunk::{Chunk, chunk},
    },
    search::{Passage, analyzer::Language},
    text::script::Script,
};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

/// What is known about a document without reading its text.
///
/// Libraries store this by position, so adding to it or reordering it is a change of format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DocumentInfo {
    pub id: String,
    pub title: String,
    pub url: Option<String>,
    pub format: Format,
    pub language: Language,
    pub script: Option<Script>,
    pub passages: u32,
    /// The length of its text.
    pub bytes: u32,
    /// A hash of everything in it, to tell whether adding it again changes anything.
    pub hash: [u8; 8],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chunked {
    pub info: DocumentInfo,
    pub details: Details,
    pub chunks: Vec<Chunk>,
}

impl DocumentInfo {
    pub fn name(&self) -> &str {
        if self.title.is_empty() {
            &self.id
        } else {
            &self.title
        }
    }

    /// What an embedder reads: the searchable text of a passage, under its title and headings.
    pub fn text_to_embed(&self, chunk: &Chunk, details: &Details) -> String {
        let mut text = String::with_capacity(self.title.len() + chunk.body.len() + 1);
        let title =
            Some(&self.title).filter(|title| !details.title_unsearchable && !title.is_empty());
        for heading in title.into_iter().chain(&chunk.headings) {
            text.extend([heading, "\n"]);
        }
        text.extend(chunk.searchable().map(|stretch| stretch.trim_matches('\n')));
        // Servers refuse an empty text.
        if text.trim().is_empty() {
            "-".to_owned()
        } else {
            text
        }
    }

    pub fn passage(&self, index: usize, chunk: &Chunk, details: &Details) -> Passage {
        let url = self.url.as_ref().map(|url| match &chunk.anchor {
            Some(anchor) if !url.contains('#') => format!("{url}#{anchor}"),
            _ => url.clone(),
        });
        let mut fields = details.fields.clone();
        // Two versions of a page have the same title.
        if let Some(version) = details.facet("version") {
            fields.insert("version".into(), version.into());
        }
        if chunk
            .page
            .is_some_and(|page| details.recognised_pages.contains(&page))
        {
            fields.insert("ocr".into(), true.into());
        }
        Passage {
            id: format!("{}#{index}", self.id),
            document_id: self.id.clone(),
            index,
            title: self.title.clone(),
            headings: chunk.headings.clone(),
            text: chunk.text(),
            format: self.format,
            page: chunk.page,
            url,
            fields,
        }
    }
}

impl Chunked {
    pub fn new(document: Document) -> Self {
        let chunks = chunk(&document);
        let Document {
            id,
            title,
            url,
            text,
            format,
            pages,
            unsearchable,
            details,
        } = document;
        let mut hash = Xxh3::new();
        hash.update(json::write(&(&title, &url, format, pages, unsearchable, &details)).as_bytes());
        hash.update(text.as_bytes());
        let info = DocumentInfo {
            language: Language::of(&text),
            script: Script::dominant(&text),
            passages: chunks.len() as u32,
            bytes: text.len() as u32,
            hash: hash.digest().to_le_bytes(),
            id,
            title,
            url,
            format,
        };
        Self {
            info,
            details,
            chunks,
        }
    }

    /// Joins the passages again.
    pub fn into_document(self) -> Document {
        let Self {
            info:
                DocumentInfo {
                    id,
                    title,
                    url,
                    format,
                    ..
                },
            details,
            chunks,
        } = self;
        let mut document = Document {
            id,
            title,
            url,
            format,
            details,
            ..Document::default()
        };
        for Chunk {
            body,
            page,
            unsearchable,
            ..
        } in chunks
        {
            let start = document.text.len();
            if page != document.pages.last().map(|&(_, number)| number) {
                document.pages.extend(page.map(|number| (start, number)));
            }
            let moved = |span: Span| Span {
                range: start + span.range.start..start + span.range.end,
                ..span
            };
            document.unsearchable.extend(
                unsearchable
                    .into_iter()
                    .filter(|span| !span.field.is_empty())
                    .map(moved),
            );
            document.text.push_str(&body);
        }
        document
    }

    pub fn passages(&self) -> Vec<Passage> {
        self.chunks
            .iter()
            .enumerate()
            .map(|(index, chunk)| self.info.passage(index, chunk, &self.details))
            .collect()
    }
}
