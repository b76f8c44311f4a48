//! What the page may ask of an embedding worker, and where a model is kept once it has been fetched.

use super::{Database, download};
use crate::{
    base::{
        finding::{Code, Result},
        store::{Bytes, Commit, Store},
    },
    embed::{MODEL_FILE, ModelInfo, ModelPart},
};
use serde::{Deserialize, Serialize};
use std::rc::Rc;

#[derive(Serialize, Deserialize)]
pub enum Call {
    /// Fetches one part into storage, so that the page can show progress.
    Fetch(ModelFolder, ModelPart),
    Load(ModelFolder, ModelInfo),
    Query(String),
    /// Returns a vector for each window.
    Passage(String),
    /// Returns a logit for each text.
    Rerank {
        question: String,
        texts: Vec<String>,
    },
}

/// A model's folder on the web, with its copy in the browser's storage. Where storage fails, the web still serves.
#[derive(Clone, Serialize, Deserialize)]
pub struct ModelFolder {
    /// Ends in a slash.
    pub url: String,
    pub database: String,
    #[serde(default)]
    pub is_reranker: bool,
}

impl ModelFolder {
    fn store(&self) -> Rc<dyn Store> {
        Rc::new(Database::new(self.database.clone()))
    }

    /// Each kind has its own, so that one can be removed without the other.
    fn prefix(&self) -> &'static str {
        if self.is_reranker {
            "rerankers/"
        } else {
            "models/"
        }
    }

    /// The model that is kept, or else the one on the web. A kept model goes on being used when the site's changes,
    /// since the user agreed to one download.
    pub async fn describe(&self) -> Result<ModelInfo> {
        if let Ok(Some(kept)) = self
            .store()
            .get_one(format!("{}{}", self.prefix(), self.url))
            .await
        {
            return ModelInfo::read(&kept);
        }
        let fetched = download(&format!("{}{MODEL_FILE}", self.url), true).await.map_err(|error| match error.code {
            Code::NotFound if self.is_reranker => Code::ConfigMissing
                .because(phrase!("There is no reranker at {url}.", url = self.url))
                .fix(phrase!("Use a server’s reranker, or ask the site’s owner to add one with “limpid model --reranker”.")),
            Code::NotFound => Code::ConfigMissing
                .because(phrase!("There is no embedding model at {url}.", url = self.url))
                .fix(phrase!("Use a server’s embeddings, or ask the site’s owner to add a model with “limpid model”.")),
            _ => error,
        })?;
        let info = ModelInfo::read(&fetched.to_vec())?;
        info.require_kind(self.is_reranker)?;
        Ok(info)
    }

    pub async fn part(&self, part: &ModelPart) -> Result<Bytes> {
        let store = self.store();
        let key = format!("{}{}", self.prefix(), part.id);
        if let Some(kept) = store
            .get_one(key.clone())
            .await
            .ok()
            .flatten()
            .filter(|kept| part.check(kept).is_ok())
        {
            return Ok(kept);
        }
        let fetched = download(&format!("{}{}", self.url, part.file()), false)
            .await?
            .to_vec();
        part.check(&fetched)?;
        let _ = store.put(key, &fetched).await;
        Ok(fetched.into())
    }

    /// Notes that all of the model is here.
    pub async fn keep(&self, info: &ModelInfo) {
        let _ = self
            .store()
            .put(
                format!("{}{}", self.prefix(), self.url),
                crate::base::json::write(info).as_bytes(),
            )
            .await;
    }

    pub async fn is_kept(&self) -> bool {
        matches!(
            self.store()
                .get_one(format!("{}{}", self.prefix(), self.url))
                .await,
            Ok(Some(_))
        )
    }

    pub async fn forget_all(&self) -> Result<()> {
        self.store()
            .commit(&Commit {
                delete_prefixes: vec![self.prefix().to_owned()],
                ..Commit::default()
            })
            .await
            .map(drop)
    }
}
