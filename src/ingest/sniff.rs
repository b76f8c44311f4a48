//! What a file's name and first lines say about it. It is small, since it decides whether to load the converter.

/// Signs that a text is more than prose.
#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    FrontMatter,
    Html,
    Json,
    Table,
    Pdf,
    RichText,
}

/// Whether a file is one that systems and programs leave beside documents, and that nobody means to import.
pub fn is_clutter(path: &str) -> bool {
    const NAMES: [&str; 9] = [
        "__MACOSX",
        ".DS_Store",
        "Thumbs.db",
        "desktop.ini",
        ".git",
        ".svn",
        ".hg",
        ".ipynb_checkpoints",
        "Icon\r",
    ];
    path.split(['/', '\\']).any(|part| {
        NAMES.iter().any(|name| name.eq_ignore_ascii_case(part))
            || ["~$", "._", ".~lock."]
                .iter()
                .any(|prefix| part.starts_with(prefix))
    })
}

/// In lower case, and empty if there is none.
pub fn extension(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.')
        .map_or("", |(_, extension)| extension)
        .trim()
        .to_ascii_lowercase()
}

/// Whether a byte is one that text does not hold. Form feeds and the escapes of a terminal's log are text.
pub fn is_control(byte: &u8) -> bool {
    matches!(byte, 0..=8 | 0x0e..=0x1a | 0x1c..=0x1f)
}

/// Whether a text may hold a picture, a message, or HTML that the converter rewrites.
pub fn embeds_more(text: &str) -> bool {
    [
        ";base64,",
        "MIME-Version:",
        "<?xml",
        "</sup>",
        "</sub>",
        "</s>",
        "</del>",
        "</strike>",
        "</math>",
        "</table>",
    ]
    .iter()
    .any(|sign| text.contains(sign))
}

pub fn look(text: &str) -> Option<Look> {
    let text = text.trim_start();
    let start = text[..text.floor_char_boundary(1024)].to_ascii_lowercase();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| start.starts_with(prefix));
    let is_page = start.contains("<html") || start.contains("<!doctype html");
    let opens_json = |rest: &str| rest.trim_start().starts_with(['"', '{', '[']);
    Some(match () {
        _ if starts(&["---", "+++"]) => Look::FrontMatter,
        _ if starts(&["%pdf-"]) => Look::Pdf,
        _ if starts(&["{\\rtf"]) => Look::RichText,
        _ if starts(&["<!doctype html", "<html", "<head>", "<body"]) => Look::Html,
        _ if starts(&["<?xml", "<!--"]) && is_page => Look::Html,
        _ if start.strip_prefix(['{', '[']).is_some_and(opens_json) => Look::Json,
        _ if starts(&["sep="])
            || ['\t', ';', ',']
                .into_iter()
                .any(|separator| is_table(text, separator)) =>
        {
            Look::Table
        }
        _ => return None,
    })
}

/// Whether the first lines are all cut alike. In prose, a space follows a comma and a tab starts a line.
fn is_table(text: &str, separator: char) -> bool {
    let cuts = |line: &str| {
        let unquoted = line.split('"').step_by(2);
        let cuts = unquoted.flat_map(|part| part.split(separator).skip(1));
        let is_prose =
            line.starts_with(['\t', '|', '#']) || (separator != '\t' && line.ends_with(separator));
        if is_prose {
            0
        } else {
            cuts.filter(|after| !after.starts_with(' ')).count()
        }
    };
    let counts: Vec<_> = text
        .split(['\n', '\r'])
        .filter(|line| !line.is_empty())
        .take(20)
        .map(cuts)
        .collect();
    // In a log or a list of sums, the commas of the first line are all inside numbers.
    let header = text.split(['\n', '\r']).next().unwrap_or_default();
    let has_names = header
        .split(separator)
        .skip(1)
        .any(|name| !name.starts_with(|first: char| first.is_ascii_digit()));
    has_names
        && counts.len() >= 3
        && counts[0] > 0
        && counts.iter().filter(|&&count| count != counts[0]).count() * 5 < counts.len()
}
