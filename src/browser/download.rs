//! Whole files from the site, or from wherever its owner has put a model or a pack.

use super::{fetch::open, js};
use crate::{
    base::{
        finding::{Code, Result},
        store::{Bytes, Host},
    },
    http::Status,
};
use futures::future::LocalBoxFuture;
use js_sys::Uint8Array;
use web_sys::{RequestCache, RequestInit};

/// A file that can change under its name must be `fresh`; one named by its content may come from any cache.
pub async fn download(url: &str, fresh: bool) -> Result<Uint8Array> {
    let cause = |error: String| {
        phrase!(
            "{url} could not be loaded ({error}).",
            url = url,
            error = error
        )
    };
    let unreachable = |error| {
        Code::Unreachable.because(cause(error)).fix(phrase!(
            "Try again while online. Another site must allow this page (CORS)."
        ))
    };
    let options = RequestInit::new();
    options.set_cache(if fresh {
        RequestCache::NoCache
    } else {
        RequestCache::Default
    });
    let response = open(url, &options).await.map_err(unreachable)?;
    let status = response.status();
    match Status::of(status) {
        Status::Success => match js::invoke(&response, "arrayBuffer", &[]).await {
            Ok(buffer) => Ok(Uint8Array::new(&buffer)),
            Err(thrown) => Err(unreachable(js::message_of(&thrown))),
        },
        Status::NotFound => Err(Code::NotFound
            .because(cause(status.to_string()))
            .fix(phrase!("Check the address, or reload the page."))),
        _ => Err(unreachable(status.to_string())),
    }
}

/// The files whose URLs start with this.
#[derive(Default)]
pub struct StaticHost(pub String);

impl Host for StaticHost {
    fn fetch<'a>(&'a self, url: &'a str, fresh: bool) -> LocalBoxFuture<'a, Result<Bytes>> {
        Box::pin(async move {
            Ok(download(&format!("{}{url}", self.0), fresh)
                .await?
                .to_vec()
                .into())
        })
    }
}
