//! An answer against its sources: what is flagged, with which words, and what is let be.

use crate::{support::*, world::*};
use limpid::{
    base::finding::Code::{self, *},
    claims::{Lack, Material, Nearness, Opinion, Source, check},
    text::prose::Prose,
    trace::{Run, Setup, Strategy, Support},
};
use proptest::prelude::*;
use serde_json::json;

const KILN: &str = "The studio kiln reaches 1,280 degrees in about nine hours. Maria Santos built it in March 1987. \
    Fault E-204 means that the door is open. The rule is: \"never leave a firing unattended\". A shelf costs 7 euros.";
const PARKING: &str =
    "Visitors park behind the bakery. The barrier closes at 9 pm from June to September.";
const KILN_ZH: &str = "工作室的窑炉最高温度是1280度，升温需要九个小时。窑炉由王建国设计，在景德镇市建造。一层窑板收费35元。";

fn material(passages: &[&str], question: &str) -> Material {
    Material {
        question: Source::new(question.into()),
        passages: (1..)
            .zip(passages.iter().map(|&text| Source::new(text.into())))
            .collect(),
        results: Vec::new(),
        told: Vec::new(),
        has_read: true,
        opinions: Vec::new(),
    }
}

fn faults_in(answer: &str, material: &Material) -> Vec<(Lack, String, Option<String>)> {
    let prose = Prose::read(answer, &[]);
    let faults = check(&prose, material)
        .into_iter()
        .flat_map(|claim| claim.faults);
    faults
        .map(|fault| {
            (
                fault.lack,
                prose.text[fault.range].to_owned(),
                fault.instead,
            )
        })
        .collect()
}

#[test]
fn the_very_words_are_marked_and_the_sources_words_given() {
    let material = material(&[KILN, PARKING, KILN_ZH], "Tell me about the kiln");
    for (answer, lack, words, instead) in [
        (
            "The kiln reaches 1820 degrees [1].",
            Lack::Number,
            "1820",
            Some("1,280"),
        ),
        (
            "The kiln gets to **1,300** degrees. [1]",
            Lack::Number,
            "1,300",
            Some("1,280"),
        ),
        (
            "The kiln reaches about 1,500 degrees [1].",
            Lack::Number,
            "1,500",
            Some("1,280"),
        ),
        (
            "The kiln heats in three hours [1].",
            Lack::Number,
            "three",
            Some("nine"),
        ),
        (
            "The kiln was built in April 1987 [1].",
            Lack::Number,
            "April",
            Some("March"),
        ),
        (
            "The kiln reaches 1820 degrees.",
            Lack::Number,
            "1820",
            Some("1,280"),
        ),
        (
            "窑炉最高温度是一千八百二十度[3]。",
            Lack::Number,
            "一千八百二十",
            Some("1280"),
        ),
        ("窑炉能烧到1820度[1]。", Lack::Number, "1820", None),
        (
            "Fault E-240 means that the door is open [1].",
            Lack::Code,
            "E-240",
            Some("E-204"),
        ),
        (
            "An open door shows as `E-20` [1].",
            Lack::Code,
            "E-20",
            Some("E-204"),
        ),
        (
            "The kiln was built by Peter Olsen [1].",
            Lack::Name,
            "Peter Olsen",
            None,
        ),
        (
            "窑炉由李志强设计[3]。",
            Lack::Name,
            "李志强",
            Some("王建国"),
        ),
        (
            "The rule is to “always leave a firing alone” [1].",
            Lack::Quotation,
            "always leave a firing alone",
            Some("The rule is: \"never leave a firing unattended\"."),
        ),
        (
            "The studio calls its kiln \"the hottest in town\" [1].",
            Lack::Quotation,
            "the hottest in town",
            None,
        ),
    ] {
        assert_eq!(
            faults_in(answer, &material),
            [(lack, words.into(), instead.map(Into::into))],
            "{answer}"
        );
    }
}

