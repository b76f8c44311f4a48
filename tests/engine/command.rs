//! The `limpid` command, run as people run it, with stand-ins for the web files.

use crate::support::in_project;
use futures::executor::block_on;
use limpid::{library::pack::Pack, workspace::Workspace};
use serde_json::{Value, json};
use std::{
    collections::BTreeMap,
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

const FERRY: &str = "# Ferry\n\n## Times\n\nThe ferry sails at noon.\n";
const WEB: [(&str, &str); 6] = [
    (
        "web/index.html",
        r#"<title>Limpid</title><script src="app-1/start.js"></script>"#,
    ),
    (
        "web/app-1/groups.json",
        r#"{"core": {"files": ["groups.json", "a.wasm"]}}"#,
    ),
    ("web/app-1/a.wasm", "wasm"),
    ("web/manifest.webmanifest", "{}"),
    ("web/widget.js", "widget"),
    ("web/sw.js", "worker"),
];

pub struct Desk(PathBuf);

impl Desk {
    pub fn new(name: &str, files: &[(&str, &str)]) -> Self {
        let desk = Self(
            Path::new(env!("CARGO_TARGET_TMPDIR"))
                .join("command")
                .join(name),
        );
        let _ = fs::remove_dir_all(&desk.0);
        WEB.iter()
            .chain(files)
            .for_each(|(path, text)| desk.write(path, text));
        desk
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.0.join(path).parent().unwrap()).unwrap();
        fs::write(self.0.join(path), bytes).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_limpid"));
        command
            .args(line.split(' '))
            .arg("--json")
            .current_dir(&self.0)
            .env("LIMPID_WEB", "web")
            // As on a machine without Node.
            .env("PATH", "");
        command
    }

    /// The exit code and the report.
    pub fn run(&self, line: &str) -> (i32, Value) {
        let output = self.command(line).output().unwrap();
        let report =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        (output.status.code().unwrap(), report)
    }

    fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.0.join(folder))
            .unwrap()
            .map(Result::unwrap)
        {
            let name = entry.file_name().into_string().unwrap();
            match fs::read(entry.path()) {
                Ok(bytes) => drop(files.insert(name, bytes)),
                Err(_) => files.extend(
                    self.files(&format!("{folder}/{name}"))
                        .into_iter()
                        .map(|(below, bytes)| (format!("{name}/{below}"), bytes)),
                ),
            }
        }
        files
    }
}

fn paths(list: &Value) -> Vec<&str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["path"].as_str().unwrap())
        .collect()
}

#[test]
fn the_same_input_gives_the_same_bytes_whatever_was_built_before() {
    let desk = Desk::new(
        "same",
        &[
            ("a/ferry.md", FERRY),
            ("a/gone.md", "Walrus"),
            ("b/bus.txt", "Bus"),
            ("b/ferry.md", FERRY),
        ],
    );
    assert_eq!(desk.run("build a --out a/site").1["documents"], 2);
    fs::remove_file(desk.0.join("a/gone.md")).unwrap();
    desk.write("a/bus.txt", "Bus");
    desk.write("a/site/pack/parts/mine.txt", "Mine");
    assert_eq!(desk.run("build a --out a/site").1["documents"], 2);
    assert_eq!(desk.run("build a --out a/site").1["written"], 0);
    assert_eq!(desk.run("build b --out fresh").0, 0);
    let mut rebuilt = desk.files("a/site");
    assert_eq!(rebuilt.remove("pack/parts/mine.txt").unwrap(), b"Mine");
    assert_eq!(rebuilt, desk.files("fresh"));
    assert_eq!(desk.run("build fresh --out again --web fresh").0, 0);
    assert_eq!(desk.files("again"), rebuilt);
}

#[test]
fn a_file_that_is_not_the_sites_own_is_never_replaced() {
    let desk = Desk::new(
        "foreign",
        &[
            ("docs/ferry.md", FERRY),
            ("out/index.html", "Mine"),
            ("other/.limpid-files", "../docs/ferry.md\n"),
        ],
    );
    assert_eq!(
        [
            desk.run("build docs --out out").0,
            desk.run("build docs --out docs/new/..").0
        ],
        [2, 2]
    );
    assert_eq!(
        desk.files("out"),
        [("index.html".to_owned(), b"Mine".to_vec())].into()
    );
    assert_eq!(desk.run("build docs --out other").0, 0);
    assert_eq!(desk.files("docs").len(), 1);
}

