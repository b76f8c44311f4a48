//! An empty conversation.

use crate::{
    route::Route,
    state::{app, runs::ask_here, search},
    views::widgets::{button, load},
};
use leptos::prelude::*;
use limpid::{library::Knowledge, text::script::Script, workspace::Suggestion};

pub fn welcome() -> AnyView {
    let questions = load(|| {
        app().stats.track();
        answerable(
            app()
                .workspace
                .with(|workspace| workspace.suggestions.clone()),
        )
    });
    let suggestion = |question: String| {
        button("suggestion", question.clone(), move || {
            ask_here(question.clone())
        })
    };
    let contents = || match app().stats.get().documents {
        _ if search::is_remote() => {
            t!("A remote index is searched instead of the library")
        }
        0 => t!("The library is empty. Add your documents"),
        documents => t!(
            "{documents|document|documents} in the library. Add your own",
            documents = documents
        ),
    };
    view! {
        <div class="welcome">
            <h2>{t!("Ask, and see how the answer is found")}</h2>
            <p>
                {t!(
                    "Limpid searches your documents in this tab, cites what it uses, and shows every step it takes."
                )}
            </p>
            <div class="suggestions">
                {move || {
                    questions
                        .get()
                        .and_then(Result::ok)
                        .unwrap_or_default()
                        .into_iter()
                        .map(suggestion)
                        .collect_view()
                }}
            </div>
            <p>
                <a href=Route::LIBRARY.href()>{contents}</a>
            </p>
        </div>
    }
    .into_any()
}

/// The suggested questions whose documents are still there, those in the interface's language first.
async fn answerable(suggestions: Vec<Suggestion>) -> limpid::base::finding::Result<Vec<String>> {
    let mut questions = Vec::new();
    for Suggestion { question, document } in suggestions {
        match document {
            Some(document)
                if search::knowledge()
                    .passages(document.clone(), 0..0)
                    .await
                    .is_err() => {}
            _ => questions.push(question),
        }
    }
    let script = app().language.get_untracked().script;
    let (own, other): (Vec<_>, Vec<_>) = questions
        .into_iter()
        .partition(|question| Script::dominant(question) == Some(script));
    Ok([own, other].concat())
}
