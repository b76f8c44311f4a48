use crate::{fake::*, support::*};
use limpid::{
    Tool,
    base::finding::Code,
    tools::{
        ToolResult, ToolStatus,
        custom::{Backing, CustomTool, Field, Secret, Table},
    },
};
use proptest::prelude::*;
use serde_json::{Value, json};
use std::rc::Rc;

const ORIGIN: &str = "http://127.0.0.1:1";
const SECRET: &str = "s3cr3t/+key";

fn custom(parameters: Value, backing: Value) -> CustomTool {
    serde_json::from_value(json!({"name": "t", "parameters": parameters, "backing": backing}))
        .unwrap()
}

fn http_tool(server: &Rc<Fake>, secret_origin: &str) -> Tool {
    let backing = json!({"http": {
        "method": "POST",
        "url": format!("{ORIGIN}/items/{{v}}/detail?q={{v}}&n={{n}}&key={{secret}}"),
        "headers": [["X-Value", "{v}"], ["X-Count", "{n}"]],
        "body": r#"{"whole": {v}, "inside": "say \"{v}\"", "count": {n}}"#,
    }});
    let tool = custom(
        json!([{"name": "v", "required": true}, {"name": "n", "kind": "integer"}]),
        backing,
    );
    tool.tool(
        &server.net(),
        Some(Secret {
            origin: secret_origin.into(),
            value: SECRET.into(),
        }),
    )
    .unwrap()
}

fn decoded(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = parts.next().unwrap().as_bytes().to_vec();
    parts.for_each(|part| {
        bytes.extend(
            [u8::from_str_radix(&part[..2], 16).unwrap()]
                .into_iter()
                .chain(part[2..].bytes()),
        )
    });
    String::from_utf8(bytes).unwrap()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_value_stays_a_value_wherever_it_stands(value in r#"(\.|/|\\|%2e|\?|#|&|=|@|"|\r\n|\{secret\}|\{n\}|光| |a){0,6}"#) {
        let server = Fake::always(200, json!({}));
        let result = call(&http_tool(&server, ORIGIN), json!({"v": value})).result;
        if value.is_empty() || value.replace("%2e", ".").split(['/', '\\']).any(|part| part == "." || part == "..") {
            prop_assert_eq!((codes(&result), server.requests.borrow().len()), (vec![Code::BadArguments], 0));
            return Ok(());
        }
        let request = server.last();
        let parts: Vec<_> = request.url.strip_prefix(ORIGIN).unwrap().split(['/', '\\', '?', '&', '=', '#']).map(decoded).collect();
        prop_assert_eq!(parts, ["", "items", &value, "detail", "q", &value, "key", SECRET]);
        prop_assert_eq!(body_of(&request), json!({"whole": value, "inside": format!("say \"{value}\""), "count": null}));
        prop_assert!(header(&request, "x-count").is_none() && !request.follow_redirects);
    }

    #[test]
    fn a_table_is_read_back_as_it_was_written(rows in prop::collection::vec(prop::collection::vec("a[a,;\t\"\n，光 ]{0,5}b", 3), 1..5)) {
        let table = Table { columns: vec!["a, b".into(), "c;d;e;f".into(), "g".into()], rows };
        prop_assert_eq!(Table::parse(&table.to_csv()).unwrap(), table);
    }
}

#[test]
fn a_secret_goes_only_to_its_origin_and_is_never_shown() {
    for status in [200, 401] {
        let server = Fake::new(move |request, _| {
            reply(
                status,
                json!({"message": format!("{} {SECRET}", request.url)}),
            )
        });
        let performed = call(&http_tool(&server, ORIGIN), json!({"v": "a", "n": 2}));
        let shown = json!([performed.result, performed.raw]).to_string();
        assert!(
            shown.contains("n=2&key=[key] [key]") && !shown.contains("s3cr3t"),
            "{shown}"
        );
    }
    let server = Fake::always(200, json!({}));
    assert_eq!(
        codes(&call(&http_tool(&server, "http://127.0.0.1:2"), json!({"v": "a"})).result),
        [Code::ConfigMissing]
    );
    assert!(server.requests.borrow().is_empty());
}

