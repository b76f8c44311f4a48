//! The output items of a response, put together from events that name them by position, by id or by call id.

use crate::llm::message::{Call, Phase};
use serde_json::{Value, json};

#[derive(Default)]
pub struct Items(Vec<Item>);

struct Item {
    index: Option<u64>,
    value: Value,
    /// The arguments that came in fragments.
    arguments: String,
}

fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

impl Item {
    fn texts(&self) -> impl Iterator<Item = &str> {
        let lists = [&self.value["summary"], &self.value["content"]];
        let parts = lists.into_iter().filter_map(Value::as_array).flatten();
        parts.filter_map(|part| text(&part["text"]).or(text(&part["refusal"])))
    }
}

impl Items {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// llama-server sends no `output_index`, and its fragments name the call's id in place of the item's.
    fn named_by(&mut self, event: &Value) -> Option<&mut Item> {
        let index = event["output_index"].as_u64();
        let ids = [
            &event["item_id"],
            &event["item"]["id"],
            &event["item"]["call_id"],
        ]
        .map(text);
        let has_id = |item: &Item| {
            ["id", "call_id"]
                .iter()
                .any(|own| text(&item.value[own]).is_some_and(|own| ids.contains(&Some(own))))
        };
        let at_index = |item: &Item| index.is_some() && item.index == index;
        let last = || {
            self.0
                .len()
                .checked_sub(1)
                .filter(|_| index.is_none() && ids == [None; 3])
        };
        let position = (self
            .0
            .iter()
            .rposition(|item| has_id(item) && at_index(item)))
        .or_else(|| self.0.iter().rposition(has_id))
        .or_else(|| self.0.iter().rposition(at_index))
        .or_else(last)?;
        self.0.get_mut(position)
    }

    pub fn add(&mut self, event: &Value) {
        self.0.push(Item {
            index: event["output_index"].as_u64(),
            value: event["item"].clone(),
            arguments: String::new(),
        });
    }

    pub fn complete(&mut self, event: &Value) {
        match self
            .named_by(event)
            .filter(|item| item.value["type"] == event["item"]["type"])
        {
            Some(item) => item.value = event["item"].clone(),
            None => self.add(event),
        }
    }

    /// The arguments so far of the call that an event is about.
    pub fn arguments(&mut self, event: &Value) -> Option<&mut String> {
        self.named_by(event).map(|item| &mut item.arguments)
    }

    /// The list in the last event is the final word, unless a gateway has left items out of it.
    pub fn replace(&mut self, output: &[Value]) {
        if output.len() >= self.0.len() {
            self.0 = output
                .iter()
                .map(|value| Item {
                    index: None,
                    value: value.clone(),
                    arguments: String::new(),
                })
                .collect();
        }
    }

    fn of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Item> {
        self.0.iter().filter(move |item| item.value["type"] == kind)
    }

    /// The text of every item of a kind.
    pub fn text_of(&self, kind: &str) -> String {
        let texts = self.of(kind).flat_map(Item::texts);
        texts.collect::<Vec<_>>().join("\n\n")
    }

    /// The messages that say whether they are commentary or the answer.
    pub fn phases(&self) -> Vec<Phase> {
        let phase = |item: &Item| {
            Some(Phase {
                name: text(&item.value["phase"])?.to_owned(),
                text: item.texts().collect::<Vec<_>>().join("\n\n"),
            })
        };
        self.of("message")
            .filter_map(phase)
            .filter(|phase| !phase.text.is_empty())
            .collect()
    }

    pub fn calls(&self) -> Vec<Call> {
        let call = |Item {
                        value, arguments, ..
                    }: &Item| Call {
            id: text(&value["call_id"])
                .or(text(&value["id"]))
                .unwrap_or_default()
                .to_owned(),
            name: text(&value["name"]).unwrap_or_default().to_owned(),
            arguments: match &value["arguments"] {
                parsed @ Value::Object(_) => parsed.to_string(),
                whole => text(whole)
                    .filter(|whole| whole.len() >= arguments.len())
                    .unwrap_or(arguments)
                    .to_owned(),
            },
            extra_content: None,
        };
        self.of("function_call").map(call).collect()
    }

    /// The reasoning items that can go back. One with nothing but an id would be looked up, and nothing is stored.
    pub fn reasoning(&self) -> Vec<Value> {
        let stands_alone = |item: &&Item| {
            text(&item.value["encrypted_content"])
                .or(text(&item.value["content"][0]["text"]))
                .is_some()
        };
        let returnable = |item: &Item| {
            let mut kept = json!({"type": "reasoning", "summary": []});
            for member in ["id", "summary", "content", "encrypted_content"] {
                if !item.value[member].is_null() {
                    kept[member] = item.value[member].clone();
                }
            }
            kept
        };
        self.of("reasoning")
            .filter(stands_alone)
            .map(returnable)
            .collect()
    }
}
