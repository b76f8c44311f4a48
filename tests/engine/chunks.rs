use crate::support::*;
use limpid::ingest::{
    Document,
    chunk::{chunk, size},
};
use proptest::prelude::*;

fn texts(markdown: &str) -> Vec<String> {
    chunk(&document("d", markdown))
        .iter()
        .map(|chunk| chunk.text())
        .collect()
}

#[test]
fn long_prose_is_cut_evenly_between_sentences() {
    for (sentence, end) in [
        (
            "The quick fox jumps over the lazy dog again today. ",
            "today.",
        ),
        ("这是一个只有十个字句。", "句。"),
    ] {
        let passages = texts(&sentence.repeat(100));
        assert_eq!(passages.len(), 4);
        assert!(
            passages
                .iter()
                .all(|text| text.ends_with(end) && (230..=300).contains(&size(text))),
            "{passages:?}"
        );
    }
}

#[test]
fn passages_follow_headings_and_know_their_path() {
    let text = "# Car\n\n## Charging\n\n### Fast {#fast}\n\nTwenty minutes.\n\n### Home\n\nAll night.\n\n## Tyres\n\nRound.";
    let chunks = chunk(&Document {
        title: "Car".into(),
        ..document("d", text)
    });
    let paths: Vec<_> = chunks
        .iter()
        .map(|chunk| chunk.headings.join("/"))
        .collect();
    assert_eq!(paths, ["Charging/Fast", "Charging/Home", "Tyres"]);
    assert_eq!(chunks[0].anchor.as_deref(), Some("fast"));
}

#[test]
fn a_long_table_is_cut_between_rows_and_keeps_its_header() {
    let header = "| Crop | Month |\n| --- | --- |\n";
    let rows: String = (0..600)
        .map(|row| format!("| crop{row} | May |\n"))
        .collect();
    let passages = texts(&format!("{header}{rows}\nAfterwards."));
    assert!(passages.len() > 3);
    assert!(
        passages
            .iter()
            .all(|text| text.starts_with(header) && text.matches("Crop").count() == 1)
    );
    assert_eq!(
        passages
            .iter()
            .map(|text| text.matches("| May |").count())
            .sum::<usize>(),
        600
    );
}

#[test]
fn a_code_block_stays_whole_and_its_comments_are_not_headings() {
    let script = "# tidy up\nrm old files\n\n".repeat(100);
    for markdown in [
        format!("```sh\n{script}```"),
        format!("- Run:\n\n  ```sh\n  {}```", script.replace('\n', "\n  ")),
    ] {
        assert_eq!(texts(&markdown).len(), 1);
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn passages_cover_the_text_exactly_and_stay_short(
        blocks in prop::collection::vec((prop::sample::select(vec![
            "# H\n", "### Deep\n", "Word ", "End. ", "\n", "\n\n", "汉字", "。", "```\n", "| a | b |\n|-|-|\n", "| 1 | 2 |\n",
            "- item\n", "> ", "[a](b) ", "[![a](b)](c)", "====\n", "xxxxxxxx", "    code\n", "\t", "<div>",
        ]), prop_oneof![5 => 1..3_usize, 1 => 100..900_usize]), 0..14)
    ) {
        let text: String = blocks.iter().map(|(block, times)| block.repeat(*times)).collect();
        let chunks = chunk(&document("d", &text));
        prop_assert_eq!(chunks.iter().map(|chunk| chunk.body.as_str()).collect::<String>(), text);
        prop_assert!(chunks.iter().all(|chunk| size(&chunk.body) <= 2000));
    }
}
