//! The pieces that several views are made of.

mod dialog;
mod forms;
mod icons;
mod json;
mod loading;

pub use dialog::{Dialog, ask_text, close_dialog, notices_in, open_dialog, shown_dialog};
pub use forms::{
    actions, bind_key, button, checkbox, checkbox_of, choice, field, file_button, form,
    icon_button, is_second_click, key_field, numbered_select, pair, select, text_area, text_field,
    text_input, typed,
};
pub use icons::{Glyph, icon};
pub use json::{parse_json, readable};
pub use loading::{follow, load, loaded, when_loaded};

use crate::language::say;
use leptos::prelude::*;
use limpid::{base::finding::Finding, search::TermCount};

/// A cause, its remedy and its code.
#[component]
pub fn FindingCard(
    finding: Finding,
    #[prop(optional)] is_error: bool,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class=if is_error {
            "finding error"
        } else {
            "finding"
        }>
            {icon(Glyph::Warning)} <div>
                <p>
                    <strong>{say(&finding.message)}</strong>
                </p>
                <p>
                    {finding.fix.as_ref().map(|fix| say(fix) + " ")}
                    <code>{finding.code.name()}</code>
                </p>
                {children.map(|children| children())}
            </div>
        </div>
    }
}

/// The place where a form says what is wrong with it.
pub fn fault(problem: RwSignal<Option<Finding>>) -> AnyView {
    view! {
        <div role="status">
            {move || problem.get().map(|finding| view! { <FindingCard finding is_error=true /> })}
        </div>
    }
    .into_any()
}

/// A line of a checklist. `state` is `done`, `working`, `doubtful`, `failed` or nothing.
pub fn check_item(
    state: &'static str,
    text: impl IntoView,
    note: String,
    below: Vec<Finding>,
) -> AnyView {
    fn build(state: &'static str, text: AnyView, note: String, below: Vec<Finding>) -> AnyView {
        let glyph = match state {
            "done" => Glyph::Check,
            "doubtful" => Glyph::Warning,
            "failed" => Glyph::Close,
            _ => Glyph::Circle,
        };
        view! {
            <li class=state>
                {icon(glyph)}<span>{text}</span><span class="hint">{note}</span>{findings(below)}
            </li>
        }
        .into_any()
    }
    build(state, text.into_any(), note, below)
}

pub fn checklist(items: Vec<AnyView>) -> AnyView {
    view! { <ul class="checklist">{items}</ul> }.into_any()
}

pub fn link_button(label: String, href: String) -> AnyView {
    view! {
        <a class="button" href=href>
            {label}
        </a>
    }
    .into_any()
}

/// A view's frame: its title, what stands beside that, and its content.
pub fn page(title: String, beside: AnyView, content: impl IntoView) -> AnyView {
    fn build(title: String, beside: AnyView, content: AnyView) -> AnyView {
        view! {
            <div class="page">
                <div class="page-head">
                    <h1>{title}</h1>
                    {beside}
                </div>
                {content}
            </div>
        }
        .into_any()
    }
    build(title, beside, content.into_any())
}

pub fn findings(findings: Vec<Finding>) -> AnyView {
    findings
        .into_iter()
        .map(|finding| view! { <FindingCard finding /> })
        .collect_view()
        .into_any()
}

/// Each term of a query, with the number of passages that have it.
pub fn term_counts(terms: &[TermCount]) -> AnyView {
    let chip = |TermCount { term, passages, .. }: &TermCount| {
        let title = t!("{count|passage|passages}", count = passages);
        view! {
            <span class="chip" class:absent=*passages == 0 title=title>
                {term.clone()}
                <b>{*passages}</b>
            </span>
        }
    };
    view! { <p class="chips">{terms.iter().take(40).map(chip).collect_view()}</p> }.into_any()
}

/// A disclosure whose content is made only once it is opened.
pub fn disclosure(
    class: &'static str,
    summary: impl IntoView,
    content: impl Fn() -> AnyView + Send + Sync + 'static,
) -> AnyView {
    fn build(
        class: &'static str,
        summary: AnyView,
        content: Box<dyn Fn() -> AnyView + Send + Sync>,
    ) -> AnyView {
        let is_open = RwSignal::new(false);
        let on_toggle = move |event: web_sys::Event| {
            is_open.set(event_target::<web_sys::Element>(&event).has_attribute("open"))
        };
        view! {
            <details class=class on:toggle=on_toggle>
                <summary>{summary}</summary>
                <div class="disclosed">{move || is_open.get().then(&content)}</div>
            </details>
        }
        .into_any()
    }
    build(class, summary.into_any(), Box::new(content))
}

pub fn hint(text: String) -> AnyView {
    view! { <p class="hint">{text}</p> }.into_any()
}

/// A titled card.
pub fn section(title: String, content: impl IntoView) -> AnyView {
    fn build(title: String, content: AnyView) -> AnyView {
        view! {
            <section class="card" aria-label=title.clone()>
                <h2>{title.clone()}</h2>
                {content}
            </section>
        }
        .into_any()
    }
    build(title, content.into_any())
}

/// A line of a list: a link with a name over some facts, then controls.
pub fn row(
    glyph: Glyph,
    href: String,
    name: String,
    facts: String,
    controls: Vec<AnyView>,
) -> AnyView {
    let lines = view! {
        <span class="lines">
            <span class="clip">{name}</span>
            <span class="clip hint">{facts}</span>
        </span>
    };
    view! {
        <li>
            <a href=href>{icon(glyph)}{lines}</a>
            {controls}
        </li>
    }
    .into_any()
}

pub fn code(text: String) -> AnyView {
    view! {
        <pre class="code" tabindex="0">
            {text}
        </pre>
    }
    .into_any()
}

/// What a view shows when it has nothing to show.
pub fn empty_state(glyph: Glyph, title: String, hint: String) -> AnyView {
    view! {
        <div class="empty">
            {icon(glyph)}<p>
                <strong>{title}</strong>
            </p><p>{hint}</p>
        </div>
    }
    .into_any()
}

pub fn duration(milliseconds: u64) -> String {
    match milliseconds {
        0..1000 => t!("{count} ms", count = milliseconds),
        _ => t!(
            "{count} s",
            count = format!("{}.{}", milliseconds / 1000, milliseconds % 1000 / 100)
        ),
    }
}

pub fn byte_size(bytes: u64) -> String {
    match bytes {
        0..1_000_000 => format!("{} kB", bytes.div_ceil(1000)),
        1_000_000..1_000_000_000 => format!("{} MB", (bytes + 500_000) / 1_000_000),
        _ => {
            let tenths = (bytes + 50_000_000) / 100_000_000;
            format!("{}.{} GB", tenths / 10, tenths % 10)
        }
    }
}

pub fn downloading(done: u64, total: u64) -> String {
    t!(
        "Downloading the model: {done} of {total}",
        done = byte_size(done),
        total = byte_size(total)
    )
}
