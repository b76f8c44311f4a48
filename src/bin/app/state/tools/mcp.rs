//! The page's connections to MCP servers.

use crate::{
    lazy::{LazyTask, wasm_split},
    state::{app, device::keys, workspaces},
};
use leptos::prelude::*;
use limpid::{
    base::finding::Result,
    browser::net,
    tools::mcp::{self, Connection, Pool, Server},
};
use std::rc::Rc;

thread_local!(static POOL: Rc<Pool> = Rc::new(Pool::new(|server| Box::pin(async { connect(server).await?.await }))));

pub fn pool() -> Rc<Pool> {
    POOL.with(Rc::clone)
}

#[wasm_split(more, fallible)]
fn connect(server: Server) -> LazyTask<Connection> {
    Ok(Box::pin(mcp::connect(
        server,
        net(),
        Rc::new(wasm_bindgen_futures::spawn_local),
    )))
}

pub async fn connection(server: Server) -> Result<Rc<Connection>> {
    pool().get_alive(server.with_keys(&keys())).await
}

/// Connects, and only if that works puts the server in the place of any of its name.
pub async fn add(server: Server, keep_token: bool) -> Result<()> {
    save(server.name.clone(), server, keep_token).await
}

/// `old_name` is `None` for a new server.
pub async fn save_from_editor(
    old_name: Option<String>,
    server: Server,
    keep_token: bool,
) -> Result<()> {
    let toolbox = app().workspace.get_untracked().toolbox()?;
    toolbox.check_server_name(old_name.as_deref(), &server.name)?;
    save(
        old_name.unwrap_or_else(|| server.name.clone()),
        server,
        keep_token,
    )
    .await
}

async fn save(old_name: String, server: Server, keep_token: bool) -> Result<()> {
    let workspace = app().workspace_id();
    pool().reconnect(server.clone()).await?;
    if old_name != server.name {
        pool().forget(&old_name);
    }
    server.save_keys(&keys(), keep_token);
    workspaces::edit_toolbox_of(&workspace, |toolbox| toolbox.save_server(&old_name, server))
        .await?;
    // A new token changes nothing in the workspace.
    app().tools_changed.notify();
    Ok(())
}
