//! Importing files, with progress and a report. Each file is stored whole or not at all.

mod progress;
mod read;
mod scans;
pub mod sync;
mod web_page;

pub use progress::{dismiss, report_cut_short, show, with_shown};
pub use read::Incoming;
pub use web_page::fetch;

use super::{
    library::{LibraryClient, ReadFile},
    offline,
    signals::Import,
};
use crate::lazy::{LazyTask, wasm_split};
use futures::{channel::oneshot, lock::Mutex};
use limpid::{
    base::{
        clock::unless,
        finding::{Code, Finding, Result},
    },
    ingest::recognition::would_mend,
    library::{ImportStatus, Imported},
    phrase,
};
use read::Read;
use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
};

/// Files are stored together, since each commit makes a segment: whichever of these is reached first closes a batch.
const BATCH_FILES: usize = 200;
const BATCH_BYTES: f64 = 20e6;
const BATCH_MS: f64 = 1500.0;

thread_local! {
    static TURN: Rc<Mutex<()>> = Rc::default();
    static IS_CANCELLED: Cell<bool> = const { Cell::new(false) };
    /// Dropping it ends the download of a web page.
    static DOWNLOAD: Cell<Option<oneshot::Sender<()>>> = const { Cell::new(None) };
    /// The files of the last import that text recognition would help with.
    static SCANS: RefCell<Vec<Incoming>> = RefCell::default();
}

fn cancelled() -> Finding {
    Code::Interrupted.because(phrase!(
        "The import was cancelled before it came to this file."
    ))
}

/// Keeps what has been read, and leaves the rest.
pub fn cancel() {
    IS_CANCELLED.set(true);
    DOWNLOAD.take();
    read::end_workers(&cancelled());
}

/// The result for each file, in order. An archive's entries stand in its place.
#[wasm_split(library, fallible)]
pub fn import(files: Vec<Incoming>) -> LazyTask<Vec<Imported>> {
    Ok(Box::pin(import_into(LibraryClient::current(), files)))
}

async fn import_into(library: LibraryClient, files: Vec<Incoming>) -> Result<Vec<Imported>> {
    let mut batch = Batch {
        library,
        results: Vec::new(),
        waiting: Vec::new(),
        bytes: 0.0,
        since: 0.0,
    };
    let turn = TURN.with(Rc::clone);
    let _turn = turn.lock().await;
    IS_CANCELLED.set(false);
    offline::ask_to_persist();
    SCANS.take();
    // If the library cannot be read, each file's result will say so.
    let outdated = batch.library.outdated().await.unwrap_or_default();
    let outdated: std::collections::HashSet<_> =
        outdated.into_iter().map(|file| file.path).collect();
    let mut queue = VecDeque::from(files);
    while let Some(mut file) = queue.pop_front() {
        file.must_read |= outdated.contains(&file.path);
        let path = file.path.clone();
        let done = batch.results.len();
        if IS_CANCELLED.get() {
            batch.results.push(Imported::refused(path, cancelled()));
            continue;
        }
        show(
            &batch.library,
            Some(Import::Running {
                done,
                total: done + 1 + queue.len(),
                path: path.clone(),
                recognising: None,
            }),
        );
        if batch.is_due(&path) {
            batch.store().await;
        }
        let size = file.size();
        match read::read(&batch.library, file.clone()).await {
            Ok(Read::Documents(read, warnings)) => batch.add(read, warnings, size),
            Ok(Read::Unchanged) => batch.results.push(Imported {
                id: path,
                status: ImportStatus::Unchanged,
                findings: Vec::new(),
            }),
            Ok(Read::Archive(entries)) => entries
                .into_iter()
                .rev()
                .for_each(|entry| queue.push_front(entry)),
            Err(finding) => batch.results.push(Imported::refused(path, finding)),
        }
        if batch.results[done..]
            .iter()
            .flat_map(|result| &result.findings)
            .any(would_mend)
        {
            SCANS.with_borrow_mut(|scans| {
                scans.push(Incoming {
                    must_read: true,
                    ..file
                })
            });
        }
    }
    batch.store().await;
    // A worker's memory never shrinks.
    read::end_workers(&cancelled());
    batch.note_old_texts().await;
    show(&batch.library, Some(Import::Ended(batch.results.clone())));
    Ok(batch.results)
}

pub async fn add_web_page(address: String) -> Result<()> {
    let library = LibraryClient::current();
    let (download, cancelled) = oneshot::channel();
    DOWNLOAD.set(Some(download));
    show(
        &library,
        Some(Import::Running {
            done: 0,
            total: 1,
            path: address.clone(),
            recognising: None,
        }),
    );
    let page = unless(cancelled, fetch(&address)).await;
    show(&library, None);
    match page {
        Some(page) => import_into(library, vec![page]).await.map(drop),
        None => Ok(()),
    }
}

