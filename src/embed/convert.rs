//! Turns a sentence encoder or a cross-encoder, as Hugging Face publishes it, into our files.

use super::{
    ModelInfo, ModelPart, Shape,
    cross_encoder::Head,
    encoder::{Layer, Weights},
    files::VERSION,
    layers::Norm,
    linear::{Linear, quantised},
    prune,
};
use crate::{
    base::finding::{Code, Finding, Result},
    library::PartId,
};
use safetensors::{Dtype, SafeTensors};
use serde_json::Value;

/// Small enough for any static host, and for a progress bar that moves.
const PART_BYTES: usize = 4_000_000;

/// The published files. The two that only sentence-transformers adds may be `null`.
pub struct Source<'a> {
    pub name: String,
    pub config: Value,
    pub sentence_config: Value,
    pub pooling: Value,
    pub tokenizer: Value,
    pub safetensors: &'a [u8],
    /// With this, the vocabulary is pruned; see [`prune`].
    pub english_tokenizer: Option<Value>,
    pub query_prefix: String,
    pub passage_prefix: String,
}

/// The description of the model, and its weights, which `parts` cuts up in order.
pub fn convert(source: Source) -> Result<(ModelInfo, Vec<u8>)> {
    let Source { mut tokenizer, .. } = source;
    if !tokenizer["model"].is_object() {
        return Err(unsupported("tokenizer.json: model"));
    }
    let multilingual =
        prune::applies_to(&tokenizer) || source.config["vocab_size"].as_u64() > Some(100_000);
    let kept = source
        .english_tokenizer
        .map(|english| prune::to_english_and_chinese(&mut tokenizer, &english));
    // kitoken would obey these without a word. Windows and their end tokens are made here instead.
    for setting in ["padding", "truncation", "post_processor"] {
        tokenizer[setting] = Value::Null;
    }
    let shape = shape(
        &source.config,
        &source.sentence_config,
        &source.pooling,
        &tokenizer,
    )?;
    let tensors = Tensors(SafeTensors::deserialize(source.safetensors).map_err(unsupported)?);
    let weights = weights(
        &tensors,
        &shape,
        first_position(&source.config),
        tokenizer.to_string(),
        kept,
    )?;
    let mut joined = postcard::to_allocvec(&weights).map_err(unsupported)?;
    let is_reranker = source.config["architectures"][0]
        .as_str()
        .is_some_and(|name| name.ends_with("ForSequenceClassification"));
    if is_reranker {
        let head = head(&tensors, &source.config, shape.dimensions)?;
        joined.extend(postcard::to_allocvec(&head).map_err(unsupported)?);
    }
    let parts = joined
        .chunks(PART_BYTES)
        .map(|part| ModelPart {
            id: PartId::of(part),
            bytes: part.len(),
        })
        .collect();
    let Source {
        name,
        query_prefix,
        passage_prefix,
        ..
    } = source;
    Ok((
        ModelInfo {
            version: VERSION,
            name,
            multilingual,
            shape,
            query_prefix,
            passage_prefix,
            parts,
            is_reranker,
        },
        joined,
    ))
}

fn unsupported(detail: impl std::fmt::Display) -> Finding {
    Code::InvalidInput
        .because(phrase!(
            "This is not a model that Limpid can run ({detail}).",
            detail = detail
        ))
        .fix(phrase!(
            "Choose a BERT or XLM-RoBERTa encoder, or use a model on a server."
        ))
}

fn shape(
    config: &Value,
    sentence_config: &Value,
    pooling: &Value,
    tokenizer: &Value,
) -> Result<Shape> {
    let supported: [(_, &[&str]); 3] = [
        ("model_type", &["bert", "xlm-roberta"]),
        ("hidden_act", &["gelu"]),
        ("position_embedding_type", &["absolute"]),
    ];
    for (setting, known) in supported {
        if config
            .get(setting)
            .is_some_and(|value| known.iter().all(|known| value != known))
        {
            return Err(unsupported(format!("{setting}: {}", config[setting])));
        }
    }
    let size = |name: &str| {
        config[name]
            .as_u64()
            .map(|size| size as usize)
            .ok_or_else(|| unsupported(name))
    };
    let special = |names: [&str; 2]| {
        let mut added = tokenizer["added_tokens"].as_array().into_iter().flatten();
        let token = added.find(|token| names.iter().any(|name| token["content"] == *name));
        token
            .and_then(|token| token["id"].as_u64())
            .map(|id| id as u32)
            .ok_or_else(|| unsupported(names[0]))
    };
    let shape = Shape {
        dimensions: size("hidden_size")?,
        layers: size("num_hidden_layers")?,
        heads: size("num_attention_heads")?,
        intermediate: size("intermediate_size")?,
        tokens: size("max_position_embeddings")?
            .saturating_sub(first_position(config))
            .min(sentence_config["max_seq_length"].as_u64().unwrap_or(512) as usize),
        start_token: special(["[CLS]", "<s>"])?,
        end_token: special(["[SEP]", "</s>"])?,
        epsilon: config["layer_norm_eps"].as_f64().unwrap_or(1e-12) as f32,
        pools_first: pooling["pooling_mode_cls_token"] == true,
    };
    if shape.is_supported() {
        Ok(shape)
    } else {
        Err(unsupported(format!("{shape:?}")))
    }
}

fn is_roberta(config: &Value) -> bool {
    config["model_type"] == "xlm-roberta"
}

