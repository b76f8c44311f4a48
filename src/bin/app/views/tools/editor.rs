//! Making a tool without code. It is checked as it is typed.

use super::{
    lints,
    parameters::{ParameterFields, parameter_list},
};
use crate::{
    state::{act, app, device::keys, tools},
    views::widgets::{
        bind_key, choice, close_dialog, field, findings, form, key_field, load, open_dialog, pair,
        text_area, text_field, typed,
    },
};
use leptos::prelude::*;
use limpid::{
    base::finding::{Finding, Result},
    http::Method,
    tools::{
        ToolSpec,
        custom::{Backing, CustomTool, Http, Table},
    },
    workspace::{Workspace, toolbox},
};

#[derive(Clone, Copy, PartialEq)]
enum Backed {
    Table,
    Request,
    Reply,
}

#[derive(Clone, Copy)]
struct Fields {
    name: RwSignal<String>,
    description: RwSignal<String>,
    parameters: RwSignal<Vec<(String, ParameterFields)>>,
    backed: RwSignal<Backed>,
    table: RwSignal<String>,
    method: RwSignal<Method>,
    url: RwSignal<String>,
    headers: RwSignal<String>,
    body: RwSignal<String>,
    template: RwSignal<String>,
    secret: RwSignal<String>,
    keep_secret: RwSignal<bool>,
}

impl Fields {
    fn of(tool: CustomTool) -> Self {
        let secret = tool.key_name();
        let (backed, table, http, template) = match tool.backing {
            Backing::Table(table) => (
                Backed::Table,
                if table.columns.is_empty() {
                    String::new()
                } else {
                    table.to_csv()
                },
                Http::default(),
                String::new(),
            ),
            Backing::Http(http) => (Backed::Request, String::new(), http, String::new()),
            Backing::Reply { template } => {
                (Backed::Reply, String::new(), Http::default(), template)
            }
        };
        let headers = http
            .headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\n"))
            .collect();
        let keep_secret = RwSignal::new(secret.as_ref().is_some_and(|name| keys().is_kept(name)));
        let secret = secret
            .and_then(|name| keys().get(&name))
            .unwrap_or_default();
        let [
            name,
            description,
            table,
            url,
            headers,
            body,
            template,
            secret,
        ] = [
            tool.name,
            tool.description,
            table,
            http.url,
            headers,
            http.body,
            template,
            secret,
        ]
        .map(RwSignal::new);
        let parameters = RwSignal::new(
            tool.parameters
                .into_iter()
                .map(ParameterFields::of)
                .collect(),
        );
        bind_key(secret, url);
        Self {
            name,
            description,
            parameters,
            backed: RwSignal::new(backed),
            table,
            method: RwSignal::new(http.method),
            url,
            headers,
            body,
            template,
            secret,
            keep_secret,
        }
    }

    fn tool(self) -> Result<CustomTool> {
        let header = |line: &str| {
            line.split_once(':')
                .map_or((line.trim().to_owned(), String::new()), |(name, value)| {
                    (name.trim().to_owned(), value.trim().to_owned())
                })
        };
        let backing = match self.backed.get() {
            Backed::Table => Backing::Table(Table::parse(&self.table.get())?),
            Backed::Reply => Backing::Reply {
                template: self.template.get(),
            },
            Backed::Request => {
                let headers = self
                    .headers
                    .get()
                    .lines()
                    .filter(|line| !line.trim().is_empty())
                    .map(header)
                    .collect();
                Backing::Http(Http {
                    method: self.method.get(),
                    url: typed(self.url).unwrap_or_default(),
                    headers,
                    body: self.body.get(),
                })
            }
        };
        let [name, description] =
            [self.name, self.description].map(|field| typed(field).unwrap_or_default());
        Ok(CustomTool {
            name,
            description,
            parameters: self
                .parameters
                .get()
                .into_iter()
                .map(|(_, fields)| fields.parameter())
                .collect(),
            backing,
            approval: None,
        })
    }

    /// What keeps it from being saved.
    fn problems(self, others: &[ToolSpec]) -> Vec<Finding> {
        match self.tool() {
            Ok(tool) => toolbox::problems_of(&tool, others),
            Err(unreadable) => vec![unreadable],
        }
    }

