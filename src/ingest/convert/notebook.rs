//! Jupyter notebooks: their prose, their code and the text that it printed.

use super::{
    Converted,
    blocks::{self, Block},
    embedded,
    encoding::without_colours,
    written,
};
use crate::base::{finding::Result, phrase::shortened};
use serde_json::Value;

/// A training log says little more after this many characters.
const LONGEST_OUTPUT: usize = 5000;

pub fn is_notebook(values: &[Value]) -> bool {
    matches!(values, [notebook] if cells(notebook).is_some_and(|cells| {
        notebook["nbformat"].is_number() || cells.first().is_some_and(|cell| cell["cell_type"].is_string())
    }))
}

fn cells(notebook: &Value) -> Option<&Vec<Value>> {
    notebook["cells"]
        .as_array()
        .or(notebook["worksheets"][0]["cells"].as_array())
}

pub fn read(path: &str, notebook: &Value) -> Result<Converted> {
    let metadata = &notebook["metadata"];
    let language = metadata["language_info"]["name"]
        .as_str()
        .or(metadata["kernelspec"]["language"].as_str());
    let mut out = String::new();
    for cell in cells(notebook).into_iter().flatten() {
        let source = joined(&cell["source"]) + &joined(&cell["input"]);
        if cell["cell_type"] != "code" {
            out.extend([embedded::mended(&source).trim_end(), "\n\n"]);
            continue;
        }
        let mut code = vec![Block::Code {
            language: language.unwrap_or_default().into(),
            text: source,
        }];
        for output in cell["outputs"].as_array().into_iter().flatten() {
            let is_picture = output["data"]
                .as_object()
                .is_some_and(|data| data.keys().any(|kind| kind.starts_with("image/")));
            let text = match (output["ename"].as_str(), output["evalue"].as_str()) {
                (Some(name), Some(message)) => format!("{name}: {message}"),
                _ if is_picture => continue,
                _ => joined(&output["text"]) + &joined(&output["data"]["text/plain"]),
            };
            code.push(Block::Code {
                language: String::new(),
                text: shortened(&without_colours(&text), LONGEST_OUTPUT),
            });
        }
        blocks::write(&code, &mut out);
    }
    Ok(Converted::one(
        written(path, metadata["title"].as_str().map(str::to_owned), out)?,
        Vec::new(),
    ))
}

fn joined(lines: &Value) -> String {
    lines
        .as_array()
        .map_or(std::slice::from_ref(lines), Vec::as_slice)
        .iter()
        .filter_map(Value::as_str)
        .collect()
}
