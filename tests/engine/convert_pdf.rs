//! The layout of PDFs, from recorded readings by pdf.js and from made-up ones.

use crate::{
    convert::*,
    support::{library_of, search},
};
use limpid::{
    base::finding::Finding,
    ingest::{Document, chunk::chunk, convert::pdf},
    library::Chunked,
};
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

/// A scrap whose letters are each 5 wide.
fn at(left: i32, baseline: i32, text: &str) -> Value {
    json!([left, baseline, 5 * text.chars().count(), 10, text])
}

fn in_font(font: usize, element: Option<usize>, mut scrap: Value) -> Value {
    scrap
        .as_array_mut()
        .unwrap()
        .extend([json!(font), json!(element)]);
    scrap
}

fn laid_out(pages: Value) -> (Document, Vec<Finding>) {
    let fonts = json!([{"name": "Serif"}, {"name": "Typewriter", "isMonospace": true}, {"name": "Serif-Bold"}, {"name": "AB+Wingdings-Regular"}]);
    only(
        pdf::document(
            "a.pdf",
            &json!({"fonts": fonts, "pages": pages}).to_string(),
        )
        .unwrap(),
    )
}

#[test]
fn code_keeps_its_lines_and_spaces() {
    let code = |left, baseline, text| in_font(1, None, at(left, baseline, text));
    let items = [
        at(50, 200, "Save this as a file of its own:"),
        code(50, 220, "if a:"),
        code(70, 232, "b = 1"),
        code(110, 232, "# one"),
    ];
    let text = laid_out(json!([{"height": 800, "items": items}])).0.text;
    assert_eq!(
        text,
        "Save this as a file of its own:\n\n```\nif a:\n    b = 1   # one\n```\n\n"
    );
}

#[test]
fn rules_under_rows_alone_keep_wrapped_cells_whole() {
    let items = [
        at(50, 200, "Sign"),
        at(250, 200, "Cause"),
        at(50, 220, "the paddle stops after a few of its"),
        at(50, 232, "turns"),
        at(250, 220, "the cream is too cold and so it has"),
        at(250, 232, "set"),
        at(50, 252, "the lid rattles"),
        at(250, 252, "a worn gasket"),
    ];
    let rules = [188, 206, 238, 258].map(|height| [45, height, 430, height]);
    let text = laid_out(json!([{"height": 800, "items": items, "rules": rules}]))
        .0
        .text;
    assert!(text.contains("| the paddle stops after a few of its turns | the cream is too cold and so it has set |\n| the lid rattles |"), "{text}");
}

#[test]
fn the_structure_tree_gives_headings_cells_and_order() {
    let tagged =
        |element, left, baseline, text| in_font(0, Some(element), at(left, baseline, text));
    let items = [
        tagged(5, 50, 100, "Last of all."),
        tagged(0, 50, 200, "Parts"),
        tagged(1, 50, 220, "Name"),
        tagged(2, 75, 220, "Use"),
        tagged(3, 50, 232, "Lid"),
        tagged(4, 75, 232, "Keeps it"),
        tagged(4, 75, 244, "Shut"),
    ];
    let page = json!({
        "height": 800, "items": items, "elements": ["H2", "TH", "TH", "TD", "TD", "P"], "notes": ["A drawing of the lid"],
        "tables": [[[[1, 2, true], [2, 3, true]], [[3, 4, false], [4, 5, false]]]],
    });
    assert_eq!(
        laid_out(json!([page])).0.text,
        "## Parts\n\n| Name | Use |\n| --- | --- |\n| Lid | Keeps it Shut |\n\nLast of all.\n\nA drawing of the lid\n\n"
    );
}

#[test]
fn a_header_is_carried_only_to_a_table_that_has_none() {
    let row = |font, baseline, cells: [&str; 2]| {
        [
            in_font(font, None, at(50, baseline, cells[0])),
            in_font(font, None, at(200, baseline, cells[1])),
        ]
    };
    let first = [
        row(2, 600, ["Village", "Depth"]),
        row(0, 618, ["Ely", "11"]),
        row(0, 636, ["Rye", "12"]),
    ]
    .concat();
    let second_page = |items: Vec<Value>| {
        let document =
            laid_out(json!([{"height": 800, "items": first}, {"height": 800, "items": items}])).0;
        document.text[document.pages[1].0..].to_owned()
    };
    assert_eq!(
        second_page(row(0, 150, ["Ayr", "13"]).into()),
        "| Village | Depth |\n| --- | --- |\n| Ayr | 13 |\n\n"
    );
    assert!(
        second_page([row(2, 150, ["Pump", "Make"]), row(0, 168, ["P1", "Osprey"])].concat())
            .starts_with("| Pump | Make |")
    );
}

