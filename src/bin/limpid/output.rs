//! What the command prints, and how it ends. Results go to standard output and everything else to standard error.

use indicatif::{ProgressBar, ProgressStyle};
use limpid::base::{
    finding::{Code, Finding, Result},
    phrase::Phrase,
};
use serde_json::{Value, json};
use std::{fmt::Display, io::Write, path::Path, process::ExitCode};

pub const EXIT_CODES: &str = "Exit codes: 0 done; 1 nothing found, a check failed or something was refused; 2 the command could not be carried out.";

pub struct Report {
    pub text: String,
    pub json: Value,
    pub succeeded: bool,
}

pub type Outcome = Result<Report>;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    pub fn say(self, message: impl Display) {
        let _ = writeln!(std::io::stderr(), "{message}");
    }

    /// It is drawn only on a terminal.
    pub fn progress(self, label: &str, total: u64) -> ProgressBar {
        let style = ProgressStyle::with_template("{msg} {bar:30} {percent}% {eta}")
            .unwrap_or(ProgressStyle::default_bar());
        ProgressBar::new(total)
            .with_style(style)
            .with_message(label.to_owned())
            .with_finish(indicatif::ProgressFinish::AndClear)
    }

    pub fn finish(self, outcome: Outcome) -> ExitCode {
        // A reader that has stopped reading, such as `head`, is no failure.
        let print = |text: &dyn Display| drop(writeln!(std::io::stdout(), "{text}"));
        match outcome {
            Ok(Report {
                text,
                json,
                succeeded,
            }) => {
                print(if self.json { &json } else { &text });
                ExitCode::from(u8::from(!succeeded))
            }
            Err(error) => {
                if self.json {
                    print(&json!({"error": as_json(&error)}));
                }
                self.say(format!("error: {error}"));
                ExitCode::from(2)
            }
        }
    }
}

pub fn as_json(finding: &Finding) -> Value {
    json!({"code": finding.code, "message": finding.message.to_string(), "fix": finding.fix.as_ref().map(Phrase::to_string)})
}

/// The command speaks only English, so its own messages need no template.
pub fn failure(code: Code, cause: impl Display, remedy: impl Display) -> Finding {
    code.because(Phrase::verbatim(cause))
        .fix(Phrase::verbatim(remedy))
}

/// For `map_err` on anything done to `path`.
pub fn at(path: &Path) -> impl Fn(std::io::Error) -> Finding {
    move |error| {
        failure(
            Code::Unreadable,
            format!("{}: {error}.", path.display()),
            "Check the path, its permissions and the free space.",
        )
    }
}

/// Writes a file whole or not at all, with the folders above it.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let partial = path.with_added_extension(format!("{}.partial", std::process::id()));
    std::fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| std::fs::write(&partial, bytes))
        .and_then(|()| std::fs::rename(&partial, path))
        .map_err(at(path))
}
