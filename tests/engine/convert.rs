//! The sample documents from bytes to hits, and files with the wrong name or encoding.

use crate::support::*;
use encoding_rs::{BIG5, GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};
use futures::executor::block_on;
use limpid::{
    base::finding::{Code, Finding, Result},
    ingest::{
        Document,
        convert::{Choices, Converted, convert, convert_for, pdf},
        text::from_plain_file,
    },
};
use serde_json::{Value, json};
use std::io::{Cursor, Write};

pub fn sample(name: &str) -> Vec<u8> {
    sample_in("documents", name)
}

pub fn sample_in(folder: &str, name: &str) -> Vec<u8> {
    std::fs::read(in_project("tests").join(folder).join(name)).unwrap()
}

/// What pdf.js read from a sample, as recorded by `tests/record/pdf.js`.
pub fn reading(name: &str) -> String {
    String::from_utf8(sample_in(
        "documents/pdf-readings",
        &name.replace(".pdf", ".json"),
    ))
    .unwrap()
}

pub fn converted_in(folder: &str, name: &str) -> Result<Converted> {
    match attempt(name, sample_in(folder, name)) {
        Ok(Converted::Pdf) => pdf::document(name, &reading(name)),
        converted => converted,
    }
}

pub fn only(converted: Converted) -> (Document, Vec<Finding>) {
    let Converted::Documents {
        mut documents,
        warnings,
        ..
    } = converted
    else {
        panic!("{converted:?}")
    };
    assert_eq!(documents.len(), 1);
    (documents.remove(0), warnings)
}

pub fn attempt(path: &str, bytes: impl AsRef<[u8]>) -> Result<Converted> {
    convert(path, bytes.as_ref(), &Choices::default())
}

/// The one document of a file that gives no warning.
pub fn read(path: &str, bytes: impl AsRef<[u8]>) -> Document {
    let (document, warnings) = only(attempt(path, bytes).unwrap());
    assert_eq!(warnings, [], "{path}");
    document
}

pub fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        writer
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn every_sample_gives_its_expected_passage() {
    let cases = |folder| {
        let cases: Vec<Value> =
            serde_json::from_slice(&sample_in(folder, "expected.json")).unwrap();
        cases.into_iter().map(move |case| (folder, case))
    };
    for (folder, case) in cases("documents").chain(cases("documents-fidelity")) {
        let name = case["file"].as_str().unwrap();
        let converted = converted_in(folder, name);
        if case["refused"] == true {
            assert_eq!(converted.unwrap_err().code, Code::Unreadable);
            continue;
        }
        let (document, warnings) = only(converted.unwrap());
        assert_eq!(warnings, [], "{name}");
        let library = library_of([document]);
        let found = search(&library, case["query"].as_str().unwrap());
        let top = &found
            .hits
            .first()
            .unwrap_or_else(|| panic!("{case}"))
            .passage
            .text;
        let words = |list: &str| {
            case[list]
                .as_array()
                .into_iter()
                .flatten()
                .map(|word| word.as_str().unwrap())
        };
        assert!(
            words("top_passage_includes").all(|word| top.contains(word)),
            "{case}\n{top}"
        );
        for passage in block_on(library.passages(name, 0..1000)).unwrap() {
            assert!(
                !words("no_passage_includes").any(|word| passage.text.contains(word)),
                "{case}"
            );
        }
    }
}

#[test]
fn content_decides_when_the_extension_is_wrong() {
    let names = "hall-hire-table.docx field-trip-groups.pptx loans-title-row.xlsx help-page.html rain-gauge.ipynb \
                 faq-escaped.jsonl parts-semicolon.csv lab-equipment-gbk.csv";
    for name in names.split(' ') {
        let expected = read(name, sample(name)).text;
        for other in [
            &name.to_uppercase(),
            "file",
            "file.txt",
            "file.xls",
            "file.pdf",
            "file.json",
        ] {
            assert_eq!(
                read(other, sample(name)).text,
                expected,
                "{name} as {other}"
            );
        }
    }
    assert!(matches!(
        attempt("scan.txt", sample("notice-scan.pdf")),
        Ok(Converted::Pdf)
    ));
    let log = "09:00:01,120 start\n09:00:02,340 ready\n09:00:05,007 stop\n";
    assert_eq!(read("log.txt", log).text, log);
    assert_eq!(
        read("links.md", "[[Home]] and %PDF-1.7").text,
        "[[Home]] and %PDF-1.7"
    );
}

fn read_for(locale: &str, bytes: &[u8]) -> (Document, Vec<Finding>) {
    only(convert_for(locale, "a.txt", bytes, &Choices::default()).unwrap())
}

