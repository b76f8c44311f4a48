//! CSV, workbooks and JSON as people save them.

use crate::{convert::*, support::*};
use limpid::{
    base::finding::Code,
    ingest::{
        chunk::chunk,
        convert::{Choices, Converted, convert},
    },
    text::markdown_options,
};
use proptest::prelude::*;
use pulldown_cmark::{Event, Parser, Tag};
use serde_json::json;

#[test]
fn a_table_is_the_same_however_it_is_spelled() {
    let table = "| Part | Price |\n| --- | --- |\n| Bolt M4 | 1,50 |\n| Nut | 0,25 |\n\n";
    for text in [
        "Part;Price\nBolt M4;1,50\nNut;0,25",
        "Part;Price\nBolt M4\0;1,50\n\x1b[32mNut\x1b[0m;0,25",
        "```csv\nPart;Price\nBolt M4;1,50\nNut;0,25\n```\n",
        "Part,Price\r\n\"Bolt\r\nM4\",\"1,50\"\r\n\r\n,\r\nNut,\"0,25\"\r\n",
        "Part, Price\nBolt M4, \"1,50\"\nNut, \"0,25\"",
        "sep=|\nPart|Price\rBolt M4|1,50\rNut|0,25",
        "\u{feff}\tPart\tPrice\t\n\tBolt M4\t1,50\t\n\tNut\t0,25",
    ] {
        assert_eq!(read("a.csv", text).text, table, "{text}");
    }
    for title in ["Stock, by part\n\n", "Stock, by part;\n;\n"] {
        let text = format!("{title}Part;Price\nBolt M4;1,50\nNut;0,25");
        assert_eq!(
            read("a.csv", text).text,
            format!("Stock, by part\n\n{table}")
        );
    }
    assert!(read("a.csv", "Price\n1,50\n0,25").text.contains("| 1,50 |"));
    assert!(
        read("a.csv", "Bolt,12\nNut,7")
            .text
            .starts_with("| A | B |")
    );
}

#[test]
fn ragged_rows_and_open_quotes_are_reported_and_lose_nothing() {
    let (document, warnings) =
        only(attempt("a.csv", "a,b\nx,1\n\ny\nz,2,extra\nw,3\nv,4").unwrap());
    assert!(document.text.contains("| z | 2 | extra |"));
    assert!(
        warnings[0].message.to_string().ends_with(": 5."),
        "{warnings:?}"
    );
    let (document, warnings) = only(attempt("a.csv", "a,b\nx,\"open\ny,2").unwrap());
    assert!(document.text.contains("| y | 2 |") && warnings.len() == 1);
}

#[test]
fn a_workbook_gives_every_sheet_with_dates_and_merged_cells() {
    let expected = "## Loans\n\nLoans this term\n\n| Room | Item | Period From | Period Until | Fee |\n| --- | --- | --- | --- | --- |\n\
        | Gym | Javelin | 2024-02-29 | 2024-03-01 14:30:00 | 0.3 |\n| Gym | Discus \\| red | 1999-12-31 | 09:05:00 | 1234567890123 |\n\n\
        ## Far\n\n| Corner | XFD |\n| --- | --- |\n|  | Antipode |\n\n";
    assert_eq!(
        read("a.xlsx", sample("loans-merged-dates.xlsx")).text,
        expected
    );
}

#[test]
fn json_records_are_found_however_they_are_wrapped() {
    let (a, b) = (
        r#"{"q": "Wh\u0079?", "by": {"name": "Li"}}"#,
        r#"{"q": "How?", "by": {"name": "Al"}}"#,
    );
    let list = format!("[{a}, {b}]");
    for text in [
        list.clone(),
        format!("{a}\r\n\r\n{b}\r\n"),
        format!("{{\"data\": {{\"items\": {list}}}}}"),
        format!("// FAQ\n[{a},\n{b},\n]"),
        json!(list).to_string(),
    ] {
        assert_eq!(
            read("a.json", &text).text,
            "q: Why?  \nby.name: Li\n\nq: How?  \nby.name: Al\n\n",
            "{text}"
        );
    }
    let (document, warnings) = only(attempt("a.jsonl", format!("{a}\n{{\"q\": \n{b}")).unwrap());
    assert!(document.text.contains("How?") && warnings[0].message.to_string().ends_with(": 2."));
}

#[test]
fn every_piece_of_a_long_answer_keeps_its_question() {
    let records = json!([{"question": "Why tides?", "answer": "The moon pulls. ".repeat(300)}, {"question": "And?"}]);
    let chunks = chunk(&read("a.json", records.to_string()));
    let pieces: Vec<_> = chunks
        .iter()
        .filter(|chunk| chunk.body.contains("moon"))
        .collect();
    assert!(pieces.len() > 1 && pieces.iter().all(|chunk| chunk.headings == ["Why tides?"]));
}

#[test]
fn a_stored_column_is_shown_but_not_searched() {
    for key in [None, Some("id".to_owned())] {
        let choices = Choices {
            key,
            stored_only: vec!["note".into()],
        };
        let converted = convert(
            "a.csv",
            b"id,item,note\n1,kettle,zeppelin\n2,toaster,walrus",
            &choices,
        )
        .unwrap();
        let Converted::Documents {
            documents, columns, ..
        } = converted
        else {
            panic!()
        };
        assert_eq!(columns, ["id", "item", "note"]);
        let library = library_of(documents);
        assert!(
            search(&library, "kettle").hits[0]
                .passage
                .text
                .contains("zeppelin")
        );
        assert!(search(&library, "zeppelin").hits.is_empty());
    }
}

#[test]
fn with_a_key_no_row_is_lost() {
    let keyed = |key: &str| {
        let choices = Choices {
            key: Some(key.into()),
            ..Choices::default()
        };
        convert(
            "a.csv",
            b"id,item\nk,kettle\n,toaster\nk,grill\nk~4,whisk",
            &choices,
        )
    };
    let Ok(Converted::Documents {
        documents,
        warnings,
        ..
    }) = keyed("id")
    else {
        panic!()
    };
    let ids: Vec<_> = documents.iter().map(|document| &*document.id).collect();
    assert_eq!(ids, ["a.csv/k", "a.csv/~3", "a.csv/k~4~", "a.csv/k~4"]);
    assert_eq!(
        json!(documents[2].details),
        json!({"fields": {"id": "k", "item": "grill"}})
    );
    assert_eq!(warnings.len(), 2);
    assert_eq!(keyed("sku").unwrap_err().code, Code::FieldMismatch);
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_cell_stays_text(value in r"[ab1.*_`~|<>&#;:=!+\\\[\]() -]{1,12}") {
        let value = value.split_whitespace().collect::<Vec<_>>().join(" ");
        prop_assume!(!value.is_empty() && !value.starts_with('['));
        let shown = |markdown: &str| -> String {
            let text = |event| match event {
                Event::Text(text) => text.to_string(),
                Event::Start(Tag::Table(_) | Tag::TableHead | Tag::TableRow | Tag::TableCell | Tag::Paragraph) | Event::End(_) | Event::HardBreak => String::new(),
                markup => format!("{markup:?}"),
            };
            Parser::new_ext(markdown, markdown_options()).map(text).collect()
        };
        prop_assert_eq!(shown(&read("a.csv", format!("sep=,\nx,y\n{value},z")).text), format!("xy{value}z"));
        prop_assert_eq!(shown(&read("a.json", json!({"x": format!("y\n{value}")}).to_string()).text), format!("x: y{value}"));
    }
}
