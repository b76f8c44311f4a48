//! Gathering tools, setting up a run, editing a tool and applying a remedy.

use crate::{
    fake::{Fake, run},
    support::*,
    world::*,
};
use limpid::{
    Tool,
    base::{
        finding::{Code, Result},
        preferences::MemoryPreferences,
    },
    diagnosis::Remedy,
    http::KeyStore,
    ingest::{Choices, record::Field},
    library::{Library, Source},
    llm::{Endpoint, ModelChoice},
    simulated::SimulatedModel,
    tools::{
        Approval, ToolResult,
        custom::{Backing, CustomTool, Http},
        mcp::{self, Server, demo},
        notes::MemoryNotes,
    },
    trace::{Replay, Run},
    workspace::{
        Workspace,
        questions::{Question, Target},
        remedy::{self, Editor},
        run::{RunOptions, model_to_resume, set_up},
        toolbox::{Toolbox, problems_of},
        tools::{Origin, Services, ToolSet},
    },
};
use serde_json::json;
use std::{cell::RefCell, rc::Rc};

pub fn services() -> Services {
    Services {
        knowledge: Rc::new(harbour()),
        notes: Rc::new(MemoryNotes::default()),
        pages: None,
        net: Fake::new(|_, _| None).net(),
        keys: KeyStore(Rc::new(MemoryPreferences::default())),
        servers: Rc::new(mcp::Pool::new(|server| {
            Box::pin(mcp::connect(
                server,
                Fake::new(|_, _| None).net(),
                Rc::new(drop),
            ))
        })),
        registered: Vec::new(),
    }
}

pub fn workspace_with(change: impl FnOnce(&mut Toolbox)) -> Workspace {
    let mut workspace = Workspace::new(String::new(), String::new());
    workspace.edit_toolbox(change).unwrap();
    workspace
}

pub fn reply(name: &str) -> CustomTool {
    let backing = Backing::Reply {
        template: "Noon".into(),
    };
    CustomTool {
        name: name.into(),
        description: "Gives the time of the ferry.".into(),
        backing,
        ..CustomTool::default()
    }
}

pub fn request(name: &str, url: &str) -> CustomTool {
    let headers = vec![("Authorization".into(), "Bearer {secret}".into())];
    CustomTool {
        backing: Backing::Http(Http {
            url: url.into(),
            headers,
            ..Http::default()
        }),
        ..reply(name)
    }
}

pub fn described(tools: &ToolSet, name: &str) -> (Origin, bool, Approval) {
    let entry = tools
        .entries
        .iter()
        .find(|entry| entry.tool.spec().name == name)
        .unwrap();
    (
        entry.origin.clone(),
        entry.is_on,
        entry.tool.spec().approval,
    )
}

#[test]
fn tools_are_gathered_under_the_users_choices() {
    let workspace = workspace_with(|toolbox| {
        toolbox.custom = vec![reply("calculate"), reply("no name"), reply("canteen_menu")];
        toolbox.switch("recall", false);
        toolbox.approvals.extend([
            ("current_time".into(), Approval::AlwaysRequire),
            ("ring".into(), Approval::NeverRequire),
        ]);
        toolbox.add_server(Server {
            name: "campus".into(),
            url: demo::URL.into(),
            ..Server::default()
        });
        toolbox.add_server(Server {
            name: "down".into(),
            url: "https://down.example".into(),
            ..Server::default()
        });
    });
    let ring = Tool::untyped(reply("ring").spec(), async |_| {
        Ok(ToolResult::Value(json!(1)))
    })
    .unwrap();
    let services = Services {
        registered: vec![ring.requiring_approval()],
        ..services()
    };
    let tools = run(ToolSet::gather(&workspace, &services)).unwrap();

    assert_eq!(
        described(&tools, "calculate"),
        (Origin::Custom, true, Approval::NeverRequire)
    );
    assert_eq!(
        described(&tools, "recall"),
        (Origin::BuiltIn, false, Approval::NeverRequire)
    );
    assert_eq!(described(&tools, "remember").2, Approval::AlwaysRequire);
    assert_eq!(described(&tools, "current_time").2, Approval::AlwaysRequire);
    assert_eq!(
        described(&tools, "ring"),
        (Origin::Script, true, Approval::AlwaysRequire)
    );
    assert_eq!(described(&tools, "canteen_menu").0, Origin::Custom);
    assert_eq!(
        described(&tools, "campus_canteen_menu").0,
        Origin::Server("campus".into())
    );
    let problems: Vec<_> = tools
        .problems
        .iter()
        .map(|problem| (problem.code, problem.tool()))
        .collect();
    assert_eq!(
        problems,
        [
            (Code::InvalidInput, Some("no name")),
            (Code::Unreachable, None)
        ]
    );
}