#[test]
fn short_texts_are_read_in_any_encoding() {
    let texts = [
        ("zh-CN", GBK, "你好"),
        ("zh-Hans-CN", GBK, "存放位置：顶层抽屉"),
        ("zh-TW", BIG5, "圖書館開放時間"),
        ("zh-HK", BIG5, "會議室"),
        ("ja-JP", SHIFT_JIS, "こんにちは"),
        ("ja_JP.UTF-8", SHIFT_JIS, "東京都"),
        ("fr-FR", WINDOWS_1252, "café"),
        ("de-DE", WINDOWS_1252, "Größe: 5 €"),
        ("en-GB", WINDOWS_1252, "It’s “fine”"),
        ("pl-PL", WINDOWS_1250, "Kraków Gdańsk"),
        ("en-US", WINDOWS_1250, "Prom do Gdańska odpływa w południe"),
        ("ru-RU", WINDOWS_1251, "Паром"),
    ];
    for (locale, encoding, text) in texts {
        let text = format!("{text}\n");
        let little: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<_> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let marked = [
            [&[0xFF, 0xFE], &little[..]].concat(),
            [&[0xFE, 0xFF], &big[..]].concat(),
        ];
        for bytes in [encoding.encode(&text).0.into_owned()]
            .into_iter()
            .chain(marked)
        {
            assert_eq!(read_for(locale, &bytes).0.text, text, "{bytes:x?}");
        }
    }
}

#[test]
fn a_doubtful_encoding_is_never_taken_in_silence() {
    let long = "Zażółć gęślą jaźń. Prom do Gdańska odpływa w południe, a wraca późnym wieczorem. "
        .repeat(5);
    let warnings = |locale, text: &str| read_for(locale, &WINDOWS_1250.encode(text).0).1.len();
    assert_eq!([warnings("pl-PL", &long), warnings("en-US", &long)], [0, 0]);
    assert_eq!(
        [warnings("pl-PL", "Gdańsk"), warnings("es-ES", &long)],
        [1, 1]
    );

    let unmarked: Vec<_> = "The ferry sails at noon."
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert!(
        attempt("a.txt", unmarked)
            .unwrap_err()
            .to_string()
            .contains("UTF-16 without a byte order mark")
    );
}

#[test]
fn a_broken_character_is_reported_and_spoils_nothing_else() {
    let (document, warnings) =
        only(attempt("a.txt", &"末班渡轮十点开出".as_bytes()[..23]).unwrap());
    assert_eq!(document.text, "末班渡轮十点开\u{fffd}");
    assert!(warnings[0].to_string().contains("UTF-8"));
}

#[test]
fn the_search_worker_leaves_all_but_plain_files_to_the_converter() {
    for name in [
        "sowing-table.md",
        "bakery-accents.txt",
        "devices-mixed-script.txt",
    ] {
        assert!(from_plain_file(name, &sample(name)).unwrap().is_ok());
    }
    for text in [
        "---\ntitle: A\n---\nB",
        "<html><p>A",
        "{\"a\": 1}",
        "a;b\n1;2\n3;4",
        "a\0b\0",
        "%PDF-1.4",
    ] {
        assert_eq!(from_plain_file("a.txt", text.as_bytes()), None, "{text}");
    }
}

#[test]
fn front_matter_gives_the_title_and_fields() {
    let yaml = "\u{feff}---\r\ntitle: 'Tides: a guide'\r\ntags: [sea, moon]\r\nversion: '1.10'\r\nweight: 3\r\n---\r\nBody";
    let toml = "+++\ntitle = 'Tides: a guide'\ntags = ['sea', 'moon']\nversion = '1.10'\nweight = 3\n+++\n\nBody";
    for text in [yaml, toml] {
        let document = read("a.md", text);
        assert_eq!(
            (&*document.title, &*document.text),
            ("Tides: a guide", "Body")
        );
        assert_eq!(
            json!(document.details.fields),
            json!({"tags": ["sea", "moon"], "version": "1.10", "weight": 3})
        );
    }
    assert_eq!(
        read("a.md", "---\nJust a rule\n---\nBody").text,
        "---\nJust a rule\n---\nBody"
    );
    let (document, warnings) = only(attempt("a.md", "---\ntitle: [oops\n---\nBody").unwrap());
    assert!(document.text.contains("oops") && warnings.len() == 1);
}

#[test]
fn mdx_loses_its_code_but_not_its_examples() {
    let text = "import Tabs from 'x';\n\n<Tabs on={a => b}\n  id=\"c\">Use `<Tabs>`{/* no */}</Tabs>\n\n```js\nimport a from 'a';\n```\n";
    assert_eq!(
        read("a.mdx", text).text,
        "Use `<Tabs>`\n\n```js\nimport a from 'a';\n```\n"
    );
}

#[test]
fn an_archive_gives_its_files_one_by_one() {
    let (inner, word) = (zip(&[("a.txt", b"A")]), sample("hall-hire-table.docx"));
    let mut bytes = zip(&[
        ("NNNNNNNN.txt", b"Text"),
        ("__MACOSX/._a", b"x"),
        ("b/~$hall.docx", b"x"),
        ("../b/hall.docx", &word),
        ("inner.dat", &inner),
    ]);
    while let Some(at) = bytes.windows(8).position(|window| window == b"NNNNNNNN") {
        bytes[at..at + 8].copy_from_slice(&GBK.encode("使用说明").0);
    }
    let Ok(Converted::Archive(archive)) = attempt("all.zip", bytes) else {
        panic!()
    };
    let entries: Vec<_> = archive
        .map(|entry| (entry.path, entry.bytes.ok()))
        .collect();
    let expected = [
        ("all.zip/使用说明.txt", Some(b"Text".to_vec())),
        ("all.zip/b/hall.docx", Some(word)),
        ("all.zip/inner.dat", None),
    ];
    assert_eq!(
        entries,
        expected.map(|(path, bytes)| (path.to_owned(), bytes))
    );
}
