//! The page's part in signing in with OpenRouter. The verifier waits in the tab's storage while the user is away.

use super::{
    device::{preferences, servers},
    models, notices,
};
use crate::lazy::{LazyTask, wasm_split};
use js_sys::Uint8Array;
use leptos::prelude::*;
use limpid::{
    base::{
        finding::{Code, Finding, Result},
        preferences::Lifetime,
    },
    browser::{js, net},
    llm::{Endpoint, sign_in},
    phrase,
};
use wasm_bindgen::JsValue;

const VERIFIER: &str = "sign-in";

fn insecure(thrown: JsValue) -> Finding {
    Code::ConfigMissing
        .because(phrase!(
            "This page cannot sign in ({error}).",
            error = js::message_of(&thrown)
        ))
        .fix(phrase!("Open Limpid over https or from localhost."))
}

/// The address at which the user agrees. They come back to this page, unless they are to paste a code.
pub async fn begin(comes_back: bool) -> Result<String> {
    let crypto = window().crypto().map_err(insecure)?;
    let mut random = [0; 32];
    crypto
        .get_random_values_with_u8_array(&mut random)
        .map_err(insecure)?;
    let verifier = sign_in::verifier(&random);
    let arguments: [&JsValue; 2] = [&"SHA-256".into(), &Uint8Array::from(verifier.as_bytes())];
    let digest = js::invoke(&js::get(&crypto, "subtle"), "digest", &arguments)
        .await
        .map_err(insecure)?;
    preferences().set(Lifetime::Tab, VERIFIER, Some(&verifier));
    let location = window().location();
    let page = location.origin().unwrap_or_default() + &location.pathname().unwrap_or_default();
    Ok(sign_in::address(
        &Uint8Array::new(&digest).to_vec(),
        comes_back.then_some(&page),
    ))
}

/// The code that the user has come back with. Anyone can make a link with one, so it counts only if this tab asked.
pub(super) fn returned_code() -> Option<String> {
    preferences().read(Lifetime::Tab, VERIFIER)?;
    let url = web_sys::Url::new(&window().location().href().ok()?).ok()?;
    let code = url.search_params().get("code")?;
    url.search_params().delete("code");
    let history = window().history().ok()?;
    history
        .replace_state_with_url(&JsValue::NULL, "", Some(&url.href()))
        .ok()?;
    Some(code)
}

#[wasm_split(more, fallible)]
pub fn finish(code: String) -> LazyTask<()> {
    Ok(Box::pin(async move {
        let verifier: String = preferences()
            .get(Lifetime::Tab, VERIFIER)
            .unwrap_or_default();
        let new = sign_in::redeem(&net(), &code, &verifier).await?;
        preferences().write(Lifetime::Tab, VERIFIER, None);
        // Whoever signs in again keeps the model that they had.
        let endpoint = match servers()
            .all()
            .into_iter()
            .rfind(|known| known.base_url == new.base_url)
        {
            Some(known) => Endpoint {
                api_key: new.api_key,
                ..known
            },
            None => new,
        };
        notices::done(
            phrase!("Questions now go to {model}.", model = endpoint.model),
            None,
        );
        let keep_key = servers().keeps_key(&endpoint);
        models::save(endpoint, keep_key);
        Ok(())
    }))
}
