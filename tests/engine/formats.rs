//! The samples of released formats. `tests/browser/formats.spec.js` opens them in the page.

use crate::support::in_project;
use limpid::{embed::ModelInfo, trace::Replay, workspace::questions::QuestionSet};
use serde_json::{Value, json};

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(in_project("tests/formats/v1").join(name)).unwrap()
}

fn parsed(bytes: &[u8]) -> Value {
    serde_json::from_slice(bytes).unwrap()
}

/// Members may have been added, but none lost or changed.
fn assert_holds(new: &Value, old: &Value, path: &str) {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            for (name, member) in old {
                let kept = new
                    .get(name)
                    .unwrap_or_else(|| panic!("{path}.{name} is lost"));
                assert_holds(kept, member, &format!("{path}.{name}"));
            }
        }
        (Value::Array(new), Value::Array(old)) if new.len() == old.len() => {
            for (kept, item) in new.iter().zip(old) {
                assert_holds(kept, item, path);
            }
        }
        _ => assert_eq!(new, old, "{path}"),
    }
}

#[test]
fn exported_runs_are_read_whole_and_mean_what_they_meant() {
    let outcomes = parsed(&sample("troubles/outcomes.json"));
    for name in outcomes
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .chain(["edited"])
    {
        let bytes = sample(&format!("troubles/run-{name}.json"));
        let replay = Replay::read(&bytes).unwrap();
        assert_holds(&parsed(replay.write().as_bytes()), &parsed(&bytes), name);
        let Some(outcome) = outcomes.get(name) else {
            continue;
        };
        assert_eq!(replay.run.answer(), outcome["answer"]);
        let findings = replay.run.findings(&[]);
        let said: Vec<_> = findings
            .iter()
            .map(|finding| json!([finding.code, finding.message.to_string()]))
            .collect();
        let recorded = outcome["findings"].as_array().unwrap();
        assert_eq!(
            said,
            recorded
                .iter()
                .map(|old| json!([old["code"], old["message"]]))
                .collect::<Vec<_>>()
        );
    }
}

#[test]
fn a_question_set_is_read_whole() {
    let bytes = sample("troubles/questions.json");
    let set = QuestionSet::read(&bytes).unwrap();
    assert!(!set.latest[0].findings.is_empty());
    assert_holds(&json!(set), &parsed(&bytes), "questions");
}

/// Another id would orphan every stored and published vector.
#[test]
fn the_models_keep_their_ids() {
    let id_of = |name| ModelInfo::read(&sample(name)).unwrap().embedder().id;
    assert_eq!(
        id_of("site/model/model.json"),
        "dcde1dedf4bde713d47de9a71d74cbf0"
    );
    assert_eq!(
        id_of("site/default-model.json"),
        "fb04238fc256575ae076043bee83de58"
    );
}
