//! The API's `configure`.

use super::member;
use crate::state::{endpoint, library::LibraryClient, workspaces};
use js_sys::Object;
use limpid::{finding::Result, ingest::record::Field, llm::Endpoint, web::js, workspace::MOST_STEPS};
use wasm_bindgen::{JsCast, JsValue};

const NAMES: [&str; 4] = ["endpoint", "fields", "instructions", "maxSteps"];

/// Reads and checks every change before it makes any.
pub async fn configure(changes: JsValue) -> Result<JsValue> {
    let names = Object::keys(changes.dyn_ref::<Object>().ok_or_else(|| js::invalid("changes: expected an object"))?);
    if let Some(unknown) = names.iter().filter_map(|name| name.as_string()).find(|name| !NAMES.contains(&name.as_str()))
    {
        return Err(js::invalid(&format!("{unknown}: expected one of {}", NAMES.join(", "))));
    }
    let endpoint: Option<Option<Endpoint>> = member(&changes, "endpoint")?;
    if member::<String>(&js::get(&changes, "endpoint"), "api")?.is_some_and(|api| api != "chat") {
        return Err(js::invalid("api: expected chat"));
    }
    let fields: Option<Vec<Field>> = member(&changes, "fields")?;
    if fields.iter().flatten().filter(|field| field.key).count() > 1 {
        return Err(js::invalid("fields: expected at most one key"));
    }
    let instructions: Option<String> = member(&changes, "instructions")?;
    let max_steps: Option<usize> = member(&changes, "maxSteps")?;
    if max_steps.is_some_and(|steps| steps > MOST_STEPS) {
        return Err(js::invalid(&format!("maxSteps: expected at most {MOST_STEPS}")));
    }

    if let Some(endpoint) = endpoint {
        endpoint::choose(endpoint, false);
    }
    if instructions.is_some() || max_steps.is_some() {
        workspaces::edit(|workspace| {
            let settings = &mut workspace.settings;
            settings.instructions = instructions.or(settings.instructions.take());
            settings.max_steps = max_steps.unwrap_or(settings.max_steps);
        })
        .await?;
    }
    if let Some(fields) = fields {
        LibraryClient::open().declare_fields(fields).await?;
    }
    Ok(JsValue::UNDEFINED)
}
