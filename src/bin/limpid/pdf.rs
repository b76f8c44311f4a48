//! Reads PDFs with the app's own pdf.js code, under Node.

use crate::{
    assets,
    output::{Output, failure},
};
use limpid::{
    base::finding::{Code, Finding, Result},
    ingest::convert::{Converted, pdf},
};
use std::{
    fs,
    io::{Read, Write},
    path::PathBuf,
    process::{Command, Stdio},
    sync::{OnceLock, mpsc},
    thread,
    time::Duration,
};

const OLDEST_NODE: u32 = 20;
/// As in the app, a reader that takes longer than this, and as long again for each 10 MB, is taken to be stuck.
const PATIENCE_SECONDS: u64 = 300;

pub struct PdfReader {
    web: Option<PathBuf>,
    output: Output,
    /// Looked for at the first PDF, since the web files may have to be built.
    script: OnceLock<Result<PathBuf>>,
}

fn needs_node(cause: &str) -> Finding {
    let remedy = format!(
        "Install Node.js {OLDEST_NODE} or later. Or add it in the app, export the workspace as a pack, and give that .limpid file to this command."
    );
    failure(
        Code::Unreadable,
        format!("It is a PDF, which the command reads with Node.js, and {cause}."),
        remedy,
    )
}

impl PdfReader {
    pub fn new(web: Option<PathBuf>, output: Output) -> Self {
        Self {
            web,
            output,
            script: OnceLock::new(),
        }
    }

    fn find_script(&self) -> Result<PathBuf> {
        let answer = Command::new("node")
            .arg("--version")
            .output()
            .map_err(|_| needs_node("that is not installed"))?;
        let version = String::from_utf8_lossy(&answer.stdout);
        let major = version
            .trim_start_matches('v')
            .split('.')
            .next()
            .and_then(|major| major.parse().ok());
        if major < Some(OLDEST_NODE) {
            return Err(needs_node(&format!("{} is too old", version.trim())));
        }
        let web = assets::files(self.web.as_deref(), self.output)?;
        let mut scripts = fs::read_dir(&web)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path().join("pdf-node.js"));
        scripts.find(|script| script.is_file()).ok_or_else(|| {
            let cause = format!("The web files in {} have no reader of PDFs.", web.display());
            failure(
                Code::NotFound,
                cause,
                "Give --web the web files of this version of Limpid.",
            )
        })
    }

    pub fn read(&self, path: &str, bytes: &[u8]) -> Result<Converted> {
        let script = self.script.get_or_init(|| self.find_script()).clone()?;
        let stopped = |why: String| {
            failure(
                Code::Unreadable,
                format!("Node.js could not read it ({why})."),
                "Save it again in its own program, or split it into smaller files.",
            )
        };
        let mut node = Command::new("node")
            .arg(std::path::absolute(&script).unwrap_or(script))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|error| stopped(error.to_string()))?;
        let pipes = node.stdin.take().zip(node.stdout.take());
        let patience =
            Duration::from_secs(PATIENCE_SECONDS * (1 + bytes.len() as u64 / 10_000_000));
        let (sender, receiver) = mpsc::channel();
        let reading = thread::scope(|scope| {
            scope.spawn(move || {
                let (mut input, mut output) = pipes?;
                let mut reading = String::new();
                input.write_all(bytes).ok()?;
                drop(input);
                output.read_to_string(&mut reading).ok()?;
                sender.send(reading).ok()
            });
            let reading = receiver.recv_timeout(patience);
            if reading.is_err() {
                _ = node.kill();
            }
            reading
        });
        match (reading, node.wait()) {
            (Ok(reading), Ok(status)) if status.success() => pdf::document(path, &reading),
            (Err(mpsc::RecvTimeoutError::Timeout), _) => Err(stopped(format!(
                "it took more than {} seconds",
                patience.as_secs()
            ))),
            (_, status) => Err(stopped(
                status.map_or_else(|error| error.to_string(), |status| status.to_string()),
            )),
        }
    }
}
