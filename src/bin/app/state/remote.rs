//! The remote index, which stands in for the library while it is on.

use super::{endpoint::net, secrets::SecretName, tools};
use crate::lazy::{LazyTask, wasm_split};
use limpid::{
    finding::Result,
    json,
    remote::{Remote, RemoteIndex},
    search::{Found, Passage, SearchRequest},
    toolbox::Switched,
    workspace::Workspace,
};
use std::{cell::RefCell, ops::Range, rc::Rc};

thread_local! {
    /// Kept with its settings, since it remembers what its probes have learned.
    static LAST: RefCell<Option<(String, Rc<Remote>)>> = RefCell::default();
}

pub fn is_on(workspace: &Workspace) -> bool {
    workspace.toolbox["remoteIndex"]["on"] == true
}

pub fn has_vectors(workspace: &Workspace) -> bool {
    workspace.toolbox["remoteIndex"]["service"]["fields"]["vector"].is_string()
}

pub fn key_of(index: &RemoteIndex) -> SecretName {
    SecretName::new("index", &index.url)
}

pub async fn choose(index: Option<RemoteIndex>, keep_key: bool) -> Result<()> {
    if let Some(index) = &index {
        Remote::new(index.clone(), net())?;
        key_of(index).set(index.api_key.as_deref(), keep_key);
    }
    LAST.take();
    tools::edit(|toolbox| match index {
        Some(service) => toolbox.remote_index = Some(Switched { on: true, service }),
        None => toolbox.remote_index.iter_mut().for_each(|index| index.on = false),
    })
    .await
}

fn client(workspace: &Workspace) -> Result<Rc<Remote>> {
    let index = workspace.toolbox()?.remote_index.unwrap_or_default().service;
    let written = json::write(&index);
    if let Some((_, remote)) = LAST.with_borrow(|last| last.clone().filter(|(known, _)| *known == written)) {
        return Ok(remote);
    }
    let remote = Rc::new(Remote::new(RemoteIndex { api_key: key_of(&index).get(), ..index }, net())?);
    LAST.set(Some((written, remote.clone())));
    Ok(remote)
}

#[wasm_split(more, fallible)]
pub fn search(workspace: Workspace, request: SearchRequest) -> LazyTask<Found> {
    Ok(Box::pin(async move {
        client(&workspace)?.search(&request, request.vector.as_ref().map(|vector| &vector.values[..])).await
    }))
}

#[wasm_split(more, fallible)]
pub fn passages(workspace: Workspace, document: String, range: Range<usize>) -> LazyTask<Vec<Passage>> {
    Ok(Box::pin(async move { client(&workspace)?.passages(&document, range).await }))
}
