//! Reads the events of a response, or a whole one.

use super::items::Items;
use crate::{
    base::finding::{Code, Finding},
    http::{Failure, message_in},
    llm::{
        chat::MOST_CALLS,
        message::{Reply, Usage},
        refusal,
        stream::{Draft, Format, StreamReader},
        wire,
    },
};
use serde_json::Value;

pub type ReplyReader<'a> = StreamReader<'a, Responses>;

#[derive(Default)]
pub struct Responses {
    items: Items,
    has_streamed_text: bool,
}

impl Format for Responses {
    fn event(&mut self, event: &Value, draft: &mut Draft) -> bool {
        if event["choices"].is_array() {
            return false;
        }
        let delta = event["delta"].as_str().unwrap_or_default();
        let kind = event["type"].as_str().unwrap_or_default();
        match kind.strip_prefix("response.").unwrap_or(kind) {
            "output_text.delta" | "refusal.delta" if !delta.is_empty() => {
                self.has_streamed_text = true;
                draft.add_text(delta);
            }
            "reasoning_text.delta" | "reasoning_summary_text.delta" | "reasoning.delta" => {
                draft.add_reasoning(delta)
            }
            "reasoning_summary_part.added" if !draft.reply.reasoning.is_empty() => {
                draft.add_reasoning("\n\n")
            }
            "output_item.added" => self.items.add(event),
            "output_item.done" => self.items.complete(event),
            "function_call_arguments.delta" => {
                if let Some(so_far) = self.items.arguments(event) {
                    so_far.push_str(delta);
                }
            }
            "function_call_arguments.done" => {
                if let (Some(so_far), Some(whole)) =
                    (self.items.arguments(event), event["arguments"].as_str())
                {
                    *so_far = whole.to_owned();
                }
            }
            "completed" | "incomplete" | "done" => self.end(&event["response"], draft),
            "failed" => fail(&event["response"], draft),
            "error" => fail(event, draft),
            "" if message_in(event).is_some() => fail(event, draft),
            _ => {}
        }
        self.limit_calls(draft);
        true
    }

    fn whole(&mut self, body: &Value, draft: &mut Draft) -> bool {
        if body["output"].is_array() {
            self.end(body, draft);
            self.limit_calls(draft);
        } else if message_in(body).is_some() {
            fail(body, draft);
        } else {
            return false;
        }
        true
    }

    fn finish(self, mut draft: Draft) -> Result<Reply, Failure> {
        if draft.ending.is_none() {
            return Err(wire::broke_off(draft.endpoint));
        }
        if draft.reply.reasoning.is_empty() {
            draft.add_reasoning(&self.items.text_of("reasoning"));
        }
        if !self.has_streamed_text {
            draft.add_text(&self.items.text_of("message"));
        }
        let mut reply = Reply {
            calls: self.items.calls(),
            reasoning_details: self.items.reasoning(),
            phases: self.items.phases(),
            ..draft.into_reply()
        };
        let answers = reply
            .phases
            .iter()
            .filter(|phase| phase.name == "final_answer");
        let answers: Vec<_> = answers.map(|phase| phase.text.as_str()).collect();
        if !answers.is_empty() {
            reply.text = answers.join("\n\n");
        }
        Ok(reply)
    }

    fn not_understood(start: &str) -> Finding {
        Code::BadReply
            .because(phrase!("The server’s reply is not in the Responses format. It begins: {start}", start = start))
            .fix(phrase!(
                "This server may lack the Responses API. Choose chat completions in Settings, or check the base URL."
            ))
    }
}

impl Responses {
    fn limit_calls(&self, draft: &mut Draft) {
        // Each call may come with a reasoning item.
        if self.items.count() > 2 * MOST_CALLS {
            draft.fail(wire::endless_calls());
        }
    }

    fn end(&mut self, response: &Value, draft: &mut Draft) {
        if response["error"].is_object() || response["status"] == "failed" {
            return fail(response, draft);
        }
        self.items
            .replace(response["output"].as_array().map_or(&[], Vec::as_slice));
        let usage = &response["usage"];
        if let (Some(input), Some(output)) = (
            usage["input_tokens"].as_u64(),
            usage["output_tokens"].as_u64(),
        ) {
            draft.reply.usage = Some(Usage { input, output });
        }
        let reason = response["incomplete_details"]["reason"].as_str();
        draft.reply.truncated = reason.is_some() || response["status"] == "incomplete";
        draft.ending = Some(match reason {
            Some(reason) if !reason.starts_with("max_") => {
                Err(wire::stopped(draft.endpoint, reason))
            }
            _ if response["status"] == "cancelled" => {
                Err(wire::stopped(draft.endpoint, "cancelled"))
            }
            _ => Ok(()),
        });
    }
}

fn fail(report: &Value, draft: &mut Draft) {
    draft.fail(refusal::reported(draft.endpoint, report));
}
