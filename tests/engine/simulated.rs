use crate::{support::*, world::*};
use limpid::{
    Tool,
    base::finding::Code,
    library::Library,
    llm::message::{Message, ModelRequest},
    search::{Hit, Passage, SearchResults},
    simulated::reply,
    tools::{Approval, ToolResult, ToolSpec},
    trace::{Decision, Run, Setup, Strategy, Support},
};
use proptest::{prop_assert, proptest};
use serde_json::{Value, json};
use std::sync::Arc;

/// A tool that gives its arguments back. A parameter is required unless its name ends in `?`.
pub fn tool(name: &str, description: &str, parameters: Value) -> Tool {
    let (mut properties, mut required) = (json!({}), Vec::new());
    for (name, kind) in parameters.as_object().unwrap() {
        let bare = name.trim_end_matches('?');
        properties[bare] = if kind.is_array() {
            json!({"enum": kind})
        } else {
            json!({"type": kind})
        };
        properties[bare]["description"] = format!("The {bare}").into();
        required.extend((bare == name).then_some(bare));
    }
    let approval = if name.starts_with("book") {
        Approval::AlwaysRequire
    } else {
        Approval::NeverRequire
    };
    let parameters = json!({"properties": properties, "required": required});
    let spec = ToolSpec {
        name: name.into(),
        description: description.into(),
        parameters,
        approval,
    };
    Tool::untyped(spec, async |arguments| Ok(ToolResult::Value(arguments))).unwrap()
}

pub fn travel(library: Library) -> World {
    let mut world = World {
        is_simulated: true,
        ..World::over(library)
    };
    world
        .tools
        .retain(|tool| !["book", "fail"].contains(&tool.spec().name.as_str()));
    world.tools.extend([
        tool(
            "get_weather",
            "Gives the weather forecast for a city: rain, wind and temperature. 查询城市的天气。",
            json!({"city": "string"}),
        ),
        tool(
            "find_destinations",
            "Suggests travel destinations by style and budget.",
            json!({"style?": ["beach", "culture"], "max_price?": "number"}),
        ),
        tool(
            "check_availability",
            "Says whether a destination has free places on a date.",
            json!({"destination": "string", "date": "string"}),
        ),
        tool(
            "search_flights",
            "Lists flights, to fly between two cities. 查询两个城市之间的航班。",
            json!({"from": "string", "to": "string", "date?": "string"}),
        ),
        tool(
            "book_flight",
            "Books seats on a flight. 预订航班的座位。",
            json!({"flight_number": "string", "passenger": "string", "seats?": "integer"}),
        ),
        tool("parcel", "查询快递的物流状态", json!({"id": "string"})),
    ]);
    world
}

fn calls(run: &Run) -> Value {
    let call = |state: limpid::trace::CallState| {
        json!([
            state.call.name,
            serde_json::from_str::<Value>(&state.call.arguments).unwrap()
        ])
    };
    run.steps()
        .into_iter()
        .flat_map(|step| step.calls)
        .map(call)
        .collect()
}

/// A search that finds one page, whatever it is asked.
fn web(text: &'static str) -> Tool {
    let spec = tool(
        "web_search",
        "Searches the web.",
        json!({"query": "string"}),
    )
    .spec()
    .clone();
    let passage = Passage {
        id: "page".into(),
        text: text.into(),
        ..Passage::default()
    };
    let found = SearchResults {
        hits: vec![Hit {
            passage,
            ..Hit::default()
        }],
        ..SearchResults::default()
    };
    Tool::untyped(spec, async move |_| Ok(ToolResult::Found(found.clone()))).unwrap()
}

