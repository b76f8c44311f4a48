//! HTTP through `fetch`.

use super::js;
use crate::http::{NetworkError, Request, Response, Transport};
use futures::{future::LocalBoxFuture, stream};
use gloo_net::http::{Method, RequestBuilder};
use js_sys::Uint8Array;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortController, ReadableStreamDefaultReader, ReferrerPolicy};

pub struct Fetch;

/// Cancels the request when nobody is reading it any more, so that a stopped model stops writing.
struct AbortOnDrop(AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Transport for Fetch {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, NetworkError>> {
        Box::pin(async move {
            let guard = AbortOnDrop(AbortController::new().map_err(|_| NetworkError)?);
            // gloo-net throws past Rust on a URL that does not parse, and appends a stray "&" to one with a query.
            let url = web_sys::Url::new(&request.url).map_err(|_| NetworkError)?;
            let query = url.search_params().entries().into_iter().flatten();
            let query: Vec<[String; 2]> = query.filter_map(|pair| js::read("query", &pair).ok()).collect();
            url.set_search("");
            let mut builder = RequestBuilder::new(&url.href())
                .query(query.iter().map(|[name, value]| (name.as_str(), value)))
                .referrer_policy(ReferrerPolicy::NoReferrer)
                .abort_signal(Some(&guard.0.signal()));
            for (name, value) in &request.headers {
                builder = builder.header(name, value);
            }
            let built = match request.body {
                Some(body) => builder.method(Method::POST).body(body),
                None => builder.build(),
            };
            let response = built.map_err(|_| NetworkError)?.send().await.map_err(|_| NetworkError)?;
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
