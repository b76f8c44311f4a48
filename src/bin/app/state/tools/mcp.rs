//! The connections to MCP servers, which are made on first need and shared by all runs.

use crate::{
    lazy::{LazyTask, wasm_split},
    state::{endpoint::net, secrets::SecretName},
};
use limpid::{
    finding::Result,
    http::Net,
    json,
    mcp::{self, Connection, Server, demo},
    toolbox::Switched,
};
use std::{cell::RefCell, rc::Rc};

thread_local!(static CONNECTIONS: RefCell<Vec<(String, Rc<Connection>)>> = RefCell::default());

pub fn token_of(server: &Server) -> SecretName {
    SecretName::new(&format!("mcp token {}", server.name), &server.url)
}

fn headers_of(server: &Server) -> SecretName {
    SecretName::new(&format!("mcp headers {}", server.name), &server.url)
}

#[wasm_split(more, fallible)]
fn connect(server: Server) -> LazyTask<Rc<Connection>> {
    Ok(Box::pin(async move {
        let net = if server.url == demo::URL { Net { transport: Rc::new(demo::Campus), ..net() } } else { net() };
        let (name, written) = (server.name.clone(), json::write(&server));
        let connection = Rc::new(mcp::connect(server, net, Rc::new(wasm_bindgen_futures::spawn_local)).await?);
        forget(&name);
        CONNECTIONS.with_borrow_mut(|all| all.push((written, connection.clone())));
        Ok(connection)
    }))
}

pub fn connected(server: &Server) -> Option<Rc<Connection>> {
    let written = json::write(server);
    CONNECTIONS
        .with_borrow(|all| all.iter().find(|(known, _)| *known == written).map(|(_, connection)| connection.clone()))
}

pub async fn connection(server: &Server) -> Result<Rc<Connection>> {
    if let Some(connection) = connected(server) {
        return Ok(connection);
    }
    let headers = headers_of(server).get().and_then(|headers| json::parse(&headers).ok()).unwrap_or_default();
    connect(Server { token: token_of(server).get(), headers, ..server.clone() }).await?.await
}

pub fn forget(name: &str) {
    CONNECTIONS.with_borrow_mut(|all| all.retain(|(_, connection)| connection.server().name != name));
}

/// Connects, and only if that works puts the server in the place of any of its name.
pub async fn add(server: Server, keep_token: bool) -> Result<()> {
    connect(server.clone()).await?.await?;
    token_of(&server).set(server.token.as_deref(), keep_token);
    headers_of(&server).set(Some(&*json::write(&server.headers)).filter(|_| !server.headers.is_empty()), false);
    super::edit(|toolbox| {
        toolbox.servers.retain(|known| known.service.name != server.name);
        toolbox.servers.push(Switched { on: true, service: server });
    })
    .await
}
