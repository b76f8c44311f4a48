//! What a command tells of the files that it read.

use crate::output::{Output, as_json};
use limpid::{base::finding::Finding, publish::sift::Skip};
use serde_json::{Value, json};

/// What became of the files that gave no document, or gave one with a warning.
#[derive(Default)]
pub struct Remarks {
    pub refused: Vec<(String, Finding)>,
    pub warnings: Vec<(String, Finding)>,
    pub skipped: Vec<(String, Skip)>,
}

impl Remarks {
    pub fn append(&mut self, mut more: Self) {
        self.refused.append(&mut more.refused);
        self.warnings.append(&mut more.warnings);
        self.skipped.append(&mut more.skipped);
    }

    pub fn tell(&self, output: Output) {
        for (label, list) in [("warning", &self.warnings), ("refused", &self.refused)] {
            for (path, finding) in list.iter() {
                output.say(format!("{label}: {path}: {finding}"));
            }
        }
    }

    pub fn summary(&self) -> String {
        let refused = self.refused.len();
        let skipped = self.skipped.len();
        format!(
            "{refused} refused; {skipped} skipped as assets, redirects or generated pages (--json lists them)."
        )
    }

    /// Adds its lists to a report's JSON.
    pub fn added_to(&self, mut report: Value) -> Value {
        let listed = |list: &[(String, Finding)]| {
            list.iter()
                .map(|(path, finding)| json!({"path": path, "finding": as_json(finding)}))
                .collect()
        };
        (report["refused"], report["warnings"]) = (listed(&self.refused), listed(&self.warnings));
        report["skipped"] = self
            .skipped
            .iter()
            .map(|(path, why)| json!({"path": path, "why": why}))
            .collect();
        report
    }
}
