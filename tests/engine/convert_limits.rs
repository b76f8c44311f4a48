//! Files that must be refused, and files that must not crash or hang the converter.

use crate::{convert::*, support::seeded};
use limpid::{
    base::{finding::Code, limits::FILE_BYTES},
    ingest::{
        chunk::chunk,
        convert::{Converted, pdf},
    },
};
use proptest::{prelude::*, sample::Index};
use std::io::{Cursor, Read};

#[test]
fn each_refusal_names_its_cause_and_a_remedy() {
    let container = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1".to_vec();
    let locked = container
        .iter()
        .copied()
        .chain("EncryptedPackage".bytes().flat_map(|byte| [byte, 0]))
        .collect();
    let cases: [(&str, Vec<u8>, &str); 12] = [
        ("a.doc", container, "office format"),
        ("a.docx", locked, "password"),
        (
            "a.docx",
            sample("hall-hire-table.docx")[..9000].to_vec(),
            "damaged",
        ),
        (
            "a.docx",
            zip(&[("word/document.xml", b"<d><p/></d>")]),
            "no text",
        ),
        ("a.md", b"\x89PNG\r\n".to_vec(), "picture"),
        (
            "a.txt",
            (0..=255).cycle().take(4000).collect(),
            "not a document",
        ),
        ("a.csv", b",,\n,,\n".to_vec(), "no text"),
        ("a.md", Vec::new(), "no text"),
        ("a.json", b"[]".to_vec(), "no text"),
        ("a.json", b"{\"a\": ".to_vec(), "not valid JSON"),
        (
            "a.html",
            b"<html><script>start()</script><div id=app></div>".to_vec(),
            "scripts",
        ),
        ("a.zip", zip(&[(".DS_Store", b"x")]), "no text"),
    ];
    for (path, bytes, cause) in cases {
        let refusal = attempt(path, bytes).unwrap_err();
        assert!(
            refusal.code == Code::Unreadable && refusal.fix.is_some(),
            "{refusal}"
        );
        assert!(
            refusal.message.to_string().contains(cause),
            "{path}: {refusal}"
        );
    }
    assert_eq!(
        attempt("a.csv", vec![0; FILE_BYTES + 1]).unwrap_err().code,
        Code::LimitExceeded
    );
}

#[test]
fn a_zip_that_declares_too_much_or_too_little_is_refused() {
    for name in ["a.txt", "word/document.xml", "xl/workbook.xml"] {
        for declared in [600_000_000_u32, 10] {
            let mut bytes = zip(&[(name, &vec![b' '; 100_000])]);
            let directory = bytes
                .windows(4)
                .rposition(|window| window == b"PK\x01\x02")
                .unwrap();
            for at in [22, directory + 24] {
                bytes[at..at + 4].copy_from_slice(&declared.to_le_bytes());
            }
            assert_eq!(
                attempt("a.zip", bytes).unwrap_err().code,
                Code::LimitExceeded,
                "{name} {declared}"
            );
        }
    }
}

