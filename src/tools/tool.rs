//! A tool, with its types erased so that a run can hold many.

use super::{Performed, ToolResult, correction, schema};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        limits::{MEGABYTE, TOOL_RESULT_BYTES},
        phrase::{Phrase, shortened},
    },
    tools::{Approval, ToolSpec},
};
use futures::future::LocalBoxFuture;
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::{fmt::Display, rc::Rc};

/// A function that a model may call.
///
/// The doc comments of the argument struct and its fields become the descriptions in the tool's schema.
///
/// ```
/// /// Converts a temperature from Celsius to Fahrenheit.
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct Convert {
///     /// The temperature in degrees Celsius.
///     celsius: f64,
/// }
///
/// let tool = limpid::Tool::new("to_fahrenheit", async |Convert { celsius }| {
///     if celsius < -273.15 { Err("That is below absolute zero.") } else { Ok(celsius * 1.8 + 32.0) }
/// });
/// assert_eq!(tool.parameters()["properties"]["celsius"]["description"], "The temperature in degrees Celsius.");
/// ```
#[derive(Clone)]
pub struct Tool {
    spec: ToolSpec,
    run: Rc<dyn Fn(Value) -> LocalBoxFuture<'static, Performed>>,
}

impl Tool {
    /// Makes a tool from a function of its argument struct. An error's text goes back to the model.
    pub fn new<A, T, E>(name: &str, run: impl AsyncFn(A) -> Result<T, E> + 'static) -> Self
    where
        A: JsonSchema + DeserializeOwned,
        T: Serialize,
        E: Display,
    {
        let tool = name.to_owned();
        Self::typed(name, async move |arguments| {
            let output = run(arguments)
                .await
                .map_err(|error| Self::failure(&tool, &error))?;
            serde_json::to_value(output)
                .map(ToolResult::Value)
                .map_err(|error| Self::failure(&tool, &error))
        })
    }

    /// Makes every call wait until a person allows it.
    pub fn requiring_approval(mut self) -> Self {
        self.spec.approval = Approval::AlwaysRequire;
        self
    }

    /// The JSON Schema of its arguments, as the model receives it.
    pub fn parameters(&self) -> &Value {
        &self.spec.parameters
    }
}

#[doc(hidden)]
impl Tool {
    /// Like [`Tool::new`], for tools that return passages or typed causes.
    pub fn typed<A: JsonSchema + DeserializeOwned>(
        name: &str,
        run: impl AsyncFn(A) -> Result<ToolResult> + 'static,
    ) -> Self {
        let (description, parameters) = schema::of::<A>();
        let spec = ToolSpec {
            name: name.to_owned(),
            description,
            parameters,
            approval: Approval::NeverRequire,
        };
        let tool = name.to_owned();
        Self::erased(
            spec,
            async move |arguments| match serde_path_to_error::deserialize(arguments) {
                Ok(arguments) => run(arguments).await.into(),
                Err(error) => Err(correction(&tool, Phrase::verbatim(error))).into(),
            },
        )
    }

    /// A tool whose name and schema come from outside, and so must be checked.
    pub fn untyped(
        spec: ToolSpec,
        run: impl AsyncFn(Value) -> Result<ToolResult> + 'static,
    ) -> Result<Self> {
        Self::exchanging(spec, async move |arguments| run(arguments).await.into())
    }

    /// Like [`Tool::untyped`], for a tool that has raw messages to show.
    pub fn exchanging(
        mut spec: ToolSpec,
        run: impl AsyncFn(Value) -> Performed + 'static,
    ) -> Result<Self> {
        check_name(&spec.name)?;
        schema::complete(&mut spec.parameters)?;
        Ok(Self::erased(spec, run))
    }

    fn erased(spec: ToolSpec, run: impl AsyncFn(Value) -> Performed + 'static) -> Self {
        let run = Rc::new(run);
        let boxed = move |arguments| -> LocalBoxFuture<'static, Performed> {
            let run = run.clone();
            Box::pin(async move { run(arguments).await })
        };
        Self {
            spec,
            run: Rc::new(boxed),
        }
    }

    /// Refuses what [`Tool::new`] cannot: a name or a schema that servers do not accept.
    pub(crate) fn check(&self) -> Result<()> {
        check_name(&self.spec.name)?;
        schema::complete(&mut self.spec.parameters.clone())
    }

    pub fn with_approval(mut self, approval: Approval) -> Self {
        self.spec.approval = approval;
        self
    }

    pub fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    /// Runs the tool on arguments that [`super::check_call`] has passed.
    pub async fn run(&self, arguments: Value) -> Performed {
        let Performed { result, raw } = (self.run)(arguments).await;
        let result = match result {
            ToolResult::Value(value) if value.to_string().len() > TOOL_RESULT_BYTES => {
                Code::LimitExceeded
                    .because(phrase!(
                        "The result of “{tool}” is larger than the limit of {limit} MB.",
                        tool = self.spec.name,
                        limit = TOOL_RESULT_BYTES / MEGABYTE
                    ))
                    .fix(phrase!("Ask the tool for less."))
                    .about_tool(&self.spec.name)
                    .into()
            }
            result => result,
        };
        Performed { result, raw }
    }

    pub fn failure(tool: &str, error: &dyn Display) -> Finding {
        let error = shortened(&error.to_string(), 2000);
        Code::ToolFailed
            .because(phrase!(
                "The tool “{tool}” failed: {error}",
                tool = tool,
                error = error
            ))
            .about_tool(tool)
    }
}

fn check_name(name: &str) -> Result<()> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    if !(1..=64).contains(&name.len()) || !name.bytes().all(is_allowed) {
        return Err(Code::InvalidInput
            .because(phrase!(
                "Servers refuse “{name}” as the name of a tool.",
                name = shortened(name, 100)
            ))
            .fix(phrase!(
                "Use 1 to 64 Latin letters, digits, underscores or hyphens."
            )));
    }
    Ok(())
}

/// The examples in the manual are compiled and run.
#[cfg(doctest)]
#[doc = include_str!("../../docs/tools.md")]
struct Manual;
