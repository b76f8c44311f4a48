//! Making a tool without code. It is checked as it is typed.

use super::lints;
use crate::{
    browser::new_id,
    state::{act, app, tools},
    views::widgets::{
        Glyph, actions, bind_key, button, checkbox, choice, close_dialog, field, findings, form, icon_button,
        key_field, load, open_dialog, pair, text_area, text_field, typed,
    },
};
use leptos::prelude::*;
use limpid::{
    finding::{Code, Finding, Result},
    http::Method,
    phrase,
    tools::custom::{Backing, CustomTool, Http, Kind, Parameter, Table},
    workspace::Workspace,
};

#[derive(Clone, Copy, PartialEq)]
enum Backed {
    Table,
    Request,
    Reply,
}

#[derive(Clone, Copy)]
struct ParameterFields {
    name: RwSignal<String>,
    description: RwSignal<String>,
    choices: RwSignal<String>,
    kind: RwSignal<Kind>,
    required: RwSignal<bool>,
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

impl ParameterFields {
    fn of(Parameter { name, description, kind, required, choices }: Parameter) -> (String, Self) {
        let [name, description, choices] = [name, description, choices.join(", ")].map(RwSignal::new);
        (new_id(), Self { name, description, choices, kind: RwSignal::new(kind), required: RwSignal::new(required) })
    }

    fn parameter(self) -> Parameter {
        let choices = self
            .choices
            .get()
            .split([',', '，', '、'])
            .map(|choice| choice.trim().to_owned())
            .filter(|choice| !choice.is_empty())
            .collect();
        let [name, description] = [self.name, self.description].map(|field| typed(field).unwrap_or_default());
        Parameter { name, description, kind: self.kind.get(), required: self.required.get(), choices }
    }

    fn view(self, remove: impl Fn() + 'static) -> AnyView {
        let kinds = vec![
            (Kind::String, t!("Text")),
            (Kind::Number, t!("Number")),
            (Kind::Integer, t!("Whole number")),
            (Kind::Boolean, t!("Yes or no")),
            (Kind::Date, t!("Date")),
        ];
        view! {
            <div class="panel parameter">
                {pair([text_field(t!("Parameter name"), self.name, "city"), choice(t!("Type"), kinds, self.kind)])}
                {pair([text_field(t!("What it means"), self.description, ""), text_field(t!("Allowed values, if only some"), self.choices, "a, b, c")])}
                {actions([checkbox(t!("Required"), self.required), icon_button(Glyph::Trash, t!("Remove this parameter"), remove)])}
            </div>
        }
        .into_any()
    }
}

impl Fields {
    fn of(tool: CustomTool) -> Self {
        let secret = tools::secret_of(&tool);
        let (backed, table, http, template) = match tool.backing {
            Backing::Table(table) => (
                Backed::Table,
                if table.columns.is_empty() { String::new() } else { table.to_csv() },
                Http::default(),
                String::new(),
            ),
            Backing::Http(http) => (Backed::Request, String::new(), http, String::new()),
            Backing::Reply { template } => (Backed::Reply, String::new(), Http::default(), template),
        };
        let headers = http.headers.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
        let keep_secret = RwSignal::new(secret.as_ref().is_some_and(|name| name.is_kept()));
        let secret = secret.and_then(|name| name.get()).unwrap_or_default();
        let [name, description, table, url, headers, body, template, secret] =
            [tool.name, tool.description, table, http.url, headers, http.body, template, secret].map(RwSignal::new);
        let parameters = RwSignal::new(tool.parameters.into_iter().map(ParameterFields::of).collect());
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
            line.split_once(':').map_or((line.trim().to_owned(), String::new()), |(name, value)| {
                (name.trim().to_owned(), value.trim().to_owned())
            })
        };
        let backing = match self.backed.get() {
            Backed::Table => Backing::Table(Table::parse(&self.table.get())?),
            Backed::Reply => Backing::Reply { template: self.template.get() },
            Backed::Request => {
                let headers = self.headers.get().lines().filter(|line| !line.trim().is_empty()).map(header).collect();
                Backing::Http(Http {
                    method: self.method.get(),
                    url: typed(self.url).unwrap_or_default(),
                    headers,
                    body: self.body.get(),
                })
            }
        };
        let [name, description] = [self.name, self.description].map(|field| typed(field).unwrap_or_default());
        Ok(CustomTool {
            name,
            description,
            parameters: self.parameters.get().into_iter().map(|(_, fields)| fields.parameter()).collect(),
            backing,
            approval: None,
        })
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
                Some(t!("Write a parameter’s name in curly brackets where its value belongs.")),
            ),
            Backed::Request => {
                let methods = [Method::Get, Method::Post, Method::Put, Method::Patch, Method::Delete]
                    .map(|method| (method, method.name().to_owned()));
                let about = t!(
                    "Write a parameter’s name in curly brackets where its value belongs, and the word secret in them for the key. Values are encoded."
                );
                let request = pair([
                    choice(t!("Method"), methods.to_vec(), self.method),
                    text_field(t!("Address"), self.url, "https://example.com/weather?city={city}"),
                ]);
                let headers = field(
                    t!("Headers, one to a line"),
                    text_area(2, self.headers, "Authorization: Bearer {secret}".to_owned()),
                    None,
                );
                let body = field(t!("Body"), text_area(3, self.body, String::new()), Some(about));
                (request, headers, body, key_field(t!("Secret"), self.secret, self.keep_secret)).into_any()
            }
        }
    }
}

