//! A model's published files: from a folder, or from Hugging Face through a cache.

use crate::output::{Output, at, failure, write_file};
use limpid::base::finding::{Code, Result};
use serde_json::Value;
use std::{env, io::Read, path::PathBuf};

/// The folder that `./dev` uses too.
pub fn cache() -> PathBuf {
    let variable = |name| {
        env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let shared = || variable("XDG_CACHE_HOME").or(env::home_dir().map(|home| home.join(".cache")));
    variable("LIMPID_CACHE")
        .unwrap_or_else(|| shared().unwrap_or_else(env::temp_dir).join("limpid"))
}

pub struct ModelFiles {
    folder: PathBuf,
    /// Its name on the hub, unless it is a local folder.
    remote: Option<String>,
    output: Output,
}

impl ModelFiles {
    pub fn new(source: &str, output: Output) -> Result<Self> {
        if PathBuf::from(source).is_dir() {
            return Ok(Self {
                folder: source.into(),
                remote: None,
                output,
            });
        }
        let is_name = |part: &str| {
            part.starts_with(|first: char| first.is_ascii_alphanumeric())
                && part
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        };
        if !source
            .split_once('/')
            .is_some_and(|(owner, name)| is_name(owner) && is_name(name))
        {
            let cause = format!("“{source}” is neither a folder nor the name of a model.");
            return Err(failure(
                Code::InvalidInput,
                cause,
                "Name a folder, or a model on Hugging Face as OWNER/NAME.",
            ));
        }
        Ok(Self {
            folder: cache().join("hub").join(source),
            remote: Some(source.to_owned()),
            output,
        })
    }

    pub fn bytes(&self, file: &str) -> Result<Vec<u8>> {
        let path = self.folder.join(file);
        match &self.remote {
            _ if path.exists() => std::fs::read(&path).map_err(at(&path)),
            Some(name) => self
                .download(name, file)
                .and_then(|bytes| write_file(&path, &bytes).map(|()| bytes)),
            None => Err(failure(
                Code::NotFound,
                format!("{} is missing.", path.display()),
                NEEDED,
            )),
        }
    }

    pub fn json(&self, file: &str) -> Result<Value> {
        serde_json::from_slice(&self.bytes(file)?).map_err(|error| {
            let cause = format!(
                "{} is not JSON ({error}).",
                self.folder.join(file).display()
            );
            failure(Code::Damaged, cause, "Delete it and fetch it again.")
        })
    }

    /// `null` if the model has no such file.
    pub fn optional_json(&self, file: &str) -> Result<Value> {
        self.json(file).or_else(|error| {
            if error.code == Code::NotFound {
                Ok(Value::Null)
            } else {
                Err(error)
            }
        })
    }

    fn download(&self, name: &str, file: &str) -> Result<Vec<u8>> {
        let hub = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned());
        let url = format!("{}/{name}/resolve/main/{file}", hub.trim_end_matches('/'));
        let unreachable = |error: &dyn std::fmt::Display| {
            let remedy = "Check the network, set HF_ENDPOINT to a mirror, or name a folder that holds the model.";
            failure(
                Code::Unreachable,
                format!("{url} could not be downloaded ({error})."),
                remedy,
            )
        };
        self.output.say(format!("Downloading {name}/{file}"));
        let mut response = limpid::native::agent()
            .get(&url)
            .call()
            .map_err(|error| unreachable(&error))?;
        match response.status().as_u16() {
            200 => {}
            status @ (401 | 403 | 404) => {
                return Err(failure(
                    Code::NotFound,
                    format!("{url} is not there or not public ({status})."),
                    NEEDED,
                ));
            }
            status => return Err(unreachable(&status)),
        }
        let progress = self
            .output
            .progress(file, response.body().content_length().unwrap_or(0));
        let mut bytes = Vec::new();
        progress
            .wrap_read(response.body_mut().as_reader())
            .read_to_end(&mut bytes)
            .map_err(|error| unreachable(&error))?;
        Ok(bytes)
    }
}

const NEEDED: &str =
    "Check the name. A model needs config.json, tokenizer.json and model.safetensors.";
