//! Requests to an OpenAI-compatible server, with limits on silence and on size.

use super::{Endpoint, Model, ReplyReader, refusal, route_and_body};
use crate::{
    base::{
        clock::{Clock, within},
        finding::{Code, Finding, Result},
        json,
        limits::{MEGABYTE, REPLY_BYTES},
        phrase::shortened,
    },
    http::{Failure, Net, Response, Status, Transport},
    llm::message::{Delta, ModelRequest, Reply},
};
use futures::{StreamExt, future::LocalBoxFuture};
use serde_json::Value;
use std::{rc::Rc, time::Duration};

/// How long the token counts are waited for once the reply itself is complete.
const WAIT_FOR_USAGE: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Client {
    pub endpoint: Endpoint,
    pub transport: Rc<dyn Transport>,
    pub clock: Rc<dyn Clock>,
}

/// A response being read.
struct Body<'a> {
    client: &'a Client,
    response: Response,
    received: usize,
}

impl Body<'_> {
    /// The next bytes, or `None` at the end, whether the connection closed or broke.
    async fn next(&mut self, patience: Duration) -> Result<Option<Vec<u8>>> {
        let next = within(&*self.client.clock, patience, self.response.body.next()).await;
        let bytes = next
            .ok_or_else(|| self.client.silent())?
            .and_then(Result::ok);
        self.received += bytes.as_ref().map_or(0, Vec::len);
        if self.received > REPLY_BYTES {
            return Err(Code::LimitExceeded
                .because(phrase!(
                    "The reply is larger than the limit of {limit} MB.",
                    limit = REPLY_BYTES / MEGABYTE
                ))
                .fix(phrase!(
                    "The model may be repeating itself. Ask again, or choose another model."
                )));
        }
        Ok(bytes)
    }

    async fn text(&mut self) -> Result<String> {
        let mut all = Vec::new();
        while let Some(bytes) = self.next(self.client.endpoint.timeout()).await? {
            all.extend(bytes);
        }
        Ok(String::from_utf8_lossy(&all).into_owned())
    }
}

impl Client {
    pub fn new(endpoint: Endpoint, Net { transport, clock }: Net) -> Self {
        Self {
            endpoint,
            transport,
            clock,
        }
    }

    fn silent(&self) -> Finding {
        let seconds = self.endpoint.timeout().as_secs().max(1);
        Code::Unreachable
            .because(phrase!(
                "The server sent nothing for {seconds|second|seconds}.",
                seconds = seconds
            ))
            .fix(phrase!(
                "If the model is slow to load or to think, raise the time-out in Settings."
            ))
    }

    /// Sends a request and returns its body if the server accepts it.
    async fn open(&self, route: &str, sent: Option<&Value>) -> Result<Body<'_>, Failure> {
        let request = self.endpoint.request(route, sent.map(Value::to_string))?;
        let opened = within(
            &*self.clock,
            self.endpoint.timeout(),
            self.transport.send(request),
        )
        .await;
        let response = opened
            .ok_or_else(|| self.silent())?
            .map_err(|_| refusal::unreachable(&self.endpoint))?;
        let status = response.status;
        let retry_after = response.retry_after(self.clock.now());
        let mut body = Body {
            client: self,
            response,
            received: 0,
        };
        if Status::of(status) == Status::Success {
            return Ok(body);
        }
        let said = body.text().await.unwrap_or_default();
        Err(refusal::refused(
            &self.endpoint,
            sent.unwrap_or(&Value::Null),
            status,
            retry_after,
            &said,
        ))
    }

    /// Fetches JSON, trying again where that may help.
    pub async fn json(&self, route: &str, body: Option<&Value>) -> Result<Value> {
        let mut failures = 0;
        let text = loop {
            let failure = match self.open(route, body).await {
                Ok(mut body) => break body.text().await?,
                Err(failure) => failure,
            };
            failures += 1;
            let wait = failure.wait_ms(failures).ok_or(failure.finding)?;
            self.clock.sleep(Duration::from_millis(wait)).await;
        };
        json::parse(&text).map_err(|_| self.unexpected(&text))
    }

    /// The finding for a successful response that is not what the route returns.
    pub fn unexpected(&self, body: &str) -> Finding {
        let start = shortened(&self.endpoint.redact(body.trim()), 120);
        Code::BadReply
            .because(phrase!(
                "The server’s reply is not what was asked for. It begins: {start}",
                start = start
            ))
            .fix(phrase!(
                "Check the model’s name and the base URL, which usually ends in /v1."
            ))
    }

    /// The names of the server's models, sorted.
    pub async fn models(&self) -> Result<Vec<String>> {
        self.names_in(&self.json("models", None).await?)
    }

    pub(super) fn names_in(&self, listed: &Value) -> Result<Vec<String>> {
        let models = listed["data"]
            .as_array()
            .or(listed.as_array())
            .ok_or_else(|| self.unexpected(&listed.to_string()))?;
        let mut names: Vec<_> = models
            .iter()
            .filter_map(|model| model["id"].as_str())
            .map(str::to_owned)
            .collect();
        names.sort_unstable();
        Ok(names)
    }
}

pub struct RemoteModel(pub Client);

impl Model for RemoteModel {
    fn endpoint(&self) -> Option<Endpoint> {
        Some(self.0.endpoint.without_secrets())
    }

    fn reply<'a>(
        &'a self,
        request: &'a ModelRequest,
        on_delta: &'a dyn Fn(Delta),
    ) -> LocalBoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(async move {
            let endpoint = &self.0.endpoint;
            endpoint.origin()?;
            endpoint.require_model()?;
            let (route, sent) = route_and_body(endpoint, request);
            let mut body = self.0.open(route, Some(&sent)).await?;
            let mut reader = ReplyReader::new(endpoint);
            while !reader.is_over() {
                match body
                    .next(if reader.is_complete() {
                        WAIT_FOR_USAGE
                    } else {
                        endpoint.timeout()
                    })
                    .await
                {
                    Ok(Some(bytes)) => reader.feed(&bytes).into_iter().for_each(on_delta),
                    Err(error) if !reader.is_complete() => return Err(error.into()),
                    _ => break,
                }
            }
            reader.finish()
        })
    }
}
