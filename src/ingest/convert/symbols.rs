//! Fonts that show signs in the place of letters: a `£` in Symbol is ≤, and a `þ` in Wingdings is a ticked box.

/// What Symbol shows for the codes from 0x20 and from 0xA0.
const SYMBOL_LOW: &str = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼";
const SYMBOL_HIGH: &str = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪\u{fffd}〉∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭";

#[derive(Clone, Copy, PartialEq)]
pub enum SymbolFont {
    Symbol,
    Wingdings,
    Wingdings2,
    Wingdings3,
    Webdings,
}

impl SymbolFont {
    /// Takes a name as Office, CSS or a PDF writes it, such as `ABCDEF+Wingdings-Regular`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.rsplit('+').next()?.split([',', '-', ';']).next()?;
        let name = name.replace([' ', '"', '\''], "").to_ascii_lowercase();
        Some(match &*name {
            "symbol" | "symbolmt" => Self::Symbol,
            "wingdings" => Self::Wingdings,
            "wingdings2" => Self::Wingdings2,
            "wingdings3" => Self::Wingdings3,
            "webdings" => Self::Webdings,
            _ => return None,
        })
    }

    /// A text as this font shows it, with � for a sign that is not known.
    pub fn read(self, text: &str) -> String {
        let shown = |character: char| match code(character) {
            Some(code @ 0x21..) => self.sign(code).unwrap_or(char::REPLACEMENT_CHARACTER),
            Some(code) => code.into(),
            None => character,
        };
        text.chars().map(shown).collect()
    }

    /// The same for only the private characters of a text.
    pub fn read_private(self, text: &str) -> String {
        let shown = |character: char| match is_private(character) {
            true => self.read(&character.to_string()),
            false => character.to_string(),
        };
        text.chars().map(shown).collect()
    }

    /// Of the picture fonts, only the signs that carry meaning in forms and lists.
    fn sign(self, code: u8) -> Option<char> {
        Some(match (self, code) {
            (Self::Symbol, ..0xA0) => SYMBOL_LOW.chars().nth(usize::from(code - 0x20))?,
            (Self::Symbol, _) => SYMBOL_HIGH.chars().nth(usize::from(code - 0xA0))?,
            (Self::Wingdings, 0x6F..=0x72 | 0xA8)
            | (Self::Wingdings2, 0x2A | 0xA3)
            | (Self::Webdings, 0x63) => '☐',
            (Self::Wingdings, 0xFE) | (Self::Wingdings2, 0x52) => '☑',
            (Self::Wingdings, 0x78 | 0xFD) | (Self::Wingdings2, 0x51 | 0x53 | 0x54) => '☒',
            (Self::Wingdings, 0xFC) | (Self::Wingdings2, 0x50) | (Self::Webdings, 0x61) => '✓',
            (Self::Wingdings, 0xFB) | (Self::Wingdings2, 0x4F) | (Self::Webdings, 0x72) => '✗',
            (Self::Wingdings, 0x6C) | (Self::Wingdings2, 0x98) => '●',
            (Self::Wingdings, 0x6D | 0xA1..=0xA3) | (Self::Wingdings2, 0x99) => '○',
            (Self::Wingdings, 0xA4 | 0xA5) => '◉',
            (Self::Wingdings, 0x6E) | (Self::Wingdings2, 0xA2) => '■',
            (Self::Wingdings, 0x73..=0x77 | 0x9E..=0xA0 | 0xA7 | 0xD8) => '•',
            (Self::Wingdings, 0x81..=0x8A) => char::from_u32(0x2460 + u32::from(code - 0x81))?,
            (Self::Wingdings, 0x8C..=0x95) => char::from_u32(0x2776 + u32::from(code - 0x8C))?,
            (Self::Wingdings, 0xDF | 0xE7 | 0xEF) => '←',
            (Self::Wingdings, 0xE0 | 0xE8 | 0xF0) => '→',
            (Self::Wingdings, 0xE1 | 0xE9 | 0xF1) => '↑',
            (Self::Wingdings, 0xE2 | 0xEA | 0xF2) => '↓',
            (Self::Wingdings, 0xAB) => '★',
            (Self::Wingdings, 0x28 | 0x29) => '☎',
            (Self::Wingdings, 0x2A | 0x2B) => '✉',
            (Self::Wingdings, 0x4A) => '☺',
            (Self::Wingdings, 0x4C) => '☹',
            _ => return None,
        })
    }
}

/// Windows keeps the signs of such fonts among the private characters, at U+F000 and their code.
fn is_private(character: char) -> bool {
    ('\u{f020}'..='\u{f0ff}').contains(&character)
}

fn code(character: char) -> Option<u8> {
    let offset = if is_private(character) { 0xF000 } else { 0 };
    u8::try_from(u32::from(character) - offset).ok()
}

/// A text as the font of this name shows it.
pub fn in_font(name: Option<&str>, text: &str) -> String {
    match name.and_then(SymbolFont::named) {
        Some(font) => font.read(text),
        None => text.replace(is_private, "\u{fffd}"),
    }
}

pub fn tick_box(is_ticked: bool) -> &'static str {
    if is_ticked { "☑" } else { "☐" }
}
