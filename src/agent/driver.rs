//! Performs the effects that the policy names, and logs what comes of them.

use super::{
    policy::{self, Effect},
    report, request,
};
use crate::{
    clock::{Clock, unless},
    llm::Model,
    message::{Call, Delta, Reply},
    tools::{Tool, ToolResult, unknown_tool},
    trace::{Ending, Event, Logged, Run, Verdict},
};
use futures::{StreamExt, future::LocalBoxFuture, stream::FuturesOrdered};
use serde_json::Value;
use std::{cell::RefCell, sync::Arc, time::Duration};

/// Whoever is watching a run: the page, or a test.
pub trait Observer {
    /// Called with the log after each new event. The run waits for it, so a call is on record before its tool runs.
    fn logged(&self, run: &Run) -> LocalBoxFuture<'_, ()>;

    fn delta(&self, delta: &Delta);

    fn approve<'a>(&'a self, call: &'a Call, arguments: &'a Value) -> LocalBoxFuture<'a, Verdict>;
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
    pub async fn drive(&self, mut run: Run, stop: impl Future) -> Run {
        let partial = RefCell::new(Reply::default());
        let work = async {
            self.observer.logged(&run).await;
            while let Some(effect) = policy::next(&run) {
                self.perform(&mut run, effect, &partial).await;
            }
        };
        unless(stop, work).await;
        if run.ending().is_none() {
            self.cancel(&mut run, partial.take().text).await;
        }
        run
    }

    async fn log(&self, run: &mut Run, event: Event) {
        run.events.push(Logged { at: self.clock.now(), event });
        self.observer.logged(run).await;
    }

    async fn perform(&self, run: &mut Run, effect: Effect, partial: &RefCell<Reply>) {
        match effect {
            Effect::AskModel { wait_ms, with_tools, prompt } => {
                if wait_ms > 0 {
                    self.clock.sleep(Duration::from_millis(wait_ms)).await;
                }
                self.log(run, Event::ModelRequested { with_tools, prompt }).await;
                let event = self.ask_model(run, partial).await;
                partial.take();
                self.log(run, event).await;
            }
            Effect::Reject { call, findings } => self.finish_call(run, call, ToolResult::Error(findings), 0).await,
            Effect::AskApproval { call, arguments, asked_before } => {
                if !asked_before {
                    self.log(run, Event::ApprovalRequested { call: call.id.clone() }).await;
                }
                let verdict = self.observer.approve(&call, &arguments).await;
                self.log(run, Event::ApprovalDecided { call: call.id, verdict }).await;
            }
            Effect::RunTools(calls) => self.run_tools(run, calls).await,
            Effect::End(ending) => self.log(run, Event::RunEnded(ending)).await,
        }
    }

    async fn ask_model(&self, run: &Run, partial: &RefCell<Reply>) -> Event {
        let steps = run.steps();
        let request = request::at_step(self.history, run, steps.len() - 1);
        let on_delta = |delta| {
            partial.borrow_mut().append(&delta);
            self.observer.delta(&delta);
        };
        match self.model.reply(&request, &on_delta).await {
            Ok(mut reply) => {
                // Past the step limit a call could never get its result.
                if steps.iter().filter_map(|step| step.reply()).count() >= run.setup().max_steps {
                    reply.calls.clear();
                }
                self.make_ids_unique(run, &mut reply.calls);
                Event::ModelReplied(reply)
            }
            Err(failure) => Event::ModelFailed(failure),
        }
    }

    /// Results are matched to calls by id, and some servers leave it empty or use one twice.
    fn make_ids_unique(&self, run: &Run, calls: &mut [Call]) {
        let steps = self.history.iter().map(|earlier| &**earlier).chain([run]).flat_map(Run::steps);
        let mut taken: Vec<_> = steps.flat_map(|step| step.calls).map(|state| state.call.id.clone()).collect();
        for call in calls {
            let mut number = taken.len();
            while call.id.is_empty() || taken.contains(&call.id) {
                number += 1;
                // Nine letters and digits: the one form that every server accepts.
                call.id = format!("call{number:05}");
            }
            taken.push(call.id.clone());
        }
    }

    /// Runs the calls together and logs their results in the order asked, which keeps citation numbers in order too.
    async fn run_tools(&self, run: &mut Run, calls: Vec<(Call, Value)>) {
        for (call, arguments) in &calls {
            self.log(run, Event::ToolStarted { call: call.id.clone(), arguments: arguments.clone() }).await;
        }
        let timed = async |(call, arguments): (Call, Value)| {
            let started = self.clock.now();
            let result = match self.tools.iter().find(|tool| tool.spec().name == call.name) {
                Some(tool) => tool.run(arguments).await.result,
                None => unknown_tool(&[], &call.name).into(),
            };
            (call.id, result, self.clock.now().saturating_sub(started))
        };
        let mut running: FuturesOrdered<_> = calls.into_iter().map(|call| timed(call)).collect();
        while let Some((call, result, elapsed_ms)) = running.next().await {
            self.finish_call(run, call, result, elapsed_ms).await;
        }
    }

    async fn finish_call(&self, run: &mut Run, call: String, result: ToolResult, elapsed_ms: u64) {
        let (content, numbers) = report::for_model(self.history, run, &result);
        self.log(run, Event::ToolFinished { call, result, numbers, content, elapsed_ms }).await;
    }

    /// Gives every open call its result, so that the conversation can go on.
    async fn cancel(&self, run: &mut Run, partial: String) {
        let calls = run.steps().pop().into_iter().flat_map(|step| step.calls);
        let open: Vec<_> = calls.filter(|state| state.finished.is_none()).map(|state| state.call.clone()).collect();
        for call in open {
            self.finish_call(run, call.id, policy::interrupted(&call.name).into(), 0).await;
        }
        self.log(run, Event::RunEnded(Ending::Cancelled { partial })).await;
    }
}
