//! What has been agreed with a server: the revision, and in the handshake revisions the MCP session.

use super::{
    Server, Spawn,
    exchange::{Fault, Log, not_mcp},
};
use crate::{
    base::{
        clock::within,
        finding::{Code, Finding, Result},
        json,
        limits::MEGABYTE,
        phrase::shortened,
    },
    http::{Method, Net, Request, Secrets, encode},
};
use serde_json::{Value, json};
use std::{
    cell::{Cell, RefCell},
    time::Duration,
};

pub const STATELESS: &str = "2026-07-28";
/// Newest first. A server of the last one that answers a POST speaks Streamable HTTP in all but name.
const HANDSHAKES: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const FIRST_WITH_VERSION_HEADER: &str = "2025-06-18";
const DEFAULT_TIMEOUT_SECONDS: f64 = 60.0;
/// How often a stateless server may ask for a call to be made again.
const MOST_ROUNDS: usize = 10;

#[derive(Clone, Default)]
pub struct Terms {
    /// Empty while `initialize` is under way.
    pub revision: String,
    pub session_id: Option<String>,
}

pub struct Session {
    pub server: Server,
    pub net: Net,
    pub origin: String,
    pub secrets: Secrets,
    /// When the tools should be listed again, by the clock.
    pub list_expires: Cell<Option<u64>>,
    spawn: Spawn,
    /// The address and the user's headers.
    base: Request,
    terms: RefCell<Terms>,
    has_tools: Cell<bool>,
    last_id: Cell<u64>,
}

/// Tells a server of the handshake revisions that nobody waits for a request any more.
struct CancelOnDrop<'a>(&'a Session, &'a Terms, Option<u64>);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if let Self(session, terms, Some(id)) = self {
            let message = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}});
            session.send_and_forget(session.http(Method::Post, terms).json(&message));
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.end(&self.terms.take());
    }
}

impl Session {
    pub fn new(server: Server, net: Net, spawn: Spawn) -> Result<Self> {
        let mut base = Request::get(server.url.trim());
        for (name, value) in &server.headers {
            base.follow_redirects &= name.trim().eq_ignore_ascii_case("authorization");
            base = base.header(name.trim(), value.trim());
        }
        let base = base.bearer(server.token.as_deref())?;
        let origin = base.check()?;
        let secrets = Secrets::new(
            base.headers
                .iter()
                .filter_map(|(_, value)| value.rsplit(' ').next()),
        );
        Ok(Self {
            server,
            net,
            origin,
            secrets,
            spawn,
            base,
            list_expires: Default::default(),
            terms: Default::default(),
            has_tools: Default::default(),
            last_id: Default::default(),
        })
    }

    pub fn revision(&self) -> String {
        self.terms.borrow().revision.clone()
    }

    pub fn is_stateless(&self) -> bool {
        self.revision() == STATELESS
    }

    pub fn has_tools(&self) -> bool {
        self.has_tools.get()
    }

    fn timeout(&self) -> Duration {
        let seconds = self
            .server
            .timeout_seconds
            .filter(|&seconds| seconds > 0.0)
            .unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        Duration::from_millis((seconds.min(86_400.0) * 1000.0) as u64)
    }

    pub fn http(&self, method: Method, terms: &Terms) -> Request {
        let mut request = Request {
            method,
            ..self.base.clone()
        }
        .header("Accept", "application/json, text/event-stream");
        if terms.revision.as_str() >= FIRST_WITH_VERSION_HEADER {
            request = request.header("MCP-Protocol-Version", &terms.revision);
        }
        terms
            .session_id
            .iter()
            .fold(request, |request, id| request.header("Mcp-Session-Id", id))
    }

    /// For a message whose fate changes nothing here.
    pub fn send_and_forget(&self, request: Request) {
        let net = self.net.clone();
        let patience = self.timeout();
        (self.spawn)(Box::pin(async move {
            drop(net.fetch(request, MEGABYTE, patience).await)
        }));
    }

