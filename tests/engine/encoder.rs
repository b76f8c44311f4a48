//! The encoder against a plain f32 BERT written out here, on a small model with random weights.

use crate::support::*;
use limpid::embed::{
    LocalModel, ModelInfo,
    convert::{Source, convert},
};
use proptest::prelude::*;
use safetensors::{Dtype, tensor::TensorView};
use serde_json::{Value, json};
use std::{collections::BTreeMap, sync::LazyLock};

const WIDTH: usize = 32;
const HEAD: usize = 16;
const WORDS: [&str; 8] = [
    "[UNK]", "[CLS]", "[SEP]", "ferry", "tram", "noon", "query", ":",
];

type Matrix = Vec<Vec<f32>>;

static TENSORS: LazyLock<BTreeMap<String, Matrix>> =
    LazyLock::new(|| {
        let mut shapes = vec![
            ("embeddings.word_embeddings".to_owned(), WORDS.len(), WIDTH),
            ("embeddings.position_embeddings".to_owned(), 24, WIDTH),
            ("embeddings.token_type_embeddings".to_owned(), 2, WIDTH),
            ("embeddings.LayerNorm".to_owned(), 1, WIDTH),
        ];
        for layer in 0..2 {
            let square = ["self.query", "self.key", "self.value", "output.dense"]
                .map(|name| (format!("attention.{name}"), WIDTH, WIDTH));
            let others = [
                ("attention.output.LayerNorm", 1, WIDTH),
                ("intermediate.dense", 48, WIDTH),
                ("output.dense", WIDTH, 48),
                ("output.LayerNorm", 1, WIDTH),
            ];
            let all = square
                .into_iter()
                .chain(others.map(|(name, rows, columns)| (name.to_owned(), rows, columns)));
            shapes.extend(all.map(|(name, rows, columns)| {
                (format!("encoder.layer.{layer}.{name}"), rows, columns)
            }));
        }
        let mut state = 1_u32;
        let mut random = |rows: usize, columns: usize, size: f32| -> Matrix {
            let mut next = || {
                state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                (state as f32 / u32::MAX as f32 - 0.5) * size
            };
            (0..rows)
                .map(|_| (0..columns).map(|_| next()).collect())
                .collect()
        };
        let mut tensors = BTreeMap::new();
        for (name, rows, columns) in shapes {
            tensors.insert(
                format!("{name}.weight"),
                random(rows, columns, if rows == 1 { 3.0 } else { 0.8 }),
            );
            tensors.insert(
                format!("{name}.bias"),
                random(1, if rows == 1 { columns } else { rows }, 0.2),
            );
        }
        tensors
    });

