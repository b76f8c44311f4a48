//! What is quoted: something whole, and exactly as its source has it.

use crate::support::*;
use limpid::{
    ingest::Format,
    quote::{Candidate, cited, read},
    search::{Hit, Passage, SearchResults},
    text::{citations, markdown_options},
};
use proptest::prelude::*;
use pulldown_cmark::{Event, Parser};

fn found(text: &str, format: Format) -> SearchResults {
    let passage = Passage {
        text: text.into(),
        format,
        ..Passage::default()
    };
    SearchResults {
        hits: vec![Hit {
            passage,
            ..Hit::default()
        }],
        ..SearchResults::default()
    }
}

fn quoted(question: &str, markdown: &str) -> Vec<String> {
    let reading = read(question, &found(markdown, Format::Markdown));
    let chosen = reading.choose(reading.candidates.iter().map(Candidate::by_words).collect());
    chosen
        .iter()
        .map(|judged| judged.candidate.markdown.clone())
        .collect()
}

#[test]
fn plain_text_is_quoted_in_whole_sentences_however_it_is_laid_out() {
    let lines = [
        "The studio fires your pots at your own risk, and gives no promise that",
        "stoneware glazes are safe for food, or that they will keep their colour",
        "through the second firing.",
    ];
    let laid_out = |line: fn(&str) -> String| lines.map(line).join("\n");
    let edge = "*".repeat(78);
    let boxed = laid_out(|line| format!("*  {line:73}*"));
    let layouts = [
        laid_out(str::to_owned),
        laid_out(|line| format!("      {line}")),
        format!("{edge}\n*{:76}*\n{boxed}\n*{0:76}*\n{edge}", ""),
    ];
    let best = |question: &str, text: &str| {
        let reading = read(
            question,
            &found(&format!("Rules\n\nBe kind.\n\n{text}"), Format::Text),
        );
        reading.candidates[0].markdown.clone()
    };
    for text in layouts {
        assert_eq!(
            best("Are stoneware glazes safe for food?", &text),
            lines.join(" "),
            "{text}"
        );
    }

    let code = "for shelf in choose_shelves(stoneware, porcelain):\n    fire_slowly(shelf)";
    let text = format!(
        "To fire the shelves:\n\n    {}",
        code.replace('\n', "\n    ")
    );
    assert!(best("How do I fire the shelves?", &text).contains(code));
    let schedule = "To fire each minute, set:\n\n    * * * * *";
    assert!(best("How do I fire each minute?", schedule).contains("* * * * *"));
    let rota = "Monday is for Ana and the beginners in the large back room\nTuesday is for Bo";
    assert!(best("Who has Tuesday?", rota).contains("room  \nTuesday"));
}

#[test]
fn the_unit_is_what_a_reader_needs() {
    let filler = "The guide has many parts. Most people read only one of them.\n\n";
    for (question, source, quotation) in [
        (
            "How do I reset the kiln?",
            "It is rarely needed. To reset the kiln, run this command:\n\n```sh\nkiln --reset \\\n  --force\n```\n\nThen wait.",
            "To reset the kiln, run this command:\n\n```sh\nkiln --reset \\\n  --force\n```",
        ),
        (
            "Which glazes are stocked?",
            "These glazes are stocked:\n\n* celadon\n* tenmoku\n\nOrders take a week.",
            "These glazes are stocked:\n\n- celadon\n- tenmoku",
        ),
        (
            "What is the peak of stoneware?",
            "| Clay | Peak |\n|---|---|\n| Earthenware | 1080 |\n| Stoneware | 1280 |",
            "| Clay | Peak |\n|-|-|\n| Stoneware | 1280 |",
        ),
        (
            "kiln.fire",
            "## kiln.fire(peak, hold=10)\n\nHeats the chamber and holds it there.",
            "kiln.fire(peak, hold=10)\n\nHeats the chamber and holds it there.",
        ),
        (
            "Does anything crack in frost?",
            "We sell three clays. Terracotta is porous. It cracks in frost unless it is sealed.",
            "Terracotta is porous. It cracks in frost unless it is sealed.",
        ),
        (
            "How do I replace missing values?",
            "Replace missing values with `x[is.na(x)] <- 0` and then take y[1].",
            "Replace missing values with `x[is.na(x)] <- 0` and then take y\\[1\\].",
        ),
        (
            "Is the lid hot?",
            ":::warning\n<a name=\"lid\"></a>The lid stays **hot** for two hours after a firing.\n:::",
            "The lid stays hot for two hours after a firing.",
        ),
    ] {
        assert_eq!(
            quoted(question, &format!("{filler}{source}")),
            [quotation],
            "{question}"
        );
    }
}