#[test]
fn signs_fields_and_hebrew_are_read_as_seen() {
    let page = |items: Value, more: Value| {
        let mut page = more;
        (page["height"], page["items"]) = (json!(800), items);
        laid_out(json!([page])).0.text.trim_end().to_owned()
    };
    assert_eq!(
        page(
            json!([
                in_font(3, None, at(50, 200, "\u{f0fe}")),
                at(60, 200, "Canoeing")
            ]),
            json!({})
        ),
        "☑ Canoeing"
    );
    assert_eq!(
        page(
            json!([at(50, 200, "Name: ______"), at(65, 220, "Member")]),
            json!({"fields": [at(82, 199, "Ana"), at(50, 221, "☑")]})
        ),
        "Name: Ana\n\n☑ Member"
    );
    assert_eq!(
        page(
            json!([at(50, 200, "set FIT"), at(89, 200, "LIMIT")]),
            json!({"rules": [[85.5, 200, 88.5, 200]]})
        ),
        "set FIT_LIMIT"
    );
    assert_eq!(
        page(
            json!([
                at(50, 200, "שקלים"),
                at(78, 200, "2"),
                at(83, 200, "5"),
                at(91, 200, "המחיר")
            ]),
            json!({})
        ),
        "המחיר 25 שקלים"
    );
}

#[test]
fn an_index_ranks_below_the_text_and_is_still_found() {
    let mut pages: Vec<_> = (0..5).map(|page| json!({"height": 800, "items": [at(50, 200, &format!("Chapter{page} tells at some length how a valve is cleaned."))]})).collect();
    pages[2]["items"][0][4] =
        json!("The gasket is one of the many parts that are cleaned with the valve.");
    let entries = [
        "gasket . . . . . 3",
        "gasket, worn . . . . 3",
        "sprocket . . . . 4",
        "valve . . . . 1, 2",
    ];
    pages.push(json!({"height": 800, "items": entries.iter().zip(0..).map(|(entry, line)| at(50, 200 + 12 * line, entry)).collect::<Vec<_>>()}));
    let library = library_of([laid_out(pages.into()).0]);
    let pages = |query| {
        search(&library, query)
            .hits
            .iter()
            .map(|hit| hit.passage.page.unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!((pages("gasket"), pages("sprocket")), (vec![3, 6], vec![6]));
}

#[test]
fn recognised_pages_are_marked_and_doubtful_ones_named() {
    let reading = json!({"pages": [{"height": 800, "items": [at(50, 200, "Set in type")]}, {}, {"height": 800, "isPictured": true, "items": [at(50, 300, "Stamp")]}, {}]}).to_string();
    assert_eq!(pdf::pages_to_recognise(&reading).unwrap(), [2, 3, 4]);
    let page = |text, confidence| {
        json!({"height": 800, "items": [at(50, 200, text)], "confidence": confidence}).to_string()
    };
    let recognised = [
        (2, page("Clear words", 93)),
        (3, page("Smudged words here", 55)),
        (4, page("", 0)),
    ];
    let (document, warnings) = only(pdf::with_recognised("a.pdf", &reading, &recognised).unwrap());
    let marked: Vec<_> = Chunked::new(document)
        .passages()
        .iter()
        .map(|passage| passage.fields.contains_key("ocr"))
        .collect();
    assert_eq!(marked, [false, true, true]);
    let named: Vec<_> = warnings
        .iter()
        .map(|warning| warning.message.to_string())
        .collect();
    assert!(
        named[0].ends_with("blank: 4.") && named[1].ends_with("original: 3."),
        "{named:?}"
    );
}

#[test]
fn a_cell_that_starts_above_its_row_stays_whole() {
    let row = |top, name| {
        [
            at(150, top, "a long account of"),
            at(50, top + 12, name),
            at(150, top + 12, "the part"),
            at(300, top + 12, "7"),
        ]
    };
    let items = [
        vec![
            at(50, 182, "Part"),
            at(150, 182, "Account"),
            at(300, 182, "Cost"),
        ],
        row(200, "P1").into(),
        row(230, "P2").into(),
    ]
    .concat();
    assert!(text_of(items.into()).ends_with("--- |\n| P1 | a long account of the part | 7 |\n| P2 | a long account of the part | 7 |\n\n"));
}

#[test]
fn drawn_tick_boxes_are_reported() {
    let page = json!({"height": 800, "items": [at(64, 200, "Vegan"), at(164, 200, "Halal")], "boxes": [[50, 191, 60, 201], [150, 191, 160, 201]]});
    assert!(
        laid_out(json!([page])).1[0]
            .to_string()
            .contains("tick boxes")
    );
}
