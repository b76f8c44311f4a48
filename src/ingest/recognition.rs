//! Which files and pages text recognition (OCR) can help with.

use crate::base::{finding::Finding, phrase::Phrase};

/// Tesseract's codes of the languages that a site has data for.
pub const LANGUAGES: [&str; 3] = ["eng", "chi_sim", "chi_tra"];

pub(super) fn remedy() -> Phrase {
    phrase!("Text recognition (OCR) can read it. The app’s Library offers that.")
}

/// Whether a refusal or a warning is one that recognition would mend.
pub fn would_mend(finding: &Finding) -> bool {
    finding.fix == Some(remedy())
}
