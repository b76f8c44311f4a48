//! Templates in which `{name}` stands for a parameter. Any other brace, such as JSON's, is plain text.

use super::{Field, Parameter, Problem};

pub const SECRET: &str = "secret";

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub fn is_name(text: &str) -> bool {
    (1..=64).contains(&text.chars().count()) && text.chars().all(is_name_character)
}

/// `value` is given the template's text since the last slot, and the slot's name. A value is never read as a template.
pub fn fill(template: &str, value: &mut dyn FnMut(&str, &str) -> String) -> String {
    let mut filled = String::new();
    let mut copied = 0;
    for (open, _) in template.match_indices('{') {
        let rest = &template[open + 1..];
        let (name, after) = rest.split_at(
            rest.find(|character| !is_name_character(character))
                .unwrap_or(rest.len()),
        );
        if !name.is_empty() && after.starts_with('}') {
            let before = &template[copied..open];
            filled.extend([before, &value(before, name)]);
            copied = open + name.len() + 2;
        }
    }
    filled + &template[copied..]
}

pub fn slots(template: &str) -> Vec<String> {
    let mut names = Vec::new();
    fill(template, &mut |_, name| {
        names.push(name.to_owned());
        String::new()
    });
    names
}

pub fn unknown_slot(
    field: Field,
    template: &str,
    parameters: &[Parameter],
    allows_secret: bool,
) -> Option<Problem> {
    let is_known = |name: &String| {
        (allows_secret && name == SECRET) || parameters.iter().any(|known| known.name == *name)
    };
    let name = slots(template).into_iter().find(|name| !is_known(name))?;
    Some(field.problem(
        phrase!(
            "The template uses “{name}”, which is not a parameter.",
            name = name
        ),
        phrase!("Add a parameter of that name, or correct the template."),
    ))
}
