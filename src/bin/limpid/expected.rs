//! What `limpid check` expects of a question's run, and whether it got that.

use crate::{
    config::read_toml,
    output::{as_json, at, failure},
};
use limpid::{
    base::{
        finding::{Code, Result},
        phrase::{quoted, shortened},
    },
    search::query::{QuotedPhrase, words},
    trace::Run,
    workspace::{
        questions::{Outcome, Question, QuestionSet, Target},
        tools::Services,
    },
};
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::Path;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default)]
    questions: Vec<Expected>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expected {
    pub text: String,
    document: Option<String>,
    tool: Option<String>,
    /// Phrases that the answer must all have.
    #[serde(default)]
    answer: Vec<String>,
    #[serde(default)]
    declined: bool,
}

pub struct Checked {
    pub outcome: Outcome,
    target: Option<Target>,
    /// What was expected and did not happen.
    misses: Vec<String>,
}

impl From<Question> for Expected {
    fn from(Question { text, target }: Question) -> Self {
        match target {
            Target::Document(id) => Self {
                text,
                document: Some(id),
                ..Self::default()
            },
            Target::Tool(name) => Self {
                text,
                tool: Some(name),
                ..Self::default()
            },
        }
    }
}

pub fn read(path: &Path) -> Result<Vec<Expected>> {
    let text = std::fs::read_to_string(path).map_err(at(path))?;
    let text = text.trim_start_matches('\u{feff}');
    let wrong = |cause: &str| {
        failure(
            Code::InvalidInput,
            format!("{}: {cause}", path.display()),
            "docs/publishing.md has an example.",
        )
    };
    if text.trim_start().starts_with('{') {
        let set = QuestionSet::read_or(text.as_bytes(), &|detail| {
            wrong(&format!("It is not a question set ({detail})."))
        })?;
        return Ok(set.questions.into_iter().map(Expected::from).collect());
    }
    let Written { questions } = read_toml(path, text)?;
    for question in &questions {
        if let Some(fault) = question.fault() {
            return Err(wrong(&format!("“{}” {fault}.", question.text)));
        }
    }
    Ok(questions)
}

impl Expected {
    fn target(&self) -> Option<Target> {
        self.document
            .clone()
            .map(Target::Document)
            .or(self.tool.clone().map(Target::Tool))
    }

    fn fault(&self) -> Option<&'static str> {
        let expects_answer = self.target().is_some() || !self.answer.is_empty();
        if (self.document.is_some() && self.tool.is_some()) || !(expects_answer || self.declined) {
            Some("needs either a document or a tool, or an answer, or declined = true")
        } else if expects_answer && self.declined {
            Some("cannot be both declined and answered")
        } else if self.answer.iter().any(|phrase| words(phrase).is_empty()) {
            Some("expects an answer that has no words")
        } else {
            None
        }
    }

    pub async fn check(&self, run: &Run, services: &Services) -> Checked {
        let target = self.target();
        let question = Question {
            text: self.text.clone(),
            target: target.clone().unwrap_or(Target::Document(String::new())),
        };
        let mut outcome = match target {
            Some(_) => question.judge_in(run, services).await,
            None => Outcome {
                question,
                hit: true,
                rank: None,
                findings: run.findings(&[]),
            },
        };
        let mut misses = Vec::new();
        if !outcome.hit {
            misses.push(missed(&outcome));
        }
        let said = run.prose().words();
        let opening = shortened(&said.split_whitespace().collect::<Vec<_>>().join(" "), 160);
        let is_declined = run.finds_no_answer(&[]);
        if self.declined && is_declined {
            // They only say why, which is what was wanted.
            outcome.findings.clear();
        } else if self.declined {
            misses.push(format!("It was answered: “{opening}”"));
        } else if !self.answer.is_empty() && is_declined {
            misses.push("It was declined.".to_owned());
        } else {
            let said = words(&said);
            let lacking: Vec<_> = self
                .answer
                .iter()
                .filter(|phrase| !QuotedPhrase::new(phrase).is_in(&said))
                .collect();
            if !lacking.is_empty() {
                misses.push(format!("The answer lacks {}: “{opening}”", quoted(lacking)));
            }
        }
        outcome.hit = misses.is_empty();
        Checked {
            outcome,
            target,
            misses,
        }
    }
}

fn missed(outcome: &Outcome) -> String {
    match (&outcome.question.target, outcome.rank) {
        (Target::Document(id), Some(rank)) => {
            format!("“{id}” was found at rank {rank}, but not cited.")
        }
        (Target::Document(id), None) => format!("“{id}” was not found."),
        (Target::Tool(name), Some(_)) => format!("“{name}” was called, but gave no result."),
        (Target::Tool(name), None) => format!("“{name}” was not called."),
    }
}

impl Checked {
    pub fn described(&self, passes: bool) -> String {
        let Outcome {
            question, findings, ..
        } = &self.outcome;
        let mut lines = vec![format!(
            "{} {}",
            if passes { "ok  " } else { "FAIL" },
            question.text
        )];
        lines.extend(self.misses.iter().cloned());
        lines.extend(
            findings
                .iter()
                .map(|finding| format!("{}: {finding}", finding.code.name())),
        );
        lines.join("\n     ")
    }

    pub fn as_json(&self) -> Value {
        let Outcome {
            question,
            hit,
            rank,
            findings,
        } = &self.outcome;
        let findings: Vec<_> = findings.iter().map(as_json).collect();
        json!({"question": question.text, "target": self.target, "hit": hit, "rank": rank, "findings": findings, "misses": self.misses})
    }
}