#[test]
fn a_comparison_gets_both_sides() {
    let source = "Bisque firing hardens the raw clay at a low heat.\n\nThe shop opens at nine.\n\nRaku firing ends with the pot lifted out while it glows.";
    let quotations = quoted(
        "What is the difference between bisque and raku firing?",
        source,
    )
    .join("\n");
    assert!(
        quotations.contains("Bisque")
            && quotations.contains("Raku")
            && !quotations.contains("shop"),
        "{quotations}"
    );
}

#[test]
fn a_headings_anchor_is_not_part_of_its_name() {
    let text =
        "# Limits<a name=\"limits\"></a>\n\n## Of `Vec<T>` and <b>others</b>\n\nThere are few.";
    let document = limpid::ingest::text::from_plain_file("a.md", text.as_bytes())
        .unwrap()
        .unwrap();
    let hits = search(&library_of([document]), "few").hits;
    assert_eq!(hits[0].passage.path(), "Limits › Of Vec<T> and others");
}

/// The runs of text that Markdown shows, by the parser alone, without their white space.
fn shown(markdown: &str) -> Vec<String> {
    let mut runs = vec![String::new()];
    for event in Parser::new_ext(markdown, markdown_options()) {
        match event {
            Event::Text(text) | Event::Code(text) => {
                runs.last_mut().unwrap().extend(text.split_whitespace())
            }
            Event::Start(
                pulldown_cmark::Tag::Paragraph
                | pulldown_cmark::Tag::Item
                | pulldown_cmark::Tag::TableCell
                | pulldown_cmark::Tag::CodeBlock(_),
            ) => runs.push(String::new()),
            _ => {}
        }
    }
    runs
}

fn sentence() -> impl Strategy<Value = String> {
    let piece = r"(kiln|clay|窑温|1280|a\[1\]|\[2\]|【3】|x_y|\*|\*\*hot\*\*|`v\[0\] \* 2`|\\\*|&amp;|&|~|< 5|#|1\.|-|\\|!|\[see\]\(https://a\.example/b\)|é|：|。)";
    prop::collection::vec((piece, " ?"), 1..8).prop_map(|pieces| {
        let words: String = pieces
            .into_iter()
            .flat_map(|(piece, gap)| [piece, gap])
            .collect();
        format!("The {words} end")
    })
}

fn source() -> impl Strategy<Value = String> {
    let block = (0..7, sentence(), sentence()).prop_map(|(kind, one, two)| match kind {
        0 => format!("{one}. {two}."),
        1 => format!("{one}:"),
        2 => format!("- {one}\n- {two}"),
        3 => format!("3. {one}\n4. {two}"),
        4 => format!("````\n{one}\n  ```{two}\n````"),
        5 => format!("| Name | {one} |\n|-|-|\n| {two} | a\\|b |"),
        _ => format!("## {one}"),
    });
    prop::collection::vec(block, 1..6).prop_map(|blocks| blocks.join("\n\n"))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_quotation_is_its_sources_text_and_cites_only_its_source(source in source()) {
        let whole = shown(&source).concat();
        for candidate in read("kiln clay 窑温", &found(&source, Format::Markdown)).candidates {
            for run in shown(&candidate.markdown) {
                prop_assert!(whole.contains(run.trim_end_matches('…')), "{run} in {}", candidate.markdown);
            }
            prop_assert_eq!(citations::numbers_in(&cited(&candidate.markdown, "[7]")), [7], "{}", candidate.markdown);
        }
    }

    #[test]
    fn in_plain_text_no_character_is_markup(one in sentence(), two in sentence()) {
        let source = format!("{one}. {two}.");
        let whole: String = source.split_whitespace().collect();
        let candidates = read("kiln", &found(&source, Format::Text)).candidates;
        prop_assert!(!candidates.is_empty());
        for candidate in candidates {
            prop_assert!(whole.contains(&shown(&candidate.markdown).concat()), "{}", candidate.markdown);
        }
    }

    #[test]
    fn anything_can_be_read(question in "\\PC{0,20}", text in "(\\PC|\n|\n\n|[-*>|#`:<\\[\\] ]|<a>|```|1\\. |。|？){0,60}") {
        for format in [Format::Markdown, Format::Text] {
            let reading = read(&question, &found(&text, format));
            prop_assert!(reading.candidates.iter().all(|candidate| candidate.score.is_finite()));
        }
    }
}
