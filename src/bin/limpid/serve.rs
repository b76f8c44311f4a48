//! `limpid serve`. It only reads files for one person's browser, which is too little to need a server library.

use crate::output::{Outcome, Output, at, failure};
use limpid::{
    finding::Code,
    publish::layout::{PAGE, is_inside},
};
use serde_json::json;
use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Write},
    net::{Ipv4Addr, TcpListener, TcpStream},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

const HEAD_BYTES: u64 = 64_000;
const PATIENCE: Duration = Duration::from_secs(60);
const TYPES: &[(&str, &str)] = &[
    ("html htm", "text/html; charset=utf-8"),
    ("js mjs", "text/javascript; charset=utf-8"),
    ("css", "text/css; charset=utf-8"),
    ("txt md csv", "text/plain; charset=utf-8"),
    ("json map", "application/json"),
    ("webmanifest", "application/manifest+json"),
    ("wasm", "application/wasm"),
    ("pdf", "application/pdf"),
    ("xml", "application/xml"),
    ("xhtml", "application/xhtml+xml"),
    ("svg", "image/svg+xml"),
    ("png", "image/png"),
    ("jpg jpeg", "image/jpeg"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("ico", "image/x-icon"),
    ("woff2", "font/woff2"),
    ("woff", "font/woff"),
    ("ttf", "font/ttf"),
];

#[derive(clap::Args)]
pub struct Options {
    /// The site, or a folder that holds it beside the pages it links to
    site: PathBuf,
    /// The browser keeps a visitor's work by address, so use the same port each time. 0 takes any free one
    #[arg(long, default_value_t = 4173)]
    port: u16,
}

pub fn run(Options { site, port }: &Options, output: Output) -> Outcome {
    let root = site.canonicalize().map_err(at(site))?;
    if !root.is_dir() {
        let cause = format!("{} is not a folder.", site.display());
        return Err(failure(Code::InvalidInput, cause, "Name the folder that limpid build wrote."));
    }
    if !root.join(PAGE).is_file() {
        output.say(format!("warning: {} has no {PAGE}.", site.display()));
    }
    let taken = |error| {
        failure(Code::Unreachable, format!("Port {port} cannot be used ({error})."), "Choose another with --port.")
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).map_err(taken)?;
    let url = format!("http://{}/", listener.local_addr().map_err(taken)?);
    let line =
        if output.json { json!({"url": url}).to_string() } else { format!("The site is at {url} (Ctrl-C stops it)") };
    let _ = writeln!(io::stdout(), "{line}");
    loop {
        // A connection that fails concerns only itself.
        if let Ok((stream, _)) = listener.accept() {
            let root = root.clone();
            let _ = thread::Builder::new().spawn(move || answer(&root, &stream));
        }
    }
}

fn answer(root: &Path, mut stream: &TcpStream) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let head: Vec<_> = BufReader::new(stream.take(HEAD_BYTES))
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let mut words = head.first().map_or("", String::as_str).split(' ');
    let (method, target) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let (path, query) = target.split_at(target.find('?').unwrap_or(target.len()));
    let mut start = |status: &str, header: &str, length: u64| {
        let always = "Cache-Control: no-cache\r\nX-Content-Type-Options: nosniff\r\nConnection: close";
        stream.write_all(
            format!("HTTP/1.1 {status}\r\n{header}\r\nContent-Length: {length}\r\n{always}\r\n\r\n").as_bytes(),
        )
    };
    let mut refuse = |status| start(status, "Allow: GET, HEAD", 0);
    if !head.iter().any(|line| names_this_computer(line)) {
        return refuse("403 Forbidden");
    }
    if !matches!(method, "GET" | "HEAD") {
        return refuse("405 Method Not Allowed");
    }
    let Some(file) = find(root, path) else { return refuse("404 Not Found") };
    if file.is_dir() {
        let name = path.rsplit('/').next().unwrap_or_default();
        return start("302 Found", &format!("Location: ./{name}/{query}").replace('\r', ""), 0);
    }
    let Ok(mut opened) = File::open(&file) else { return refuse("403 Forbidden") };
    let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
    let known = TYPES.iter().find(|(extensions, _)| extensions.split(' ').any(|known| extension == known));
    let kind = known.map_or("application/octet-stream", |(_, kind)| kind);
    start("200 OK", &format!("Content-Type: {kind}"), opened.metadata()?.len())?;
    if method == "GET" { io::copy(&mut opened, &mut stream).map(drop) } else { Ok(()) }
}

/// Another site's page could reach this port by pointing its own name at it.
fn names_this_computer(header: &str) -> bool {
    let header = header.to_ascii_lowercase();
    let host = header.strip_prefix("host:").and_then(|host| host.trim().split(':').next());
    matches!(host, Some("127.0.0.1" | "localhost"))
}

/// The file or folder at a URL's path, unless it is hidden or a link leads out of the root.
fn find(root: &Path, path: &str) -> Option<PathBuf> {
    let path = decoded(path.strip_prefix('/')?)? + if path.ends_with('/') { PAGE } else { "" };
    let is_open = is_inside(&path) && !path.split('/').any(|part| part.starts_with('.'));
    let file = is_open.then(|| root.join(&path).canonicalize().ok())??;
    (file.starts_with(root) && (file.is_file() || (file.is_dir() && !path.ends_with(PAGE)))).then_some(file)
}

fn decoded(path: &str) -> Option<String> {
    let mut pieces = path.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (hex, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}
