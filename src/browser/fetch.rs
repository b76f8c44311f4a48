//! HTTP through gloo-net. Every request that Rust makes in a browser is sent by [`open`].

use super::js;
use crate::http::{NetworkError, Request, Response, Transport};
use futures::{future::LocalBoxFuture, stream};
use js_sys::Uint8Array;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortController, Headers, ReadableStreamDefaultReader, ReferrerPolicy, RequestCache,
    RequestCredentials, RequestInit, RequestMode, RequestRedirect,
};

/// gloo-net's builder is not used: it throws past Rust on a bad URL or header, and writes the query anew.
pub(super) async fn open(url: &str, options: &RequestInit) -> Result<web_sys::Response, String> {
    options.set_referrer_policy(ReferrerPolicy::NoReferrer);
    let request = web_sys::Request::new_with_str_and_init(url, options)
        .map_err(|thrown| js::message_of(&thrown))?;
    match gloo_net::http::Request::from(request).send().await {
        Ok(response) => Ok(response.into()),
        Err(gloo_net::Error::JsError(error)) => Err(error.message),
        Err(_) => Err(String::new()),
    }
}

/// For a file from another site, whose body should stay out of wasm memory.
pub async fn open_without_cookies(url: &str) -> Result<web_sys::Response, NetworkError> {
    let options = RequestInit::new();
    options.set_credentials(RequestCredentials::Omit);
    open(url, &options).await.map_err(|_| NetworkError)
}

/// Whether a server answers at all, even one that lets no page read its answer.
pub async fn answers_opaquely(url: &str) -> bool {
    let options = RequestInit::new();
    options.set_mode(RequestMode::NoCors);
    options.set_credentials(RequestCredentials::Omit);
    options.set_cache(RequestCache::NoStore);
    open(url, &options).await.is_ok()
}

pub struct Fetch;

/// For a large file that is stored anyway. A copy in the browser's cache would take its room again, and outlast it.
pub(super) struct UncachedFetch;

/// Cancels the request when nobody is reading it any more, so that a stopped model stops writing.
struct AbortOnDrop(AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

fn options_for(request: &Request) -> Result<RequestInit, JsValue> {
    let headers = Headers::new()?;
    for (name, value) in &request.headers {
        headers.set(name, value)?;
    }
    let options = RequestInit::new();
    options.set_method(request.method.name());
    options.set_headers(&headers);
    options.set_redirect(if request.follow_redirects {
        RequestRedirect::Follow
    } else {
        RequestRedirect::Manual
    });
    if let Some(body) = &request.body {
        options.set_body(&JsValue::from_str(body));
    }
    Ok(options)
}

impl Transport for Fetch {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, NetworkError>> {
        send(request, RequestCache::Default)
    }
}

impl Transport for UncachedFetch {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, NetworkError>> {
        send(request, RequestCache::NoStore)
    }
}

fn send(
    request: Request,
    cache: RequestCache,
) -> LocalBoxFuture<'static, Result<Response, NetworkError>> {
    Box::pin(async move {
        let guard = AbortOnDrop(AbortController::new().map_err(|_| NetworkError)?);
        let options = options_for(&request).map_err(|_| NetworkError)?;
        options.set_cache(cache);
        options.set_signal(Some(&guard.0.signal()));
        let response = gloo_net::http::Response::from(
            open(&request.url, &options)
                .await
                .map_err(|_| NetworkError)?,
        );
        let reader = response.body().map(|body| {
            body.get_reader()
                .unchecked_into::<ReadableStreamDefaultReader>()
        });
        let body = stream::unfold((reader, guard), |(reader, guard)| async move {
            match JsFuture::from(reader.as_ref()?.read()).await {
                Ok(read) if js::get(&read, "done").is_truthy() => None,
                Ok(read) => Some((
                    Ok(js::get(&read, "value")
                        .unchecked_into::<Uint8Array>()
                        .to_vec()),
                    (reader, guard),
                )),
                Err(_) => Some((Err(NetworkError), (None, guard))),
            }
        });
        Ok(Response {
            // The browser hides all about a redirect that it did not follow, its status too.
            status: match response.status() {
                0 => 302,
                status => status,
            },
            headers: response.headers().entries().collect(),
            body: Box::pin(body),
        })
    })
}
