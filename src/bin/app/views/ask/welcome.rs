//! An empty conversation.

use crate::{
    language::CHINESE,
    route::Route,
    state::{app, chat::ask_here, library::LibraryClient},
    views::widgets::{button, load},
};
use leptos::prelude::*;
use limpid::{script::Script, tools::builtin::Knowledge, workspace::Suggestion};

pub fn welcome() -> AnyView {
    let questions = load(|| {
        app().stats.track();
        answerable(app().workspace.with(|workspace| workspace.suggestions.clone()))
    });
    let suggestion = |question: String| button("suggestion", question.clone(), move || ask_here(question.clone()));
    let contents = || match app().stats.get().documents {
        _ if app().workspace.with(crate::state::remote::is_on) => {
            t!("A remote index is searched instead of the library")
        }
        0 => t!("The library is empty. Add your documents"),
        documents => t!("{documents|document|documents} in the library. Add your own", documents = documents),
    };
    view! {
        <div class="welcome">
            <h2>{t!("Ask, and see how the answer is found")}</h2>
            <p>{t!("Limpid searches your documents in this tab, cites what it uses, and shows every step it takes.")}</p>
            <div class="suggestions">
                {move || questions.get().and_then(Result::ok).unwrap_or_default().into_iter().map(suggestion).collect_view()}
            </div>
            <p><a href=Route::LIBRARY.href()>{contents}</a></p>
        </div>
    }
    .into_any()
}

/// The suggested questions whose documents are still there, those in the interface's language first.
async fn answerable(suggestions: Vec<Suggestion>) -> limpid::finding::Result<Vec<String>> {
    let mut questions = Vec::new();
    for Suggestion { question, document } in suggestions {
        match document {
            Some(document) if LibraryClient::open().passages(document.clone(), 0..0).await.is_err() => {}
            _ => questions.push(question),
        }
    }
    let is_chinese = app().language.get_untracked() == CHINESE;
    let (own, other): (Vec<_>, Vec<_>) =
        questions.into_iter().partition(|question| (Script::dominant(question) == Some(Script::Han)) == is_chinese);
    Ok([own, other].concat())
}
