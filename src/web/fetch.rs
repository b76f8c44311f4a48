//! HTTP through `fetch`.

use super::js;
use crate::http::{NetworkError, Request, Response, Transport};
use futures::{future::LocalBoxFuture, stream};
use js_sys::Uint8Array;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortController, AbortSignal, Headers, ReadableStreamDefaultReader, ReferrerPolicy, RequestInit, RequestRedirect,
};

pub struct Fetch;

/// Cancels the request when nobody is reading it any more, so that a stopped model stops writing.
struct AbortOnDrop(AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// gloo-net's builder is not used: it throws past Rust on a bad URL or header, and writes the query anew.
fn build(request: &Request, signal: &AbortSignal) -> Result<web_sys::Request, JsValue> {
    let headers = Headers::new()?;
    for (name, value) in &request.headers {
        headers.set(name, value)?;
    }
    let options = RequestInit::new();
    options.set_method(request.method.name());
    options.set_headers(&headers);
    options.set_referrer_policy(ReferrerPolicy::NoReferrer);
    options.set_redirect(if request.follow_redirects { RequestRedirect::Follow } else { RequestRedirect::Error });
    options.set_signal(Some(signal));
    if let Some(body) = &request.body {
        options.set_body(&JsValue::from_str(body));
    }
    web_sys::Request::new_with_str_and_init(&request.url, &options)
}

impl Transport for Fetch {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, NetworkError>> {
        Box::pin(async move {
            let guard = AbortOnDrop(AbortController::new().map_err(|_| NetworkError)?);
            let built = build(&request, &guard.0.signal()).map_err(|_| NetworkError)?;
            let response = gloo_net::http::Request::from(built).send().await.map_err(|_| NetworkError)?;
            let reader = response.body().map(|body| body.get_reader().unchecked_into::<ReadableStreamDefaultReader>());
            let body = stream::unfold((reader, guard), |(reader, guard)| async move {
                match JsFuture::from(reader.as_ref()?.read()).await {
                    Ok(read) if js::get(&read, "done").is_truthy() => None,
                    Ok(read) => {
                        Some((Ok(js::get(&read, "value").unchecked_into::<Uint8Array>().to_vec()), (reader, guard)))
                    }
                    Err(_) => Some((Err(NetworkError), (None, guard))),
                }
            });
            Ok(Response {
                status: response.status(),
                headers: response.headers().entries().collect(),
                body: Box::pin(body),
            })
        })
    }
}
