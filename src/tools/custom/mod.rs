//! Tools made without code: typed parameters, and a table, a request or a reply behind them. They are only data.

mod request;
mod table;
mod template;
mod written_keys;

pub use request::{Http, Secret};
pub use table::Table;

use super::{Performed, Tool, ToolResult};
use crate::{
    base::{
        finding::{Code, Finding},
        json,
        phrase::Phrase,
    },
    http::Net,
    tools::{Approval, ToolSpec},
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// In a parameter's description, what comes before the values of its column.
pub(super) const VALUES: &str = "Values:";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CustomTool {
    pub name: String,
    pub description: String,
    pub parameters: Vec<Parameter>,
    pub backing: Backing,
    /// Without it, a request needs approval and nothing else does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval: Option<Approval>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Parameter {
    pub name: String,
    pub description: String,
    pub kind: Kind,
    pub required: bool,
    /// The only values allowed, if there are any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    String,
    Number,
    Integer,
    Boolean,
    Date,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Backing {
    Table(Table),
    Http(Http),
    Reply { template: String },
}

impl Default for Backing {
    fn default() -> Self {
        Self::Table(Table::default())
    }
}

/// What is wrong with a tool, and beside which field of the form to say so.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub field: Field,
    pub finding: Finding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Name,
    Parameter(usize),
    Table,
    Url,
    Header(usize),
    Body,
    Template,
}

impl Field {
    fn problem(self, message: Phrase, fix: Phrase) -> Problem {
        Problem {
            field: self,
            finding: Code::InvalidInput.because(message).fix(fix),
        }
    }
}

impl CustomTool {
    pub fn needs_approval(&self) -> bool {
        self.approval
            .map_or(matches!(self.backing, Backing::Http(_)), |approval| {
                approval == Approval::AlwaysRequire
            })
    }

    /// The tool as it may be taken from a pack or a link, which can ask for approval but not waive it.
    pub fn untrusted(self) -> Self {
        Self {
            approval: self
                .approval
                .filter(|approval| *approval == Approval::AlwaysRequire),
            ..self
        }
    }

    /// The origin for which to ask the user for a secret, if the tool uses one.
    pub fn secret_origin(&self) -> Option<String> {
        match &self.backing {
            Backing::Http(http) if http.uses_secret() => http.origin(),
            _ => None,
        }
    }

    /// What the model is sent.
    pub fn spec(&self) -> ToolSpec {
        let properties: Map<_, _> = self
            .parameters
            .iter()
            .map(|parameter| (parameter.name.clone(), self.schema_of(parameter)))
            .collect();
        let required: Vec<_> = self
            .parameters
            .iter()
            .filter(|parameter| parameter.required)
            .map(|parameter| &parameter.name)
            .collect();
        ToolSpec {
            name: self.name.clone(),
            description: self.description.clone(),
            parameters: json!({"type": "object", "properties": properties, "required": required}),
            approval: if self.needs_approval() {
                Approval::AlwaysRequire
            } else {
                Approval::NeverRequire
            },
        }
    }

    /// A model cannot see a table, so it is told how a column spells its values, if they are few.
    fn schema_of(&self, parameter: &Parameter) -> Value {
        let mut schema = parameter.schema();
        if let Backing::Table(table) = &self.backing
            && parameter.kind == Kind::String
            && parameter.choices.is_empty()
            && let Some(values) = table.few_values(&parameter.name)
        {
            let described = format!(
                "{} {VALUES} \"{}\".",
                parameter.description,
                values.join("\", \"")
            );
            schema["description"] = described.trim_start().into();
        }
        schema
    }

    /// Everything that keeps this from being a tool.
    pub fn problems(&self) -> Vec<Problem> {
        let named = Tool::untyped(self.spec(), async |_| Ok(ToolResult::Value(Value::Null)));
        let mut problems: Vec<_> = named
            .err()
            .map(|finding| Problem {
                field: Field::Name,
                finding,
            })
            .into_iter()
            .collect();
        for (index, parameter) in self.parameters.iter().enumerate() {
            problems.extend(parameter.problem(Field::Parameter(index), &self.parameters[..index]));
        }
        problems.extend(match &self.backing {
            Backing::Table(table) => table.problems(&self.parameters),
            Backing::Http(http) => http.problems(&self.parameters),
            Backing::Reply { template } if template.trim().is_empty() => {
                vec![Field::Template.problem(
                    phrase!("The reply is empty."),
                    phrase!("Write what the tool should answer."),
                )]
            }
            Backing::Reply { template } => {
                template::unknown_slot(Field::Template, template, &self.parameters, false)
                    .into_iter()
                    .collect()
            }
        });
        problems
    }

    /// `secret` fills `{secret}`, and only if it was typed for the origin that the tool calls.
    pub fn tool(&self, net: &Net, secret: Option<Secret>) -> Result<Tool, Vec<Problem>> {
        let problems = self.problems();
        if !problems.is_empty() {
            return Err(problems);
        }
        let (
            Self {
                backing,
                parameters,
                ..
            },
            net,
        ) = (self.clone(), net.clone());
        let run = async move |arguments: Value| -> Performed {
            let result = match (refuse_strangers(&parameters, &arguments), &backing) {
                (Err(stranger), _) => Err(stranger),
                (_, Backing::Http(http)) => {
                    return http.call(&net, secret.as_ref(), &arguments).await;
                }
                (_, Backing::Table(table)) => table.look_up(&parameters, &arguments),
                (_, Backing::Reply { template }) => Ok(ToolResult::Value(
                    template::fill(template, &mut |_, name| {
                        json::plain(&arguments[name]).into_owned()
                    })
                    .into(),
                )),
            };
            result.into()
        };
        Tool::exchanging(self.spec(), run).map_err(|finding| {
            vec![Problem {
                field: Field::Name,
                finding,
            }]
        })
    }
}

/// A misspelt optional argument would be ignored, and the result would look filtered when it was not. The schema does
/// not say so itself, because Gemini refuses `additionalProperties`.
fn refuse_strangers(parameters: &[Parameter], arguments: &Value) -> Result<(), Finding> {
    let given = arguments.as_object().into_iter().flat_map(Map::keys);
    let strangers: Vec<_> = given
        .filter(|name| parameters.iter().all(|known| known.name != **name))
        .take(10)
        .collect();
    if strangers.is_empty() {
        return Ok(());
    }
    let names = crate::base::phrase::shortened(&crate::base::phrase::quoted(strangers), 200);
    Err(Code::BadArguments
        .because(phrase!(
            "The tool has no parameter named {names}.",
            names = names
        ))
        .fix(phrase!("Use only the parameters in its schema.")))
}

impl Parameter {
    fn schema(&self) -> Value {
        let mut schema = match self.kind {
            Kind::Date => {
                json!({"type": "string", "format": "date", "pattern": r"^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])$"})
            }
            kind => json!({"type": kind}),
        };
        schema["description"] = self.description.as_str().into();
        if !self.choices.is_empty() {
            schema["enum"] = self
                .choices
                .iter()
                .map(|choice| self.choice(choice))
                .collect();
        }
        schema
    }

    fn choice(&self, text: &str) -> Value {
        match self.kind {
            Kind::String | Kind::Date => text.trim().into(),
            _ => json::parse(text).unwrap_or_default(),
        }
    }

    fn problem(&self, field: Field, earlier: &[Self]) -> Option<Problem> {
        let name = &self.name;
        if !template::is_name(name)
            || name == template::SECRET
            || earlier.iter().any(|other| other.name == *name)
        {
            return Some(field.problem(
                phrase!("A parameter cannot be named “{name}”.", name = name),
                phrase!("Use letters, digits and underscores, and a name that is not “secret” or another parameter’s."),
            ));
        }
        let bare = Self {
            kind: self.kind,
            ..Self::default()
        }
        .schema();
        let misfit = self
            .choices
            .iter()
            .find(|choice| !super::schema::problems(&bare, &self.choice(choice)).is_empty())?;
        Some(field.problem(
            phrase!(
                "The choice “{choice}” is not of the parameter’s type.",
                choice = misfit
            ),
            phrase!("Write numbers as 12.5, dates as 2030-01-31, and booleans as true or false."),
        ))
    }
}
