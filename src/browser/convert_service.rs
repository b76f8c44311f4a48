//! What the page may ask of the converter worker.

use crate::{base::finding::Finding, ingest::Choices};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum Call {
    /// Takes a file.
    Convert {
        path: String,
        url: Option<String>,
        choices: Choices,
        locale: String,
    },
    /// Takes what `pdf-text.js` read from a PDF.
    LayOutPdf { path: String, url: Option<String> },
    /// The same for a list of that and then what `ocr_worker.js` read on each of the pages `recognised`.
    LayOutPages {
        path: String,
        url: Option<String>,
        recognised: Vec<usize>,
    },
    /// Takes what `pdf-text.js` read, and gives the numbers of the pages that lack text.
    PagesToRecognise,
    /// Takes a pack, and returns it as a ZIP with the web files of the site at this URL.
    ZipSite { site: String },
}

#[derive(Serialize, Deserialize)]
pub enum Outcome {
    /// The documents are in the payload, as JSON.
    Documents {
        warnings: Vec<Finding>,
        columns: Vec<String>,
    },
    Pdf,
    /// Each entry's path, and why it cannot be read if it cannot. Their files are in the payload.
    Archive(Vec<(String, Option<Finding>)>),
}