fn converted(changes: Value, without: &str) -> limpid::base::finding::Result<(ModelInfo, Vec<u8>)> {
    let bytes = |matrix: &Matrix| {
        matrix
            .concat()
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect::<Vec<_>>()
    };
    let data: Vec<_> = TENSORS
        .iter()
        .filter(|(name, _)| *name != without)
        .map(|(name, matrix)| (name, matrix, bytes(matrix)))
        .collect();
    let views = data.iter().map(|(name, matrix, bytes)| {
        (
            name,
            TensorView::new(Dtype::F32, vec![matrix.len(), matrix[0].len()], bytes).unwrap(),
        )
    });
    let mut config = json!({"hidden_size": WIDTH, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 48, "max_position_embeddings": 24});
    config
        .as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    let special = |id: usize| json!({"id": id, "content": WORDS[id], "special": true, "single_word": false, "lstrip": false, "rstrip": false, "normalized": false});
    let vocab: Value = WORDS.into_iter().zip(0..).collect();
    let model = json!({"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100, "vocab": vocab});
    convert(Source {
        name: "random".into(),
        config,
        sentence_config: Value::Null,
        pooling: Value::Null,
        tokenizer: json!({"version": "1.0", "added_tokens": ([0, 1, 2].map(special)), "pre_tokenizer": {"type": "BertPreTokenizer"}, "model": model}),
        safetensors: &safetensors::serialize(views, None).unwrap(),
        english_tokenizer: None,
        query_prefix: "query: ".into(),
        passage_prefix: String::new(),
    })
}

fn model() -> LocalModel {
    let (info, joined) = converted(json!({}), "").unwrap();
    LocalModel::new(info, &joined).unwrap()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn plain_bert(ids: &[usize]) -> Vec<f32> {
    let tensor = |name: &str, part: &str| &TENSORS[&format!("{name}.{part}")];
    let linear = |name: &str, row: &[f32]| -> Vec<f32> {
        tensor(name, "weight")
            .iter()
            .zip(&tensor(name, "bias")[0])
            .map(|(weights, bias)| dot(weights, row) + bias)
            .collect()
    };
    let add = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a + b).collect::<Vec<_>>();
    let norm = |name: &str, row: Vec<f32>| -> Vec<f32> {
        let centred = add(&row, &[-row.iter().sum::<f32>() / WIDTH as f32; WIDTH]);
        let spread = (dot(&centred, &centred) / WIDTH as f32).sqrt();
        (0..WIDTH)
            .map(|at| {
                centred[at] / spread * tensor(name, "weight")[0][at] + tensor(name, "bias")[0][at]
            })
            .collect()
    };
    // x times the normal distribution up to x, by numerical integration.
    let gelu = |x: f32| {
        let area: f32 = (0..200)
            .map(|step| (-((step as f32 + 0.5) * x / 200.0).powi(2) / 2.0).exp() * x / 200.0)
            .sum();
        x * (0.5 + area / std::f32::consts::TAU.sqrt())
    };
    let table =
        |name: &str, row: usize| &tensor(&format!("embeddings.{name}_embeddings"), "weight")[row];
    let start = |(at, &id)| {
        norm(
            "embeddings.LayerNorm",
            add(
                &add(table("word", id), table("position", at)),
                table("token_type", 0),
            ),
        )
    };
    let mut states: Matrix = ids.iter().enumerate().map(start).collect();
    for layer in 0..2 {
        let name = |part: &str| format!("encoder.layer.{layer}.{part}");
        let [queries, keys, values] = ["query", "key", "value"].map(|part| {
            states
                .iter()
                .map(|row| linear(&name(&format!("attention.self.{part}")), row))
                .collect::<Matrix>()
        });
        for (state, query) in states.iter_mut().zip(queries) {
            let attend = |at: usize| {
                let head = at / HEAD * HEAD..(at / HEAD + 1) * HEAD;
                let weights: Vec<_> = keys
                    .iter()
                    .map(|key| (dot(&query[head.clone()], &key[head.clone()]) / 4.0).exp())
                    .collect();
                weights
                    .iter()
                    .zip(&values)
                    .map(|(weight, value)| weight * value[at])
                    .sum::<f32>()
                    / weights.iter().sum::<f32>()
            };
            let attended = linear(
                &name("attention.output.dense"),
                &(0..WIDTH).map(attend).collect::<Vec<_>>(),
            );
            let middle = norm(&name("attention.output.LayerNorm"), add(state, &attended));
            let wide: Vec<_> = linear(&name("intermediate.dense"), &middle)
                .into_iter()
                .map(gelu)
                .collect();
            *state = norm(
                &name("output.LayerNorm"),
                add(&middle, &linear(&name("output.dense"), &wide)),
            );
        }
    }
    states
        .iter()
        .fold(vec![0.0; WIDTH], |sum, row| add(&sum, row))
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn the_encoder_agrees_with_its_plain_twin(ids in prop::collection::vec(3..6_usize, 0..21)) {
        let (model, text) = (model(), ids.iter().map(|&id| WORDS[id]).collect::<Vec<_>>().join(" "));
        let passage = model.passage(&text).next().unwrap();
        prop_assert!(cosine(&passage, &plain_bert(&[&[1], &ids[..], &[2]].concat())) > 0.999);
        let with_prefix = cosine(&model.query(&text), &plain_bert(&[&[1, 6, 7], &ids[..], &[2]].concat()));
        prop_assert!(with_prefix > 0.999, "{}", with_prefix);
    }

    #[test]
    fn damaged_model_files_never_panic(edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4), field in 0..5_usize, size in 0..70_usize) {
        let (mut info, mut joined) = converted(json!({}), "").unwrap();
        let mut wrong = info.clone();
        let shape = &mut wrong.shape;
        *[&mut shape.dimensions, &mut shape.layers, &mut shape.heads, &mut shape.intermediate, &mut shape.tokens][field] = size;
        let _ = LocalModel::new(wrong, &joined).map(|model| model.query("ferry"));
        edits.iter().for_each(|(at, byte)| *at.get_mut(&mut joined) = *byte);
        info.shape.end_token = u32::MAX;
        if let Ok(model) = LocalModel::new(info, &joined) {
            prop_assert_eq!(model.query("ferry noon").len(), WIDTH);
        }
    }
}

#[test]
fn a_long_passage_is_read_in_windows() {
    assert_eq!(model().passage(&"ferry ".repeat(45)).count(), 3);
}

#[test]
fn a_model_that_cannot_run_is_refused_by_name() {
    for (changes, without, named) in [
        (json!({"model_type": "mpnet"}), "", "mpnet"),
        (json!({"hidden_size": 64}), "", "word_embeddings"),
        (json!({"num_attention_heads": 0}), "", "heads: 0"),
        (
            json!({}),
            "encoder.layer.1.output.dense.bias",
            "layer.1.output.dense.bias",
        ),
    ] {
        let refusal = converted(changes, without).unwrap_err().to_string();
        assert!(refusal.contains(named), "{refusal}");
    }
}
