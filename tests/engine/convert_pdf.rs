//! The layout of PDFs, from recorded readings by pdf.js and from made-up ones.

use crate::convert::*;
use limpid::ingest::{chunk::chunk, convert::pdf};
use serde_json::{Value, json};

fn text_of(items: Value) -> String {
    let reading = json!({"pages": [{"height": 800, "items": items}]});
    only(pdf::document("a.pdf", &reading.to_string()).unwrap())
        .0
        .text
}

#[test]
fn columns_are_read_in_order_without_running_headers() {
    let (document, warnings) = only(pdf::document("a.pdf", &reading("pump-columns.pdf")).unwrap());
    let text = &document.text;
    let steps: Vec<_> = (1..=12)
        .map(|step| text.find(&format!("Step{step} begins when")).expect(text))
        .collect();
    assert!(steps.is_sorted(), "{text}");
    assert!(text.contains("Step1 begins when the operator opens the lower valve and waits for the pressure to settle, after which the housing may be wiped and the log is signed to close step1.\n\n"), "{text}");
    assert!(
        !text.contains("Osprey") && !text.contains("manual") && !text.contains("- 2 -"),
        "{text}"
    );
    assert!(
        text.contains("| P-200 | Shaft seal with a spring of stainless steel | 8 Nm |\n| P-300 |"),
        "{text}"
    );
    assert!(text.contains("- Drain first\n- Then unplug"), "{text}");
    assert_eq!(document.title, "Servicing the pump");
    let parts = chunk(&document)
        .into_iter()
        .find(|chunk| chunk.body.contains("Gasket"))
        .unwrap();
    assert_eq!(
        (parts.page, parts.headings),
        (Some(3), vec!["Spare parts".into()])
    );
    assert!(warnings[0].message.to_string().ends_with(": 4."));
}

#[test]
fn turned_pages_read_alike_and_only_soft_breaks_lose_their_hyphen() {
    let document = only(pdf::document("a.pdf", &reading("turned-pages.pdf")).unwrap()).0;
    let page = |sheet| {
        format!(
            "Sheet{sheet} says that the display shows the fault ERR-2170 when the long-term filter needs some maintenance, which is part of the usual plan for long-term care.\n\n"
        )
    };
    assert_eq!(document.text, (0..3).map(page).collect::<String>());
}

#[test]
fn columns_printed_row_by_row_are_still_columns() {
    let items = (0..4).flat_map(|row| {
        [0, 1].map(|column| {
            json!([
                50 + 220 * column,
                200 + 12 * row,
                200,
                10,
                format!("c{column}r{row} and so on")
            ])
        })
    });
    let order: Vec<_> = text_of(items.collect())
        .split(" and so on")
        .map(|part| part.trim().to_owned())
        .collect();
    assert_eq!(order.join(" "), "c0r0 c0r1 c0r2 c0r3 c1r0 c1r1 c1r2 c1r3 ");
}

#[test]
fn chinese_is_joined_and_stays_traditional() {
    let items = json!([
        [50, 200, 200, 10, "⾞ ⾨ 與 ⻑ 圖"],
        [50, 212, 100, 10, "書館 oﬃce ⻋"]
    ]);
    assert_eq!(text_of(items), "車門與長圖書館 office 车\n\n");
}

#[test]
fn what_cannot_be_read_is_named() {
    let refusal = |reading: &str| pdf::document("a.pdf", reading).unwrap_err().to_string();
    assert!(refusal(&reading("locked.pdf")).contains("password"));
    assert!(refusal(&reading("notice-scan.pdf")).contains("scan"));
    assert!(refusal(r#"{"error": "damaged"}"#).contains("damaged"));
    let pages = json!({"pages": [{"unreadable": true}, {"height": 800, "items": [[9, 99, 9, 9, "\u{e001}\u{e002}"]]}]});
    assert!(refusal(&pages.to_string()).contains("1–2"));
}
