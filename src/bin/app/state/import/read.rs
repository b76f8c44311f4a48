//! One file's way through the workers. Its bytes and its text never enter the page's own memory.

use super::scans;
use crate::{
    dom::{browser_languages, worker_url},
    state::{
        app,
        library::{LibraryClient, ReadFile},
        ocr, offline,
    },
};
use js_sys::Array;
use leptos::prelude::GetUntracked;
use limpid::{
    base::{
        clock::within,
        finding::{Code, Finding, Result},
        limits,
    },
    browser::{
        BrowserClock,
        convert_service::{Call, Outcome},
        js,
        library_service::Inspected,
        worker::Worker,
    },
    ingest::{Choices, recognition::would_mend},
    library::Source,
    phrase,
};
use std::time::Duration;
use wasm_bindgen::JsValue;

/// A converter that takes longer than this, and as long again for each 10 MB, is taken to be stuck.
const PATIENCE_SECONDS: f64 = 300.0;

#[derive(Clone)]
pub struct Incoming {
    pub path: String,
    /// A `Blob`, or why there is none.
    pub content: Result<JsValue>,
    /// Where it was fetched from.
    pub url: Option<String>,
    /// How to read a file of records. `None` keeps what was chosen before.
    pub choices: Option<Choices>,
    /// Whether it is read even if it has not changed.
    pub must_read: bool,
    /// Whether it is the library's own copy, which may have rows that were deleted since.
    pub is_kept: bool,
}

pub enum Read {
    Unchanged,
    Documents(ReadFile, Vec<Finding>),
    Archive(Vec<Incoming>),
}

thread_local! {
    pub static CONVERTER: Worker = Worker::new(worker_url("convert_worker"));
    static PDF_READER: Worker = Worker::new(worker_url("pdf_worker"));
}

impl Incoming {
    pub fn at(path: String, content: Result<JsValue>) -> Self {
        Self {
            path,
            content,
            url: None,
            choices: None,
            must_read: false,
            is_kept: false,
        }
    }

    pub fn of(file: web_sys::File) -> Self {
        let in_folder = js::get(&file, "webkitRelativePath")
            .as_string()
            .filter(|path| !path.is_empty());
        Self::at(in_folder.unwrap_or_else(|| file.name()), Ok(file.into()))
    }

    pub fn size(&self) -> f64 {
        self.content
            .as_ref()
            .ok()
            .and_then(|blob| js::get(blob, "size").as_f64())
            .unwrap_or(0.0)
    }
}

pub fn end_workers(why: &Finding) {
    for worker in [&CONVERTER, &PDF_READER, &scans::RECOGNISER].iter() {
        worker.with(|worker| worker.end(why));
    }
}

pub async fn read(library: &LibraryClient, file: Incoming) -> Result<Read> {
    let (
        size,
        Incoming {
            path,
            content,
            url,
            choices,
            must_read,
            is_kept,
        },
    ) = (file.size(), file);
    if size > limits::FILE_BYTES as f64 {
        return Err(limits::file_too_large());
    }
    let content = content?;
    let mut source = match library
        .inspect(
            &path,
            &content,
            must_read || choices.is_some() || url.is_some(),
        )
        .await?
    {
        (Inspected::Unchanged, _) => return Ok(Read::Unchanged),
        (Inspected::Read(source), documents) => {
            return Ok(Read::Documents(
                ReadFile {
                    path,
                    source,
                    documents,
                    original: None,
                },
                Vec::new(),
            ));
        }
        (Inspected::NeedsConverter(source), _) => source,
    };
    source.choices = choices.or(source.choices);
    let hash = source.hash;
    let mut read = convert(path, url, content, source).await?;
    if let Read::Documents(file, _) = &mut read {
        file.documents = library
            .with_kept_titles(&file.path, hash, &file.documents)
            .await?;
        if is_kept {
            library.leave_out_deleted(file).await?;
        }
    }
    Ok(read)
}

/// Waits for a worker's answer about a file of this size.
pub async fn patiently<T>(size: f64, work: impl Future<Output = Result<T>>) -> Result<T> {
    let patience = Duration::from_secs((PATIENCE_SECONDS * (1.0 + size / 10e6)) as u64);
    within(&BrowserClock, patience, work)
        .await
        .unwrap_or_else(|| {
            let stuck = Code::Unreadable
                .because(phrase!(
                    "Reading it took more than {seconds} seconds.",
                    seconds = patience.as_secs()
                ))
                .fix(phrase!(
                    "Split it into smaller files, or save it again in its own program."
                ));
            end_workers(&stuck);
            Err(stuck)
        })
}

async fn convert(
    path: String,
    url: Option<String>,
    content: JsValue,
    source: Source,
) -> Result<Read> {
    offline::uses(offline::CONVERTER);
    let converter = CONVERTER.with(Worker::clone);
    let choices = source.choices.clone().unwrap_or_default();
    let size = js::get(&content, "size").as_f64().unwrap_or(0.0);
    let call = Call::Convert {
        path: path.clone(),
        url: url.clone(),
        choices,
        locale: locale(),
    };
    let first = patiently(size, converter.call(&call, &content)).await;
    let reading = match &first {
        Ok((Outcome::Pdf, _)) => {
            offline::uses(offline::PDF);
            Some(
                patiently(
                    size,
                    PDF_READER.with(Worker::clone).call::<()>(&(), &content),
                )
                .await?
                .1,
            )
        }
        Err(refusal) if would_mend(refusal) && !ocr::languages().is_empty() => {
            Some(scans::PICTURE.into())
        }
        _ => None,
    };
    let converted = match &reading {
        Some(reading) => {
            let (recognised, readings) = scans::recognise(&content, reading).await?;
            let call = Call::LayOutPages {
                path: path.clone(),
                url,
                recognised,
            };
            patiently(size, converter.call(&call, &readings)).await?
        }
        None => first?,
    };
    Ok(match converted {
        (Outcome::Documents { warnings, columns }, documents) => {
            let original = (reading.is_some() || !columns.is_empty()).then_some(content);
            let source = Source {
                // With pages left unread, it is read again when it is next added.
                hash: source.hash.filter(|_| !warnings.iter().any(would_mend)),
                choices: source.choices.filter(|_| !columns.is_empty()),
                columns,
                ..source
            };
            Read::Documents(
                ReadFile {
                    path,
                    source,
                    documents,
                    original,
                },
                warnings,
            )
        }
        (Outcome::Archive(entries), files) => {
            let entry = |((path, fault), file): ((String, Option<Finding>), _)| {
                Incoming::at(path, fault.map_or(Ok(file), Err))
            };
            Read::Archive(
                entries
                    .into_iter()
                    .zip(Array::from(&files).iter())
                    .map(entry)
                    .collect(),
            )
        }
        (Outcome::Pdf, _) => Read::Archive(Vec::new()),
    })
}

/// The best hint at the encodings of the user's files: a language of theirs other than English, with its region.
fn locale() -> String {
    let mut tags = browser_languages();
    tags.push(app().language.get_untracked().tag.to_owned());
    let Some(tag) = tags.iter().find(|tag| !tag.starts_with("en")) else {
        return String::new();
    };
    js_sys::Intl::Locale::new(tag)
        .map(|locale| locale.maximize().base_name().into())
        .unwrap_or_default()
}