#[test]
fn deep_nesting_fits_a_small_stack() {
    let deep =
        |open: &str, close: &str| format!("{}needle{}", open.repeat(3000), close.repeat(3000));
    let test = move || {
        for tags in [
            "<div>",
            "<ul><li>",
            "<table><tr><td>",
            "<h2><span>",
            "<pre><span>",
            "<a href=http://a.test><q>",
        ] {
            assert!(
                read("a.html", deep(tags, "")).text.contains("needle"),
                "{tags}"
            );
        }
        let word = format!(
            "<d><p><t>needle</t></p>{}</d>",
            deep(
                "<tbl><tr><tc><p><txbxContent>",
                "</txbxContent></p></tc></tr></tbl>"
            )
        );
        assert!(
            read("a.docx", zip(&[("word/document.xml", word.as_bytes())]))
                .text
                .contains("needle")
        );
        let flat = |body| {
            format!(
                "<?xml version='1.0'?><d mimetype='opendocument'><body><text><p>needle</p>{body}</text></body></d>"
            )
        };
        for xml in [
            deep("<a><title>t</title>", "</a>"),
            deep("<math><msqrt>", "</msqrt></math>"),
            flat(deep(
                "<list><list-item><p><note>",
                "</note></p></list-item></list>",
            )),
            flat(deep(
                "<table><table-row><table-cell>",
                "</table-cell></table-row></table>",
            )),
        ] {
            assert!(read("a.xml", xml).text.contains("needle"));
        }
        assert_eq!(
            attempt("a.json", deep("[", "]")).unwrap_err().code,
            Code::LimitExceeded
        );
        for front in [
            format!("---\na: {}\n---\nBody", deep("[", "]")),
            format!("+++\na = {}\n+++\nBody", deep("[", "]")),
        ] {
            assert_eq!(only(attempt("a.md", front).unwrap()).1.len(), 1);
        }
    };
    std::thread::Builder::new()
        .stack_size(1 << 20)
        .spawn(test)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn a_few_bytes_cannot_stand_for_a_vast_sheet() {
    let cell = format!(
        "<table-cell number-columns-repeated='16000'><p>{}</p></table-cell>",
        "x".repeat(5000)
    );
    let sheet = format!(
        "<?xml version='1.0'?><d mimetype='opendocument'><body><spreadsheet><table><table-row number-rows-repeated='999999'>{cell}</table-row></table></spreadsheet></body></d>"
    );
    assert_eq!(
        attempt("a.fods", sheet).unwrap_err().code,
        Code::LimitExceeded
    );
}

type Edit = (Index, Index, u8);

fn mutated(mut bytes: Vec<u8>, edits: &[Edit]) -> Vec<u8> {
    for (at, other, byte) in edits {
        let Some(length) = Some(bytes.len()).filter(|&length| length > 0) else {
            break;
        };
        let (at, other) = (at.index(length), other.index(length));
        match byte % 5 {
            0 => bytes[at] = *byte,
            1 => bytes[at] = bytes[other],
            2 => _ = bytes.drain(at..length.min(at + usize::from(*byte))),
            3 => _ = bytes.splice(at..at, bytes[other..length.min(other + 40)].to_vec()),
            _ => {
                let digit = bytes[at..]
                    .iter()
                    .position(u8::is_ascii_digit)
                    .map_or(at, |digit| at + digit);
                bytes.splice(digit..=digit, *b"4294967295");
            }
        }
    }
    bytes
}

/// The checksums of a ZIP would stop most changes before they reached the readers of its parts.
fn with_mutated_part(bytes: Vec<u8>, edits: &[Edit]) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut parts = Vec::new();
    for index in 0..archive.len() {
        let mut file = archive.by_index(index).unwrap();
        let (name, mut bytes) = (file.name().unwrap().into_owned(), Vec::new());
        if name.starts_with("xl/") && !name.contains("theme")
            || [
                "document",
                "slides/",
                "presentation",
                "_rels/.",
                "numbering",
                "charts/",
                "content",
                "container",
                ".xhtml",
                ".css",
            ]
            .iter()
            .any(|part| name.contains(part))
        {
            file.read_to_end(&mut bytes).unwrap();
            parts.push((name, bytes));
        }
    }
    let chosen = edits[0].1.get_mut(&mut parts);
    chosen.1 = mutated(chosen.1.clone(), edits);
    zip(&parts
        .iter()
        .map(|(name, bytes)| (&**name, &**bytes))
        .collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_mutated_file_is_read_or_refused(edits in prop::collection::vec(any::<Edit>(), 1..4)) {
        let mut outcomes = Vec::new();
        for name in ["hall-hire-table.docx", "field-trip-groups.pptx", "loans-merged-dates.xlsx"] {
            outcomes.push(attempt(name, with_mutated_part(sample(name), &edits)));
        }
        for name in ["loans-title-row.xlsx", "help-page.html", "lab-equipment-gbk.csv", "parts-semicolon.csv", "faq-escaped.jsonl", "rain-gauge.ipynb", "ferry-notes-utf16.txt"] {
            outcomes.push(attempt(name, mutated(sample(name), &edits)));
        }
        for name in ["baths.docx", "baths.odt", "baths.odp", "baths.epub", "lockers.ods", "lockers.xlsx"] {
            outcomes.push(attempt(name, with_mutated_part(sample_in("documents-saved", name), &edits)));
        }
        for name in ["baths.fodt", "lockers.xls", "lockers.xml"] {
            outcomes.push(attempt(name, mutated(sample_in("documents-saved", name), &edits)));
        }
        for name in ["rehearsal-base64.eml", "sauna-saved-page.mhtml", "notices-feed.xml", "lens-mathml.html", "bikes-components.mdx"] {
            outcomes.push(attempt(name, mutated(sample_in("documents-fidelity", name), &edits)));
        }
        outcomes.push(attempt("a.pptx", with_mutated_part(sample_in("documents-fidelity", "museum-visitors-chart.pptx"), &edits)));
        for name in ["baths.pdf", "faults-wrapped-cells.pdf", "library-arabic.pdf", "notice-double-struck.pdf", "stall-filled-form.pdf", "wells-table-over-pages.pdf"] {
            outcomes.push(pdf::document(name, &String::from_utf8_lossy(&mutated(reading(name).into(), &edits))));
        }
        let mdx = "---\ntitle: é\ntags: [a, {b: 1}]\n---\nimport A from 'a'\n\n<A b={1}>文字</A> {/* c */}\n```\nx\n```\n";
        outcomes.push(attempt("a.mdx", mutated(mdx.into(), &edits)));
        outcomes.push(attempt("a.zip", mutated(zip(&[("a.md", mdx.as_bytes()), ("b/c.txt", b"Text")]), &edits)));
        outcomes.push(pdf::document("a.pdf", &String::from_utf8_lossy(&mutated(reading("pump-columns.pdf").into(), &edits))));
        for outcome in outcomes {
            match outcome {
                Ok(Converted::Documents { documents, .. }) => {
                    prop_assert!(!documents[0].text.trim().is_empty());
                    prop_assert_eq!(&chunk(&documents[0]).into_iter().map(|chunk| chunk.body).collect::<String>(), &documents[0].text);
                }
                Ok(Converted::Archive(archive)) => prop_assert!(archive.count() > 0),
                Ok(Converted::Pdf) => prop_assert!(false, "not a PDF"),
                Err(refusal) => prop_assert!(refusal.fix.is_some()),
            }
        }
    }
}