/// Imports the last import's scans again.
pub async fn recognise_last() -> Result<()> {
    import(SCANS.take()).await?.await.map(drop)
}

/// Imports files again from the library's own copies.
pub async fn read_kept(paths: Vec<String>) -> Result<()> {
    let mut files = Vec::new();
    for path in paths {
        let original = LibraryClient::current().original(&path).await;
        files.push(Incoming {
            is_kept: true,
            ..Incoming::at(path, original)
        });
    }
    import(files).await?.await.map(drop)
}

/// Reads a kept file of records with other choices.
pub async fn read_again(path: String, choices: limpid::ingest::Choices) -> Result<()> {
    let original = LibraryClient::current().original(&path).await?;
    let results = import(vec![Incoming {
        choices: Some(choices),
        is_kept: true,
        ..Incoming::at(path, Ok(original))
    }])
    .await?
    .await?;
    let refusal = results
        .into_iter()
        .find(|result| result.status == ImportStatus::Refused);
    refusal
        .and_then(|result| result.findings.into_iter().next())
        .map_or(Ok(()), Err)
}

/// The documents of a file as JSON, without storing them.
#[wasm_split(library, fallible)]
pub fn documents_in(
    path: String,
    content: wasm_bindgen::JsValue,
) -> LazyTask<wasm_bindgen::JsValue> {
    Ok(Box::pin(async move {
        let turn = TURN.with(Rc::clone);
        let _turn = turn.lock().await;
        match read::read(
            &LibraryClient::current(),
            Incoming {
                url: Some(path.clone()),
                ..Incoming::at(path, Ok(content))
            },
        )
        .await?
        {
            Read::Documents(file, _) => Ok(file.documents),
            _ => Err(Code::Unreadable.because(phrase!("There is no text in it."))),
        }
    }))
}

struct Batch {
    library: LibraryClient,
    results: Vec<Imported>,
    /// Each with the position of its result.
    waiting: Vec<(usize, ReadFile)>,
    bytes: f64,
    since: f64,
}

impl Batch {
    fn add(&mut self, file: ReadFile, findings: Vec<Finding>, size: f64) {
        if self.waiting.is_empty() {
            (self.bytes, self.since) = (0.0, js_sys::Date::now());
        }
        self.bytes += size;
        self.results.push(Imported {
            id: file.path.clone(),
            status: ImportStatus::Added,
            findings,
        });
        self.waiting.push((self.results.len() - 1, file));
    }

    fn is_due(&self, next_path: &str) -> bool {
        self.waiting.len() >= BATCH_FILES
            || self.bytes >= BATCH_BYTES
            || js_sys::Date::now() - self.since >= BATCH_MS
            || self.waiting.iter().any(|(_, file)| file.path == next_path)
    }

    /// Says of each file that could not be read whether what it gave before is still in use.
    async fn note_old_texts(&mut self) {
        let is_unreadable = |result: &Imported| {
            result.status == ImportStatus::Refused && result.findings != [cancelled()]
        };
        let paths: Vec<_> = self
            .results
            .iter()
            .filter(|result| is_unreadable(result))
            .map(|result| result.id.clone())
            .collect();
        if paths.is_empty() {
            return;
        }
        let here = sync::compare(&self.library, paths, Vec::new(), &js_sys::Array::new())
            .await
            .unwrap_or_default()
            .changed;
        for result in self
            .results
            .iter_mut()
            .filter(|result| is_unreadable(result) && here.contains(&result.id))
        {
            result.findings.push(
                Code::Unreadable
                    .because(phrase!(
                        "The library still has its earlier text, and answers from that."
                    ))
                    .fix(phrase!(
                        "Mend the file and import it again, or delete the document."
                    )),
            );
        }
    }

    /// If the files cannot be stored together, each gets its own chance.
    async fn store(&mut self) {
        let (positions, files): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.waiting).into_iter().unzip();
        let together = if files.len() > 1 {
            self.library.add_files(&files).await.ok()
        } else {
            None
        };
        for (index, position) in positions.into_iter().enumerate() {
            let status = match &together {
                Some(statuses) => Ok(statuses[index]),
                None => self
                    .library
                    .add_files(&files[index..=index])
                    .await
                    .map(|statuses| statuses[0]),
            };
            let result = &mut self.results[position];
            match status {
                Ok(status) => result.status = status,
                Err(finding) => *result = Imported::refused(result.id.clone(), finding),
            }
        }
    }
}
