//! The search worker's answers to the calls that a first search does without.

use super::{LazyCall, imports::read_pack};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        json, limits,
    },
    browser::{js, serve::Answer},
    ingest::Document,
    library::{Chunked, Library, NewVectors, Removed, Source, pack::Pack, sync::Changes},
    publish::results::Results,
    quote,
    search::SearchRequest,
    simulated,
    tools::web::search_within,
};
use js_sys::{Array, Uint8Array};
use std::{cell::RefCell, rc::Rc};
use wasm_bindgen::{JsCast, JsValue};

/// How many removals can be undone.
const MOST_TICKETS: usize = 20;

/// What a removal or a sync took away.
type Undo = Rc<(Removed, Option<Changes>)>;

thread_local!(static REMOVED: RefCell<Vec<(String, Undo)>> = RefCell::default());

fn keep(ticket: String, taken: Removed, changes: Option<Changes>) {
    REMOVED.with_borrow_mut(|removed| {
        removed.insert(0, (ticket, Rc::new((taken, changes))));
        removed.truncate(MOST_TICKETS);
    });
}

pub async fn answer(library: Rc<Library>, call: String, payload: JsValue) -> Result<Answer> {
    let call = json::parse(&call).map_err(|error| js::invalid(&error.to_string()))?;
    answer_call(&library, call, &payload).await
}

pub async fn answer_call(library: &Library, call: LazyCall, payload: &JsValue) -> Result<Answer> {
    Ok(match call {
        LazyCall::DeclareFields(fields) => Answer::of(library.declare_fields(&fields).await?),
        LazyCall::Original { path } => {
            Answer::of(()).with(js::blob_of(library.original(&path).await?))
        }
        LazyCall::Links(query, limit, prefix) => {
            let request = SearchRequest {
                limit,
                prefix,
                ..SearchRequest::new(&query)
            };
            Answer::of(Results::of(library.search(&request).await?))
        }
        LazyCall::Outdated => Answer::of(library.outdated().await?),
        LazyCall::KeepTitles { path, hash } if library.has_read(&path, hash).await? => {
            let mut documents = documents_in(payload)?;
            library.keep_titles(&mut documents).await?;
            Answer::of(()).with(json::write(&documents))
        }
        LazyCall::KeepTitles { .. } => Answer::of(()).with(payload.clone()),
        LazyCall::Rename { document, title } => {
            Answer::of(library.rename(&document, &title).await?)
        }
        LazyCall::LeaveOutDeleted { path, key } => {
            let mut rows = documents_in(payload)?;
            let has_lost = library
                .leave_out_deleted(&path, key.as_deref(), &mut rows)
                .await?;
            Answer::of(has_lost).with(json::write(&rows))
        }
        LazyCall::Compare { paths, folders } => {
            Answer::of(compare(library, paths, &folders, payload.unchecked_ref()).await?)
        }
        LazyCall::FreePath(path) => Answer::of(library.free_path(&path).await?),
        LazyCall::BeforeSync { changes, ticket } => {
            keep(ticket, library.before_sync(&changes).await?, Some(changes));
            Answer::of(())
        }
        LazyCall::FinishSync(changes) => Answer::of(library.finish_sync(&changes).await?),
        LazyCall::Take { id, ticket } => {
            keep(ticket, library.take(&id).await?, None);
            Answer::of(())
        }
        LazyCall::Restore { ticket } => {
            let taken = REMOVED.with_borrow(|removed| {
                removed
                    .iter()
                    .find(|(known, _)| *known == ticket)
                    .map(|(_, taken)| taken.clone())
            });
            let too_late = || {
                Code::NotFound
                    .because(phrase!("That can no longer be undone."))
                    .fix(phrase!("Import the file again."))
            };
            match &*taken.ok_or_else(too_late)? {
                (taken, Some(changes)) => Answer::of(library.undo_sync(changes, taken).await?),
                (taken, None) => Answer::of(library.restore(taken).await?),
            }
        }
        LazyCall::Browse {
            folder,
            containing,
            limit,
        } => Answer::of(library.browse(&folder, &containing, limit).await?),
        LazyCall::Outline { document } => Answer::of(library.outline(&document).await?),
        LazyCall::Marked {
            document,
            range,
            query,
        } => Answer::of(library.marked(&document, range, &query).await?),
        LazyCall::ExportPack {
            workspace,
            with_originals,
        } => {
            let history = payload
                .as_string()
                .map(|history| history.into_bytes().into());
            let pack = Pack {
                workspace,
                library: library.export(with_originals).await?,
                history,
            };
            Answer::of(()).with(js::blob_of(pack.into_file()?))
        }
        LazyCall::ImportPack => {
            let pack = read_pack(payload.unchecked_ref()).await?;
            library.import(&pack.library).await?;
            Answer::of(&pack.workspace).with(
                pack.history
                    .map(|history| String::from_utf8_lossy(&history).into_owned()),
            )
        }
        LazyCall::List { containing, range } => Answer::of(library.list(&containing, range).await?),
        LazyCall::Availability => Answer::of(library.availability().await?),
        LazyCall::FetchEverything => Answer::of(library.fetch_everything().await?),
        LazyCall::Unembedded { embedder, limit } => {
            Answer::of(library.unembedded(&embedder, limit).await?)
        }
        LazyCall::AddVectors {
            embedder,
            dimensions,
        } => {
            let new = NewVectors {
                dimensions,
                rows: Uint8Array::new(payload).to_vec(),
            };
            Answer::of(library.add_vectors(&embedder, &new).await?)
        }
        LazyCall::Standing {
            request,
            document,
            index,
        } => Answer::of(library.standing(&request, &document, index).await?),
        LazyCall::Documents => Answer::of(()).with(json::write(&library.documents().await?)),
        LazyCall::SearchWithin(query) => {
            let documents = documents_in(payload)?;
            Answer::of(
                search_within(documents.into_iter().map(Chunked::new).collect(), query).await?,
            )
        }
        LazyCall::Read { query, found } => Answer::of(quote::read(&query, &found)),
        LazyCall::SimulatedReply(request) => Answer::of(simulated::reply(&request)),
    })
}

fn documents_in(payload: &JsValue) -> Result<Vec<Document>> {
    json::parse(&payload.as_string().unwrap_or_default()).map_err(Finding::damaged)
}

async fn compare(
    library: &Library,
    paths: Vec<String>,
    folders: &[String],
    contents: &Array,
) -> Result<Changes> {
    let mut files: Vec<_> = paths.into_iter().map(|path| (path, None)).collect();
    // A first import need not read its files twice.
    let by_names = library.compare(&files, folders).await?;
    if !by_names.touch_the_library() {
        return Ok(by_names);
    }
    for ((_, hash), content) in files.iter_mut().zip(contents.iter()) {
        if js::get(&content, "size")
            .as_f64()
            .is_some_and(|size| size <= limits::FILE_BYTES as f64)
        {
            *hash = js::bytes_of(&content)
                .await
                .ok()
                .map(|bytes| Source::hash_of(&bytes));
        }
    }
    library.compare(&files, folders).await
}