    fn end(&self, terms: &Terms) {
        if terms.session_id.is_some() {
            self.send_and_forget(self.http(Method::Delete, terms));
        }
    }

    /// Tries the stateless revision, and then a handshake.
    pub async fn negotiate(&self, log: &Log) -> Result<()> {
        let stateless = Terms {
            revision: STATELESS.into(),
            session_id: None,
        };
        let lists = |versions: &Value, version: &str| {
            versions
                .as_array()
                .is_some_and(|all| all.iter().any(|own| own == version))
        };
        let offered = match self
            .ask(&stateless, "server/discover", json!({}), &[], log)
            .await
        {
            Ok((found, _)) if lists(&found["supportedVersions"], STATELESS) => {
                self.agree(stateless, &found);
                return Ok(());
            }
            Ok((found, _)) => found["supportedVersions"].clone(),
            Err(fault) => match (&fault, fault.code()) {
                (Fault::Refused { error, .. }, Some(-32022)) => error["data"]["supported"].clone(),
                (
                    Fault::Refused {
                        status: 401 | 403 | 429,
                        ..
                    }
                    | Fault::Final(_),
                    _,
                )
                | (_, Some(-32021 | -32020)) => {
                    return Err(fault.into());
                }
                // That includes a failed fetch: an older server's CORS list may lack the newer headers.
                _ => Value::Null,
            },
        };
        let wanted = HANDSHAKES
            .iter()
            .find(|version| !offered.is_array() || lists(&offered, version));
        self.shake_hands(wanted.ok_or_else(|| no_common_revision(&offered))?, log)
            .await
    }

    async fn shake_hands(&self, wanted: &str, log: &Log) -> Result<()> {
        let params =
            json!({"protocolVersion": wanted, "capabilities": {}, "clientInfo": client_info()});
        let (welcome, session_id) = self
            .ask(&Terms::default(), "initialize", params, &[], log)
            .await?;
        let revision = welcome["protocolVersion"]
            .as_str()
            .ok_or_else(|| not_mcp(&welcome.to_string()))?;
        let terms = Terms {
            revision: revision.to_owned(),
            session_id,
        };
        if !HANDSHAKES.contains(&revision) {
            self.end(&Terms {
                revision: String::new(),
                ..terms
            });
            return Err(no_common_revision(&welcome["protocolVersion"]));
        }
        let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        log.add("sent", &ready);
        let answer = self
            .net
            .fetch(
                self.http(Method::Post, &terms).json(&ready),
                MEGABYTE,
                self.timeout(),
            )
            .await;
        match answer.map_err(Fault::from)? {
            answer if answer.is_success() => self.agree(terms, &welcome),
            answer if terms.session_id.is_none() && answer.status == 400 => {
                let hidden = phrase!(
                    "The server may be hiding its session id from this page. Have it send Access-Control-Expose-Headers: Mcp-Session-Id."
                );
                return Err(answer.refusal(&self.secrets).fix(hidden));
            }
            answer => return Err(answer.refusal(&self.secrets)),
        }
        Ok(())
    }

    fn agree(&self, terms: Terms, welcome: &Value) {
        let capabilities = &welcome["capabilities"];
        self.has_tools.set(
            capabilities
                .as_object()
                .is_none_or(|all| all.is_empty() || all.contains_key("tools")),
        );
        self.terms.replace(terms);
    }

