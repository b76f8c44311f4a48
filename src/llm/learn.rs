//! A server's model that learns from each exchange what the server can do, and notices what it leaves unsaid.

use super::{
    Capabilities, Client, Endpoint, Model, RemoteModel, ServerKind,
    capabilities::context_for,
    discover,
    message::{Cut, Delta, Message, ModelRequest, Reply},
    refusal::RESPONSE_FORMAT,
    tokens::{self, fewest, in_messages},
};
use crate::{
    base::finding::Code,
    http::{Failure, Retry},
};
use futures::future::LocalBoxFuture;
use std::cell::{Cell, RefCell};

/// Some gateways report a token count that is made up. One below this proves nothing.
const SMALLEST_COUNT: usize = 150;
/// In a shorter prompt, the chat template's own tokens would distort the ratio.
const SHORTEST_MEASURED: usize = 400;

pub struct LearningModel {
    server: RemoteModel,
    learned: RefCell<Capabilities>,
    remember: Box<dyn Fn(&Capabilities)>,
    /// Our count of the last prompt, and the server's.
    last_counts: Cell<(usize, usize)>,
}

impl LearningModel {
    /// Starts from what is `known`. `remember` is called with each change.
    pub fn new(
        client: Client,
        known: Capabilities,
        remember: impl Fn(&Capabilities) + 'static,
    ) -> Self {
        Self {
            server: RemoteModel(client),
            learned: RefCell::new(known),
            remember: Box::new(remember),
            last_counts: Cell::default(),
        }
    }

    fn known(&self) -> Capabilities {
        self.learned
            .borrow()
            .clone()
            .corrected_by(&self.server.0.endpoint)
    }

    fn learn(&self, change: impl FnOnce(&mut Capabilities)) {
        let mut learned = self.learned.borrow().clone();
        change(&mut learned);
        if learned != self.learned.replace(learned.clone()) {
            (self.remember)(&learned);
        }
    }

    async fn ask_server(&self) {
        let mut found = self.learned.borrow().clone();
        discover(&self.server.0, &mut found).await;
        self.learn(|learned| *learned = found);
    }

    fn learn_from_failure(&self, failure: &Failure) {
        self.learn(|learned| match failure.retry {
            Retry::WithoutTools => learned.tools = Some(false),
            Retry::Smaller { context, budget } => {
                learned.context_tokens = context.or(budget.map(context_for));
            }
            _ => {}
        });
    }

    /// A change to the request is kept only once a request with it has passed.
    fn learn_from_reply(&self, request: &ModelRequest, reply: &Reply) {
        self.learn(|learned| {
            learned.refused.clone_from(&request.refused);
            learned.required.clone_from(&request.required);
            // It may be only this schema that the server could not follow.
            learned.refused.retain(|member| member != RESPONSE_FORMAT);
            if !request.tools.is_empty() && !reply.calls.is_empty() {
                learned.tools = Some(true);
            }
            let size = request.size();
            if let Some(cut) = reply.cut {
                learned.context_tokens = Some(cut.context);
            } else if let Some(usage) = reply.usage.filter(|_| size >= SHORTEST_MEASURED) {
                let ratio = (10.0 * usage.input as f64 / size as f64).round() / 10.0;
                learned.token_ratio = (ratio > 1.2).then_some(ratio.min(3.0));
            }
        });
    }

    /// Compares the server's count of the prompt with ours.
    fn check_count(&self, request: &ModelRequest, mut reply: Reply) -> Result<Reply, Failure> {
        let counted = reply
            .usage
            .and_then(|usage| usize::try_from(usage.input).ok());
        let Some(read) = counted.filter(|&count| count >= SMALLEST_COUNT) else {
            return Ok(reply);
        };
        let known = self.known();
        let sent = request.size();
        let fewest_in_messages = in_messages(&request.messages, fewest);
        // Templates write tools in forms of their own, but all give the name and the description.
        let fewest_in_tools: usize = request
            .tools
            .iter()
            .map(|spec| fewest(&spec.name) + fewest(&spec.description) + 10)
            .sum();
        let is_too_few = read < fewest_in_messages + fewest_in_tools;

        let has_used_tools = !reply.calls.is_empty()
            || request
                .messages
                .iter()
                .any(|message| matches!(message, Message::Tool { .. }));
        let is_messages_alone =
            (fewest_in_messages..=tokens::size(&request.messages) * 3 / 2).contains(&read);
        if is_too_few && is_messages_alone && !has_used_tools && known.tools != Some(true) {
            return Err(tools_dropped(read, sent));
        }

        let (sent_before, read_before) = self.last_counts.replace((sent, read));
        let is_at_ceiling = sent > sent_before && read == read_before && read.is_power_of_two();
        let is_cut = match known.context_tokens {
            // A count above the context shows that the context is larger than we thought.
            Some(context) if read > context => false,
            Some(context) => {
                let likely = (sent + fewest_in_messages + fewest_in_tools) / 2;
                let is_full = read + 8 >= context;
                is_full || (sent > context && read < likely) || (is_too_few && sent > context / 3)
            }
            None => is_too_few || is_at_ceiling,
        };
        if is_cut {
            // Servers cut to the size of the context or to half of it, and that size is mostly a power of two.
            let guessed = read.checked_next_power_of_two().unwrap_or(read);
            let context = known
                .context_tokens
                .filter(|&context| context < sent || read + 8 >= context);
            reply.cut = Some(Cut {
                sent,
                read,
                context: context.unwrap_or(guessed),
            });
        }
        Ok(reply)
    }
}

fn tools_dropped(read: usize, sent: usize) -> Failure {
    let finding = Code::ToolsUnsupported
        .because(phrase!(
            "The server dropped the tools without saying so: it counted {read} tokens of a request of about {sent}.",
            read = read,
            sent = sent
        ))
        .fix(super::refusal::switch_tools_on());
    Failure {
        finding,
        retry: Retry::WithoutTools,
    }
}

impl Model for LearningModel {
    fn endpoint(&self) -> Option<Endpoint> {
        self.server.endpoint()
    }

    fn capabilities(&self) -> LocalBoxFuture<'_, Capabilities> {
        Box::pin(async {
            self.ask_server().await;
            self.known()
        })
    }

    fn reply<'a>(
        &'a self,
        request: &'a ModelRequest,
        on_delta: &'a dyn Fn(Delta),
    ) -> LocalBoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(async move {
            let replied = self.server.reply(request, on_delta).await;
            // Ollama tells the context of a model only while it is loaded.
            if replied.is_ok() && self.known().kind == Some(ServerKind::Ollama) {
                self.ask_server().await;
            }
            let outcome = replied.and_then(|reply| self.check_count(request, reply));
            match &outcome {
                Ok(reply) => self.learn_from_reply(request, reply),
                Err(failure) => self.learn_from_failure(failure),
            }
            outcome
        })
    }
}