#[test]
fn another_spelling_honest_rounding_a_sum_and_a_translation_pass() {
    let material = material(
        &[KILN, PARKING, KILN_ZH],
        "What do two shelves cost, and how hot is the kiln?",
    );
    for answer in [
        "The kiln reaches 1280 degrees [1].",
        "The kiln reaches roughly 1,300 degrees in 9 hours [1].",
        "The kiln goes over 1,200 degrees [1].",
        "The kiln reaches 1,280 °C (2,336 °F) [1].",
        "Two shelves cost 14 euros [1].",
        "In July the barrier closes at 21:00 [2].",
        "窑炉最高温度是一千二百八十度[3]。",
        "窑炉大约能烧到1300度，要9个小时[3]。",
        "窑炉可达1280度，由玛丽亚·桑托斯于1987年3月建造[1]。",
        "The kiln was designed by Wang Jianguo, and a shelf is 35 yuan [3].",
        "Der Ofen erreicht 1.280 Grad und wurde von Maria Santos gebaut [1].",
        "There are two things to know:\n\n1. A shelf costs 7 euros [1].\n2. The kiln is hot [1].",
        "The rule is “never leave … unattended” [1].",
        "The passage does not mention Lisbon [1].",
        "Like this [1]:\n\n```\nfire(kiln, 999)\n```",
    ] {
        assert_eq!(faults_in(answer, &material), [], "{answer}");
    }
}

#[test]
fn commands_paths_hours_and_shown_sums_are_held_to_the_source() {
    let material = material(
        &[
            "Tern 3.8.2 has 1,237 users. Run `tern restore --snapshot latest`. The settings are in /etc/tern/tern.toml. \
             A snapshot takes 2 to 3 minutes, and 8 are kept.",
            "A year costs £468, or £45 a month, and students get 15% off. The club, founded on 9 March, is open from \
             9:30 am to 8 pm, Tuesday to Saturday. Its technician is Rafael Okonkwo.",
            "茶园位于福建省，由林婉清于1998年创办。成人票85元，儿童票40元。",
        ],
        "",
    );
    for (answer, marked) in [
        ("Tern v3.8.2 has roughly 1.2k users (tern.md#0) [1].", None),
        ("Run `tern restore --snapshot monday` [1].", None),
        ("Run `tern restore --from newest` [1].", Some("--from")),
        ("Run `tern recover` [1].", Some("recover")),
        (
            "The settings are in /etc/tern/config.yaml [1].",
            Some("etc/tern/config.yaml"),
        ),
        (
            "A year by the month comes to £540 (12 × £45), not £468 [2], so you save £72.",
            None,
        ),
        (
            "Students get 15% off the £468 [2], which works out to £397.80.",
            None,
        ),
        (
            "It is open Tuesday to Saturday, and not on Sunday and Monday [2].",
            None,
        ),
        ("It is open Tuesday to Sunday [2].", Some("Sunday")),
        ("The club is open until 9 pm [2].", Some("9")),
        ("A snapshot takes 2 to 8 minutes [1].", Some("8")),
        ("成人票85元，儿童票85元[3]。", Some("85")),
        ("**Technician:** Daniel Mercer [2]", Some("Daniel Mercer")),
        ("学生打8.5折[2]。", None),
        ("合计：85 × 2 + 40 = 210元。", None),
        ("合计：85 × 2 + 40 = 240元。", Some("240")),
        ("茶园由陈志远于1998年创办[3]。", Some("陈志远")),
        ("茶园位于浙江省杭州市[3]。", Some("浙江省")),
    ] {
        let words: Vec<_> = faults_in(answer, &material)
            .into_iter()
            .map(|(_, words, _)| words)
            .collect();
        assert_eq!(words, Vec::from_iter(marked), "{answer}");
    }
}