#[test]
fn a_run_offers_what_is_on_or_what_was_named() {
    let workspace = workspace_with(|toolbox| toolbox.switch("calculate", false));
    let tools = run(ToolSet::gather(&workspace, &services())).unwrap();
    let counts = |names: Option<&[&str]>| {
        let options = RunOptions {
            tools: names.map(|names| names.iter().map(|&name| name.into()).collect()),
            ..RunOptions::default()
        };
        let set = set_up(&workspace, &tools, &ModelChoice::Simulated, "Why?", options);
        set.map(|(setup, offered)| (offered.len(), setup.tools.len(), setup.tools_off.len()))
            .map_err(|error| error.code)
    };
    assert_eq!(counts(None), Ok((6, 6, 1)));
    assert_eq!(counts(Some(&["calculate"])), Ok((1, 1, 0)));
    assert_eq!(counts(Some(&[])), Ok((0, 0, 7)));
    assert_eq!(counts(Some(&["absent"])), Err(Code::UnknownTool));
}

#[test]
fn a_log_names_its_model_without_the_key_and_goes_on_only_with_that_model() {
    let server = |model: &str| {
        ModelChoice::Server(Endpoint {
            base_url: "https://a.example/v1?key=secret".into(),
            model: model.into(),
            api_key: Some("secret".into()),
            ..Endpoint::default()
        })
    };
    let started = |model| {
        start(
            set_up(
                &workspace_with(|_| {}),
                &ToolSet::default(),
                &model,
                "Why?",
                RunOptions::default(),
            )
            .unwrap()
            .0,
        )
    };
    let run = started(server("one"));
    assert!(
        !format!(
            "{:?}{:?}",
            json!(run),
            run.setup().model().endpoint().unwrap().key()
        )
        .contains("secret")
    );
    assert_eq!(model_to_resume(&run, server("one")), Ok(server("one")));
    for other in [server("two"), ModelChoice::Simulated] {
        assert_eq!(
            model_to_resume(&run, other).unwrap_err().code,
            Code::ConfigMissing
        );
    }
    assert_eq!(
        model_to_resume(&started(ModelChoice::Simulated), server("one")),
        Ok(ModelChoice::Simulated)
    );
}

#[test]
fn trying_a_question_refuses_approvals_and_names_an_absent_document() {
    let workspace = workspace_with(|_| {});
    let services = services();
    let tools = run(ToolSet::gather(&workspace, &services)).unwrap();
    let tried = |text: &str, target| {
        run(Question {
            text: text.into(),
            target,
        }
        .try_out(&workspace, &services, &tools, &SimulatedModel))
        .unwrap()
    };
    assert!(tried("Remember that I cycle", Target::Tool("remember".into())).hit);
    assert_eq!(run(services.notes.list()).unwrap(), []);
    let missed = tried(
        "When does the ferry leave?",
        Target::Document("tram".into()),
    );
    assert_eq!(
        (missed.hit, missed.findings[0].code),
        (false, Code::NotFound)
    );
}

#[test]
fn choices_follow_an_edited_tool_unless_its_key_would_go_elsewhere() {
    let mut toolbox = Toolbox::default();
    toolbox.save_tool("", request("tides", "https://a.example/x"));
    toolbox
        .approvals
        .insert("tides".into(), Approval::NeverRequire);
    toolbox.switch("tides", false);

    toolbox.save_tool("tides", request("get_tides", "https://a.example/y"));
    let workspace = workspace_with(|own| *own = toolbox.clone());
    assert_eq!(
        described(
            &run(ToolSet::gather(&workspace, &services())).unwrap(),
            "get_tides"
        ),
        (Origin::Custom, false, Approval::NeverRequire)
    );
    toolbox.save_tool("get_tides", request("get_tides", "https://b.example/y"));
    assert_eq!((toolbox.custom.len(), toolbox.approvals.len()), (1, 0));
}

