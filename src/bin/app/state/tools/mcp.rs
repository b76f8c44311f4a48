//! The page's connections to MCP servers.

use crate::{
    lazy::{LazyTask, wasm_split},
    state::{device::keys, workspaces},
};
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
    pool().get(server.with_keys(&keys())).await
}

/// Connects, and only if that works puts the server in the place of any of its name.
pub async fn add(server: Server, keep_token: bool) -> Result<()> {
    pool().reconnect(server.clone()).await?;
    server.save_keys(&keys(), keep_token);
    workspaces::edit_toolbox(|toolbox| toolbox.add_server(server)).await
}