#[test]
fn a_passage_on_the_questions_subject_excuses_only_a_reply_to_the_question() {
    for (question, passage, answer, is_flagged) in [
        (
            "How hot is the kiln?",
            KILN,
            "Visitors park behind the bakery [1].",
            true,
        ),
        (
            "How hot is the kiln?",
            KILN,
            "Glazes are sold at the front desk [1].",
            true,
        ),
        (
            "窑炉最高温度是多少？",
            KILN_ZH,
            "访客把车停在面包店后面[1]。",
            true,
        ),
        (
            "How hot is the kiln?",
            KILN,
            "The oven tops out at 1280 °C [1].",
            false,
        ),
        (
            "Can I leave a firing?",
            KILN,
            "No, somebody must stay and keep watch [1].",
            false,
        ),
        (
            "窑炉升温快吗？",
            KILN_ZH,
            "不算快，得等上大半天[1]。",
            false,
        ),
    ] {
        let faults = faults_in(answer, &material(&[passage], question));
        assert_eq!(!faults.is_empty(), is_flagged, "{answer}");
    }
}

#[test]
fn a_loose_rounding_must_be_of_the_same_thing() {
    let material = material(&["| Bus | 125 |\n\nThe lift climbs 420 metres."], "Well?");
    for (answer, is_flagged) in [
        ("The lift climbs about 400 metres [1].", false),
        ("The lift climbs about 0.4 km [1].", false),
        ("The lift climbs up to 100 metres [1].", true),
        ("The lift climbs roughly 150 metres [1].", true),
    ] {
        let claims = check(&Prose::read(answer, &[]), &material);
        assert_eq!(!claims[0].faults.is_empty(), is_flagged, "{answer}");
    }
}

#[test]
fn a_sentence_in_other_words_is_supported_where_its_number_or_name_is() {
    for (question, sentence, supported_by) in [
        (
            "When does the barrier shut?",
            "The barrier closes by 9 in the evening",
            Some(2),
        ),
        (
            "Who made the kiln?",
            "The studio kiln is the work of a potter called Maria Santos",
            Some(1),
        ),
        (
            "When does the barrier shut?",
            "The barrier closes by 6 in the evening",
            None,
        ),
        (
            "When does the bakery open?",
            "Fresh loaves usually come out by 9",
            None,
        ),
        (
            "Which kiln is best?",
            "The best studio kiln is an electric one",
            None,
        ),
    ] {
        let material = material(&[KILN, PARKING], question);
        assert_eq!(material.support_for(sentence), supported_by, "{sentence}");
    }
}

#[test]
fn a_model_in_the_page_settles_what_words_cannot() {
    let mut material = material(&[PARKING], "Well?");
    let (paraphrase, translation) = (
        "Guests leave their cars near the bread shop.",
        "窑炉的门必须关好。",
    );
    let flagged = |material: &Material| {
        [paraphrase, translation]
            .map(|text| !faults_in(&format!("{text} [1]"), material).is_empty())
    };
    assert_eq!(flagged(&material), [true, false]);
    for (sentence, nearness) in [(paraphrase, Nearness::Near), (translation, Nearness::Far)] {
        material.opinions.push(Opinion {
            sentence: sentence.into(),
            nearness,
        });
    }
    assert_eq!(flagged(&material), [false, true]);
}

fn studio() -> World {
    World::over(library_of_texts(&[KILN, PARKING]))
}

