//! Cuts a multilingual vocabulary down to English and Chinese. The token table is most of such a model's size.

use crate::text::script::Script;
use foldhash::HashSet;
use serde_json::Value;

/// The commonest pieces are kept if they are ASCII, whatever their language.
const COMMON_PIECES: usize = 20_000;
const WORD_START: char = '▁';

/// Whether a tokenizer is of the kind, and of the size, that pruning is for.
pub fn applies_to(tokenizer: &Value) -> bool {
    tokenizer["model"]["vocab"]
        .as_array()
        .is_some_and(|pieces| pieces.len() > 100_000)
}

/// Prunes a Unigram tokenizer and returns the old id of each piece that is left. `english` is the WordPiece tokenizer
/// of an English model, which serves as a word list.
pub fn to_english_and_chinese(tokenizer: &mut Value, english: &Value) -> Vec<usize> {
    let words = english["model"]["vocab"]
        .as_object()
        .into_iter()
        .flat_map(|words| words.keys());
    let words: HashSet<_> = words
        .map(|word| {
            word.strip_prefix("##")
                .map_or(format!("▁{word}"), str::to_owned)
        })
        .collect();
    let added = tokenizer["added_tokens"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    let is_kept = |id: usize, piece: &str| {
        let text = piece.trim_start_matches(WORD_START);
        text.chars().count() <= 1
            || text
                .chars()
                .all(|character| matches!(Script::of(character), None | Some(Script::Han)))
            || (id < COMMON_PIECES && text.is_ascii())
            || words.contains(&piece.to_lowercase())
            || added.iter().any(|token| token["id"] == id)
    };
    let pieces = tokenizer["model"]["vocab"]
        .as_array()
        .into_iter()
        .flatten()
        .cloned()
        .enumerate();
    let (kept, pieces): (Vec<_>, Vec<_>) = pieces
        .filter(|(id, piece)| is_kept(*id, piece[0].as_str().unwrap_or_default()))
        .unzip();
    tokenizer["model"]["vocab"] = pieces.into();

    let renumber = |id: &mut Value| *id = kept.iter().position(|&old| *id == old).into();
    renumber(&mut tokenizer["model"]["unk_id"]);
    for token in tokenizer["added_tokens"]
        .as_array_mut()
        .into_iter()
        .flatten()
    {
        renumber(&mut token["id"]);
    }
    kept
}
