//! A model as a static host serves it: `model.json`, and parts that join into its weights.

use crate::{
    base::{
        finding::{Code, Finding, Result},
        versioned,
    },
    library::PartId,
    search::vectors::Embedder,
};
use serde::{Deserialize, Serialize};

pub const MODEL_FILE: &str = "model.json";
pub(super) const VERSION: u32 = 1;

/// The embedder's id is a hash of this as JSON, so writing one more member would orphan every stored vector.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelInfo {
    pub(super) version: u32,
    pub name: String,
    /// Whether it matches a question to a passage in another language.
    pub multilingual: bool,
    pub shape: Shape,
    pub query_prefix: String,
    pub passage_prefix: String,
    pub parts: Vec<ModelPart>,
    /// Whether it is a cross-encoder, which scores pairs and makes no vectors. An embedder's JSON leaves this out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_reranker: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub dimensions: usize,
    pub layers: usize,
    pub heads: usize,
    pub intermediate: usize,
    /// The length of a window, with its start and end tokens.
    pub tokens: usize,
    pub start_token: u32,
    pub end_token: u32,
    pub epsilon: f32,
    /// Whether a text's vector is its first token's, and not the mean of all.
    pub pools_first: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelPart {
    pub id: PartId,
    pub bytes: usize,
}

impl ModelInfo {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        versioned::read(bytes, VERSION).map_err(|error| match error.code {
            Code::Damaged => unusable(MODEL_FILE),
            _ => error,
        })
    }

    /// Fails if it is an embedder where a reranker is wanted, or the other way round.
    pub fn require_kind(&self, is_reranker: bool) -> Result<()> {
        match (is_reranker, self.is_reranker) {
            (true, false) => Err(Code::InvalidInput
                .because(phrase!(
                    "“{name}” is an embedding model, not a reranker.",
                    name = self.name
                ))
                .fix(phrase!(
                    "Name a folder that “limpid model --reranker” wrote."
                ))),
            (false, true) => Err(Code::InvalidInput
                .because(phrase!(
                    "“{name}” is a reranker, not an embedding model.",
                    name = self.name
                ))
                .fix(phrase!("Name a folder that “limpid model” wrote."))),
            _ => Ok(()),
        }
    }

    pub fn bytes(&self) -> usize {
        self.parts
            .iter()
            .fold(0, |sum, part| sum.saturating_add(part.bytes))
    }

    /// Its id covers everything that shapes a vector, so two models never share one.
    pub fn embedder(&self) -> Embedder {
        let id = PartId::of(crate::base::json::write(self).as_bytes()).to_string();
        Embedder {
            id,
            name: self.name.clone(),
            multilingual: self.multilingual,
        }
    }
}

impl ModelPart {
    pub fn file(&self) -> String {
        format!("{}.bin", self.id)
    }

    pub fn check(&self, bytes: &[u8]) -> Result<()> {
        if PartId::of(bytes) == self.id {
            Ok(())
        } else {
            Err(unusable(self.file()))
        }
    }
}

pub(super) fn unusable(detail: impl std::fmt::Display) -> Finding {
    Code::Damaged
        .because(phrase!(
            "The embedding model’s files are damaged or incomplete ({detail}).",
            detail = detail
        ))
        .fix(phrase!(
            "Write them again with the command “limpid model”, and publish the whole folder."
        ))
}
