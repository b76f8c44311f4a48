//! What a reader of a file sees and its text lacks, for the import's report.

use super::{
    Converted,
    blocks::{self, Block},
    written,
};
use crate::base::finding::{Code, Finding, Result};

#[derive(Default)]
pub struct Losses {
    /// Those with no description, but for icons and logos.
    pub pictures: usize,
    /// Embedded files, equations of the old editor, and charts of a kind that is not read.
    pub objects: usize,
}

impl Losses {
    /// Whether a picture of this size, in centimetres, is likely to hold something to read.
    pub fn is_large(width: f64, height: f64) -> bool {
        width >= 6.0 && height >= 3.0
    }

    pub fn warnings(&self, text: &str) -> Vec<Finding> {
        let mut warnings = Vec::new();
        if self.pictures > 0 {
            let cause = phrase!(
                "It has {count|picture|pictures} with no description. Words in pictures were not read.",
                count = self.pictures
            );
            let fix = phrase!(
                "If they matter, give each a description (alt text), or add it as a file of its own."
            );
            warnings.push(Code::Unreadable.because(cause).fix(fix));
        }
        if self.objects > 0 {
            let cause = phrase!(
                "It has {count|embedded object|embedded objects} that could not be read, such as an old equation or another file.",
                count = self.objects
            );
            let fix = phrase!("Save it as PDF, which shows them as text, and add that.");
            warnings.push(Code::Unreadable.because(cause).fix(fix));
        }
        warnings.extend(unknown_signs(text));
        warnings
    }

    pub fn document(
        &self,
        path: &str,
        title: Option<String>,
        content: &[Block],
    ) -> Result<Converted> {
        let mut text = String::new();
        blocks::write(content, &mut text);
        let warnings = self.warnings(&text);
        Ok(Converted::one(written(path, title, text)?, warnings))
    }
}

pub fn unknown_signs(text: &str) -> Option<Finding> {
    let count = text.matches(char::REPLACEMENT_CHARACTER).count();
    (count > 0).then(|| {
        Code::Unreadable
            .because(phrase!(
                "It has {count|sign|signs} that could not be read, shown as �.",
                count = count
            ))
            .fix(phrase!(
                "If they matter, type them in an ordinary font and add the file again."
            ))
    })
}
