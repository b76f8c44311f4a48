//! One POST and its answer, which is JSON or a stream that may carry other messages first.

use super::session::{STATELESS, Session, Terms};
use crate::{
    base::{
        finding::{Code, Finding},
        json,
        limits::REPLY_BYTES,
        phrase::shortened,
    },
    http::{FetchError, Fetched, Method, Net, Request, Response, Status, sse::EventReader},
};
use futures::StreamExt;
use serde_json::{Value, json};
use std::{cell::RefCell, time::Duration};

const MOST_LOGGED: usize = 250;
const LONGEST_LOGGED: usize = 50_000;
const MOST_RESUMPTIONS: usize = 100;
const MOST_SERVER_REQUESTS: usize = 100;

/// The messages of one discovery or call, for the trace.
#[derive(Default)]
pub struct Log(RefCell<Vec<Value>>);

impl Log {
    pub fn add(&self, direction: &str, message: &Value) {
        let mut entries = self.0.borrow_mut();
        if entries.len() >= MOST_LOGGED {
            // The newest is kept, since the answer comes last.
            entries.truncate(MOST_LOGGED - 1);
            entries.push(json!({"trimmed": "Further messages are left out here."}));
        }
        let text = message.to_string();
        let kept = if text.len() > LONGEST_LOGGED {
            shortened(&text, LONGEST_LOGGED / 3).into()
        } else {
            message.clone()
        };
        entries.push(json!({direction: kept}));
    }

    pub fn take(&self) -> Vec<Value> {
        self.0.take()
    }
}

pub enum Fault {
    Unreachable(String),
    /// An HTTP error, a JSON-RPC error or both.
    Refused {
        status: u16,
        error: Box<Value>,
        finding: Finding,
    },
    /// Asking in another way would not help.
    Final(Finding),
}

impl Fault {
    pub fn code(&self) -> Option<i64> {
        match self {
            Self::Refused { error, .. } => error["code"].as_i64(),
            _ => None,
        }
    }

    /// Whether the server turned the request away because it has restarted or ended the MCP session.
    pub fn is_forgotten(&self) -> bool {
        matches!(
            self,
            Self::Refused {
                status: 400 | 404,
                ..
            }
        ) && !matches!(self.code(), Some(-32603..=-32601 | -32021 | -32020))
    }
}

impl From<Finding> for Fault {
    fn from(finding: Finding) -> Self {
        Self::Final(finding)
    }
}

impl From<FetchError> for Fault {
    fn from(error: FetchError) -> Self {
        match error {
            FetchError::Unreachable(origin) => Self::Unreachable(origin),
            FetchError::Other(finding) => Self::Final(finding),
        }
    }
}

impl From<Fault> for Finding {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Unreachable(origin) => Finding::from(FetchError::Unreachable(origin)).fix(phrase!(
                "Check the address and that the server is running. It must allow this page and the MCP headers (CORS)."
            )),
            Fault::Refused { finding, .. } | Fault::Final(finding) => finding,
        }
    }
}

pub fn not_mcp(text: &str) -> Finding {
    Code::BadReply
        .because(phrase!(
            "The server’s reply is not what was asked for. It begins: {start}",
            start = shortened(text.trim(), 120)
        ))
        .fix(wrong_address())
}

fn wrong_address() -> crate::base::phrase::Phrase {
    phrase!(
        "Give the server’s Streamable HTTP address, which usually ends in /mcp. The older /sse transport is not supported."
    )
}

/// The wait for the answer to one request.
struct Waiting<'a> {
    session: &'a Session,
    terms: Terms,
    id: u64,
    log: &'a Log,
    received: usize,
    answered: usize,
}

impl Session {
    /// The result of the request numbered `id`, and the session id that came with it.
    pub async fn exchange(
        &self,
        request: Request,
        terms: &Terms,
        id: u64,
        log: &Log,
    ) -> Result<(Value, Option<String>), Fault> {
        let mut response = self.open(request, log).await?;
        let session_id = response
            .header("mcp-session-id")
            .map(str::to_owned)
            .or(terms.session_id.clone());
        let terms = Terms {
            session_id: session_id.clone(),
            ..terms.clone()
        };
        let mut waiting = Waiting {
            session: self,
            terms,
            id,
            log,
            received: 0,
            answered: 0,
        };

        if !response
            .header("content-type")
            .is_some_and(|kind| kind.to_ascii_lowercase().contains("event-stream"))
        {
            let whole = Fetched::read(&self.origin, response, REPLY_BYTES).await?;
            let stranger = || {
                let finding = not_mcp(&self.secrets.hide(&whole.text()));
                Err(Fault::Refused {
                    status: whole.status,
                    error: Box::default(),
                    finding,
                })
            };
            return Ok((
                waiting.take(&whole.text()).unwrap_or_else(stranger)?,
                session_id,
            ));
        }
        let mut last_id = None;
        let mut retry_ms = None;
        for _ in 0..MOST_RESUMPTIONS {
            let mut events = EventReader::default();
            if let Some(answer) = waiting.read(response, &mut events).await {
                return Ok((answer?, session_id));
            }
            (last_id, retry_ms) = (events.last_id.or(last_id), events.retry_ms.or(retry_ms));
            let Some(last_id) = last_id
                .as_ref()
                .filter(|_| waiting.terms.revision != STATELESS)
            else {
                break;
            };
            self.net
                .clock
                .sleep(Duration::from_millis(retry_ms.unwrap_or(500).min(60_000)))
                .await;
            // Whatever fails now, the request may have been carried out, so it must not look safe to repeat.
            let resumed = self
                .open(
                    self.http(Method::Get, &waiting.terms)
                        .header("Last-Event-ID", last_id),
                    log,
                )
                .await;
            response = resumed.map_err(|_| Net::broke_off())?;
        }
        Err(Net::broke_off().into())
    }

