//! What the strategies add to a turn: a plan, the verdicts of a check, and a structured answer.

use crate::{
    language::say,
    state::signals::Turn,
    views::{
        passage::OpenPassage,
        widgets::{button, check_item, checklist},
    },
};
use leptos::prelude::*;
use limpid::{
    base::json,
    trace::{Checked, Plan, Progress, Support},
};
use serde_json::Value;

const MOST_ROWS: usize = 500;

fn panel(title: String, items: Vec<AnyView>) -> AnyView {
    view! {
        <section class="panel" aria-label=title.clone()>
            <p class="label">{title.clone()}</p>
            {checklist(items)}
        </section>
    }
    .into_any()
}

pub fn plan(
    Plan {
        items,
        judgements,
        fallback,
    }: Plan,
) -> AnyView {
    let mut lines = Vec::new();
    for round in 1..=items
        .last()
        .map_or(0, |item| item.round)
        .max(judgements.len())
    {
        for item in items.iter().filter(|item| item.round == round) {
            let (state, note) = match item.state {
                Progress::Waiting => ("", t!("waiting")),
                Progress::AwaitingApproval => ("doubtful", t!("needs approval")),
                Progress::Running => ("working", t!("running")),
                Progress::Done => ("done", t!("done")),
                Progress::Empty => ("doubtful", t!("nothing found")),
                Progress::Refused => ("failed", t!("refused")),
                Progress::Failed => ("failed", t!("failed")),
            };
            lines.push(check_item(
                state,
                view! {
                    {item.goal.clone()}
                    " "
                    <code>{item.tool.clone()}</code>
                },
                note,
                Vec::new(),
            ));
        }
        lines.extend(judgements.get(round - 1).map(|missing| match missing {
            Some(missing) => check_item(
                "doubtful",
                t!(
                    "The evidence does not suffice. {missing}",
                    missing = missing
                ),
                String::new(),
                Vec::new(),
            ),
            None => check_item(
                "done",
                t!("The evidence suffices."),
                String::new(),
                Vec::new(),
            ),
        }));
    }
    lines.extend(
        fallback.map(|finding| {
            check_item("doubtful", say(&finding.message), String::new(), Vec::new())
        }),
    );
    panel(t!("Plan"), lines)
}

pub fn verdicts(turn: &Turn, open: OpenPassage) -> Option<AnyView> {
    let run = turn.run.get();
    let verdicts = Some(run.verdicts(&turn.history)).filter(|verdicts| !verdicts.is_empty())?;
    let citable = run.citable(&turn.history);
    let line = |Checked {
                    claim,
                    support,
                    cites,
                }| {
        let cite = |&(number, hit): &(usize, &limpid::search::Hit)| {
            let hit = hit.clone();
            button("cite", format!("[{number}]"), move || {
                open.0.set(Some((number, hit.clone())))
            })
        };
        let cites: Vec<_> = cites
            .iter()
            .filter_map(|number| citable.iter().find(|(known, _)| known == number))
            .map(cite)
            .collect();
        let state = match support {
            Support::Supported => "done",
            Support::Contradicted => "failed",
            Support::NotFound | Support::Overruled => "doubtful",
        };
        check_item(
            state,
            (claim, " ", cites),
            say(&support.label()),
            Vec::new(),
        )
    };
    Some(panel(
        t!("The claims of the draft, checked"),
        verdicts.into_iter().map(line).collect(),
    ))
}

/// A list of objects is a table, and an object a card.
pub fn output(value: &Value) -> AnyView {
    view! { <div class="prose output">{shaped(value)}</div> }.into_any()
}

fn shaped(value: &Value) -> AnyView {
    match value {
        Value::Array(rows)
            if (1..=MOST_ROWS).contains(&rows.len()) && rows.iter().all(Value::is_object) =>
        {
            let mut columns = Vec::new();
            for name in rows
                .iter()
                .filter_map(Value::as_object)
                .flat_map(|row| row.keys())
            {
                if !columns.contains(&name) {
                    columns.push(name);
                }
            }
            let head = columns
                .iter()
                .map(|&name| view! { <th>{name.clone()}</th> })
                .collect_view();
            let line = |row: &Value| {
                view! {
                    <tr>
                        {columns
                            .iter()
                            .map(|&name| view! { <td>{json::plain(&row[name]).into_owned()}</td> })
                            .collect_view()}
                    </tr>
                }
            };
            view! {
                <div class="table" tabindex="0">
                    <table>
                        <tr>{head}</tr>
                        {rows.iter().map(line).collect_view()}
                    </table>
                </div>
            }
            .into_any()
        }
        Value::Object(members) => {
            let member = |(name, value): (&String, _)| {
                view! {
                    <dt>{name.clone()}</dt>
                    <dd>{shaped(value)}</dd>
                }
            };
            view! { <dl class="facts">{members.iter().map(member).collect_view()}</dl> }.into_any()
        }
        other => json::plain(other).into_owned().into_any(),
    }
}
