//! A client for the Model Context Protocol over Streamable HTTP, in the stateless and the handshake revisions.
//!
//! It is our own because rmcp needs tokio. It uses a server's tools, and offers the server nothing in return.

pub mod demo;
mod exchange;
mod listed;
mod output;
mod pool;
mod session;

pub use pool::Pool;

use crate::{
    base::finding::{Code, Finding, Result},
    http::Net,
    tools::{Approval, Performed, Tool, ToolSpec},
};
use exchange::Log;
use futures::future::LocalBoxFuture;
use listed::Listed;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use session::Session;
use std::{collections::BTreeMap, rc::Rc};

const MOST_PAGES: usize = 100;
const MOST_TOOLS: usize = 1000;
const HEADER_MISMATCH: i64 = -32020;

/// Runs a future in the background. A call that is dropped must still tell the server so.
pub type Spawn = Rc<dyn Fn(LocalBoxFuture<'static, ()>)>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Server {
    pub name: String,
    pub url: String,
    pub approval: Approval,
    /// How long one request may take.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_seconds: Option<f64>,
    /// A bearer token. Like the headers it is read but never written.
    #[serde(skip_serializing)]
    pub token: Option<String>,
    #[serde(skip_serializing)]
    pub headers: BTreeMap<String, String>,
}

impl Default for Server {
    fn default() -> Self {
        Self {
            name: String::new(),
            url: String::new(),
            approval: Approval::AlwaysRequire,
            timeout_seconds: None,
            token: None,
            headers: Default::default(),
        }
    }
}

/// A server and its tools. The MCP session ends when this and all the tools made from it are dropped.
#[derive(Clone)]
pub struct Connection {
    session: Rc<Session>,
    listed: Vec<Rc<Listed>>,
    /// The messages of the discovery, each as `{"sent": …}` or `{"received": …}`.
    pub raw: Vec<Value>,
    /// Why tools were left out.
    pub findings: Vec<Finding>,
}

/// Agrees on a revision and lists the tools.
pub async fn connect(server: Server, net: Net, spawn: Spawn) -> Result<Connection> {
    let net = if server.url == demo::URL {
        Net {
            transport: Rc::new(demo::Campus),
            ..net
        }
    } else {
        net
    };
    let session = Rc::new(Session::new(server, net, spawn)?);
    let log = Log::default();
    session.negotiate(&log).await?;
    let (listed, findings) = list(&session, &log).await?;
    Ok(Connection {
        session,
        listed,
        raw: log.take(),
        findings,
    })
}

/// The tools, and why others were left out.
async fn list(session: &Session, log: &Log) -> Result<(Vec<Rc<Listed>>, Vec<Finding>)> {
    let mut expires = None;
    let mut listed = Vec::<Rc<Listed>>::new();
    let mut findings = Vec::new();
    let mut cursors = Vec::new();
    while session.has_tools() {
        let params = cursors
            .last()
            .map_or(json!({}), |cursor| json!({"cursor": cursor}));
        let page = session.request("tools/list", params, &[], log).await?;
        let own = page["ttlMs"]
            .as_u64()
            .map(|ttl| session.net.clock.now().saturating_add(ttl));
        expires = expires.into_iter().chain(own).min();
        let tools = page["tools"]
            .as_array()
            .ok_or_else(|| exchange::not_mcp(&page.to_string()))?;
        for tool in tools.iter().take(MOST_TOOLS + 1) {
            match Listed::read(tool, session.is_stateless()) {
                Ok(tool) if listed.iter().any(|known| known.name == tool.name) => findings.push(
                    listed::left_out(&tool.name).fix(phrase!("The server lists that name twice.")),
                ),
                Ok(tool) => listed.push(Rc::new(tool)),
                Err(finding) => findings.push(finding),
            }
        }
        let cursor = page["nextCursor"].clone();
        let is_endless = cursors.contains(&cursor) || cursors.len() + 1 >= MOST_PAGES;
        if listed.len() + findings.len() > MOST_TOOLS || (is_endless && !cursor.is_null()) {
            listed.truncate(MOST_TOOLS);
            findings.push(Code::LimitExceeded.because(phrase!(
                "The server’s list of tools does not end, so only the first {count} are used.",
                count = listed.len()
            )));
            break;
        }
        if cursor.is_null() {
            break;
        }
        cursors.push(cursor);
    }
    if listed.is_empty() && findings.is_empty() {
        let none = Code::NotFound.because(phrase!("The server is connected, but offers no tools."));
        findings.push(none.fix(phrase!(
            "Limpid uses only a server’s tools, not its resources or prompts."
        )));
    }
    session.list_expires.set(expires);
    Ok((listed, findings))
}

/// Calls a tool. If the server now wants other headers for it, it has not run, and is called as it is now listed.
async fn call(session: &Session, tool: &Listed, arguments: &Value, log: &Log) -> Result<Value> {
    let params = json!({"name": tool.name, "arguments": arguments});
    let send = async |tool: &Listed| {
        session
            .request("tools/call", params.clone(), &tool.headers(arguments), log)
            .await
    };
    match send(tool).await {
        Err(fault) if fault.code() == Some(HEADER_MISMATCH) => {
            let (listed, _) = list(session, log).await?;
            // The connection still holds the old list.
            session.list_expires.set(Some(0));
            let current = listed
                .iter()
                .find(|current| current.name == tool.name)
                .ok_or(fault)?;
            Ok(send(current).await?)
        }
        answer => Ok(answer?),
    }
}

impl Connection {
    /// The same session with the tools as they are now, if the server has said that they may have changed.
    ///
    /// If they cannot be listed the old ones stand, and a call to one will say what is wrong.
    async fn refreshed(&self) -> Option<Self> {
        let session = self.session.clone();
        if session.list_expires.get()? > session.net.clock.now() {
            return None;
        }
        let (listed, findings) = list(&session, &Log::default()).await.ok()?;
        Some(Self {
            session,
            listed,
            raw: self.raw.clone(),
            findings,
        })
    }

    pub fn server(&self) -> &Server {
        &self.session.server
    }

    /// The revision of the protocol that is being spoken.
    pub fn revision(&self) -> String {
        self.session.revision()
    }

    /// The server's tools. Each has its MCP name, unless model servers would refuse that or it is among `taken`.
    pub fn tools(&self, taken: &[&str]) -> Vec<Tool> {
        let own: Vec<_> = self.listed.iter().map(|tool| tool.name.as_str()).collect();
        let names = listed::names(&self.server().name, &own, taken);
        let tool = |(listed, name): (&Rc<Listed>, String)| {
            let description = listed.description.clone();
            let parameters = listed.parameters.clone();
            let spec = ToolSpec {
                name: name.clone(),
                description,
                parameters,
                approval: self.server().approval,
            };
            let session = self.session.clone();
            let listed = listed.clone();
            // The name and the schema were made fit above, so nothing is refused here.
            Tool::exchanging(spec, async move |arguments| {
                let log = Log::default();
                let result = call(&session, &listed, &arguments, &log).await;
                Performed {
                    result: result
                        .map(|result| output::read(&name, &result, &listed.output_schema))
                        .into(),
                    raw: log.take(),
                }
            })
            .ok()
        };
        self.listed.iter().zip(names).filter_map(tool).collect()
    }
}
