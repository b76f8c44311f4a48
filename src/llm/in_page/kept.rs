//! The models that this device has, whole or in part.

use super::{Pace, hosted::MANIFEST};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        phrase::{free_name, shortened},
        preferences::{Lifetime, Preferences},
    },
    http::{Url, origin_of},
    library::PartId,
};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use std::rc::Rc;

const LIST: &str = "page-models";
const ON_DISK: &str = "file:";

/// It is stored, so members may be added but never changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ModelFile {
    /// No other on this device has it.
    pub name: String,
    /// Of a GGUF file, or of a folder of parts, which ends in a slash.
    pub url: String,
    pub licence: Option<String>,
    /// 0 while it is not known.
    pub bytes: u64,
    pub parts: Vec<PartId>,
    /// Set once all of it is here and has been checked.
    pub traits: Option<Traits>,
    pub pace: Option<Pace>,
    pub is_paused: bool,
    /// Why it is not here. With one, it is fetched again only when the user says so.
    pub fault: Option<Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Traits {
    /// Whether its chat template has a place for tools.
    pub has_tools: bool,
    /// What it is started with.
    pub context_tokens: usize,
}

pub(super) fn name_of(file_name: &str) -> String {
    let stem = file_name.strip_suffix(".gguf").unwrap_or(file_name);
    shortened(stem, 80)
}

impl ModelFile {
    /// All that is known of the model at an address before anything is fetched.
    pub fn at(url: &str) -> Result<Self> {
        let parsed = origin_of(url).and(Url::parse(url)).ok_or_else(|| {
            Code::InvalidInput
                .because(phrase!(
                    "The model’s address is not a plain http or https address."
                ))
                .fix(phrase!("Give the address of a .gguf file."))
        })?;
        let last = parsed.path.rsplit('/').next().unwrap_or_default();
        let url = match parsed.path.strip_suffix(MANIFEST) {
            Some(folder) if last == MANIFEST => format!("{}{folder}", parsed.origin),
            // What people copy from Hugging Face is mostly the file's page.
            _ if parsed.origin == "https://huggingface.co" => {
                url.replacen("/blob/", "/resolve/", 1)
            }
            _ => url.to_owned(),
        };
        Ok(Self {
            name: name_of(&percent_decode_str(last).decode_utf8_lossy()),
            url,
            ..Self::default()
        })
    }

    pub fn on_disk(file_name: &str, bytes: u64) -> Self {
        Self {
            name: name_of(file_name),
            url: format!("{ON_DISK}{file_name}"),
            bytes,
            ..Self::default()
        }
    }

    pub fn is_from_disk(&self) -> bool {
        self.url.starts_with(ON_DISK)
    }

    pub fn is_in_parts(&self) -> bool {
        self.url.ends_with('/')
    }
}

pub struct KeptModels(pub Rc<dyn Preferences>);

impl KeptModels {
    pub fn all(&self) -> Vec<ModelFile> {
        self.0.get(Lifetime::Device, LIST).unwrap_or_default()
    }

    pub fn named(&self, name: &str) -> Option<ModelFile> {
        self.all().into_iter().find(|file| file.name == name)
    }

    /// The entry for the same file, if there is one. A site may have put another model in its folder since.
    pub fn like(&self, new: &ModelFile) -> Option<ModelFile> {
        let is_same = |known: &ModelFile| {
            known.url == new.url && (new.parts.is_empty() || known.parts == new.parts)
        };
        self.all().into_iter().rfind(is_same)
    }

    /// Returns the name of its entry, which may have been there already.
    pub fn add(&self, mut new: ModelFile) -> String {
        if let Some(known) = self.like(&new) {
            return known.name;
        }
        let mut all = self.all();
        new.name = free_name(&new.name, &|name| {
            all.iter().any(|known| known.name == name)
        });
        let name = new.name.clone();
        all.push(new);
        self.0.set(Lifetime::Device, LIST, Some(&all));
        name
    }

    /// Does nothing to one that has been removed.
    pub fn change(&self, name: &str, change: &dyn Fn(&mut ModelFile)) {
        let mut all = self.all();
        all.iter_mut()
            .filter(|file| file.name == name)
            .for_each(change);
        self.0.set(Lifetime::Device, LIST, Some(&all));
    }

    pub fn remove(&self, name: &str) {
        let mut all = self.all();
        all.retain(|file| file.name != name);
        self.0.set(Lifetime::Device, LIST, Some(&all));
    }
}
