//! The library by folder, and a document as the reader needs it.

use super::{DocumentInfo, Library, Source, read::no_such_document};
use crate::{
    base::finding::Result,
    search::{
        Hit,
        marks::marks,
        query::{Query, literal_terms},
    },
};
use serde::{Deserialize, Serialize};
use std::ops::Range;

const MOST_HEADINGS: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    pub folders: Vec<Folder>,
    pub documents: Vec<DocumentInfo>,
    /// How many entries there are, of which these are the first.
    pub total: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Folder {
    /// Ends in a slash.
    pub path: String,
    pub documents: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub info: DocumentInfo,
    pub headings: Vec<Heading>,
    /// The file that it came from, and its path.
    pub source: Option<(String, Source)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    pub text: String,
    pub depth: usize,
    pub passage: usize,
}

/// The subfolder of `folder` that holds `id`, if it is not right in it. The slashes of `https://` part nothing.
fn subfolder<'a>(id: &'a str, folder: &str) -> Option<&'a str> {
    let start = id[folder.len()..]
        .find("://")
        .filter(|_| folder.is_empty())
        .map_or(folder.len(), |at| at + 3);
    Some(&id[..=start + id[start..].find('/')?]).filter(|path| path.len() < id.len())
}

impl Library {
    /// The first `limit` entries of a folder; or, with `containing`, of the documents anywhere below it that match.
    pub async fn browse(&self, folder: &str, containing: &str, limit: usize) -> Result<Contents> {
        self.reading(async |snapshot| {
            let mut folders = Vec::<Folder>::new();
            let mut documents = Vec::new();
            for info in snapshot
                .sorted(containing)
                .into_iter()
                .filter(|info| info.id.starts_with(folder))
            {
                match (
                    subfolder(&info.id, folder).filter(|_| containing.trim().is_empty()),
                    folders.last_mut(),
                ) {
                    (Some(path), Some(last)) if last.path == path => last.documents += 1,
                    (Some(path), _) => folders.push(Folder {
                        path: path.to_owned(),
                        documents: 1,
                    }),
                    (None, _) => documents.push(info),
                }
            }
            let total = folders.len() + documents.len();
            folders.truncate(limit);
            Ok(Contents {
                documents: documents
                    .into_iter()
                    .take(limit - folders.len())
                    .cloned()
                    .collect(),
                folders,
                total,
            })
        })
        .await
    }

    pub async fn outline(&self, id: &str) -> Result<Outline> {
        let document = self.document(id).await?;
        let mut headings = Vec::new();
        let mut above = &[][..];
        for (passage, chunk) in document.chunks.iter().enumerate() {
            let shared = chunk
                .headings
                .iter()
                .zip(above)
                .take_while(|(own, before)| own == before)
                .count();
            let new = chunk.headings.iter().enumerate().skip(shared);
            headings.extend(new.map(|(depth, text)| Heading {
                text: text.clone(),
                depth,
                passage,
            }));
            above = &chunk.headings;
        }
        headings.truncate(MOST_HEADINGS);
        let source = async |snapshot: &super::Snapshot| {
            Ok(snapshot
                .source_of(id)
                .map(|(path, source)| (path.to_owned(), source.clone())))
        };
        Ok(Outline {
            info: document.info,
            headings,
            source: self.reading(source).await?,
        })
    }

    /// A document's passages in `range`, with the words of `query` marked.
    pub async fn marked(&self, id: &str, range: Range<usize>, query: &str) -> Result<Vec<Hit>> {
        let language = self
            .reading(async |snapshot| {
                Ok(snapshot
                    .info(snapshot.find(id).ok_or_else(|| no_such_document(id))?)
                    .language)
            })
            .await?;
        let literals = literal_terms(query, &[language]);
        let mut query = Query::parse(query, &[language], false);
        query.terms.extend(literals);
        let passages = self.passages(id, range).await?.into_iter();
        Ok(passages
            .map(|passage| Hit {
                marks: marks(&passage.text, language, &query),
                passage,
                ..Hit::default()
            })
            .collect())
    }
}
