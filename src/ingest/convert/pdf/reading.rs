//! What `src/site/pdf-text.js` and `ocr_worker.js` read from a file. Lengths are in points, from a page's top left corner.

use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reading {
    pub error: Option<String>,
    pub title: String,
    pub fonts: Vec<Font>,
    pub pages: Vec<Page>,
    /// Whether its form is made by a script, which only Adobe's programs run.
    pub has_dynamic_form: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Font {
    pub name: String,
    pub is_monospace: bool,
}

/// Left, top, right and bottom.
pub type Area = [f32; 4];

/// Left edge, baseline, width, font size, text, and the positions of its font and of its element.
#[derive(Deserialize)]
pub struct Item(
    pub f32,
    pub f32,
    pub f32,
    pub f32,
    pub String,
    #[serde(default)] pub Option<usize>,
    #[serde(default)] pub Option<usize>,
);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Page {
    pub height: f32,
    pub items: Vec<Item>,
    /// What was typed or ticked on it.
    pub fields: Vec<Item>,
    /// Text that runs in another direction than the rest.
    pub turned: Vec<String>,
    /// Comments, and the descriptions of figures.
    pub notes: Vec<String>,
    /// Level and upright lines.
    pub rules: Vec<Area>,
    /// Drawn shapes of the size of a tick box.
    pub boxes: Vec<Area>,
    pub links: Vec<(Area, String)>,
    /// The role of each block in the structure tree, such as `P` or `H2`, in reading order.
    pub elements: Vec<String>,
    /// The tables of the structure tree: rows of cells, each with its first element, the one after its last, and whether it is a header.
    pub tables: Vec<Vec<Vec<(usize, usize, bool)>>>,
    /// Whether a picture covers most of it.
    pub is_pictured: bool,
    pub unreadable: bool,
    /// From 0 to 100, if its text was recognised in a picture.
    pub confidence: Option<f32>,
}