#[test]
fn each_mistake_is_reported_at_its_field() {
    let one = || json!([{"name": "v"}]);
    let http = |url: &str, more: Value| {
        let mut http = more;
        http["url"] = url.replace("@@", ORIGIN).into();
        custom(one(), json!({"http": http}))
    };
    let table = |text: &str| CustomTool {
        backing: Backing::Table(Table::parse(text).unwrap()),
        ..http("", json!({}))
    };
    let reply = || json!({"reply": {"template": "Hi"}});
    for (tool, field) in [
        (
            CustomTool {
                name: "has space".into(),
                ..custom(one(), reply())
            },
            Field::Name,
        ),
        (
            custom(json!([{"name": "v"}, {"name": "v"}]), reply()),
            Field::Parameter(1),
        ),
        (
            custom(json!([{"name": "secret"}]), reply()),
            Field::Parameter(0),
        ),
        (
            custom(
                json!([{"name": "v", "kind": "integer", "choices": ["1", "two"]}]),
                reply(),
            ),
            Field::Parameter(0),
        ),
        (
            custom(one(), json!({"reply": {"template": "{secret}"}})),
            Field::Template,
        ),
        (http("@@{v}", json!({})), Field::Url),
        (http("http://{v}.invalid/", json!({})), Field::Url),
        (http("@@/{v}/{w}", json!({})), Field::Url),
        (http("@@/{v}?api_key=abc", json!({})), Field::Url),
        (http("@@/", json!({})), Field::Parameter(0)),
        (
            http("@@/{v}", json!({"headers": [["Cookie", "a"]]})),
            Field::Header(0),
        ),
        (
            http(
                "@@/{v}",
                json!({"headers": [["Authorization", "Bearer abc"]]}),
            ),
            Field::Header(0),
        ),
        (http("@@/{v}", json!({"body": "{}"})), Field::Body),
        (
            http("@@/", json!({"method": "POST", "body": "{\"a\": {v}"})),
            Field::Body,
        ),
        (table("v"), Field::Table),
        (table("v,w\n1,2,3"), Field::Table),
        (table("w\n1"), Field::Parameter(0)),
    ] {
        assert_eq!(
            tool.problems()
                .iter()
                .map(|problem| problem.field)
                .collect::<Vec<_>>(),
            [field],
            "{tool:?}"
        );
    }
    let waived = CustomTool {
        approval: Some(Default::default()),
        ..http("@@/{v}", json!({}))
    };
    assert!(!waived.needs_approval() && waived.untrusted().needs_approval());
}

#[test]
fn a_lookup_forgives_spelling_and_says_which_value_matched_nothing() {
    for text in [
        "\u{feff}Home Town,size,code\r\nTromsø,2.00,007\r\n\r\nOslo,3,8\r\n",
        "Home Town\tsize\tcode\t\nTromsø\t2.00\t007\t\nOslo\t3\t8",
    ] {
        let described = custom(
            json!([{"name": "home_town"}, {"name": "size", "kind": "number"}]),
            json!({"table": {}}),
        );
        let described = CustomTool {
            backing: Backing::Table(Table::parse(text).unwrap()),
            ..described
        };
        let tool = described.tool(&Fake::new(|_, _| None).net(), None).unwrap();
        let rows =
            json!({"matches": 1, "rows": [{"Home Town": "Tromsø", "size": "2.00", "code": "007"}]});
        assert_eq!(
            call(&tool, json!({"home_town": " TROMSO", "size": 2})).result,
            ToolResult::Value(rows)
        );
        let empty = call(&tool, json!({"home_town": "Oslo", "size": 2})).result;
        assert_eq!(empty.status(), ToolStatus::Empty);
        assert_eq!(
            empty.findings()[0].to_string(),
            "No row has home_town = “Oslo”, size = “2”. For “size” there are: “3”"
        );
        assert_eq!(
            codes(&call(&tool, json!({"town": "Oslo"})).result),
            [Code::BadArguments]
        );
    }
    assert!(Table::parse("a\n\"b").is_err());
}

#[test]
fn the_travel_sample_works_and_only_booking_needs_approval() {
    let sample: Vec<CustomTool> =
        serde_json::from_slice(&std::fs::read(in_project("public/sample/tools.json")).unwrap())
            .unwrap();
    assert_eq!(
        sample
            .iter()
            .map(CustomTool::needs_approval)
            .collect::<Vec<_>>(),
        [false, false, false, true]
    );
    let stay = json!({"destination": "Tromsø", "month": "March"});
    let calls = [
        (json!({}), "Kyoto"),
        (stay.clone(), "\"matches\":1,"),
        (json!({"destination": "Kyoto"}), "\"matches\":3,"),
        (stay, "Tromsø in March"),
    ];
    for (described, (arguments, expected)) in sample.iter().zip(calls) {
        let result = call(
            &described.tool(&Fake::new(|_, _| None).net(), None).unwrap(),
            arguments,
        )
        .result;
        assert!(json!(result).to_string().contains(expected), "{result:?}");
    }
}