fn answered(answer: &str) -> Run {
    let searches = calling(&[
        ("", "search_knowledge", r#"{"query":"kiln"}"#),
        ("", "search_knowledge", r#"{"query":"barrier"}"#),
    ]);
    studio()
        .then([searches, says(answer)])
        .ask("How hot is the kiln, and where do visitors park?")
}

#[test]
fn the_warning_names_the_sources_words_or_the_passage_that_has_them() {
    for (answer, message) in [
        (
            "The kiln reaches 1820 degrees [1].",
            "The answer says “1820” where [1] says “1,280”.",
        ),
        (
            "Visitors park behind the bakery [1].",
            "“Visitors park behind the bakery.” cites [1], which is about something else. It comes from [2].",
        ),
        (
            "The kiln reaches 1280 degrees [2].",
            "“The kiln reaches 1280 degrees.” cites [2], which is about something else. It comes from [1].",
        ),
    ] {
        let findings = answered(answer).findings(&[]);
        let found: Vec<(Code, String)> = findings
            .iter()
            .map(|finding| (finding.code, finding.message.to_string()))
            .collect();
        assert_eq!(found, [(UnsupportedClaim, message.into())]);
    }
}

#[test]
fn a_tools_result_is_a_source_too() {
    let ask = |answer| {
        warnings(
            &World::replying([
                calling(&[("", "calculate", r#"{"expression":"17*23"}"#)]),
                says(answer),
            ])
            .ask("What is 17 times 23?"),
        )
    };
    assert_eq!(ask("That makes 391."), []);
    assert_eq!(ask("That makes 319."), [UnsupportedClaim]);
}

#[test]
fn each_citation_opens_on_the_sentence_that_bears_it_out() {
    let run = answered("It reaches 1280 degrees [1]. An open door is fault E-204 [1].");
    let second = run.prose().citations[1].range.start;
    let hit = run.cited_passage(&[], 1, second).unwrap();
    let marked: Vec<_> = hit
        .marks
        .iter()
        .map(|mark| &hit.passage.text[mark.clone()])
        .collect();
    assert_eq!(marked, ["Fault E-204 means that the door is open."]);
    assert_eq!(run.cited_passages(&[])[0].1.marks.len(), 2);
}

#[test]
fn a_checkers_verdict_is_held_to_the_same_test() {
    let claims = [
        "The kiln reaches 1820 degrees.",
        "A shelf costs 7 euros.",
        "Visitors park behind the bakery.",
    ]
    .map(|claim| json!({"claim": claim, "query": "kiln"}));
    let verdicts =
        [1, 2, 3].map(|claim| json!({"claim": claim, "verdict": "supported", "cites": [1]}));
    let world = studio().then([
        searching("kiln"),
        says("Draft."),
        says(json!({"claims": claims})),
        says(json!({"verdicts": verdicts})),
        says("The kiln reaches 1820 degrees [1]."),
    ]);
    let run = world.run(
        Setup {
            strategy: Strategy::Check,
            ..world.setup("How hot is the kiln?")
        },
        &[],
    );
    let verdicts: Vec<_> = run
        .verdicts(&[])
        .iter()
        .map(|verdict| verdict.support)
        .collect();
    assert_eq!(
        verdicts,
        [Support::Overruled, Support::Supported, Support::Overruled]
    );
    assert_eq!(warnings(&run), [UnsupportedClaim]);
}

const PIECES: &str = "(1|28|0|,|\\.| |-|–|\\[|\\]|【|】|\\(|\\)|\"|“|”|`|\\*|\n|:|%|一|十|万|点|分之|半|月|周|王|市|May|two|million|and|E|é|İ|Kiln|source|†|１|。)";

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_answer_is_checked_and_its_marks_are_in_order(
        answer in proptest::string::string_regex(&format!("{PIECES}{{0,30}} \\[1\\]")).unwrap(),
        passage in proptest::string::string_regex(&format!("{PIECES}{{0,30}}")).unwrap(),
    ) {
        let prose = Prose::read(&answer, &[&passage]);
        let mut end = 0;
        for fault in check(&prose, &material(&[&passage], "")).into_iter().flat_map(|claim| claim.faults) {
            prop_assert!(fault.range.start >= end && prose.text.get(fault.range.clone()).is_some());
            end = fault.range.end;
        }
    }

    #[test]
    fn a_number_is_supported_by_itself_and_by_no_other(own in 13u32..10_000_000, other in 13u32..10_000_000) {
        let material = material(&[&format!("The tank holds {own} litres of water.")], "");
        let says = |number: u32| faults_in(&format!("The tank holds {number} litres [1]."), &material).len();
        prop_assert_eq!((says(own), says(other)), (0, usize::from(own != other)));
    }
}
