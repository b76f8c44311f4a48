//! Finds the app's web files, or builds them from the sources that the command carries.

use crate::{
    hub::cache,
    output::{Output, at, failure, write_file},
};
use limpid::{
    base::finding::{Code, Result},
    publish::layout::PAGE,
};
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};
use xxhash_rust::xxh3::Xxh3;

/// Each path with its content. `build.rs` leaves it empty for a debug build in a checkout.
static SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

pub fn files(named: Option<&Path>, output: Output) -> Result<PathBuf> {
    let is_ready =
        |folder: &PathBuf| folder.join(PAGE).is_file() && folder.join("widget.js").is_file();
    // The archive has them beside the command, which may be reached through a link.
    let beside = env::current_exe()
        .and_then(fs::canonicalize)
        .map(|command| command.with_file_name("web"));
    let folder = match (named, beside.ok().filter(is_ready)) {
        (Some(named), _) => named.to_owned(),
        (None, Some(beside)) => beside,
        (None, None) if SOURCES.is_empty() => Path::new(env!("CARGO_MANIFEST_DIR")).join("dist"),
        (None, None) => built(output)?,
    };
    Some(folder.clone()).filter(is_ready).ok_or_else(|| {
        let cause = format!("Limpid’s web files are not in {}.", folder.display());
        failure(
            Code::NotFound,
            cause,
            "Give --web the archive’s web folder, or the dist folder that ./dev build writes.",
        )
    })
}

fn built(output: Output) -> Result<PathBuf> {
    let mut hash = Xxh3::new();
    for bytes in SOURCES
        .iter()
        .flat_map(|&(path, bytes)| [path.as_bytes(), bytes])
    {
        hash.update(bytes);
    }
    let folder = cache().join(format!("web-{:016x}", hash.digest()));
    if folder.is_dir() {
        return Ok(folder);
    }
    output.say(format!(
        "Building Limpid’s web files into {}. This happens once, needs the network and takes several minutes; --web DIR uses ready ones.",
        folder.display()
    ));
    // Two first uses at once take turns, and the second finds the work done.
    let lock = folder.with_extension("lock");
    let turn = fs::create_dir_all(cache())
        .and_then(|()| fs::File::create(&lock))
        .map_err(at(&lock))?;
    turn.lock().map_err(at(&lock))?;
    if folder.is_dir() {
        return Ok(folder);
    }

    let sources = folder.with_extension("sources");
    SOURCES
        .iter()
        .try_for_each(|(path, bytes)| write_file(&sources.join(path), bytes))?;
    let mut build = Command::new("bash");
    build
        .args(["./dev", "build", "--no-model"])
        .current_dir(&sources)
        .stdin(Stdio::null())
        .stdout(std::io::stderr());
    let why = match build
        .env(
            "LIMPID_CACHE",
            std::path::absolute(cache()).map_err(at(&folder))?,
        )
        .status()
    {
        Ok(status) if status.success() => {
            fs::rename(sources.join("dist"), &folder).map_err(at(&folder))?;
            let _ = fs::remove_dir_all(&sources);
            return Ok(folder);
        }
        Ok(status) => status.to_string(),
        Err(error) => format!("bash: {error}"),
    };
    let remedy = "Mend what is reported above and run this again, or give --web the web folder of Limpid’s archive.";
    Err(failure(
        Code::ConfigMissing,
        format!("The web files could not be built ({why})."),
        remedy,
    ))
}
