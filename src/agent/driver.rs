//! Performs the effects that the policy names, and logs what comes of them.

use super::{
    output::DEEPEST,
    policy::{self, Effect},
    report, request, retrieve,
};
use crate::{
    base::{
        clock::{Clock, unless},
        finding::Result,
        json::is_deeper,
        phrase::{Phrase, shortened},
    },
    claims::{Nearness, Opinion},
    llm::{
        Model,
        message::{Call, Delta, Reply},
    },
    tools::{Performed, Tool, ToolResult, builtin::SEARCH_KNOWLEDGE, unknown_tool},
    trace::{Decision, Ending, Event, Logged, ParsedReply, Purpose, Run, Written},
};
use futures::{
    StreamExt,
    future::LocalBoxFuture,
    stream::{self, FuturesOrdered, FuturesUnordered},
};
use serde_json::{Value, json};
use std::{cell::RefCell, sync::Arc, time::Duration};

/// Each keeps the reader waiting a moment.
const MOST_OPINIONS: usize = 8;
const MOST_RAW_MESSAGES: usize = 20;
const LONGEST_RAW_MESSAGE: usize = 16_000;

/// Whoever is watching a run: the page, or a test.
pub trait Observer {
    /// Called with the log after each new event. The run waits for it, so a call is on record before its tool runs.
    ///
    /// An error halts the run at once: the log could not be stored, or another tab has taken the run.
    fn logged(&self, run: &Run) -> LocalBoxFuture<'_, Result<()>>;

    /// Called before each effect with what it will be. Step mode holds the run by not resolving.
    fn before(&self, _next: Phrase) -> LocalBoxFuture<'_, ()> {
        Box::pin(async {})
    }

    fn delta(&self, delta: &Delta);

    fn approve<'a>(&'a self, call: &'a Call, arguments: &'a Value) -> LocalBoxFuture<'a, Decision>;

    /// How near a sentence is to its passages in meaning. `None` if no model is at hand to tell.
    fn compare(
        &self,
        _sentence: String,
        _passages: Vec<String>,
    ) -> LocalBoxFuture<'_, Option<Nearness>> {
        Box::pin(async { None })
    }
}

pub struct Driver<'a> {
    pub model: &'a dyn Model,
    pub tools: &'a [Tool],
    pub clock: &'a dyn Clock,
    pub observer: &'a dyn Observer,
    /// The earlier runs of the conversation.
    pub history: &'a [Arc<Run>],
}