/// RoBERTa counts positions from after its padding token's id.
fn first_position(config: &Value) -> usize {
    if is_roberta(config) { 2 } else { 0 }
}

/// Both kinds put the first token through a dense layer, tanh and one output.
fn head(tensors: &Tensors, config: &Value, width: usize) -> Result<Head> {
    let (dense, output) = if is_roberta(config) {
        ("classifier.dense", "classifier.out_proj")
    } else {
        ("pooler.dense", "classifier")
    };
    let mut second_type = None;
    if !is_roberta(config) {
        let types = tensors.rows("embeddings.token_type_embeddings.weight", 2.., width)?;
        // The first type is already part of each position.
        second_type = Some((0..width).map(|at| types[width + at] - types[at]).collect());
    }
    Ok(Head {
        dense: tensors.linear(&[dense.to_owned()], width, width)?,
        output: tensors.rows(&format!("{output}.weight"), 1..=1, width)?,
        bias: tensors.rows(&format!("{output}.bias"), 1..=1, 1)?[0],
        second_type,
    })
}

fn weights(
    tensors: &Tensors,
    shape: &Shape,
    first_position: usize,
    tokenizer: String,
    kept: Option<Vec<usize>>,
) -> Result<Weights> {
    let Shape {
        dimensions: width,
        intermediate: wide,
        ..
    } = *shape;
    let table = tensors.rows("embeddings.word_embeddings.weight", 1.., width)?;
    let mut tokens = Vec::new();
    let mut token_scales = Vec::new();
    for id in kept.unwrap_or_else(|| (0..table.len() / width).collect()) {
        let (row, scale) = quantised(
            table
                .get(id * width..(id + 1) * width)
                .ok_or_else(|| unsupported("vocab"))?,
        );
        tokens.extend(row);
        token_scales.push(scale);
    }
    let token_type = tensors.rows("embeddings.token_type_embeddings.weight", 1.., width)?;
    let mut positions = tensors.rows(
        "embeddings.position_embeddings.weight",
        first_position + shape.tokens..,
        width,
    )?;
    positions.drain(..first_position * width);
    positions.truncate(shape.tokens * width);
    for (position, kind) in positions.iter_mut().zip(token_type[..width].iter().cycle()) {
        *position += kind;
    }

    let layer = |index| {
        let name = |part: &str| format!("encoder.layer.{index}.{part}");
        let projections =
            ["query", "key", "value"].map(|part| name(&format!("attention.self.{part}")));
        Ok(Layer {
            fused: tensors.linear(&projections, width, width)?,
            attended: tensors.linear(&[name("attention.output.dense")], width, width)?,
            attended_norm: tensors.norm(&name("attention.output.LayerNorm"), width)?,
            widened: tensors.linear(&[name("intermediate.dense")], width, wide)?,
            narrowed: tensors.linear(&[name("output.dense")], wide, width)?,
            narrowed_norm: tensors.norm(&name("output.LayerNorm"), width)?,
        })
    };
    let norm = tensors.norm("embeddings.LayerNorm", width)?;
    let layers = (0..shape.layers).map(layer);
    Ok(Weights {
        tokenizer,
        tokens,
        token_scales,
        positions,
        norm,
        layers: layers.collect::<Result<_>>()?,
    })
}

struct Tensors<'a>(SafeTensors<'a>);

impl Tensors<'_> {
    /// A tensor that must have some number of rows, each `width` long.
    fn rows(
        &self,
        name: &str,
        rows: impl std::ops::RangeBounds<usize>,
        width: usize,
    ) -> Result<Vec<f32>> {
        let tensor = self
            .0
            .tensor(name)
            .or_else(|_| self.0.tensor(&format!("bert.{name}")))
            .or_else(|_| self.0.tensor(&format!("roberta.{name}")))
            .map_err(unsupported)?;
        let halves = || tensor.data().as_chunks().0.iter();
        let values: Vec<f32> = match tensor.dtype() {
            Dtype::F32 => tensor
                .data()
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| f32::from_le_bytes(bytes))
                .collect(),
            Dtype::F16 => halves()
                .map(|&bytes| half::f16::from_le_bytes(bytes).to_f32())
                .collect(),
            Dtype::BF16 => halves()
                .map(|&bytes| half::bf16::from_le_bytes(bytes).to_f32())
                .collect(),
            other => return Err(unsupported(format!("{name}: {other:?}"))),
        };
        let fits = tensor.shape().last() == Some(&width) && rows.contains(&(values.len() / width));
        if fits && values.iter().all(|value| value.is_finite()) {
            Ok(values)
        } else {
            Err(unsupported(name))
        }
    }

    /// One layer that gives the outputs of all those named.
    fn linear(&self, names: &[String], inputs: usize, outputs: usize) -> Result<Linear> {
        let mut matrix = Vec::new();
        let mut biases = Vec::new();
        for name in names {
            matrix.extend(self.rows(&format!("{name}.weight"), outputs..=outputs, inputs)?);
            biases.extend(self.rows(&format!("{name}.bias"), 1..=1, outputs)?);
        }
        Ok(Linear::new(&matrix, biases))
    }

    fn norm(&self, name: &str, width: usize) -> Result<Norm> {
        let row = |part| self.rows(&format!("{name}.{part}"), 1..=1, width);
        Ok(Norm {
            weights: row("weight").or_else(|_| row("gamma"))?,
            biases: row("bias").or_else(|_| row("beta"))?,
        })
    }
}