    async fn open(&self, request: Request, log: &Log) -> Result<Response, Fault> {
        request.check()?;
        let response = self
            .net
            .transport
            .send(request)
            .await
            .map_err(|_| Fault::Unreachable(self.origin.clone()))?;
        if Status::of(response.status) == Status::Success {
            return Ok(response);
        }
        let whole = Fetched::read(&self.origin, response, REPLY_BYTES).await?;
        let status = whole.status;
        let body = self.secrets.hide_in(&whole.json());
        let shown = if body.is_null() {
            whole.message(&self.secrets).into()
        } else {
            body.clone()
        };
        log.add("received", &json!({"status": status, "body": shown}));
        let finding = whole.refusal(&self.secrets);
        let finding = if matches!(status, 404 | 405) && body["error"]["code"].is_null() {
            finding.fix(wrong_address())
        } else if status == 403 {
            finding.fix(phrase!("Have the server allow this page’s origin. If it does, the token may lack the right to this."))
        } else {
            finding
        };
        Err(Fault::Refused {
            status,
            error: Box::new(body["error"].clone()),
            finding,
        })
    }
}

impl Waiting<'_> {
    /// `None` if the stream ends before the answer.
    async fn read(
        &mut self,
        mut response: Response,
        events: &mut EventReader,
    ) -> Option<Result<Value, Fault>> {
        while let Some(Ok(bytes)) = response.body.next().await {
            self.received += bytes.len();
            if self.received > REPLY_BYTES {
                return Some(Err(Net::too_large(REPLY_BYTES).into()));
            }
            if let Some(answer) = events.feed(&bytes).iter().find_map(|data| self.take(data)) {
                return Some(answer);
            }
        }
        self.take(&events.finish()?)
    }

    /// Takes in a message or a batch of them, and returns the answer if it is there.
    fn take(&mut self, text: &str) -> Option<Result<Value, Fault>> {
        match json::parse(text).ok()? {
            Value::Array(batch) => batch.iter().find_map(|message| self.message(message)),
            message => self.message(&message),
        }
    }

    fn message(&mut self, message: &Value) -> Option<Result<Value, Fault>> {
        let mut shown = self.session.secrets.hide_in(message);
        self.log.add("received", &shown);
        let id = &message["id"];
        let error = &shown["error"];
        if let Some(method) = message["method"].as_str() {
            if !id.is_null() {
                self.answer(method, id);
            } else if method == "notifications/tools/list_changed" {
                self.session.list_expires.set(Some(0));
            }
            return None;
        }
        let is_ours = json::plain(id) == self.id.to_string();
        if error.is_object() && (is_ours || id.is_null()) {
            let words = shortened(&json::plain(&error["message"]), 600);
            let code = if error["code"] == -32602 {
                Code::BadArguments
            } else {
                Code::ServerError
            };
            let said = phrase!(
                "The MCP server reported error {code}: {message}",
                code = error["code"],
                message = words
            );
            return Some(Err(Fault::Refused {
                status: 200,
                error: Box::new(error.clone()),
                finding: code.because(said),
            }));
        }
        shown
            .get_mut("result")
            .filter(|_| is_ours)
            .map(|result| Ok(result.take()))
    }

    /// Limpid declares no capabilities, so `ping` is all that a server may ask of it.
    fn answer(&mut self, method: &str, id: &Value) {
        self.answered += 1;
        if self.answered > MOST_SERVER_REQUESTS {
            return;
        }
        let answer = match method {
            "ping" => json!({"jsonrpc": "2.0", "id": id, "result": {}}),
            _ => {
                json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "Method not found"}})
            }
        };
        self.log.add("sent", &self.session.secrets.hide_in(&answer));
        self.session
            .send_and_forget(self.session.http(Method::Post, &self.terms).json(&answer));
    }
}
