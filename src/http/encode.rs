//! Text made safe for a URL or a header. Each encoder is a few lines, and smaller in the page than its crate.

/// For one segment of a path, or one name or value of a query.
pub fn percent(text: &str) -> String {
    percent_except(text, |byte| {
        byte.is_ascii_alphanumeric() || b"-._~".contains(&byte)
    })
}

/// For the value of a header: printable ASCII stays as it is.
pub fn header_value(text: &str) -> String {
    percent_except(text, |byte| byte.is_ascii_graphic() || byte == b' ')
}

pub fn percent_except(text: &str, is_kept: fn(u8) -> bool) -> String {
    let mut encoded = String::new();
    for byte in text.bytes() {
        if is_kept(byte) {
            encoded.push(byte.into());
        } else {
            encoded.push_str(&format!("%{byte:02X}"));
        }
    }
    encoded
}

/// A `%` that begins no escape stays as it is.
pub fn percent_decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text)
        .decode_utf8_lossy()
        .into_owned()
}

pub fn query(pairs: &[(&str, &str)]) -> String {
    pairs
        .iter()
        .map(|(name, value)| format!("{}={}", percent(name), percent(value)))
        .collect::<Vec<_>>()
        .join("&")
}

pub fn base64(text: &str) -> String {
    base64_of(text.as_bytes())
}

/// With the digits that a URL allows, and no padding.
pub(crate) fn base64_url(bytes: &[u8]) -> String {
    base64_of(bytes)
        .replace('+', "-")
        .replace('/', "_")
        .replace('=', "")
}

fn base64_of(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let mut encoded = String::new();
    for group in bytes.chunks(3) {
        let bits = group
            .iter()
            .fold(0, |bits, &byte| bits << 8 | usize::from(byte))
            << (8 * (3 - group.len()));
        for place in 0..4 {
            encoded.push(if place <= group.len() {
                DIGITS[bits >> (18 - 6 * place) & 63].into()
            } else {
                '='
            });
        }
    }
    encoded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_encodings_are_the_standard_ones() {
        assert_eq!(
            ["", "f", "fo", "foo", "foob", "北京"].map(base64),
            ["", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "5YyX5Lqs"]
        );
        assert_eq!(
            query(&[("q", "a&b=c ø/%+#")]),
            "q=a%26b%3Dc%20%C3%B8%2F%25%2B%23"
        );
    }
}
