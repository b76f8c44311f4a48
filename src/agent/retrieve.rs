//! Search first: the engine searches, and the model answers from the best passages in one short request with no tools.
//!
//! It is a strategy of its own, and what the others fall back on when no tools reach the model.

use super::{
    attach::attached,
    output,
    policy::{Effect, ask, settle, silence},
    prompts,
};
use crate::{
    base::{
        finding::{Code, Finding},
        phrase::shortened,
    },
    http::Retry,
    llm::{Endpoint, ModelChoice, larger_context, switch_tools_on, tokens},
    search::SearchResults,
    text::{follow_up, script::Script, small_talk::is_small_talk},
    tools::{ToolResult, builtin::SEARCH_KNOWLEDGE},
    trace::{Ending, Purpose, Run, Setup, Step, Strategy},
};
use std::sync::Arc;

/// Beside the tools, a request needs room for this many tokens of results.
const ROOM_FOR_RESULTS: usize = 300;
/// A small model reads slowly, and is led astray by more.
const MOST_PASSAGES: usize = 3;
const MOST_IN_DOUBT: usize = 2;

/// The first effect, if the run is to search first from here on.
pub(super) fn begin(run: &Run, next: &Effect) -> Option<Effect> {
    let setup = run.setup();
    let can_search = setup.tools.iter().any(|spec| spec.name == SEARCH_KNOWLEDGE);
    if setup.strategy != Strategy::Retrieve {
        // A plan needs none, but a model too small for tools spends a minute on one that cannot be used.
        let needs_tools = matches!(next, Effect::AskModel { with_tools, purpose, .. }
            if *with_tools || (*purpose == Purpose::Plan && setup.model().is_in_page()));
        // What calls have done so far must not be forgotten.
        let has_called = run.steps().iter().any(|step| !step.calls.is_empty());
        if !needs_tools || has_called || !can_search || why_no_tools(run).is_none() {
            return None;
        }
    }
    Some(if is_small_talk(&setup.question) {
        read(setup)
    } else if can_search {
        Effect::Search
    } else {
        let error = Code::ToolNotSent
            .because(phrase!(
                "Search first needs “{tool}”, which is switched off.",
                tool = SEARCH_KNOWLEDGE
            ))
            .fix(phrase!("Switch it on and ask again."))
            .about_tool(SEARCH_KNOWLEDGE);
        Effect::End(Ending::Failed { error })
    })
}

/// Why the model cannot be given tools, by what was known at the start or has happened since.
pub fn why_no_tools(run: &Run) -> Option<Finding> {
    let setup = run.setup();
    let model = setup.model();
    if model.is_in_page() && setup.capabilities.tools == Some(false) {
        let cause = phrase!("This model’s chat template has no place for tools.");
        let fix = phrase!("Use Search first, or choose a model that can call tools.");
        return Some(Code::ToolsUnsupported.because(cause).fix(fix));
    }
    let no_server = Endpoint::default();
    let endpoint = match &model {
        ModelChoice::Simulated => return None,
        ModelChoice::Server(endpoint) => endpoint,
        ModelChoice::Page(_) => &no_server,
    };
    let mut context = setup.capabilities.context_tokens;
    let mut budget = setup.capabilities.budget();
    for step in run.steps().iter().filter(|step| step.with_tools) {
        match step
            .failure()
            .map(|failure| (&failure.retry, &failure.finding))
        {
            Some((Retry::WithoutTools, finding)) => return Some(finding.clone()),
            Some((
                Retry::Smaller {
                    context: said,
                    budget: next,
                },
                _,
            )) => (context, budget) = (*said, next.or(budget)),
            _ => {}
        }
    }
    if setup.capabilities.tools == Some(false) {
        let cause = phrase!(
            "This server does not give tools to “{model}”.",
            model = endpoint.model
        );
        return Some(Code::ToolsUnsupported.because(cause).fix(switch_tools_on()));
    }
    let needed = tokens::tokens(&setup.instructions)
        + tokens::tokens(&setup.question)
        + tokens::size_of_tools(&setup.tools);
    if needed + ROOM_FOR_RESULTS <= budget? {
        return None;
    }
    let cause = match context {
        Some(context) => phrase!(
            "The model’s context of {context} tokens is too small for the instructions and tools, which take about {needed}.",
            context = context,
            needed = needed
        ),
        None => phrase!(
            "The model’s context is too small for the instructions and tools, which take about {needed} tokens.",
            needed = needed
        ),
    };
    Some(
        Code::LimitExceeded
            .because(cause)
            .fix(larger_context(endpoint, setup.capabilities.kind)),
    )
}

