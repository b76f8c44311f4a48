//! The search worker's answers to the calls that a first search does without.

use super::{Later, imports::read_pack};
use crate::{
    finding::{Code, Result},
    json,
    library::{Library, NewVectors, Removed},
    llm::builtin,
    pack::Pack,
    web::{inquiry_service, js, serve::Answer},
};
use js_sys::Uint8Array;
use std::{cell::RefCell, rc::Rc};
use wasm_bindgen::{JsCast, JsValue};

/// How many removals can be undone.
const MOST_TICKETS: usize = 20;

thread_local!(static REMOVED: RefCell<Vec<(String, Rc<Removed>)>> = RefCell::default());

pub async fn answer(library: Rc<Library>, call: String, payload: JsValue) -> Result<Answer> {
    Ok(match json::parse(&call).map_err(|error| js::invalid(&error.to_string()))? {
        Later::DeclareFields(fields) => Answer::of(library.declare_fields(&fields).await?),
        Later::Original { path } => Answer::of(()).with(js::blob_of(library.original(&path).await?)),
        Later::Rename { document, title } => Answer::of(library.rename(&document, &title).await?),
        Later::Take { id, ticket } => {
            let taken = Rc::new(library.take(&id).await?);
            REMOVED.with_borrow_mut(|removed| {
                removed.insert(0, (ticket, taken));
                removed.truncate(MOST_TICKETS);
            });
            Answer::of(())
        }
        Later::Restore { ticket } => {
            let taken = REMOVED.with_borrow(|removed| {
                removed.iter().find(|(known, _)| *known == ticket).map(|(_, taken)| taken.clone())
            });
            let too_late = || {
                Code::NotFound.because(phrase!("That can no longer be undone.")).fix(phrase!("Import the file again."))
            };
            Answer::of(library.restore(&*taken.ok_or_else(too_late)?).await?)
        }
        Later::Browse { folder, containing, limit } => Answer::of(library.browse(&folder, &containing, limit).await?),
        Later::Outline { document } => Answer::of(library.outline(&document).await?),
        Later::Marked { document, range, query } => Answer::of(library.marked(&document, range, &query).await?),
        Later::ExportPack { workspace, with_originals } => {
            let history = payload.as_string().map(|history| history.into_bytes().into());
            let pack = Pack { workspace, library: library.export(with_originals).await?, history };
            Answer::of(()).with(js::blob_of(pack.into_file()?))
        }
        Later::ImportPack => {
            let pack = read_pack(payload.unchecked_ref()).await?;
            library.import(&pack.library).await?;
            Answer::of(&pack.workspace).with(pack.history.map(|history| String::from_utf8_lossy(&history).into_owned()))
        }
        Later::List { containing, range } => Answer::of(library.list(&containing, range).await?),
        Later::Availability => Answer::of(library.availability().await?),
        Later::FetchEverything => Answer::of(library.fetch_everything().await?),
        Later::Unembedded { embedder, limit } => Answer::of(library.unembedded(&embedder, limit).await?),
        Later::AddVectors { embedder, dimensions } => {
            let new = NewVectors { dimensions, rows: Uint8Array::new(&payload).to_vec() };
            Answer::of(library.add_vectors(&embedder, &new).await?)
        }
        Later::Inquire(inquiry) => inquiry_service::answer(&library, inquiry, &payload).await?,
        Later::BuiltinReply(request) => Answer::of(builtin::reply(&request)),
    })
}
