//! The parameters of a tool in its editor.

use crate::{
    dom::new_id,
    views::widgets::{
        Glyph, actions, button, checkbox, choice, icon_button, pair, text_field, typed,
    },
};
use leptos::prelude::*;
use limpid::tools::custom::{Kind, Parameter};

#[derive(Clone, Copy)]
pub struct ParameterFields {
    name: RwSignal<String>,
    description: RwSignal<String>,
    choices: RwSignal<String>,
    kind: RwSignal<Kind>,
    required: RwSignal<bool>,
}

impl ParameterFields {
    /// With a key for its row.
    pub fn of(
        Parameter {
            name,
            description,
            kind,
            required,
            choices,
        }: Parameter,
    ) -> (String, Self) {
        let [name, description, choices] =
            [name, description, choices.join(", ")].map(RwSignal::new);
        (
            new_id(),
            Self {
                name,
                description,
                choices,
                kind: RwSignal::new(kind),
                required: RwSignal::new(required),
            },
        )
    }

    pub fn parameter(self) -> Parameter {
        let choices = self
            .choices
            .get()
            .split([',', '，', '、'])
            .map(|choice| choice.trim().to_owned())
            .filter(|choice| !choice.is_empty())
            .collect();
        let [name, description] =
            [self.name, self.description].map(|field| typed(field).unwrap_or_default());
        Parameter {
            name,
            description,
            kind: self.kind.get(),
            required: self.required.get(),
            choices,
        }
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
                {pair([
                    text_field(t!("Parameter name"), self.name, "city"),
                    choice(t!("Type"), kinds, self.kind),
                ])}
                {pair([
                    text_field(t!("What it means"), self.description, ""),
                    text_field(t!("Allowed values, if only some"), self.choices, "a, b, c"),
                ])}
                {actions([
                    checkbox(t!("Required"), self.required),
                    icon_button(Glyph::Trash, t!("Remove this parameter"), remove),
                ])}
            </div>
        }
        .into_any()
    }
}

pub fn parameter_list(parameters: RwSignal<Vec<(String, ParameterFields)>>) -> impl IntoView {
    // A new row's signals must outlive the click that makes them.
    let owner = Owner::current().unwrap_or_default();
    let add = move || {
        let new = owner.with(|| {
            ParameterFields::of(Parameter {
                required: true,
                ..Parameter::default()
            })
        });
        parameters.write().push(new);
    };
    let row = move |(id, own): (String, ParameterFields)| {
        own.view(move || parameters.write().retain(|(known, _)| *known != id))
    };
    view! {
        <For each=move || parameters.get() key=|(id, _)| id.clone() children=row />
        {actions([button("button", t!("Add a parameter"), add)])}
    }
}
