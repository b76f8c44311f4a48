//! Importing files, with progress and a report.

use super::{app, library::LibraryClient};
use leptos::prelude::*;
use limpid::{
    finding::{Code, Result},
    library::Imported,
    limits, phrase,
    web::js,
};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

#[derive(Clone, Default)]
pub struct Import {
    pub total: usize,
    pub results: Vec<Imported>,
    pub is_running: bool,
}

pub async fn import(files: Vec<File>) -> Result<Vec<Imported>> {
    let library = LibraryClient::open();
    let mut state = Import { total: files.len(), results: Vec::new(), is_running: true };
    for file in files {
        app().import.set(Some(state.clone()));
        let id = js::get(&file, "webkitRelativePath")
            .as_string()
            .filter(|path| !path.is_empty())
            .unwrap_or_else(|| file.name());
        let added = async { library.add_documents(&[convert(&library, &id, &file).await?]).await };
        state.results.push(match added.await {
            Ok(statuses) => Imported { id, status: statuses[0], findings: Vec::new() },
            Err(finding) => Imported::refused(id, finding),
        });
    }
    app().import.set(Some(Import { is_running: false, ..state.clone() }));
    Ok(state.results)
}

async fn convert(library: &LibraryClient, path: &str, file: &File) -> Result<JsValue> {
    if file.size() > limits::FILE_BYTES as f64 {
        return Err(limits::file_too_large());
    }
    let bytes = JsFuture::from(file.array_buffer()).await.map_err(|thrown| {
        Code::Unreadable.because(phrase!("The browser could not read it ({error}).", error = js::message_of(&thrown)))
    })?;
    library.convert(path, bytes.unchecked_ref()).await
}
