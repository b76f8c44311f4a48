//! Choosing the key and the searchable fields: of one file of records, or of the records that scripts add.

use crate::{
    route::Route,
    state::{act, import, library::LibraryClient},
    views::widgets::{checkbox, close_dialog, field, form, hint, open_dialog, select, text_input},
};
use leptos::prelude::*;
use limpid::{
    base::finding::Result,
    ingest::{Choices, record::Field},
    library::Source,
};

/// A form of fields. `keyless` names the choice of no key, where there is that choice.
fn choices(
    fields: &[Field],
    keyless: Option<String>,
    save: impl Fn(Vec<Field>) + 'static,
) -> AnyView {
    let key = RwSignal::new(
        fields
            .iter()
            .find(|field| field.key)
            .map(|field| field.name.clone())
            .unwrap_or_default(),
    );
    let switches: Vec<_> = fields
        .iter()
        .map(|field| (field.name.clone(), RwSignal::new(field.searchable)))
        .collect();
    let another = keyless.is_none().then(|| RwSignal::new(String::new()));
    let named = fields
        .iter()
        .map(|field| (field.name.clone(), field.name.clone()));
    let options = keyless
        .map(|label| (String::new(), label))
        .into_iter()
        .chain(named)
        .collect();
    let boxes = switches
        .iter()
        .map(|(name, is_on)| checkbox(name.clone(), *is_on))
        .collect_view();
    let controls = view! {
        <fieldset>
            <legend>{t!("Searchable fields")}</legend>
            {boxes}
        </fieldset>
        {hint(t!("The other fields are stored and shown, but a search does not look at them."))}
        {another
            .map(|name| field(
                t!("Another searchable field"),
                text_input("text", name, t!("Optional")),
                None,
            ))}
        {field(
            t!("The key, which names each record"),
            select(options, &key.get_untracked(), move |name| key.set(name)),
            None,
        )}
    };
    form(controls, t!("Save"), move || {
        let listed = switches
            .iter()
            .map(|(name, is_on)| (name.clone(), is_on.get_untracked()));
        let added = another
            .map(|name| (name.get_untracked().trim().to_owned(), true))
            .filter(|(name, _)| !name.is_empty());
        let to_field = |(name, searchable): (String, bool)| Field {
            key: name == key.get_untracked(),
            name,
            searchable,
        };
        let others =
            listed.filter(|(name, _)| added.as_ref().is_none_or(|(added, _)| added != name));
        save(others.chain(added.clone()).map(to_field).collect());
        close_dialog();
    })
}

pub fn declare_fields() {
    act(async {
        let fields = LibraryClient::current().fields().await?;
        open_dialog(t!("Record fields"), move || {
            let save =
                |fields| act(async { LibraryClient::current().declare_fields(fields).await });
            let about = t!(
                "These govern the records that a script or a lesson adds. A table file has its own: open it and choose Fields."
            );
            (hint(about), choices(&fields, None, save)).into_any()
        });
        Ok(())
    });
}

pub fn choose_columns(path: String, source: Source) {
    let Choices { key, stored_only } = source.choices.unwrap_or_default();
    let to_field = |name: String| Field {
        key: key.as_ref() == Some(&name),
        searchable: !stored_only.contains(&name),
        name,
    };
    let fields: Vec<_> = source.columns.into_iter().map(to_field).collect();
    open_dialog(t!("Fields of {path}", path = path), move || {
        let path = path.clone();
        choices(
            &fields,
            Some(t!("None: the file is one document")),
            move |fields| act(read_again(path.clone(), fields)),
        )
    });
}

async fn read_again(path: String, fields: Vec<Field>) -> Result<()> {
    let key = fields
        .iter()
        .find(|field| field.key)
        .map(|field| field.name.clone());
    let stored_only = fields
        .into_iter()
        .filter(|field| !field.searchable)
        .map(|field| field.name)
        .collect();
    Route::LIBRARY.open();
    import::read_again(path, Choices { key, stored_only }).await
}
