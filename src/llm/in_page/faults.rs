//! Why a model cannot be fetched or run here, and what to do about it.

use super::MOST_BYTES;
use crate::{
    base::{
        finding::{Code, Finding},
        phrase::{Phrase, shortened},
    },
    http::{Failure, Retry},
};

const MEGABYTE: u64 = 1_000_000;

/// Whether a download that failed so may well go on later.
pub fn is_passing(fault: &Finding) -> bool {
    matches!(
        fault.code,
        Code::Unreachable | Code::ServerError | Code::StorageUnavailable
    )
}

fn get_it_again() -> Phrase {
    phrase!("Get the file again from its publisher, or choose another model.")
}

fn choose_a_chat_model() -> Phrase {
    phrase!("Choose the .gguf file of a chat or instruct model.")
}

fn choose_a_smaller() -> Phrase {
    phrase!("Choose a smaller model, or use a server.")
}

pub fn not_gguf() -> Finding {
    Code::Damaged
        .because(phrase!("This is not a GGUF file."))
        .fix(choose_a_chat_model())
}

pub fn not_for_chat() -> Finding {
    Code::InvalidInput
        .because(phrase!("This model has no chat template."))
        .fix(choose_a_chat_model())
}

pub fn damaged(detail: &str) -> Finding {
    Code::Damaged
        .because(phrase!(
            "The model’s file is damaged ({detail}).",
            detail = detail
        ))
        .fix(get_it_again())
}

pub fn cut(bytes: u64) -> Finding {
    Code::Damaged
        .because(phrase!(
            "The model’s file is cut short: it ends after {size} MB.",
            size = bytes.div_ceil(MEGABYTE)
        ))
        .fix(get_it_again())
}

pub fn split(files: u64) -> Finding {
    Code::InvalidInput
        .because(phrase!(
            "This is one of the {count} files of a split model.",
            count = files
        ))
        .fix(phrase!("Join them with llama-gguf-split --merge."))
}

pub fn too_large(bytes: u64) -> Finding {
    Code::LimitExceeded
        .because(phrase!(
            "The model takes {size} MB, and a page can run {limit} at most.",
            size = bytes / MEGABYTE,
            limit = MOST_BYTES / MEGABYTE
        ))
        .fix(choose_a_smaller())
}

pub fn no_room() -> Finding {
    Code::StorageFull
        .because(phrase!("The browser has no room left for the model."))
        .fix(phrase!(
            "Free some disk space, leave private browsing, or choose a smaller model."
        ))
}

pub fn unreachable(origin: &str) -> Finding {
    Code::Unreachable
        .because(phrase!(
            "The model could not be fetched from {origin}.",
            origin = origin
        ))
        .fix(phrase!(
            "Try again while online. Another site must allow this page (CORS)."
        ))
}

pub fn refused(origin: &str, status: u16) -> Finding {
    let code = match status {
        404 | 410 => Code::NotFound,
        _ => Code::ServerError,
    };
    code.because(phrase!(
        "{origin} did not give the model ({status}).",
        origin = origin,
        status = status
    ))
    .fix(phrase!(
        "Check the address. If it needs a login, save the file and choose it from the disk."
    ))
}

pub fn not_here() -> Finding {
    Code::ConfigMissing
        .because(phrase!("The model is not yet all on this device."))
        .fix(phrase!(
            "Let its download finish, or resume it, and ask again."
        ))
}

pub fn file_gone() -> Finding {
    Code::Unreadable
        .because(phrase!("The model’s file was not copied to the end."))
        .fix(phrase!("Choose the file again in Settings."))
}

fn no_memory(cause: Phrase) -> Finding {
    Code::LimitExceeded.because(cause).fix(phrase!(
        "Close other tabs and programs, or choose a smaller model."
    ))
}

pub fn tab_killed() -> Finding {
    no_memory(phrase!(
        "The browser ended this page while the model ran, most likely for lack of memory."
    ))
}

pub fn stalled() -> Finding {
    Code::WorkerFailed
        .because(phrase!("The model’s engine did not start."))
        .fix(phrase!(
            "Close the developer tools, if they are open, and reload the page."
        ))
}

/// What the engine means by `error`, which it threw after it had logged `log`.
pub fn of_engine(error: &str, log: &str) -> Failure {
    let words = format!("{log}\n{error}").to_lowercase();
    let line_with = |cues: &[&str]| {
        let mut lines = words.lines();
        let line = lines.find(|line| cues.iter().any(|cue| line.contains(cue)))?;
        Some(shortened(line.trim(), 200))
    };
    if line_with(&["context size", "context length"]).is_some() {
        let finding = Code::LimitExceeded
            .because(phrase!("The request is too long for this model."))
            .fix(phrase!("Ask a shorter question, or use a server."));
        let retry = Retry::Smaller {
            context: None,
            budget: None,
        };
        return Failure { finding, retry };
    }
    let for_memory = ["alloc", "out of memory", "enlarge memory", "grow"];
    let for_browser = ["compileerror", "linkerror", "referenceerror", "not support"];
    let finding = if let Some(line) = line_with(&["unknown model arch", "unknown pre-tokenizer"]) {
        Code::InvalidInput
            .because(phrase!(
                "Limpid cannot run this kind of model ({detail}).",
                detail = line
            ))
            .fix(phrase!("Choose another model, or use a server."))
    } else if line_with(&for_memory).is_some() {
        no_memory(phrase!("This device has too little memory for the model."))
    } else if let Some(line) = line_with(&["error loading model", "gguf_", "file read failed"]) {
        damaged(&line)
    } else if let Some(line) = line_with(&for_browser) {
        Code::WorkerFailed
            .because(phrase!(
                "This browser cannot run a language model ({detail}).",
                detail = line
            ))
            .fix(phrase!("Update the browser, or use a server."))
    } else {
        let first = log.lines().next().unwrap_or(error);
        Code::WorkerFailed
            .because(phrase!(
                "The model stopped ({detail}).",
                detail = shortened(first.trim(), 200)
            ))
            .fix(phrase!("Ask again, or choose another model."))
    };
    finding.into()
}