    /// What may mislead a model. The name and description are judged even while the table cannot be read.
    fn doubts(self, mut specs: Vec<ToolSpec>) -> Vec<Finding> {
        let Some(name) = typed(self.name) else {
            return Vec::new();
        };
        let bare = CustomTool {
            name: name.clone(),
            description: self.description.get(),
            ..CustomTool::default()
        };
        specs.push(self.tool().unwrap_or(bare).spec());
        lints(&specs)
            .into_iter()
            .filter(|lint| lint.tool.as_ref() == Some(&name))
            .map(|lint| lint.finding)
            .collect()
    }

    fn backing(self) -> AnyView {
        match self.backed.get() {
            Backed::Table => field(
                t!("Table"),
                text_area(6, self.table, "city,days\nLisbon,3".to_owned()),
                Some(t!(
                    "Paste from a spreadsheet, or write CSV. A parameter picks the rows by the column of the same name."
                )),
            ),
            Backed::Reply => field(
                t!("Reply"),
                text_area(3, self.template, String::new()),
                Some(t!(
                    "Write a parameter’s name in curly brackets where its value belongs."
                )),
            ),
            Backed::Request => {
                let methods = [
                    Method::Get,
                    Method::Post,
                    Method::Put,
                    Method::Patch,
                    Method::Delete,
                ]
                .map(|method| (method, method.name().to_owned()));
                let about = t!(
                    "Write a parameter’s name in curly brackets where its value belongs, and the word secret in them for the key. Values are encoded."
                );
                let request = pair([
                    choice(t!("Method"), methods.to_vec(), self.method),
                    text_field(
                        t!("Address"),
                        self.url,
                        "https://example.com/weather?city={city}",
                    ),
                ]);
                let headers = field(
                    t!("Headers, one to a line"),
                    text_area(2, self.headers, "Authorization: Bearer {secret}".to_owned()),
                    None,
                );
                let body = field(
                    t!("Body"),
                    text_area(3, self.body, String::new()),
                    Some(about),
                );
                (
                    request,
                    headers,
                    body,
                    key_field(t!("Secret"), self.secret, self.keep_secret),
                )
                    .into_any()
            }
        }
    }
}

/// Opens the editor on the tool of this name, if it was made here, or with `None` on a new one.
pub fn open(name: Option<&str>) {
    let custom = app()
        .workspace
        .with_untracked(Workspace::toolbox)
        .map(|toolbox| toolbox.custom)
        .unwrap_or_default();
    match name.map(|name| custom.into_iter().find(|tool| tool.name == name)) {
        Some(Some(tool)) => open_dialog(t!("Edit “{name}”", name = tool.name), move || {
            editor(tool.clone())
        }),
        Some(None) => {}
        None => open_dialog(t!("New tool"), || editor(CustomTool::default())),
    }
}

fn editor(old: CustomTool) -> AnyView {
    let old_name = StoredValue::new(old.name.clone());
    let fields = Fields::of(old);
    let others = load(move || async move {
        let tools = tools::of_open_workspace().await?;
        let old_name = old_name.try_get_value().unwrap_or_default();
        Ok(tools.specs(|entry| entry.tool.spec().name != old_name))
    });
    let others = move || others.get().and_then(Result::ok).unwrap_or_default();
    // A form that is still being filled in is not told what it lacks.
    let was_submitted = RwSignal::new(false);
    let checks = move || {
        let mut shown = if was_submitted.get() {
            fields.problems(&others())
        } else {
            Vec::new()
        };
        shown.extend(fields.doubts(others()));
        findings(shown)
    };
    let backings = vec![
        (Backed::Table, t!("Looking up rows in a table")),
        (Backed::Request, t!("An HTTP request")),
        (Backed::Reply, t!("A fixed reply")),
    ];
    let about = t!("Say what it gives and when to use it. The model knows nothing else about it.");
    let controls = view! {
        {text_field(t!("Name"), fields.name, "find_opening_hours")}
        {field(t!("Description"), text_area(2, fields.description, String::new()), Some(about))}
        {parameter_list(fields.parameters)}
        {choice(t!("It answers by"), backings, fields.backed)}
        {move || fields.backing()}
        <div class="disclosed" role="status">
            {checks}
        </div>
    };
    form(controls, t!("Save"), move || {
        was_submitted.set(true);
        if untrack(|| fields.problems(&others())).is_empty()
            && let Ok(tool) = untrack(|| fields.tool())
        {
            act(tools::save(
                old_name.get_value(),
                tool,
                fields.secret.get_untracked(),
                fields.keep_secret.get_untracked(),
            ));
            close_dialog();
        }
    })
}
