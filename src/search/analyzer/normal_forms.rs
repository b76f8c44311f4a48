//! Unicode's normal forms. A browser has the tables already, and bringing our own would cost 70 kB.

#[cfg(not(target_arch = "wasm32"))]
use unicode_normalization::UnicodeNormalization;

/// NFKC.
pub fn composed(text: &str) -> String {
    cfg_select! {
        target_arch = "wasm32" => js_sys::JsString::from(text).normalize("NFKC").into(),
        _ => text.nfkc().collect(),
    }
}

/// NFD.
pub fn decomposed(text: &str) -> String {
    cfg_select! {
        target_arch = "wasm32" => js_sys::JsString::from(text).normalize("NFD").into(),
        _ => text.nfd().collect(),
    }
}