#[test]
fn a_tool_inherits_no_waiver_from_a_table_or_from_a_deleted_tool() {
    let mut toolbox = Toolbox {
        custom: vec![CustomTool {
            approval: Some(Approval::NeverRequire),
            ..reply("tides")
        }],
        ..Toolbox::default()
    };
    toolbox.save_tool("tides", request("tides", "https://a.example"));
    assert!(toolbox.custom[0].needs_approval());

    toolbox
        .approvals
        .insert("gone".into(), Approval::NeverRequire);
    toolbox.switch("gone", false);
    toolbox.save_tool("", request("gone", "https://a.example"));
    assert!(toolbox.approvals.is_empty() && toolbox.off.is_empty());
    assert_eq!(
        problems_of(&reply("tides"), &[reply("tides").spec()])[0].tool(),
        Some("tides")
    );
    assert_eq!(problems_of(&reply("tides"), &[reply("other").spec()]), []);
}

struct Open {
    workspace: RefCell<Workspace>,
    library: Library,
    /// The choices of the file that "ferry" came from, if it came from one.
    choices: RefCell<Option<Choices>>,
}

impl Editor for Open {
    async fn edit_workspace(
        &self,
        change: impl FnOnce(&mut Workspace) -> Result<()>,
    ) -> Result<()> {
        change(&mut self.workspace.borrow_mut())
    }

    async fn source_of(&self, document: &str) -> Result<Option<(String, Source)>> {
        let source = Source {
            choices: self.choices.borrow().clone(),
            ..Source::default()
        };
        Ok((document == "ferry").then(|| ("boats.csv".into(), source)))
    }

    async fn read_again(&self, _: String, choices: Choices) -> Result<()> {
        self.choices.replace(Some(choices));
        Ok(())
    }

    async fn fields(&self) -> Result<Vec<Field>> {
        self.library.fields().await
    }

    async fn declare_fields(&self, fields: Vec<Field>) -> Result<()> {
        self.library.declare_fields(&fields).await
    }
}

fn open(choices: Option<Choices>) -> Open {
    Open {
        workspace: workspace_with(|toolbox| toolbox.switch("calculate", false)).into(),
        library: harbour(),
        choices: choices.into(),
    }
}

#[test]
fn a_remedy_changes_its_setting_and_gives_the_question_to_ask() {
    let open = open(None);
    open.workspace.borrow_mut().settings.weights.semantic = 0.0;
    let asked = World::new().ask("Why?");
    for remedy in [
        Remedy::SwitchOnTool {
            tool: "calculate".into(),
        },
        Remedy::RaiseSteps { to: 12 },
        Remedy::SwitchOnEmbedder,
    ] {
        assert_eq!(run(remedy::apply(remedy, &asked, &open)).unwrap(), "Why?");
    }
    assert_eq!(
        run(remedy::apply(
            Remedy::AskInstead {
                question: "How?".into()
            },
            &asked,
            &open
        ))
        .unwrap(),
        "How?"
    );
    let workspace = open.workspace.into_inner();
    assert!(workspace.toolbox().unwrap().off.is_empty());
    assert_eq!(
        (
            workspace.settings.max_steps,
            workspace.settings.weights.semantic
        ),
        (12, 1.0)
    );
}

#[test]
fn a_field_is_made_searchable_where_it_was_declared_from_a_new_log_or_an_old() {
    let old = std::fs::read(in_project("tests/formats/v1/troubles/run-findings.json")).unwrap();
    let runs: [Run; 2] = [
        World::replying([searching("Ingrid Holm")]).ask("Who?"),
        Replay::read(&old).unwrap().run,
    ];
    for asked in runs {
        let remedy = asked.diagnosis(&[]).remove(0).remedy.unwrap();
        let of_records = open(None);
        run(remedy::apply(remedy.clone(), &asked, &of_records)).unwrap();
        assert_eq!(ids(&search(&of_records.library, "Ingrid")), ["ferry"]);

        let of_file = open(Some(Choices {
            key: None,
            stored_only: vec!["captain".into(), "deck".into()],
        }));
        run(remedy::apply(remedy, &asked, &of_file)).unwrap();
        assert_eq!(of_file.choices.into_inner().unwrap().stored_only, ["deck"]);
    }
}