/// The next effect of a run that has begun to search first.
pub(super) fn go_on(run: &Run, steps: &[Step]) -> Effect {
    let setup = run.setup();
    let search = steps.iter().find(|step| step.purpose == Purpose::Search);
    if let Some(effect) = search.and_then(|search| settle(run, &search.calls)) {
        return effect;
    }
    if run.written().is_some() {
        return Effect::End(Ending::Answered);
    }
    let since_search = steps
        .iter()
        .skip_while(|step| !matches!(step.purpose, Purpose::Search | Purpose::Read));
    let replied: Vec<_> = since_search.filter(|step| step.reply().is_some()).collect();
    let Some((last, reply)) = replied.last().and_then(|last| Some((last, last.reply()?))) else {
        let result = search.and_then(|search| Some(search.calls.first()?.finished?.result));
        return after_search(setup, result);
    };
    if reply.text.trim().is_empty() {
        return Effect::End(silence(run, last, reply));
    }
    // The simulated model cites all that it quotes, and a schema may leave no place for a citation.
    if last.purpose == Purpose::Read && setup.response_schema.is_none() {
        let (text, numbers) = attached(run, &reply.text);
        if !numbers.is_empty() {
            return Effect::Write {
                text,
                attached: numbers,
            };
        }
    }
    output::after(setup, &replied, last, reply)
}

fn after_search(setup: &Setup, result: Option<&ToolResult>) -> Effect {
    match result {
        Some(ToolResult::Error(findings)) if let Some(error) = findings.first() => {
            Effect::End(Ending::Failed {
                error: error.clone(),
            })
        }
        // A model that is asked anyway makes something up.
        Some(ToolResult::Found(found))
            if found.hits.is_empty()
                && setup.model().is_language_model()
                && setup.response_schema.is_none() =>
        {
            nothing_found(setup)
        }
        _ => read(setup),
    }
}

fn nothing_found(setup: &Setup) -> Effect {
    let text = match Script::dominant(&setup.question) {
        Some(Script::Han) => "知识库里没有找到与这个问题相符的内容。",
        _ => "I found nothing in the knowledge base that fits this question.",
    };
    Effect::Write {
        text: text.to_owned(),
        attached: Vec::new(),
    }
}

/// What a run can still do once the model in the page has failed: quote the documents, after searching if it has not.
pub(super) fn without_model(run: &Run) -> Option<Effect> {
    let setup = run.setup();
    let can_quote = setup.model().is_in_page()
        && setup.response_schema.is_none()
        && setup.tools.iter().any(|spec| spec.name == SEARCH_KNOWLEDGE)
        && !is_small_talk(&setup.question);
    if !can_quote {
        return None;
    }
    if !run.searches_first() {
        // What calls have done so far must not be forgotten.
        let has_called = run.steps().iter().any(|step| !step.calls.is_empty());
        return (!has_called).then_some(Effect::Search);
    }
    Some(match run.quotations() {
        text if text.is_empty() => nothing_found(setup),
        text => Effect::Write {
            text,
            attached: Vec::new(),
        },
    })
}

fn read(setup: &Setup) -> Effect {
    match setup.model() {
        ModelChoice::Simulated => ask(Purpose::Answer, prompts::ANSWER),
        ModelChoice::Server(_) | ModelChoice::Page(_) => Effect::AskModel {
            wait_ms: 0,
            purpose: Purpose::Read,
            with_tools: false,
            prompt: None,
        },
    }
}

/// The question, with the conversation's subject if it has none of its own.
pub(crate) fn query(history: &[Arc<Run>], question: &str) -> String {
    let questions = history.iter().map(|run| run.setup().question.as_str());
    let mut query = String::new();
    for question in questions.chain([question]) {
        query = match query.as_str() {
            "" => question.to_owned(),
            previous => follow_up::joined(question, &shortened(previous, 200)),
        };
    }
    query
}

/// Leaves of a search's results what this run's model is to have.
pub(super) fn prepare(run: &Run, found: &mut SearchResults) {
    let model = run.setup().model();
    if model.is_language_model() && run.searches_first() {
        keep_best(found, model.is_in_page());
        // It reads the excerpts. The quotations are shown while it does, or in its stead.
        if model.is_in_page() {
            return;
        }
    }
    found.excerpts.clear();
    // A language model reads the passages itself, and a copy would only take its room.
    if model.is_language_model() {
        found.quotations.clear();
    }
}

/// Keeps the passages that a language model is to read: those that seem to answer, and then the best of the rest.
///
/// A model in the page takes seconds over each, and gets the rest only if none seems to answer.
fn keep_best(found: &mut SearchResults, is_in_page: bool) {
    let is_quoted = |at: &usize| {
        found
            .quotations
            .iter()
            .any(|quotation| quotation.hit == *at)
    };
    let mut order: Vec<_> = (0..found.hits.len()).collect();
    order.sort_by_key(|at| !is_quoted(at));
    order.truncate(MOST_PASSAGES);
    if is_in_page {
        let quoted = order.iter().filter(|at| is_quoted(at)).count();
        order.truncate(if quoted > 0 { quoted } else { MOST_IN_DOUBT });
    }
    found.keep(&order);
}