#[test]
fn it_chooses_a_tool_and_fills_its_arguments() {
    let world = travel(harbour());
    let mut wrong = Vec::new();
    for (question, name, arguments) in [
        (
            "What is the weather in New York?",
            "get_weather",
            json!({"city": "New York"}),
        ),
        (
            "will it rain in oslo",
            "get_weather",
            json!({"city": "oslo"}),
        ),
        (
            "帮我查一下乌鲁木齐明天的天气",
            "get_weather",
            json!({"city": "乌鲁木齐"}),
        ),
        (
            "Suggest a beach destination under 1,200",
            "find_destinations",
            json!({"style": "beach", "max_price": 1200}),
        ),
        (
            "Is Kyoto available on 3 April 2027?",
            "check_availability",
            json!({"destination": "Kyoto", "date": "2027-04-03"}),
        ),
        (
            "I want to fly to Lima from Tromsø on March 1st, 2027",
            "search_flights",
            json!({"from": "Tromsø", "to": "Lima", "date": "2027-03-01"}),
        ),
        (
            "2027年3月1日从北京到里斯本的航班",
            "search_flights",
            json!({"from": "北京", "to": "里斯本", "date": "2027-03-01"}),
        ),
        (
            "Book two seats on flight TP-431 for Ada Lee",
            "book_flight",
            json!({"flight_number": "TP-431", "passenger": "Ada Lee", "seats": 2}),
        ),
        (
            "给王小明预订航班CA123",
            "book_flight",
            json!({"flight_number": "CA123", "passenger": "王小明"}),
        ),
        ("快递 88231 的物流状态", "parcel", json!({"id": "88231"})),
        (
            "What time is it in Tokyo?",
            "current_time",
            json!({"time_zone": "Tokyo"}),
        ),
        ("现在几点了？", "current_time", json!({})),
        ("Which documents do you have?", "list_documents", json!({})),
        (
            "What is 12 times 7?",
            "calculate",
            json!({"expression": "12 * 7"}),
        ),
        (
            "What time does the ferry leave?",
            "search_knowledge",
            json!({"query": "What time does the ferry leave?"}),
        ),
        (
            "How do I book a ferry ticket?",
            "search_knowledge",
            json!({"query": "How do I book a ferry ticket?"}),
        ),
    ] {
        let run = world.ask(question);
        if calls(&run) != json!([[name, arguments]])
            || !run.reasoning().contains(&format!("- {name}: "))
        {
            wrong.push(format!("{question}: {} {}", calls(&run), run.reasoning()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

fn with_tools(tools: Value) -> World {
    let tools: Vec<limpid::tools::custom::CustomTool> = serde_json::from_value(tools).unwrap();
    let net = crate::fake::Fake::always(200, Value::Null).net();
    let mut world = travel(harbour());
    world.tools.truncate(5);
    world
        .tools
        .extend(tools.iter().map(|tool| tool.tool(&net, None).unwrap()));
    world
}

#[test]
fn a_tables_values_and_a_parameters_description_guide_the_arguments() {
    let parameter = |name: &str, description: &str| json!({"name": name, "description": description, "required": true});
    let world = with_tools(json!([{
        "name": "lookup",
        "description": "Gives the walking time between two huts.",
        "parameters": [parameter("a", "The hut to walk from."), parameter("b", "The hut to walk to.")],
        "backing": {"table": {"columns": ["a", "b", "hours"], "rows": [["old mill", "tarn", "3"], ["tarn", "old mill", "2"]]}},
    }]));
    let run = world.ask("walking time to old mill from tarn");
    assert_eq!(
        calls(&run),
        json!([["lookup", {"b": "old mill", "a": "tarn"}]])
    );
    assert!(run.answer().contains("hours: 2"), "{}", run.answer());
}

#[test]
fn the_samples_tools_are_reached_in_their_own_language() {
    let read = |path: &str| -> Value {
        serde_json::from_slice(&std::fs::read(in_project(path)).unwrap()).unwrap()
    };
    let english = with_tools(read("public/sample/tools.json"));
    let chinese = with_tools(read("public/sample/zh-CN.json")["tools"].take());
    for (world, question, name, arguments) in [
        (
            &english,
            "Which flights go from London to Lisbon?",
            "find_flights",
            json!({"destination": "Lisbon", "origin": "London"}),
        ),
        (
            &english,
            "Book a trip to Kyoto in May",
            "book_trip",
            json!({"destination": "Kyoto", "month": "May"}),
        ),
        (
            &chinese,
            "从上海到里斯本有哪些航班？",
            "find_flights",
            json!({"destination": "里斯本", "origin": "上海"}),
        ),
        (
            &chinese,
            "预订五月去京都的旅行",
            "book_trip",
            json!({"destination": "京都", "month": "五月"}),
        ),
        (
            &chinese,
            "京都十一月的酒店还有空房吗",
            "check_availability",
            json!({"destination": "京都", "month": "十一月"}),
        ),
    ] {
        assert_eq!(
            calls(&world.ask(question)),
            json!([[name, arguments]]),
            "{question}"
        );
    }
}

#[test]
fn a_description_decides_the_choice() {
    for (description, chosen) in [
        ("", "search_knowledge"),
        ("Converts money.", "search_knowledge"),
        ("Gives the tides at a port.", "lookup"),
    ] {
        let mut world = travel(harbour());
        world
            .tools
            .push(tool("lookup", description, json!({"port": "string"})));
        assert_eq!(
            calls(&world.ask("When is high tide in Bergen?"))[0][0],
            chosen
        );
    }
    let mut world = travel(harbour());
    world.tools = vec![tool("get_weather", "", json!({"city": "string"}))];
    let run = world.ask("What is the weather in Oslo?");
    assert_eq!(warnings(&run), [Code::ToolUndescribed, Code::ToolNotChosen]);
    assert!(run.reasoning().contains("get_weather: 0% (no description)"));
}

#[test]
fn it_asks_for_what_is_missing_and_words_a_value_or_a_refusal() {
    let world = travel(harbour());
    let first = Arc::new(world.ask("Book flight TP431"));
    assert_eq!(
        (first.answer(), warnings(&first)),
        ("Which value should I use for passenger?", vec![])
    );
    let history = [first];
    assert!(
        world
            .run(world.setup("Ada Lee"), &history)
            .answer()
            .contains("Too dear")
    );
    world.verdicts.borrow_mut().push(Decision::Edit {
        arguments: json!({"flight_number": "X1", "passenger": "Bo"}),
    });
    assert_eq!(
        world.run(world.setup("Ada Lee"), &history).answer(),
        "book\\_flight gave:\n- flight\\_number: X1\n- passenger: Bo"
    );
}

#[test]
fn it_remembers_and_recalls_only_what_bears_on_the_question() {
    let world = travel(harbour());
    for (question, part) in [
        ("When does my ferry leave?", "at noon"),
        (
            "Please remember that my favourite ferry is the Aurora.",
            "I will remember: my favourite",
        ),
        ("请记住：我对花生过敏", "已记住：我对花生过敏"),
        ("Which is my favourite ferry?", "Aurora"),
        ("我对什么过敏？", "花生"),
        ("What do you remember about me?", "Aurora"),
        ("When does my ferry leave?", "at noon"),
        ("Hello!", "simulated"),
    ] {
        let run = world.ask(question);
        assert!(
            run.answer().contains(part) && warnings(&run).is_empty(),
            "{question}: {} {:?}",
            run.answer(),
            warnings(&run)
        );
    }
}

#[test]
fn the_sample_questions_go_to_the_documents_under_every_strategy() {
    let read =
        |path: &str| std::fs::read_to_string(in_project(&format!("public/sample/{path}"))).unwrap();
    let sample: Value = serde_json::from_str(&read("sample.json")).unwrap();
    let paths = sample["documents"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(Value::as_str);
    let world = travel(library_of(paths.map(|path| {
        limpid::ingest::text::from_plain_file(path, read(path).as_bytes())
            .unwrap()
            .unwrap()
    })));
    for suggestion in sample["suggestions"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|one| one["document"].is_string())
    {
        for strategy in [Strategy::React, Strategy::Plan, Strategy::Check] {
            let run = world.run(
                Setup {
                    strategy,
                    ..world.setup(suggestion["question"].as_str().unwrap())
                },
                &[],
            );
            let cited = run
                .citations(&[])
                .first()
                .map(|(_, hit)| json!(hit.passage.document_id));
            assert_eq!(
                (cited.as_ref(), warnings(&run)),
                (Some(&suggestion["document"]), vec![]),
                "{suggestion} {strategy:?}"
            );
        }
    }
}

#[test]
fn a_hit_that_shares_no_word_is_quoted_whole() {
    let world = World {
        tools: vec![web("It is a boat. It leaves at noon.")],
        ..travel(harbour())
    };
    assert_eq!(
        world.ask("渡轮何时出发？").answer(),
        "> It is a boat. It leaves at noon. [1]"
    );
}

#[test]
fn it_plans_a_comparison_over_two_sources() {
    let mut world = travel(harbour());
    world.tools.push(web("A Fjordline ticket costs 30 euros."));
    let plan = |question| {
        world.run(
            Setup {
                strategy: Strategy::Plan,
                ..world.setup(question)
            },
            &[],
        )
    };
    let tools = |run: &Run| {
        run.plan()
            .unwrap()
            .items
            .into_iter()
            .map(|item| (item.tool, item.round))
            .collect::<Vec<_>>()
    };
    let run = plan("Compare our ticket with a Fjordline ticket");
    assert_eq!(
        tools(&run),
        [("search_knowledge".into(), 1), ("web_search".into(), 1)]
    );
    assert!(
        run.answer().contains("12 euros. [1]")
            && run.answer().contains("30 euros. [2]")
            && warnings(&run).is_empty()
    );
    assert_eq!(
        tools(&plan("Who owns Fjordline?")),
        [("search_knowledge".into(), 1), ("web_search".into(), 2)]
    );
    for (question, cities) in [
        ("Compare the weather in Oslo and Lima.", ["Oslo", "Lima"]),
        ("比较北京和上海的天气", ["北京", "上海"]),
    ] {
        assert_eq!(
            calls(&plan(question)),
            json!(cities.map(|city| json!(["get_weather", {"city": city}])))
        );
    }
}

#[test]
fn it_checks_a_draft_and_drops_what_is_not_supported() {
    let draft = "> The ferry leaves at noon. [1]\n\n> A ticket costs 15 euros. [1]\n\n> Dogs travel free. [1]";
    let world = travel(harbour()).then([searching("ferry"), says(draft)]);
    let run = world.run(
        Setup {
            strategy: Strategy::Check,
            ..world.setup("Tell me about the ferry")
        },
        &[],
    );
    let verdicts: Vec<_> = run
        .verdicts(&[])
        .iter()
        .map(|checked| checked.support)
        .collect();
    assert_eq!(
        verdicts,
        [Support::Supported, Support::Contradicted, Support::NotFound]
    );
    assert_eq!(run.answer(), "> The ferry leaves at noon. [1]");
}

#[test]
fn it_fills_a_schema_under_every_strategy() {
    let schema = json!({"type": "object", "required": ["answer", "price", "found"], "properties": {
        "answer": {"type": "string"}, "price": {"type": "number"}, "found": {"type": "boolean"},
        "currency": {"enum": ["dollar", "euro"]}, "sources": {"type": "array", "items": {"type": "string"}},
    }});
    for strategy in [Strategy::React, Strategy::Plan, Strategy::Check] {
        let world = travel(harbour());
        let run = world.run(
            Setup {
                strategy,
                response_schema: Some(schema.clone()),
                ..world.setup("What does a ticket cost?")
            },
            &[],
        );
        let expected = json!({"answer": "A ticket costs 12 euros. [1]", "price": 12, "found": true, "currency": "euro", "sources": ["ferry [1]"]});
        assert_eq!((run.output(), warnings(&run)), (Some(expected), vec![]));
    }
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn any_question_gets_a_reply(question in "(\\PC|[ \"“”.,#/-]|2027|年|3|月|两位|一|人| May |İ| to |http://|beach|航班|Oslo|compare| and |的|记住){1,14}") {
        let tools = travel(library_of([])).setup("").tools;
        let listed: String = tools.iter().map(|spec| limpid::base::json::write(spec) + "\n").collect();
        for text in [question.clone(), format!("{question}\n\n# Next: plan\n{listed}")] {
            let reply = reply(&ModelRequest { messages: vec![Message::User(text)], tools: tools.clone(), ..ModelRequest::default() });
            prop_assert!(!reply.text.is_empty() || !reply.calls.is_empty());
        }
    }
}

#[test]
fn a_tables_own_values_fill_a_parameter_that_nobody_described() {
    let mut world = travel(harbour());
    for (name, description, key, rows) in [
        (
            "timetable",
            "Gives the timetable: the lessons of a day.",
            "day",
            "day,lesson\nMonday,Art\nFriday,Music",
        ),
        (
            "teacher",
            "Says who teaches a subject.",
            "subject",
            "subject,teacher\nPhysical education,Ms Li\nArt,Mr Ito",
        ),
        (
            "marks",
            "查询学生的成绩。",
            "name",
            "name,mark\n张三,91\n李四,78",
        ),
    ] {
        let table = limpid::tools::custom::Table::parse(rows).unwrap();
        let tool = json!({"name": name, "description": description, "parameters": [{"name": key, "required": true}], "backing": {"table": table}});
        let tool: limpid::tools::custom::CustomTool = serde_json::from_value(tool).unwrap();
        world.tools.push(
            tool.tool(&crate::fake::Fake::new(|_, _| None).net(), None)
                .unwrap(),
        );
    }
    for (question, fact) in [
        ("Which lessons are on Monday?", "Art"),
        ("Timetable for day Friday", "Music"),
        ("Who teaches Physical education?", "Ms Li"),
        ("我想知道张三的成绩", "91"),
    ] {
        let run = world.ask(question);
        assert!(run.answer().contains(fact), "{question}: {}", run.answer());
    }
    for question in ["我想知道张三的成绩", "我想知道王五的成绩"] {
        let run = world.ask(question);
        let answer = run
            .answer()
            .replace("marks", "")
            .replace("mark", "")
            .replace("name", "");
        assert!(
            !answer.contains(|letter: char| letter.is_ascii_alphabetic()),
            "{answer}"
        );
    }
}
