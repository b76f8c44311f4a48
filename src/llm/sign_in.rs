//! OpenRouter's sign-in by PKCE, which gives a page a key of the user's own and needs no registered client.

use super::{Endpoint, providers::OPENROUTER};
use crate::{
    base::{
        finding::{Code, Result},
        limits::MEGABYTE,
    },
    http::{Method, Net, Request, Secrets, encode},
};
use serde_json::json;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(30);
/// OpenRouter picks a model for each request, so the user need not choose one first.
const FIRST_MODEL: &str = "openrouter/auto";

pub fn verifier(random: &[u8; 32]) -> String {
    encode::base64_url(random)
}

/// Where the user agrees. `digest` is the verifier's SHA-256. With no `callback`, that page shows a code to paste.
pub fn address(digest: &[u8], callback: Option<&str>) -> String {
    let challenge = encode::base64_url(digest);
    let way_back = callback.map_or(("key_label", "Limpid"), |url| ("callback_url", url));
    let query = encode::query(&[
        way_back,
        ("code_challenge", &challenge),
        ("code_challenge_method", "S256"),
    ]);
    format!("https://openrouter.ai/auth?{query}")
}

/// Trades the code for a key.
pub async fn redeem(net: &Net, code: &str, verifier: &str) -> Result<Endpoint> {
    let body =
        json!({"code": code.trim(), "code_verifier": verifier, "code_challenge_method": "S256"});
    let request = Request::new(Method::Post, format!("{OPENROUTER}/auth/keys")).json(&body);
    let fetched = net.fetch(request, MEGABYTE, PATIENCE).await?;
    let secrets = Secrets::new([code.trim(), verifier]);
    if matches!(fetched.status, 400 | 403) {
        return Err(Code::AuthFailed
            .because(fetched.refusal(&secrets).message)
            .fix(phrase!(
                "A code works once, and for ten minutes. Sign in again."
            )));
    }
    if !fetched.is_success() {
        return Err(fetched.refusal(&secrets));
    }
    let reply = fetched.json();
    let key = reply["key"]
        .as_str()
        .ok_or_else(|| fetched.unexpected(&secrets))?;
    Ok(Endpoint {
        base_url: OPENROUTER.to_owned(),
        model: FIRST_MODEL.to_owned(),
        api_key: Some(key.to_owned()),
        ..Endpoint::default()
    })
}