    /// The result of a request. It is repeated only where the server has said that it did not carry it out.
    pub async fn request(
        &self,
        method: &str,
        mut params: Value,
        headers: &[(String, String)],
        log: &Log,
    ) -> Result<Value, Fault> {
        let mut has_reconnected = false;
        for round in 0..MOST_ROUNDS {
            let terms = self.terms.borrow().clone();
            let result = match self.ask(&terms, method, params.clone(), headers, log).await {
                Err(fault) if !has_reconnected && fault.is_forgotten() => {
                    has_reconnected = true;
                    // Another call may have reconnected in the meantime.
                    if self.terms.borrow().session_id == terms.session_id {
                        self.negotiate(log).await?;
                    }
                    continue;
                }
                answer => answer?.0,
            };
            match result["resultType"].as_str().unwrap_or("complete") {
                "complete" => return Ok(result),
                "input_required"
                    if result["inputRequests"]
                        .as_object()
                        .is_none_or(|asked| asked.is_empty()) =>
                {
                    if let Some(params) = params.as_object_mut() {
                        params.remove("requestState");
                        params.extend(
                            result
                                .get("requestState")
                                .map(|state| ("requestState".into(), state.clone())),
                        );
                    }
                    self.net
                        .clock
                        .sleep(Duration::from_millis(100 * round as u64))
                        .await;
                }
                _ => break,
            }
        }
        Err(Code::ToolFailed
            .because(phrase!(
                "The server wants more input before it will finish, which Limpid cannot give."
            ))
            .fix(phrase!("Use this tool from another MCP client."))
            .into())
    }

    /// Sends a request again if its stream broke, unless it may have had an effect.
    async fn ask(
        &self,
        terms: &Terms,
        method: &str,
        params: Value,
        headers: &[(String, String)],
        log: &Log,
    ) -> Result<(Value, Option<String>), Fault> {
        let only_reads = matches!(method, "tools/list" | "server/discover");
        match self
            .ask_once(terms, method, params.clone(), headers, log)
            .await
        {
            Err(Fault::Final(finding)) if only_reads && finding == Net::broke_off() => {
                self.ask_once(terms, method, params, headers, log).await
            }
            answer => answer,
        }
    }

    /// One request. Returns its result and the session id that came with it.
    async fn ask_once(
        &self,
        terms: &Terms,
        method: &str,
        mut params: Value,
        headers: &[(String, String)],
        log: &Log,
    ) -> Result<(Value, Option<String>), Fault> {
        let id = self.last_id.get() + 1;
        self.last_id.set(id);
        let mut request = self.http(Method::Post, terms);
        if terms.revision == STATELESS {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": STATELESS,
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": client_info(),
            });
            request = request.header("Mcp-Method", method);
            let name = params["name"]
                .as_str()
                .map(|name| ("Mcp-Name".to_owned(), name.to_owned()));
            request = name
                .iter()
                .chain(headers)
                .fold(request, |request, (name, value)| {
                    request.header(name, &header_value(value))
                });
        }
        let message = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        log.add("sent", &self.secrets.hide_in(&message));

        // In the stateless revision closing the stream cancels, and `initialize` must never be cancelled.
        let mut pending = CancelOnDrop(
            self,
            terms,
            HANDSHAKES.contains(&terms.revision.as_str()).then_some(id),
        );
        let answer = within(
            &*self.net.clock,
            self.timeout(),
            self.exchange(request.json(&message), terms, id, log),
        )
        .await;
        let answer = answer.ok_or_else(|| Net::too_slow(&self.origin, self.timeout()))?;
        if !matches!(answer, Err(Fault::Final(_))) {
            pending.2 = None;
        }
        answer
    }
}

fn client_info() -> Value {
    json!({"name": "limpid", "version": env!("CARGO_PKG_VERSION")})
}

fn header_value(text: &str) -> String {
    let is_plain =
        encode::header_value(text) == text && text.trim() == text && !text.starts_with("=?base64?");
    if is_plain {
        text.to_owned()
    } else {
        format!("=?base64?{}?=", encode::base64(text))
    }
}

fn no_common_revision(offered: &Value) -> Finding {
    let offered = shortened(&json::plain(offered), 100);
    Code::BadReply
        .because(phrase!(
            "The server speaks only revisions of MCP that Limpid does not: {offered}",
            offered = offered
        ))
        .fix(phrase!("Update Limpid or the server."))
}