impl Driver<'_> {
    /// Carries a run on from wherever its log stands, until it ends or `stop` resolves.
    ///
    /// The error is the observer's. Nothing was done after it, so the stored log can be driven on later.
    pub async fn drive(&self, mut run: Run, stop: impl Future) -> Result<Run> {
        let partial = RefCell::new(Reply::default());
        let work = async {
            self.observer.logged(&run).await?;
            while let Some(effect) = policy::next(&run) {
                self.observer.before(effect.describe()).await;
                self.perform(&mut run, effect, &partial).await?;
            }
            Result::<()>::Ok(())
        };
        unless(stop, work).await.transpose()?;
        if run.ending().is_none() {
            self.cancel(&mut run, partial.take().text).await?;
        }
        Ok(run)
    }

    async fn log(&self, run: &mut Run, event: Event) -> Result<()> {
        run.events.push(Logged {
            at: self.clock.now(),
            event,
        });
        self.observer.logged(run).await
    }

    async fn perform(&self, run: &mut Run, effect: Effect, partial: &RefCell<Reply>) -> Result<()> {
        let event = match effect {
            Effect::AskModel {
                wait_ms,
                purpose,
                with_tools,
                prompt,
            } => {
                if wait_ms > 0 {
                    self.clock.sleep(Duration::from_millis(wait_ms)).await;
                }
                self.log(
                    run,
                    Event::ModelRequested {
                        purpose,
                        with_tools,
                        prompt,
                    },
                )
                .await?;
                let event = self.ask_model(run, purpose, partial).await;
                let written = partial.take().text;
                if matches!(event, Event::ModelReplied(_)) {
                    run.unfinished.clear();
                } else if !written.is_empty() {
                    run.unfinished = written;
                }
                event
            }
            Effect::Record(mut reading) => {
                if let ParsedReply::Tasks { tasks, .. } = &mut reading {
                    self.make_ids_unique(
                        run,
                        tasks.iter_mut().map(|task| &mut task.call).collect(),
                    );
                }
                Event::ReplyRead(reading)
            }
            Effect::Reject { call, findings } => {
                self.finished(run, call, Ok(ToolResult::Error(findings)).into(), 0)
            }
            Effect::AskApproval {
                call,
                arguments,
                asked_before,
            } => {
                if !asked_before {
                    self.log(
                        run,
                        Event::ApprovalRequested {
                            call: call.id.clone(),
                        },
                    )
                    .await?;
                }
                let verdict = match self.observer.approve(&call, &arguments).await {
                    Decision::Edit { arguments: edited } if edited == arguments => Decision::Allow,
                    Decision::Edit { arguments } => Decision::Edit {
                        arguments: storable(arguments),
                    },
                    verdict => verdict,
                };
                Event::ApprovalDecided {
                    call: call.id,
                    verdict,
                }
            }
            Effect::RunTools(calls) => return self.run_tools(run, calls).await,
            Effect::Search => {
                let query = retrieve::query(self.history, &run.setup().question);
                let mut call = Call {
                    name: SEARCH_KNOWLEDGE.to_owned(),
                    arguments: json!({"query": query}).to_string(),
                    ..Call::default()
                };
                self.make_ids_unique(run, vec![&mut call]);
                Event::SearchPlanned { call }
            }
            Effect::Write { text, attached } => Event::AnswerWritten(Written { text, attached }),
            Effect::End(ending) => {
                let opinions = self.opinions(run, &ending).await;
                if !opinions.is_empty() {
                    self.log(run, Event::ClaimsCompared { opinions }).await?;
                }
                Event::RunEnded(ending)
            }
        };
        self.log(run, event).await
    }

    /// Asks about each sentence of the answer that its words leave in doubt.
    async fn opinions(&self, run: &Run, ending: &Ending) -> Vec<Opinion> {
        let mut ended = run.clone();
        ended.events.push(Logged {
            at: 0,
            event: Event::RunEnded(ending.clone()),
        });
        let citable = ended.citable(self.history);
        let doubted = ended
            .claims(self.history)
            .into_iter()
            .filter(|claim| claim.is_in_doubt);
        let mut opinions = Vec::new();
        for claim in doubted.take(MOST_OPINIONS) {
            let cited = citable
                .iter()
                .filter(|(number, _)| claim.cites.contains(number));
            let passages = cited.map(|(_, hit)| hit.passage.text.clone()).collect();
            let Some(nearness) = self.observer.compare(claim.text.clone(), passages).await else {
                break;
            };
            opinions.push(Opinion {
                sentence: claim.text,
                nearness,
            });
        }
        opinions
    }

    async fn ask_model(&self, run: &Run, purpose: Purpose, partial: &RefCell<Reply>) -> Event {
        let request = request::at_step(self.history, run, run.steps().len() - 1);
        let on_delta = |delta| {
            // The JSON of a plan is not the beginning of an answer.
            if purpose.speaks() || matches!(delta, Delta::Reasoning(_)) {
                partial.borrow_mut().append(&delta);
                self.observer.delta(&delta);
            }
        };
        match self.model.reply(&request, &on_delta).await {
            Ok(mut reply) => {
                // A call in a request for the answer could never get its result.
                if purpose.speaks() && !purpose.acts() {
                    reply.calls.clear();
                }
                self.make_ids_unique(run, reply.calls.iter_mut().collect());
                Event::ModelReplied(reply)
            }
            Err(failure) => Event::ModelFailed(failure),
        }
    }

    /// Results are matched to calls by id, and some servers leave it empty or use one twice.
    fn make_ids_unique(&self, run: &Run, calls: Vec<&mut Call>) {
        let steps = self
            .history
            .iter()
            .map(|earlier| &**earlier)
            .chain([run])
            .flat_map(Run::steps);
        let mut taken: Vec<&str> = steps
            .flat_map(|step| step.calls)
            .map(|state| state.call.id.as_str())
            .collect();
        for call in calls {
            let mut number = taken.len();
            while call.id.is_empty() || taken.contains(&call.id.as_str()) {
                number += 1;
                // Nine letters and digits: the one form that every server accepts.
                call.id = format!("call{number:05}");
            }
            taken.push(&call.id);
        }
    }

    /// Runs the calls together, and logs each result when it arrives.
    async fn run_tools(&self, run: &mut Run, calls: Vec<(Call, Value)>) -> Result<()> {
        for (call, arguments) in &calls {
            self.log(
                run,
                Event::ToolStarted {
                    call: call.id.clone(),
                    arguments: storable(arguments.clone()),
                },
            )
            .await?;
        }
        let timed = async |(call, arguments): (Call, Value)| {
            let started = self.clock.now();
            let performed = match self.tools.iter().find(|tool| tool.spec().name == call.name) {
                Some(tool) => tool.run(arguments).await,
                None => Err(unknown_tool(&[], &call.name)).into(),
            };
            (call.id, performed, self.clock.now().saturating_sub(started))
        };
        // Searches wait for each other, so that the same question gets the same citation numbers.
        let (searches, others): (Vec<_>, Vec<_>) = calls
            .into_iter()
            .partition(|(call, _)| call.name == SEARCH_KNOWLEDGE);
        let searches: FuturesOrdered<_> = searches.into_iter().map(&timed).collect();
        let others: FuturesUnordered<_> = others.into_iter().map(&timed).collect();
        let mut running =
            stream::select_with_strategy(searches, others, |(): &mut ()| stream::PollNext::Left);
        while let Some((call, performed, elapsed_ms)) = running.next().await {
            let event = self.finished(run, call, performed, elapsed_ms);
            self.log(run, event).await?;
        }
        Ok(())
    }

    fn finished(
        &self,
        run: &Run,
        call: String,
        Performed { result, raw }: Performed,
        elapsed_ms: u64,
    ) -> Event {
        let result = match result {
            ToolResult::Value(value) => ToolResult::Value(storable(value)),
            ToolResult::Found(mut found) => {
                retrieve::prepare(run, &mut found);
                ToolResult::Found(found)
            }
            other => other,
        };
        let (content, numbers) = report::for_model(self.history, run, &call, &result);
        Event::ToolFinished {
            call,
            result,
            numbers,
            content,
            elapsed_ms,
            raw: bounded(raw),
        }
    }

    /// Gives every open call its result, so that the conversation can go on.
    async fn cancel(&self, run: &mut Run, partial: String) -> Result<()> {
        let calls = run.steps().pop().into_iter().flat_map(|step| step.calls);
        let open: Vec<_> = calls
            .filter(|state| state.finished.is_none())
            .map(|state| state.call.clone())
            .collect();
        for call in open {
            let event = self.finished(run, call.id, Err(policy::interrupted(&call.name)).into(), 0);
            self.log(run, event).await?;
        }
        let partial = if partial.is_empty() {
            run.shown_text().to_owned()
        } else {
            partial
        };
        run.unfinished.clear();
        self.log(run, Event::RunEnded(Ending::Cancelled { partial }))
            .await
    }
}

/// A value nested so deeply that its log could not be read back is kept as text.
fn storable(value: Value) -> Value {
    if is_deeper(&value, DEEPEST) {
        value.to_string().into()
    } else {
        value
    }
}

/// The first and last of a tool's raw messages, with long ones cut short.
fn bounded(mut raw: Vec<Value>) -> Vec<Value> {
    if let Some(extra) = raw
        .len()
        .checked_sub(MOST_RAW_MESSAGES)
        .filter(|&extra| extra > 0)
    {
        let middle = MOST_RAW_MESSAGES / 2;
        raw[middle] = json!({"left_out": extra + 1});
        raw.drain(middle + 1..=middle + extra);
    }
    let cut = |message: Value| match message.to_string() {
        text if text.chars().nth(LONGEST_RAW_MESSAGE).is_some() => {
            shortened(&text, LONGEST_RAW_MESSAGE).into()
        }
        _ => storable(message),
    };
    raw.into_iter().map(cut).collect()
}