#[test]
fn the_site_has_a_page_for_what_is_missing_unless_the_owner_has_one() {
    let desk = Desk::new(
        "missing",
        &[("docs/ferry.md", FERRY), ("own/404.html", "Mine")],
    );
    for _ in 0..2 {
        assert_eq!(
            [
                desk.run("build docs --out out").0,
                desk.run("build docs --out own").0
            ],
            [0, 0]
        );
    }
    assert!(desk.files("out")["404.html"].starts_with(b"<!doctype"));
    assert_eq!(desk.files("own")["404.html"], b"Mine");
}

#[test]
fn a_generators_leavings_are_skipped_and_real_refusals_reported() {
    let page = |text: &str| {
        format!("<html><nav>Sidebar</nav><main><h1 id=top>Title</h1><p>{text}</p></main></html>")
    };
    let desk = Desk::new(
        "sift",
        &[
            ("book/index.html", &page("First")),
            ("book/first.html", &page("First")),
            ("book/404.html", &page("Lost")),
            (
                "book/print.html",
                &page("All<script>window.print()</script>"),
            ),
            ("book/macros/print.html", &page("Prints to the console")),
            (
                "book/old.html",
                r#"<html><meta http-equiv="refresh" content="0; URL=first.html"><p>Moved</p></html>"#,
            ),
            ("book/searchindex.json", r#"[{"a": "b"}]"#),
            ("book/css/general.css", "a {}"),
            ("book/.env.txt", "secret"),
            ("book/empty.md", ""),
        ],
    );
    desk.write(
        "book/manual.pdf",
        fs::read(in_project("tests/documents/pump-columns.pdf")).unwrap(),
    );
    let (code, report) = desk.run("build book --out book/tools/limpid");
    assert_eq!(
        (code, &report["documents"], paths(&report["refused"])),
        (1, &json!(2), vec!["empty.md", "manual.pdf"])
    );
    assert!(
        report["refused"][1]["finding"]["fix"]
            .as_str()
            .unwrap()
            .contains(
                "Install Node.js 20 or later. Or add it in the app, export the workspace as a pack"
            )
    );
    assert_eq!(
        paths(&report["skipped"]),
        [
            "404.html",
            "css/general.css",
            "old.html",
            "print.html",
            "searchindex.json",
            "index.html"
        ]
    );
    assert_eq!(
        desk.run("search book/tools/limpid console").1["hits"][0]["url"],
        "../../macros/print.html#top"
    );
    let (code, found) = desk.run("search book/tools/limpid sidebar");
    assert_eq!(
        (code, &found["findings"][0]["code"]),
        (1, &json!("no_match"))
    );
}

#[test]
fn the_settings_are_published_and_a_key_is_refused() {
    let settings = "title = 'A <b>'\nquestions = ['When?']\nbase_url = '/docs'\npage_urls = 'folder'\nexclude = ['drafts/']\n\
        fields = [{ name = 'sku', key = true }, { name = 'name', searchable = true }]\n[endpoint]\nmodel = 'm'\n";
    let parts = "sku,name,supplier\nA1,Gasket,Nordkai\nA2,Valve,Holm\n";
    let desk = Desk::new(
        "settings",
        &[
            ("docs/ferry.md", FERRY),
            ("docs/drafts/a.md", "Draft"),
            ("docs/parts.csv", parts),
        ],
    );
    for secret in [
        "base_url = 'https://x.org/v1'\napi_key = 'hunter2'",
        "base_url = 'https://x.org/v1?code=hunter2'",
        "base_url = 'https://me:hunter2@x.org/v1'",
        "base_url = 'https://x.org/sk-hunter2hunter2hunter2/v1'",
        "base_url = 'https://x.org/v1'\nheaders = { Authorization = 'Bearer hunter2' }",
    ] {
        desk.write("docs/limpid.toml", format!("{settings}{secret}"));
        let (code, report) = desk.run("build docs --out site");
        assert!(
            code == 2
                && report.to_string().contains("a key")
                && !report.to_string().contains("hunter2"),
            "{report}"
        );
        assert!(!desk.0.join("site").exists());
    }
    desk.write(
        "docs/limpid.toml",
        format!("{settings}base_url = 'https://x.org/v1'"),
    );
    assert_eq!(desk.run("build docs --out site").1["documents"], 3);
    let site = desk.files("site");
    assert!(String::from_utf8_lossy(&site["index.html"]).contains("<title>A &lt;b></title>"));
    let workspace = Workspace::from_elsewhere(
        &serde_json::from_slice::<Value>(&site["pack/pack.json"]).unwrap()["workspace"],
        String::new(),
    )
    .unwrap();
    assert_eq!(
        (
            &*workspace.suggestions[0].question,
            &*workspace.suggested_endpoint.unwrap().model
        ),
        ("When?", "m")
    );
    assert!(
        desk.run("search site noon").1["hits"][0]["url"]
            .as_str()
            .unwrap()
            .starts_with("/docs/ferry/#")
    );
    assert_eq!(
        desk.run("search site gasket").1["hits"][0]["documentId"],
        "parts.csv/A1"
    );
    assert_eq!(
        desk.run("search site nordkai").1["findings"][0]["code"],
        "field_not_searchable"
    );
}

#[test]
fn a_pack_is_published_without_its_conversations() {
    let library = block_on(crate::world::harbour().export(true)).unwrap();
    let mut workspace = json!(Workspace::new("mine".into(), "Harbour".into()));
    workspace["questions"] = json!({"version": 1, "questions": [{"text": "When is the museum closed?", "target": {"document": "museum"}}]});
    let pack = Pack {
        workspace,
        library,
        history: Some(b"private words"[..].into()),
    };
    let desk = Desk::new("pack", &[]);
    desk.write("harbour.limpid", pack.into_file().unwrap().concat());
    assert_eq!(
        desk.run("build harbour.limpid --out site").1["documents"],
        3
    );
    assert!(
        desk.files("site")
            .values()
            .all(|bytes| bytes != b"private words")
    );
    assert_eq!(
        desk.run("search site museum").1["hits"][0]["documentId"],
        "museum"
    );
    assert_eq!(desk.run("check site").1["summary"]["hits"], 1);
}

#[test]
fn a_check_fails_with_the_findings_of_what_it_missed() {
    let good = "[[questions]]\ntext = 'When does the ferry sail?'\ndocument = 'ferry.md'\n[[questions]]\ntext = 'What is 6 * 7?'\ntool = 'calculate'";
    let bad =
        json!({"version": 1, "questions": [{"text": "渡轮几点开？", "target": {"document": "ferry.md"}}]}).to_string();
    let desk = Desk::new(
        "check",
        &[
            ("docs/ferry.md", FERRY),
            ("good.toml", good),
            ("bad.json", &bad),
            ("none.toml", ""),
        ],
    );
    assert_eq!(
        [
            desk.run("check docs good.toml --strict").0,
            desk.run("check docs none.toml").0
        ],
        [0, 2]
    );
    let (code, report) = desk.run("check docs bad.json");
    assert_eq!(
        (code, &report["outcomes"][0]["findings"][0]["code"]),
        (1, &json!("language_mismatch"))
    );
}

#[test]
fn the_server_gives_out_the_site_and_nothing_else() {
    let desk = Desk::new(
        "serve",
        &[
            ("private.txt", "private"),
            ("web/.hidden", "private"),
            ("web/文 档/index.html", "page"),
        ],
    );
    #[cfg(unix)]
    std::os::unix::fs::symlink(desk.0.join("private.txt"), desk.0.join("web/link.txt")).unwrap();
    let mut server = desk
        .command("serve web --port 0")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let line = BufReader::new(server.stdout.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    let address = line.split('/').nth(2).unwrap();
    let get = |path: &str, host: &str| {
        let (mut stream, mut reply) = (TcpStream::connect(address)?, String::new());
        write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\n\r\n")?;
        stream.read_to_string(&mut reply).map(|_| reply)
    };
    let cases = [
        ("/?embed", address, "text/html"),
        ("/app-1/a.wasm", "localhost", "application/wasm"),
        ("/widget.js", address, "text/javascript"),
        ("/%E6%96%87%20%E6%A1%A3/", address, "\r\n\r\npage"),
        ("/app-1?a", address, "Location: ./app-1/?a"),
        ("/", "example.org", " 403 "),
        ("", address, " 400 "),
    ];
    let outside = [
        "/../private.txt",
        "/%2e%2e%2fprivate.txt",
        "/link.txt",
        "/.hidden",
        "/%",
        "/%00",
        "//",
    ];
    let cases = cases
        .into_iter()
        .chain(outside.map(|path| (path, address, " 404 ")));
    let replies: Vec<_> = cases
        .map(|(path, host, expected)| (path, get(path, host), expected))
        .collect();
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(address.starts_with("127.0.0.1:"));
    for (path, reply, expected) in replies {
        assert!(
            reply.as_ref().is_ok_and(|reply| reply.contains(expected)),
            "{path}: {reply:?}"
        );
    }
}
