//! Writes the filter of English words. For wasm, keeps the relocations that `.dev/bindgen` needs in order to split a
//! program. For the command, lists the sources that it carries so that it can build the web files away from the checkout.

#[path = "../src/search/real_words/filter.rs"]
mod filter;

use std::{env, fs, io, path::Path};

const SOURCES: [&str; 10] = [
    ".cargo",
    ".dev",
    "Cargo.lock",
    "Cargo.toml",
    "benches/claims.rs",
    "benches/hybrid.rs",
    "dev",
    "index.html",
    "public",
    "src",
];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=.dev/build.rs");
    let variable = |name| env::var(name).unwrap_or_default();
    fs::write(
        Path::new(&variable("OUT_DIR")).join("real-words.bin"),
        real_words(),
    )?;
    if variable("CARGO_CFG_TARGET_ARCH") == "wasm32" {
        for program in ["app", "search_worker", "widget_worker"] {
            println!("cargo::rustc-link-arg-bin={program}=--emit-relocs");
        }
        return Ok(());
    }
    // A debug build in a checkout carries none, or each edit of a style sheet would compile the engine again.
    let is_for_elsewhere = variable("PROFILE") == "release" || Path::new(".cargo-ok").exists();
    let mut paths = Vec::new();
    for source in SOURCES.into_iter().filter(|_| is_for_elsewhere) {
        println!("cargo::rerun-if-changed={source}");
        list(source.to_owned(), &mut paths)?;
    }
    paths.sort();
    let entry = |path| {
        format!(
            "({path:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))),\n"
        )
    };
    let entries: String = paths.iter().map(entry).collect();
    fs::write(
        Path::new(&variable("OUT_DIR")).join("sources.rs"),
        format!("&[{entries}]"),
    )
}

fn real_words() -> Vec<u8> {
    let mut bytes = vec![0; filter::BYTES];
    // No shorter word is ever respelt.
    let words = random_word::all(random_word::Lang::En)
        .iter()
        .filter(|word| word.len() >= 4);
    for (byte, mask) in words.flat_map(|word| filter::bits(word)) {
        bytes[byte] |= mask;
    }
    bytes
}

fn list(path: String, paths: &mut Vec<String>) -> io::Result<()> {
    if Path::new(&path).is_file() {
        paths.push(path);
        return Ok(());
    }
    // What is installed or compiled there is no source.
    if path.ends_with("/node_modules") || path.ends_with("/target") {
        return Ok(());
    }
    fs::read_dir(&path)?.try_for_each(|entry| {
        list(
            format!("{path}/{}", entry?.file_name().to_string_lossy()),
            paths,
        )
    })
}
