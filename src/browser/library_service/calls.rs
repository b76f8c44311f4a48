//! What the page may ask of the search worker.

use crate::{
    ingest::record::Field,
    library::{PartId, Source, sync::Changes},
    llm::message::ModelRequest,
    search::{SearchRequest, SearchResults, vectors::Embedder},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::ops::Range;

#[derive(Serialize, Deserialize)]
pub struct Request {
    /// `None` where the browser refuses storage, and everything is kept in memory.
    pub database: Option<String>,
    pub workspace: String,
    pub call: Call,
}

#[derive(Serialize, Deserialize)]
pub enum Call {
    Stats {
        with_vectors: bool,
    },
    Refresh,
    Fields,
    /// Takes a file. If it is plain enough to be read here, returns its documents as JSON in the payload.
    Inspect {
        path: String,
        must_convert: bool,
    },
    /// Takes, for each file, its documents as JSON and the original if that is to be kept.
    AddFiles(Vec<(String, Source)>),
    /// Takes a JSON array of records, and holds them under `ticket`. The page writes the next while this reads.
    HoldRecords {
        ticket: String,
    },
    /// Adds those, unless there are not `count` of them. Returns the refusals by position, and in the payload the
    /// JSON of the other results.
    AddRecords {
        ticket: String,
        count: usize,
    },
    Remove(Vec<String>),
    Clear,
    Passages {
        document: String,
        range: Range<usize>,
    },
    Search(SearchRequest),
    /// A search by keywords, as links with snippets.
    Links {
        query: String,
        limit: usize,
        prefix: bool,
    },
    /// Takes in the pack that is published at `url`.
    Follow {
        url: String,
    },
    /// A [`LazyCall`] as JSON, so that even the code which reads it is fetched only when it is needed.
    Lazy(String),
}

/// The calls that a first search does without.
#[derive(Serialize, Deserialize)]
pub enum LazyCall {
    DeclareFields(Vec<Field>),
    /// Returns the file that was kept.
    Original {
        path: String,
    },
    /// As [`Call::Links`]: the query, the limit, and whether the last word is a prefix.
    Links(String, usize, bool),
    Outdated,
    /// Takes the documents of a file as JSON, and returns them with their present titles if it has not changed.
    KeepTitles {
        path: String,
        hash: Option<PartId>,
    },
    /// Takes the rows of a table as JSON. Returns whether any was deleted, and the others in the payload.
    LeaveOutDeleted {
        path: String,
        key: Option<String>,
    },
    /// Takes a file for each path, and returns the [`Changes`] that importing them would make.
    Compare {
        paths: Vec<String>,
        folders: Vec<String>,
    },
    FreePath(String),
    /// Keeps what the changes will touch for a while under `ticket`, for [`Self::Restore`].
    BeforeSync {
        changes: Changes,
        ticket: String,
    },
    FinishSync(Changes),
    Rename {
        document: String,
        title: String,
    },
    /// Removes a document or a folder, and keeps it for a while under `ticket`.
    Take {
        id: String,
        ticket: String,
    },
    Restore {
        ticket: String,
    },
    Browse {
        folder: String,
        containing: String,
        limit: usize,
    },
    Outline {
        document: String,
    },
    Marked {
        document: String,
        range: Range<usize>,
        query: String,
    },
    /// Takes the history, if it is wanted, and returns the pack.
    ExportPack {
        workspace: Value,
        with_originals: bool,
    },
    /// Takes a pack and stores its library. Returns its workspace, and its history in the payload.
    ImportPack,
    List {
        containing: String,
        range: Range<usize>,
    },
    FetchEverything,
    Availability,
    Standing {
        request: SearchRequest,
        document: String,
        index: usize,
    },
    /// Returns every document, as JSON in the payload.
    Documents,
    /// Takes a web page's documents as JSON, and returns its beginning or its best passages. Nothing is stored.
    SearchWithin(Option<String>),
    Unembedded {
        embedder: String,
        limit: usize,
    },
    /// Takes the rows' bytes.
    AddVectors {
        embedder: Embedder,
        dimensions: usize,
    },
    /// The simulated model needs the analyzer, which the page is too small to carry.
    SimulatedReply(ModelRequest),
    /// So does reading the hits for what to quote.
    Read {
        query: String,
        found: Box<SearchResults>,
    },
}

impl From<LazyCall> for Call {
    fn from(call: LazyCall) -> Self {
        Self::Lazy(crate::base::json::write(&call))
    }
}

#[derive(Serialize, Deserialize)]
pub enum Inspected {
    Unchanged,
    Read(Source),
    NeedsConverter(Source),
}
