use crate::support::*;
use limpid::{
    http::Failure,
    llm::{Endpoint, chat::ReplyReader, message::Reply},
};
use proptest::{prelude::*, sample::Index};
use serde_json::{Value, json};
use std::{fs, sync::LazyLock};

/// The body of every successful reply in `tests/wire`.
static BODIES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let mut paths: Vec<_> = fs::read_dir(in_project("tests/wire"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    let cases = paths
        .iter()
        .map(|path| serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap());
    let replies = cases
        .flat_map(|case| case["replies"].as_array().unwrap().clone())
        .filter(|reply| reply["status"] == 200);
    replies
        .map(|reply| {
            reply["chunks"]
                .as_array()
                .unwrap()
                .iter()
                .flat_map(|chunk| chunk.as_str().unwrap().bytes())
                .collect()
        })
        .collect()
});

/// The reply, and what was streamed on the way to it.
fn read<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> (Result<Reply, Failure>, Reply) {
    let endpoint = Endpoint::default();
    let (mut reader, mut streamed) = (ReplyReader::new(&endpoint), Reply::default());
    pieces
        .into_iter()
        .flat_map(|piece| reader.feed(piece))
        .for_each(|delta| streamed.append(&delta));
    (reader.finish(), streamed)
}

fn reply_to(deltas: impl IntoIterator<Item = Value>) -> Reply {
    let events: String = deltas
        .into_iter()
        .map(|delta| format!("data: {}\n\n", json!({"choices": [{"delta": delta}]})))
        .collect();
    read([events.as_bytes(), b"data: [DONE]"]).0.unwrap()
}

fn cut<'a>(bytes: &'a [u8], cuts: &[Index]) -> Vec<&'a [u8]> {
    let mut ends: Vec<_> = cuts
        .iter()
        .map(|cut| cut.index(bytes.len()))
        .chain([0, bytes.len()])
        .collect();
    ends.sort_unstable();
    ends.windows(2)
        .map(|ends| &bytes[ends[0]..ends[1]])
        .collect()
}

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn the_result_is_the_same_however_the_bytes_are_cut(cuts in prop::collection::vec(any::<Index>(), 0..200)) {
        for body in BODIES.iter() {
            prop_assert_eq!(read(cut(body, &cuts)), read([&body[..]]));
        }
    }

    #[test]
    fn a_body_that_ends_early_is_a_failure_or_already_whole(end: Index) {
        for body in BODIES.iter() {
            if let (Ok(early), Ok(whole)) = (read([&body[..end.index(body.len())]]).0, read([&body[..]]).0) {
                prop_assert_eq!((early.text, early.calls), (whole.text, whole.calls));
            }
        }
    }

    #[test]
    fn think_tags_are_found_however_the_text_is_cut(cuts in prop::collection::vec(any::<Index>(), 0..20)) {
        let pieces = cut(b"\n<think>a </thin b</think>\n\nUse <think> tags.", &cuts);
        let reply = reply_to(pieces.into_iter().map(|piece| json!({"content": str::from_utf8(piece).unwrap()})));
        prop_assert_eq!((reply.reasoning.as_str(), reply.text.as_str()), ("a </thin b", "Use <think> tags."));
    }
}

#[test]
fn reasoning_with_one_of_its_tags_is_still_reasoning() {
    for (content, reasoning, text) in [
        (
            "The user greets me.\n</think>\n\nHello.",
            "The user greets me.",
            "Hello.",
        ),
        (
            "用户在打招呼。</thinking>你好。",
            "用户在打招呼。",
            "你好。",
        ),
        (
            "<think>The user greets me, so",
            "The user greets me, so",
            "",
        ),
        ("[THINK]A greeting", "A greeting", ""),
        ("End it with `</think>`.", "", "End it with `</think>`."),
    ] {
        let reply = reply_to([json!({"content": content})]);
        assert_eq!(
            (reply.reasoning.as_str(), reply.text.as_str()),
            (reasoning, text)
        );
    }
}

#[test]
fn a_byte_at_a_time_is_the_same_too() {
    assert!(BODIES.len() > 30);
    BODIES
        .iter()
        .for_each(|body| assert_eq!(read(body.chunks(1)), read([&body[..]])));
}

#[test]
fn calls_are_told_apart_in_the_other_ways_that_servers_send_them() {
    let fragment = |index: Value, id: &str, name: &str, arguments: &str| json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]});
    let (zero, one, none) = (|| json!(0), || json!(1), || Value::Null);
    for fragments in [
        vec![
            fragment(zero(), "", "f", "{\"a\":1}"),
            fragment(zero(), "", "f", "{\"a\":2}"),
        ],
        vec![
            fragment(none(), "x", "f", "{\"a\":"),
            fragment(none(), "", "", "1}"),
            fragment(none(), "y", "f", "{\"a\":2}"),
        ],
        vec![
            fragment(zero(), "x", "f", "{\"a\":"),
            fragment(one(), "y", "f", "{\"a\":2}"),
            fragment(zero(), "", "", "1}"),
        ],
        vec![
            fragment(zero(), "x", "f", "{\"a\":"),
            fragment(zero(), "x", "f", "1}"),
            fragment(one(), "y", "f", "{\"a\":2}"),
        ],
    ] {
        let calls: Vec<_> = reply_to(fragments)
            .calls
            .into_iter()
            .map(|call| call.name + &call.arguments)
            .collect();
        assert_eq!(calls, ["f{\"a\":1}", "f{\"a\":2}"]);
    }
}

#[test]
fn a_signed_reasoning_block_is_joined_again() {
    let detail = |text, signature| json!({"reasoning_details": [{"type": "reasoning.text", "index": 0, "text": text, "signature": signature}]});
    let reply = reply_to([
        detail("Let me ", ""),
        detail("see.", ""),
        detail("", "c2ln"),
    ]);
    assert_eq!(
        reply.reasoning_details,
        [json!({"type": "reasoning.text", "index": 0, "text": "Let me see.", "signature": "c2ln"})]
    );
}

#[test]
fn a_web_page_in_place_of_a_reply_is_quoted() {
    assert!(
        read([&b"<html>Sign in</html>"[..]])
            .0
            .unwrap_err()
            .finding
            .to_string()
            .contains("<html>Sign in")
    );
}
