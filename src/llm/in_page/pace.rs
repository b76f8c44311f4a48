//! How fast a model is on this device, by llama.cpp's own timings.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// In tokens: what Search first sends beyond its instructions, and a sentence in reply.
const USUAL_PROMPT: f64 = 130.0;
const USUAL_REPLY: f64 = 25.0;
/// The timing of fewer tokens is mostly that of starting.
const FEWEST_READ: f64 = 24.0;
const FEWEST_WRITTEN: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Processor {
    pub threads: u32,
    pub is_gpu: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pace {
    pub processor: Processor,
    /// In tokens a second.
    pub reading: f64,
    pub writing: f64,
}

impl Pace {
    /// From the last chunk of a reply, unless that was too short to tell.
    pub fn of(chunk: &Value, processor: Processor) -> Option<Self> {
        let timings = &chunk["timings"];
        let rate = |count: &str, time: &str, fewest: f64| {
            let tokens = timings[count].as_f64().filter(|&count| count >= fewest)?;
            let milliseconds = timings[time].as_f64().filter(|&time| time > 0.0)?;
            Some(1000.0 * tokens / milliseconds)
        };
        Some(Self {
            processor,
            reading: rate("prompt_n", "prompt_ms", FEWEST_READ)?,
            writing: rate("predicted_n", "predicted_ms", FEWEST_WRITTEN)?,
        })
    }

    /// Whether its threads write at less than half of one thread's share `before`. On busy cores they wait for each other.
    pub fn is_held_up(self, before: Self) -> bool {
        let are_comparable = !self.processor.is_gpu && !before.processor.is_gpu;
        let of_one = before.writing / f64::from(before.processor.threads);
        are_comparable && self.processor.threads > 1 && self.writing < of_one / 2.0
    }

    pub fn seconds_for_an_answer(self) -> u32 {
        self.seconds_after(USUAL_PROMPT)
    }

    /// Until the answer is there, if the chunk says how far the prompt has been read.
    pub fn seconds_left(self, chunk: &Value) -> Option<u32> {
        let progress = &chunk["prompt_progress"];
        let unread = progress["total"].as_f64()? - progress["processed"].as_f64()?;
        Some(self.seconds_after(unread))
    }

    fn seconds_after(self, unread: f64) -> u32 {
        (unread / self.reading + USUAL_REPLY / self.writing).ceil() as u32
    }
}
