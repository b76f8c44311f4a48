//! What the built-in tools do, for a reader of another language. A model is sent their English descriptions.

use crate::state::app;
use leptos::prelude::*;
use limpid::{
    text::languages::ENGLISH,
    tools::{builtin, notes, web},
    workspace::tools::Origin,
};

pub fn summary(name: &str, origin: &Origin) -> Option<String> {
    if app().language.get_untracked() == ENGLISH || !matches!(origin, Origin::BuiltIn | Origin::Web)
    {
        return None;
    }
    Some(match name {
        builtin::SEARCH_KNOWLEDGE => {
            t!("Searches your documents, and gives the best passages to cite.")
        }
        builtin::READ_PASSAGE => t!("Reads the text before and after a passage."),
        builtin::LIST_DOCUMENTS => t!("Lists the titles and ids of your documents."),
        builtin::CALCULATE => t!("Works out an arithmetic expression."),
        builtin::CURRENT_TIME => t!("Gives the date and the time."),
        notes::REMEMBER => t!("Saves what you ask it to remember."),
        notes::RECALL => t!("Reads the notes of earlier conversations."),
        web::WEB_SEARCH => t!("Searches the web."),
        web::READ_PAGE => t!("Reads a web page."),
        _ => return None,
    })
}
