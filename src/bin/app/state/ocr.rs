//! Whether text is recognised in scans (OCR), and in which languages. It belongs to the device.

use super::{app, device::preferences, offline};
use leptos::prelude::*;
use limpid::{
    base::{finding::Result, preferences::Lifetime},
    ingest::recognition::LANGUAGES,
};

const NAME: &str = "ocr";
/// The groups of files, for the engine and for each of [`LANGUAGES`].
const ENGINE: &str = "ocr";
const DATA: [&str; 3] = ["ocr-eng", "ocr-chi_sim", "ocr-chi_tra"];

/// None while it is off.
pub fn languages() -> Vec<String> {
    let mut chosen: Vec<String> = preferences()
        .get(Lifetime::Device, NAME)
        .unwrap_or_default();
    chosen.retain(|code| LANGUAGES.contains(&code.as_str()));
    chosen
}

/// The groups of files that recognising these languages needs.
pub fn groups(languages: &[String]) -> Vec<&'static str> {
    let is_chosen = |(code, _): &(&str, &str)| languages.iter().any(|chosen| chosen == code);
    let mut groups: Vec<_> = LANGUAGES
        .into_iter()
        .zip(DATA)
        .filter(is_chosen)
        .map(|(_, group)| group)
        .collect();
    if !groups.is_empty() {
        groups.extend([ENGINE, offline::PDF, offline::CONVERTER]);
    }
    groups
}

pub fn is_own_group(group: &str) -> bool {
    group.starts_with(ENGINE)
}

/// How many bytes are still to be fetched for these languages.
pub async fn download_size(languages: &[String]) -> Result<u64> {
    let needed = groups(languages);
    let all = offline::all_groups().await?;
    let missing = all
        .iter()
        .filter(|(name, _, is_kept)| !is_kept && needed.contains(&name.as_str()));
    Ok(missing.map(|(_, bytes, _)| bytes).sum())
}

/// Starts to fetch and keep what it needs.
pub fn choose(languages: Vec<String>) {
    preferences().set(
        Lifetime::Device,
        NAME,
        Some(&languages).filter(|chosen| !chosen.is_empty()),
    );
    groups(&languages).into_iter().for_each(offline::uses);
    app().cached.notify();
}
