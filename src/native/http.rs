//! HTTP through ureq. A response arrives whole.

use super::in_background;
use crate::{
    base::limits::REPLY_BYTES,
    http::{NetworkError, Request, Response, Transport},
};
use futures::future::LocalBoxFuture;
use std::{io::Read, time::Duration};
use ureq::tls::{RootCerts, TlsConfig};

pub fn agent() -> ureq::Agent {
    let config = ureq::Agent::config_builder()
        .tls_config(
            TlsConfig::builder()
                .root_certs(RootCerts::PlatformVerifier)
                .build(),
        )
        .timeout_resolve(Some(Duration::from_secs(20)))
        .timeout_connect(Some(Duration::from_secs(20)))
        .timeout_recv_response(Some(Duration::from_secs(300)))
        .timeout_recv_body(Some(Duration::from_secs(3600)))
        .http_status_as_error(false);
    config.build().into()
}

pub(super) struct Http(pub(super) ureq::Agent);

impl Transport for Http {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, NetworkError>> {
        let agent = self.0.clone();
        Box::pin(async {
            let exchanged = in_background(move || exchange(&agent, request)).await;
            let (status, headers, body) = exchanged.ok().flatten().ok_or(NetworkError)?;
            Ok(Response {
                headers,
                ..Response::whole(status, "", body)
            })
        })
    }
}

type Headers = Vec<(String, String)>;

fn exchange(agent: &ureq::Agent, request: Request) -> Option<(u16, Headers, Vec<u8>)> {
    let start = ureq::http::Request::builder()
        .method(request.method.name())
        .uri(&request.url);
    let start = request
        .headers
        .iter()
        .fold(start, |start, (name, value)| start.header(name, value));
    let redirects = if request.follow_redirects { 10 } else { 0 };
    let mut response = match request.body {
        Some(body) => agent.run(
            agent
                .configure_request(start.body(body).ok()?)
                .max_redirects(redirects)
                .build(),
        ),
        None => agent.run(
            agent
                .configure_request(start.body(()).ok()?)
                .max_redirects(redirects)
                .build(),
        ),
    }
    .ok()?;
    let headers = response
        .headers()
        .iter()
        .filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.into())));
    let headers = headers.collect();
    let mut body = Vec::new();
    // One byte over the limit lets the engine say that the reply was too long.
    response
        .body_mut()
        .as_reader()
        .take(REPLY_BYTES as u64 + 1)
        .read_to_end(&mut body)
        .ok()?;
    Some((response.status().as_u16(), headers, body))
}
