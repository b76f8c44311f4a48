//! The engine's view of a folder.

use crate::output::{at, failure};
use futures::future::LocalBoxFuture;
use limpid::{
    base::{
        finding::{Code, Result},
        store::{Bytes, Host},
    },
    embed::LocalModel,
};
use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
};

/// A folder, read as a static host would serve it.
pub struct Disk(pub PathBuf);

impl Host for Disk {
    fn fetch<'a>(&'a self, url: &'a str, _: bool) -> LocalBoxFuture<'a, Result<Bytes>> {
        let path = self.0.join(url);
        Box::pin(async move {
            std::fs::read(&path)
                .map(Bytes::from)
                .map_err(|error| match error.kind() {
                    ErrorKind::NotFound => failure(
                        Code::NotFound,
                        format!("{} is missing.", path.display()),
                        "Check the path.",
                    ),
                    _ => at(&path)(error),
                })
        })
    }
}

/// Reads the folder that `limpid model` wrote, which must hold that kind of model.
pub fn open_model(folder: &Path, is_reranker: bool) -> Result<LocalModel> {
    let model = LocalModel::read(|file| {
        std::fs::read(folder.join(file)).map_err(|_| folder.join(file).display().to_string())
    })?;
    model.info.require_kind(is_reranker)?;
    Ok(model)
}