/// Opens the editor on the tool of this name, if it was made here, or with `None` on a new one.
pub fn open(name: Option<&str>) {
    let custom = app().workspace.with_untracked(Workspace::toolbox).map(|toolbox| toolbox.custom).unwrap_or_default();
    match name.map(|name| custom.into_iter().find(|tool| tool.name == name)) {
        Some(Some(tool)) => open_dialog(t!("Edit “{name}”", name = tool.name), move || editor(tool.clone())),
        Some(None) => {}
        None => open_dialog(t!("New tool"), || editor(CustomTool::default())),
    }
}

fn editor(old: CustomTool) -> AnyView {
    let (fields, was_tried, owner) =
        (Fields::of(old.clone()), RwSignal::new(false), Owner::current().unwrap_or_default());
    let (old_name, approval) = (StoredValue::new(old.name), old.approval);
    let others = load(move || async move {
        Ok(tools::specs(
            tools::of_open_workspace()
                .await?
                .iter()
                .filter(|entry| Some(&entry.tool.spec().name) != old_name.try_get_value().as_ref()),
        ))
    });
    let others = move || others.get().and_then(Result::ok).unwrap_or_default();
    let problems = move || -> Vec<Finding> {
        let taken = typed(fields.name).filter(|name| others().iter().any(|spec| spec.name == *name));
        let taken = taken.map(|name| {
            Code::InvalidInput
                .because(phrase!("There is already a tool named “{name}”.", name = name))
                .fix(phrase!("Choose another name."))
        });
        fields.tool().map_or_else(
            |fault| vec![fault],
            |tool| tool.problems().into_iter().map(|problem| problem.finding).chain(taken).collect(),
        )
    };
    let checks = move || {
        let spec = fields.tool().ok().map(|tool| tool.spec()).or_else(|| {
            Some(
                CustomTool {
                    name: typed(fields.name)?,
                    description: fields.description.get(),
                    ..CustomTool::default()
                }
                .spec(),
            )
        });
        let name = spec.as_ref().map(|spec| spec.name.clone()).filter(|name| !name.is_empty());
        let doubts = lints(&others().into_iter().chain(spec).collect::<Vec<_>>())
            .into_iter()
            .filter(|lint| name.is_some() && lint.tool == name);
        findings(problems().into_iter().filter(|_| was_tried.get()).chain(doubts.map(|lint| lint.finding)).collect())
    };
    let parameter = move |(id, own): (String, ParameterFields)| {
        own.view(move || fields.parameters.write().retain(|(known, _)| *known != id))
    };
    let add = move || {
        fields
            .parameters
            .write()
            .push(owner.with(|| ParameterFields::of(Parameter { required: true, ..Parameter::default() })))
    };
    let backings = vec![
        (Backed::Table, t!("Looking up rows in a table")),
        (Backed::Request, t!("An HTTP request")),
        (Backed::Reply, t!("A fixed reply")),
    ];
    let controls = view! {
        {text_field(t!("Name"), fields.name, "find_opening_hours")}
        {field(t!("Description"), text_area(2, fields.description, String::new()), Some(t!("Say what it gives and when to use it. The model knows nothing else about it.")))}
        <For each=move || fields.parameters.get() key=|(id, _)| id.clone() children=parameter />
        {actions([button("button", t!("Add a parameter"), add)])}
        {choice(t!("It answers by"), backings, fields.backed)}
        {move || fields.backing()}
        <div class="disclosed" role="status">{checks}</div>
    };
    form(controls, t!("Save"), move || {
        was_tried.set(true);
        if let (Ok(tool), true) = untrack(|| (fields.tool(), problems().is_empty())) {
            tools::secret_of(&tool)
                .iter()
                .for_each(|name| name.set(Some(&fields.secret.get_untracked()), fields.keep_secret.get_untracked()));
            // A waiver given for a table is none for a request.
            let approval = approval.filter(|_| !tool.needs_approval());
            act(save(old_name.get_value(), CustomTool { approval, ..tool }));
            close_dialog();
        }
    })
}

async fn save(old_name: String, tool: CustomTool) -> Result<()> {
    tools::edit(|toolbox| {
        let position = toolbox.custom.iter().position(|known| known.name == old_name);
        let origin = position.and_then(|at| toolbox.custom[at].secret_origin());
        let approval = toolbox.approvals.remove(&old_name).filter(|_| origin == tool.secret_origin());
        // The switch follows a renamed tool, and none is inherited from a deleted tool of the new name.
        let was_off = toolbox.off.remove(&old_name);
        toolbox.off.remove(&tool.name);
        toolbox.off.extend(was_off.then(|| tool.name.clone()));
        toolbox.approvals.remove(&tool.name);
        toolbox.approvals.extend(approval.map(|approval| (tool.name.clone(), approval)));
        match position {
            Some(at) => toolbox.custom[at] = tool,
            None => toolbox.custom.push(tool),
        }
    })
    .await
}
