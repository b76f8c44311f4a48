//! The ways in which documents come in.

use crate::{
    dom::new_id,
    route::Route,
    state::{
        act,
        import::{self, Incoming, sync::Plan},
        library::{LibraryClient, ReadFile},
        packs,
    },
    views::widgets::{
        Glyph, actions, ask_text, button, close_dialog, field, file_button, form, icon,
        open_dialog, text_area, text_input,
    },
};
use js_sys::{Array, Promise};
use leptos::{ev, prelude::*};
use limpid::{
    base::{finding::Code, json, phrase::shortened},
    browser::js,
    ingest::{Document, Format, is_clutter, text::to_document},
    library::pack,
    phrase,
};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{DragEvent, File};

async fn start(mut files: Vec<Incoming>) -> limpid::base::finding::Result<()> {
    files.retain(|file| !file.path.contains('/') || !is_clutter(&file.path));
    if let [pack] = &files[..]
        && pack.path.ends_with(&format!(".{}", pack::EXTENSION))
    {
        return packs::open(pack.content.clone()?).await;
    }
    let place = match Route::current() {
        Route::Library { folder } => folder,
        _ => String::new(),
    };
    let plan = Plan::of(files, &place).await?;
    if plan.changes.touch_the_library() {
        super::sync::ask(plan);
        return Ok(());
    }
    plan.apply().await
}

#[component]
pub fn AddDocuments() -> impl IntoView {
    let is_over = RwSignal::new(false);
    let has_files = |event: &DragEvent| {
        event
            .data_transfer()
            .is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0))
    };
    // The whole window takes a drop, or the browser would leave the page to show the file.
    let listeners = [
        window_event_listener(ev::dragover, move |event| {
            if has_files(&event) {
                event.prevent_default();
                is_over.set(true);
            }
        }),
        window_event_listener(ev::dragleave, move |_| is_over.set(false)),
        window_event_listener(ev::drop, move |event| {
            if has_files(&event) {
                event.prevent_default();
                is_over.set(false);
                let dropped = dropped(&event);
                act(async { start(unfolded(dropped).await).await });
            }
        }),
    ];
    on_cleanup(|| listeners.into_iter().for_each(WindowListenerHandle::remove));
    let pick = |files: Vec<File>| act(start(files.into_iter().map(Incoming::of).collect()));
    let from_web = || {
        ask_text(t!("Add a web page"), t!("Address"), String::new(), |url| {
            act(import::add_web_page(url))
        });
    };
    let ways = actions([
        file_button("button primary", t!("Choose files"), false, pick),
        file_button("button", t!("Choose a folder"), true, pick),
        button("button", t!("Paste text"), || {
            open_dialog(t!("Paste text"), paste_form)
        }),
        button("button", t!("Add a web page"), from_web),
    ]);
    view! {
        <div class="dropzone" class:over=move || is_over.get()>
            {icon(Glyph::Upload)}
            <p>
                <strong>{t!("Drop files or folders here")}</strong>
            </p>
            <p class="hint">
                {t!(
                    "PDF, scans, Office and OpenDocument files, EPUB, email, CSV, JSON, XML, HTML, Markdown, text, notebooks or a ZIP. They are read in this browser and uploaded nowhere."
                )}
            </p>
            {ways}
        </div>
    }
}

/// Files, and the entries of folders. They must be taken before the event ends.
fn dropped(event: &DragEvent) -> Vec<JsValue> {
    let items = event.data_transfer().map(|transfer| transfer.items());
    let take = |item: web_sys::DataTransferItem| {
        let entry = item.webkit_get_as_entry().ok().flatten().map(JsValue::from);
        entry.or_else(|| item.get_as_file().ok().flatten().map(JsValue::from))
    };
    items
        .iter()
        .flat_map(|items| (0..items.length()).filter_map(|index| take(items.get(index)?)))
        .collect()
}

/// Calls a method that answers through two callbacks.
async fn called_back(object: &JsValue, method: &str) -> limpid::base::finding::Result<JsValue> {
    let function: js_sys::Function = js::get(object, method).unchecked_into();
    JsFuture::from(Promise::new(&mut |resolve, reject| {
        drop(function.call2(object, &resolve, &reject))
    }))
    .await
    .map_err(|thrown| {
        Code::Unreadable.because(phrase!(
            "The browser could not read it ({error}).",
            error = js::message_of(&thrown)
        ))
    })
}

async fn unfolded(mut waiting: Vec<JsValue>) -> Vec<Incoming> {
    let mut files = Vec::new();
    while let Some(entry) = waiting.pop() {
        let path = js::get(&entry, "fullPath")
            .as_string()
            .unwrap_or_default()
            .trim_start_matches('/')
            .to_owned();
        if entry.is_instance_of::<File>() {
            files.push(Incoming::of(entry.unchecked_into()));
        } else if js::get(&entry, "isFile").is_truthy() {
            files.push(Incoming::at(path, called_back(&entry, "file").await));
        } else if let Ok(reader) = js::invoke(&entry, "createReader", &[]).await {
            // A reader gives a hundred entries at a time.
            loop {
                match called_back(&reader, "readEntries")
                    .await
                    .map(|entries| Array::from(&entries))
                {
                    Ok(entries) if entries.length() > 0 => waiting.extend(entries),
                    ended => {
                        break files
                            .extend(ended.err().map(|fault| Incoming::at(path, Err(fault))));
                    }
                }
            }
        }
    }
    files.reverse();
    files
}

fn paste_form() -> AnyView {
    let title = RwSignal::new(String::new());
    let text = RwSignal::new(String::new());
    // Sent twice, it is still one note.
    let path = format!("pasted/{}.md", new_id());
    let add = move || {
        let path = path.clone();
        let title = title.get_untracked();
        let text = text.get_untracked();
        let first_line = || {
            shortened(
                text.trim_start_matches(['#', ' ', '\n'])
                    .lines()
                    .next()
                    .unwrap_or_default(),
                40,
            )
        };
        let title = if title.trim().is_empty() {
            first_line()
        } else {
            title.trim().to_owned()
        };
        act(async move {
            let documents = json::write(&[Document {
                title,
                ..to_document(&path, &text, Format::Markdown)?
            }])
            .into();
            LibraryClient::current()
                .add_files(&[ReadFile {
                    path,
                    source: Default::default(),
                    documents,
                    original: None,
                }])
                .await?;
            close_dialog();
            Route::Library {
                folder: "pasted/".to_owned(),
            }
            .open();
            Ok(())
        });
    };
    let title = field(t!("Title"), text_input("text", title, t!("Optional")), None);
    form(
        (
            field(
                t!("Text or Markdown"),
                text_area(10, text, String::new()),
                None,
            ),
            title,
        ),
        t!("Add"),
        add,
    )
}
