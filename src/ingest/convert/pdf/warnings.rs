//! The pages that gave no text, or text that may be wrong.

use crate::{
    base::finding::{Code, Finding},
    ingest::{
        convert::{numbers, refusal},
        recognition,
    },
};

/// Pages of clean print had a confidence of 76 or more. Those below 75 had lost a sixth of their text or more.
pub const DOUBTFUL: f32 = 75.0;

/// Each is a list of page numbers.
#[derive(Default)]
pub struct Faults {
    pub broken: Vec<usize>,
    pub blank: Vec<usize>,
    /// A picture with a few words on it, such as a scanner's stamp.
    pub pictured: Vec<usize>,
    /// Those that could not be drawn for recognition.
    pub undrawn: Vec<usize>,
    pub unrecognised: Vec<usize>,
    pub doubtful: Vec<usize>,
    /// Those with tick boxes that are drawn.
    pub boxed: Vec<usize>,
}

fn better_scan(cause: crate::base::phrase::Phrase) -> Finding {
    Code::Unreadable.because(cause).fix(phrase!("Check that its language is chosen for text recognition, or scan it again, upright and at 200 dpi or more."))
}

impl Faults {
    /// Why a file gave no text at all.
    pub fn refusal(&self) -> Finding {
        match () {
            _ if !self.unrecognised.is_empty() => {
                better_scan(phrase!("No text was recognised in it."))
            }
            _ if !self.undrawn.is_empty() => refusal::damaged("OCR"),
            _ if !self.broken.is_empty() => self.warnings().swap_remove(0),
            _ => Code::Unreadable
                .because(phrase!("No page has any text. It is probably a scan."))
                .fix(recognition::remedy()),
        }
    }

    pub fn warnings(&self) -> Vec<Finding> {
        let recognise = |cause| Code::Unreadable.because(cause).fix(recognition::remedy());
        let mut warnings = Vec::new();
        if !self.broken.is_empty() {
            warnings.push(recognise(phrase!(
                "The text of these pages is damaged or in a font that cannot be decoded: {pages}.",
                pages = numbers(&self.broken)
            )));
        }
        if !self.blank.is_empty() {
            warnings.push(recognise(phrase!(
                "These pages have no text, and may be scans or blank: {pages}.",
                pages = numbers(&self.blank)
            )));
        }
        if !self.pictured.is_empty() {
            warnings.push(recognise(phrase!(
                "These pages are mostly a picture, and any words in it were not read: {pages}.",
                pages = numbers(&self.pictured)
            )));
        }
        if !self.undrawn.is_empty() {
            let cause = phrase!(
                "These pages are damaged, and could not be drawn for recognition: {pages}.",
                pages = numbers(&self.undrawn)
            );
            warnings.push(Code::Unreadable.because(cause).fix(phrase!(
                "Download it again, or open it in the program that made it and save a new copy."
            )));
        }
        if !self.unrecognised.is_empty() {
            warnings.push(better_scan(phrase!(
                "No text was recognised on these pages, which may be blank: {pages}.",
                pages = numbers(&self.unrecognised)
            )));
        }
        if !self.doubtful.is_empty() {
            warnings.push(better_scan(phrase!("The text recognised on these pages is doubtful, so compare it with the original: {pages}.", pages = numbers(&self.doubtful))));
        }
        if !self.boxed.is_empty() {
            let cause = phrase!(
                "These pages seem to have drawn tick boxes, and the text does not say which are ticked: {pages}.",
                pages = numbers(&self.boxed)
            );
            warnings.push(Code::Unreadable.because(cause).fix(phrase!(
                "Look at the original page, or add the file that it was printed from."
            )));
        }
        warnings
    }
}
