//! A model that is loaded and ready.

use super::{ModelInfo, cross_encoder::Head, encoder::Weights, files::unusable};
use crate::base::finding::Result;
use kitoken::Kitoken;

/// Real passages have a few windows. More would be data, such as base64, and could take minutes.
const MOST_WINDOWS: usize = 24;

pub struct LocalModel {
    pub info: ModelInfo,
    tokenizer: Kitoken,
    weights: Weights,
    /// A reranker has one.
    head: Option<Head>,
}

impl LocalModel {
    /// `joined` is the model's parts, each already checked, one after another.
    pub fn new(info: ModelInfo, joined: &[u8]) -> Result<Self> {
        let (mut weights, rest) = postcard::take_from_bytes::<Weights>(joined).map_err(unusable)?;
        let head = info
            .is_reranker
            .then(|| postcard::from_bytes::<Head>(rest))
            .transpose()
            .map_err(unusable)?;
        if !weights.fit(&info.shape)
            || head
                .as_ref()
                .is_some_and(|head| !head.fits(info.shape.dimensions))
        {
            return Err(unusable("shape"));
        }
        let tokenizer = std::mem::take(&mut weights.tokenizer);
        Ok(Self {
            info,
            tokenizer: Kitoken::from_tokenizers_slice(tokenizer.as_bytes()).map_err(unusable)?,
            weights,
            head,
        })
    }

    /// Reads the files that `limpid model` wrote. `read` is given each one's name, and may answer where it looked.
    pub fn read(read: impl Fn(&str) -> Result<Vec<u8>, String>) -> Result<Self> {
        let info = ModelInfo::read(&read(super::MODEL_FILE).map_err(unusable)?)?;
        let mut joined = Vec::new();
        for part in &info.parts {
            let bytes = read(&part.file()).map_err(unusable)?;
            part.check(&bytes)?;
            joined.extend(bytes);
        }
        Self::new(info, &joined)
    }

    /// Text that the tokenizer cannot read has no tokens, and is still found by its keywords.
    fn tokens(&self, text: &str) -> Vec<u32> {
        self.tokenizer.encode(text, false).unwrap_or_default()
    }

    /// The text as windows of even length that the model can read, each with the prefix.
    fn windows(&self, prefix: &str, text: &str) -> Vec<Vec<u32>> {
        let shape = &self.info.shape;
        let mut prefix = self.tokens(prefix.trim_end());
        let tokens = self.tokens(text);
        prefix.truncate(shape.tokens / 2);
        let count = tokens
            .len()
            .div_ceil(shape.tokens - 2 - prefix.len())
            .max(1);
        let window = |index: usize| {
            let bound = |index: usize| (tokens.len() as u64 * index as u64 / count as u64) as usize;
            [
                &[shape.start_token],
                &prefix[..],
                &tokens[bound(index)..bound(index + 1)],
                &[shape.end_token],
            ]
            .concat()
        };
        (0..count.min(MOST_WINDOWS)).map(window).collect()
    }

    /// A vector for each window of a passage. They are made one at a time, so that a query can go between them.
    pub fn passage(&self, text: &str) -> impl Iterator<Item = Vec<f32>> {
        let windows = self.windows(&self.info.passage_prefix, text);
        windows
            .into_iter()
            .map(|window| self.weights.encode(&self.info.shape, &window))
    }

    /// How well each text answers the question, as a logit.
    pub fn rerank(&self, question: &str, texts: &[String]) -> Result<Vec<f32>> {
        self.info.require_kind(true)?;
        let head = self.head.as_ref().ok_or_else(|| unusable("head"))?;
        let texts: Vec<_> = texts.iter().map(|text| self.tokens(text)).collect();
        Ok(head.logits(
            &self.weights,
            &self.info.shape,
            &self.tokens(question),
            &texts,
        ))
    }

    /// A long query is known by its first window.
    pub fn query(&self, text: &str) -> Vec<f32> {
        self.weights.encode(
            &self.info.shape,
            &self.windows(&self.info.query_prefix, text)[0],
        )
    }
}
