//! A run as a file, with the runs before it, that can be stepped through with no model.

use super::{Event, Run};
use crate::base::{
    finding::{Code, Finding, Result},
    json, limits,
    phrase::shortened,
};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const FORMAT: &str = "limpid-run";
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    format: String,
    version: u32,
    pub history: Vec<Arc<Run>>,
    pub run: Run,
}

impl Replay {
    pub fn new(run: &Run, history: &[Arc<Run>]) -> Self {
        let history = history
            .iter()
            .map(|earlier| Arc::new(without_secrets(earlier)))
            .collect();
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            history,
            run: without_secrets(run),
        }
    }

    pub fn write(&self) -> String {
        json::write(self)
    }

    pub fn read(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: String,
            version: u32,
        }
        if bytes.len() > limits::FILE_BYTES {
            return Err(limits::file_too_large());
        }
        let text = str::from_utf8(bytes)
            .unwrap_or_default()
            .trim_start_matches('\u{feff}');
        match json::parse::<Header>(text) {
            Ok(header) if header.format == FORMAT && header.version > VERSION => {
                return Err(Finding::newer_version());
            }
            Ok(header) if header.format == FORMAT => {}
            Err(error) if text.contains(FORMAT) => return Err(damaged(&error.to_string())),
            _ => {
                return Err(Code::InvalidInput
                    .because(phrase!("This file is not an exported run."))
                    .fix(phrase!("Choose a file that was exported from a trace.")));
            }
        }
        let replay: Self = json::parse(text).map_err(|error| damaged(&error.to_string()))?;
        replay
            .history
            .iter()
            .map(|earlier| &**earlier)
            .chain([&replay.run])
            .try_for_each(check)?;
        Ok(replay)
    }
}

impl Run {
    /// The run as it stood after its first `events` events, of which there is always one.
    pub fn after(&self, events: usize) -> Self {
        let mut run = self.clone();
        run.events.truncate(events.max(1));
        run
    }
}

/// A log should hold no key to begin with, but this copy leaves the machine.
fn without_secrets(run: &Run) -> Run {
    let mut run = run.clone();
    if let Some(Event::RunStarted(setup)) = run.events.first_mut().map(|logged| &mut logged.event) {
        setup.endpoint = setup
            .endpoint
            .as_ref()
            .map(|endpoint| endpoint.without_secrets());
    }
    run
}

fn check(run: &Run) -> Result<()> {
    if run.is_from_newer_version() {
        return Err(Finding::newer_version());
    }
    if !matches!(
        run.events.first().map(|logged| &logged.event),
        Some(Event::RunStarted(_))
    ) {
        return Err(damaged("run_started"));
    }
    // The page cuts passages at their marks.
    for (_, hit) in run.passages() {
        let is_inside = hit
            .marks
            .iter()
            .all(|mark| hit.passage.text.get(mark.clone()).is_some());
        if !is_inside || hit.marks.windows(2).any(|pair| pair[0].end > pair[1].start) {
            return Err(damaged("marks"));
        }
    }
    Ok(())
}

fn damaged(detail: &str) -> Finding {
    Code::Damaged
        .because(phrase!(
            "The exported run is damaged ({detail}).",
            detail = shortened(detail, 200)
        ))
        .fix(phrase!("Export it again."))
}
