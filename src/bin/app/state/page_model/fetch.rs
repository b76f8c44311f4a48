//! The download of the chosen model. It goes on in the background, whatever view is shown.

use super::{Stage, StoredPieces, change, engine, forgive, kept, signals};
use crate::state::{app, offline};
use futures::future::{AbortHandle, FutureExt, LocalBoxFuture, Shared, abortable};
use leptos::prelude::*;
use limpid::{
    base::finding::{Code, Result},
    browser::uncached_net,
    llm::in_page::{Download, ModelFile, PIECE_BYTES, Pieces, faults, look_up},
};
use std::cell::RefCell;
use wasm_bindgen_futures::spawn_local;
use web_sys::Url;

struct Fetching {
    name: String,
    stop: AbortHandle,
    ended: Shared<LocalBoxFuture<'static, ()>>,
}

thread_local! {
    static FETCHING: RefCell<Option<Fetching>> = RefCell::default();
    /// The entry's URL of the file that was last chosen from disk, and the one at which this page can read it.
    static ON_DISK: RefCell<(String, String)> = RefCell::default();
}

/// Describes a file that the user has picked. It is copied as any other is fetched.
pub async fn on_disk(picked: web_sys::File) -> Result<ModelFile> {
    let file = ModelFile::on_disk(&picked.name(), picked.size() as u64);
    let source = Url::create_object_url_with_blob(&picked).map_err(|_| faults::file_gone())?;
    let mut file = look_up(&uncached_net(), file, &source).await?;
    // Another file may have the same name.
    file.url += &format!("#{}-{}", picked.size(), picked.last_modified());
    ON_DISK.set((file.url.clone(), source));
    Ok(file)
}

/// Stops any other's download.
pub(super) fn keep_only(name: Option<&str>) {
    let is_other = |fetching: &mut Fetching| Some(fetching.name.as_str()) != name;
    if let Some(other) = FETCHING.with_borrow_mut(|fetching| fetching.take_if(is_other)) {
        other.stop.abort();
        signals().stage.set(Stage::Resting);
    }
}

pub fn pause(name: &str) {
    change(name, &|file| file.is_paused = true);
    keep_only(None);
}

/// After a pause or a failure.
pub fn go_on(name: &str) {
    forgive(name);
    begin(name);
    let name = name.to_owned();
    // Its fault is shown as the stage.
    spawn_local(async move { drop(engine::started(&name).await) });
}

/// Does nothing if the model is here, is on its way, is paused, or would only fail again.
pub(super) fn begin(name: &str) {
    let is_wanted =
        |file: &ModelFile| file.traits.is_none() && !file.is_paused && file.fault.is_none();
    let is_under_way = FETCHING.with_borrow(|fetching| {
        let fetching = fetching.as_ref();
        fetching.is_some_and(|fetching| fetching.ended.peek().is_none())
    });
    let Some(file) = kept()
        .named(name)
        .filter(is_wanted)
        .filter(|_| !is_under_way)
    else {
        return;
    };
    signals().stage.set(Stage::Fetching(0, file.bytes));
    let name = name.to_owned();
    let (work, stop) = abortable(async move {
        let name = file.name.clone();
        let outcome = fetch(file).await;
        app().cached.notify();
        match outcome {
            Ok(()) => {
                signals().stage.set(Stage::Resting);
                // This measures the device, and shows a fault now and not at the first question.
                let _ = engine::started(&name).await;
            }
            Err(fault) if faults::is_passing(&fault) => signals().stage.set(Stage::Failed(fault)),
            Err(fault) => {
                signals().stage.set(Stage::Resting);
                change(&name, &|file| file.fault = Some(fault.clone()));
            }
        }
    });
    let ended = work.map(drop).boxed_local().shared();
    spawn_local(ended.clone());
    FETCHING.set(Some(Fetching { name, stop, ended }));
}

pub(super) async fn ended() {
    let ended = FETCHING.with_borrow(|fetching| Some(fetching.as_ref()?.ended.clone()));
    if let Some(ended) = ended {
        ended.await;
    }
}

async fn fetch(file: ModelFile) -> Result<()> {
    offline::uses(offline::CHAT);
    let name = file.name.clone();
    let is_from_disk = file.is_from_disk();
    let source = match ON_DISK.with_borrow(Clone::clone) {
        (url, source) if url == file.url => source,
        _ if is_from_disk => return Err(faults::file_gone()),
        _ => file.url.clone(),
    };
    let report = |done: u64, total: u64| match kept().named(&name) {
        Some(file) if !file.is_paused => {
            if total > 0 && file.bytes == 0 {
                change(&name, &|file| file.bytes = total);
            }
            let total = if total > 0 { total } else { file.bytes };
            signals().stage.set(Stage::Fetching(done, total));
        }
        // Another tab has paused or removed it.
        _ => keep_only(None),
    };
    let pieces = StoredPieces::of(&name);
    let download = Download {
        net: &uncached_net(),
        pieces: &pieces,
        piece_bytes: PIECE_BYTES,
        report: &report,
    };
    let whole = match download.fetch(file, &source).await {
        Err(fault) if is_from_disk && fault.code == Code::Unreachable => Err(faults::file_gone()),
        outcome => outcome,
    }?;
    if kept().named(&name).is_none() {
        return pieces.clear().await;
    }
    change(&name, &|file| file.clone_from(&whole));
    Ok(())
}
