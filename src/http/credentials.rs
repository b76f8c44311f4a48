//! Keys that people write into an address, a header or a body. They are known by their names, or by their looks.

/// Whether a parameter or a member of this name holds a key.
pub fn is_key_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace(['-', '_', ' '], "");
    let endings = [
        "accesskey",
        "appkey",
        "privatekey",
        "secretkey",
        "signature",
        "token",
    ];
    is_surely_key_name(&name)
        || ["key", "ak", "appid", "auth", "pwd", "sig"].contains(&name.as_str())
        || endings.iter().any(|end| name.ends_with(end))
}

/// The names that mean nothing else, so that a tool may be refused for them.
pub fn is_surely_key_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace(['-', '_', ' '], "");
    [
        "authorization",
        "apikey",
        "accesstoken",
        "authtoken",
        "subscriptionkey",
        "secret",
        "password",
    ]
    .iter()
    .any(|end| name.ends_with(end))
}

/// Whether a part of an address is too random to be a word. A private document's id looks the same, and is as telling.
pub fn looks_like_key(text: &str) -> bool {
    let is_random = |run: &str| {
        run.len() >= 16 && run.contains(char::is_numeric) && run.contains(char::is_alphabetic)
    };
    let is_uuid = text.len() == 36
        && text
            .bytes()
            .all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    is_uuid
        || text
            .split(|character: char| !character.is_ascii_alphanumeric())
            .any(is_random)
}

/// The address with each step of its path as `change` gives it.
pub fn map_path(address: &str, mut change: impl FnMut(&str) -> String) -> String {
    let (start, query) = address.split_at(address.find('?').unwrap_or(address.len()));
    let step = |(at, step): (usize, &str)| {
        if at < 3 {
            step.to_owned()
        } else {
            change(step)
        }
    };
    start
        .split('/')
        .enumerate()
        .map(step)
        .collect::<Vec<_>>()
        .join("/")
        + query
}

/// An address that is safe to hand on.
pub fn without_keys(address: &str) -> String {
    map_path(&split_keys(address).0, |step| {
        if looks_like_key(step) { "KEY" } else { step }.to_owned()
    })
}

/// The values in `name=value&…` that are keys.
pub fn keys_in(pairs: &str) -> impl Iterator<Item = &str> {
    pairs.split('&').filter_map(key_of)
}

fn key_of(pair: &str) -> Option<&str> {
    let (name, value) = pair.split_once('=')?;
    (is_key_name(name) || looks_like_key(value)).then_some(value)
}

/// The address without the keys in its query, and their pairs.
pub fn split_keys(address: &str) -> (String, String) {
    let (start, query) = address.split_once('?').unwrap_or((address, ""));
    let (keys, others): (Vec<_>, Vec<_>) =
        query.split('&').partition(|pair| key_of(pair).is_some());
    (with_pairs(start, &others.join("&")), keys.join("&"))
}

pub fn with_pairs(address: &str, pairs: &str) -> String {
    match (pairs.is_empty(), address.contains('?')) {
        (true, _) => address.to_owned(),
        (false, true) => format!("{address}&{pairs}"),
        (false, false) => format!("{address}?{pairs}"),
    }
}
