//! `limpid serve`. hyper and tower-http speak HTTP; what is here decides which files are given out, and to whom.

use crate::output::{Outcome, Output, at, failure};
use hyper::{
    Method, Request, Response, StatusCode,
    body::Incoming,
    header::{self, HeaderValue},
    http::uri::Authority,
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use limpid::{
    base::finding::Code,
    publish::layout::{PAGE, is_inside},
};
use mime_guess::mime;
use percent_encoding::percent_decode_str;
use serde_json::json;
use std::{
    io::{self, Write},
    net::Ipv4Addr,
    path::{Path, PathBuf},
};
use tokio::net::TcpListener;
use tower_http::services::{ServeFile, fs::ServeFileSystemResponseBody as Body};

#[derive(clap::Args)]
pub struct Options {
    /// The site, or a folder that holds it beside the pages it links to
    site: PathBuf,
    /// The browser keeps a visitor's work by address, so use the same port each time. 0 takes any free one
    #[arg(long, default_value_t = 4173)]
    port: u16,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(Options { site, port }: &Options, output: Output) -> Outcome {
    let root = site.canonicalize().map_err(at(site))?;
    if !root.is_dir() {
        let cause = format!("{} is not a folder.", site.display());
        return Err(failure(
            Code::InvalidInput,
            cause,
            "Name the folder that limpid build wrote.",
        ));
    }
    if !root.join(PAGE).is_file() {
        output.say(format!("warning: {} has no {PAGE}.", site.display()));
    }
    let taken = |error| {
        failure(
            Code::Unreachable,
            format!("Port {port} cannot be used ({error})."),
            "Choose another with --port.",
        )
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, *port))
        .await
        .map_err(taken)?;
    let url = format!("http://{}/", listener.local_addr().map_err(taken)?);
    let line = if output.json {
        json!({"url": url}).to_string()
    } else {
        format!("The site is at {url} (Ctrl-C stops it)")
    };
    let _ = writeln!(io::stdout(), "{line}");
    loop {
        // A connection that fails concerns only itself.
        let Ok((stream, _)) = listener.accept().await else {
            continue;
        };
        let root = root.clone();
        let service = service_fn(move |request| answer(root.clone(), request));
        let mut connection = http1::Builder::new();
        connection
            .timer(TokioTimer::new())
            .keep_alive(false)
            .title_case_headers(true);
        tokio::spawn(connection.serve_connection(TokioIo::new(stream), service));
    }
}

async fn answer(root: PathBuf, request: Request<Incoming>) -> io::Result<Response<Body>> {
    let bodiless = |status: StatusCode, name, value: &str| {
        Response::builder()
            .status(status)
            .header(name, value)
            .body(Body::default())
            .map_err(io::Error::other)
    };
    let refusal = |status| bodiless(status, header::ALLOW, "GET, HEAD");
    if !names_this_computer(&request) {
        return refusal(StatusCode::FORBIDDEN);
    }
    if !matches!(*request.method(), Method::GET | Method::HEAD) {
        return refusal(StatusCode::METHOD_NOT_ALLOWED);
    }
    let uri = request.uri();
    let Some(file) = find(&root, uri.path()) else {
        return refusal(StatusCode::NOT_FOUND);
    };
    if file.is_dir() {
        let name = uri.path().rsplit('/').next().unwrap_or_default();
        let query = uri
            .query()
            .map(|query| format!("?{query}"))
            .unwrap_or_default();
        return bodiless(
            StatusCode::FOUND,
            header::LOCATION,
            &format!("./{name}/{query}"),
        );
    }
    let mut kind = mime_guess::from_path(&file).first_or_octet_stream();
    if kind.type_() == mime::TEXT {
        kind = format!("{kind}; charset=utf-8").parse().unwrap_or(kind);
    }
    let mut response = ServeFile::new_with_mime(file, &kind)
        .try_call(request)
        .await?;
    response
        .headers_mut()
        .insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    response.headers_mut().insert(
        header::X_CONTENT_TYPE_OPTIONS,
        HeaderValue::from_static("nosniff"),
    );
    Ok(response)
}

/// Another site's page could reach this port by pointing its own name at it.
fn names_this_computer(request: &Request<Incoming>) -> bool {
    let named = request
        .headers()
        .get(header::HOST)
        .and_then(|host| Authority::try_from(host.as_bytes()).ok());
    named.is_some_and(|named| {
        named.host() == "127.0.0.1" || named.host().eq_ignore_ascii_case("localhost")
    })
}

/// The file or folder at a URL's path, unless it is hidden or a link leads out of the root.
fn find(root: &Path, path: &str) -> Option<PathBuf> {
    let decoded = percent_decode_str(path.strip_prefix('/')?)
        .decode_utf8()
        .ok()?;
    let path = decoded.into_owned() + if path.ends_with('/') { PAGE } else { "" };
    let is_open = is_inside(&path) && !path.split('/').any(|part| part.starts_with('.'));
    let file = is_open.then(|| root.join(&path).canonicalize().ok())??;
    (file.starts_with(root) && (file.is_file() || (file.is_dir() && !path.ends_with(PAGE))))
        .then_some(file)
}
