//! Line icons on a grid of 24.

use leptos::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Glyph {
    Chat,
    Check,
    Circle,
    Close,
    Document,
    Edit,
    Folder,
    History,
    Lesson,
    Minus,
    More,
    Next,
    Play,
    Previous,
    Switch,
    Library,
    Model,
    Plus,
    Search,
    Send,
    Settings,
    Stop,
    Tool,
    Trace,
    Trash,
    Upload,
    Warning,
}

impl Glyph {
    fn path(self) -> &'static str {
        match self {
            Self::Chat => {
                "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-7l-5 4v-4a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z"
            }
            Self::Check => "m5 13 4.5 4.5L19 7",
            Self::Circle => "M12 6a6 6 0 1 0 0 12 6 6 0 0 0 0-12z",
            Self::Close => "m6 6 12 12M18 6 6 18",
            Self::Document => "M6 3h8l5 5v13H6zm8 0v5h5M9.5 13h6m-6 4h6",
            Self::Edit => "m4 20 1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
            Self::Folder => "M3 5.5h6.5l2 2.5H21v11H3z",
            Self::Lesson => "m12 4 10 5-10 5L2 9zM6 11.5V17c3 3 9 3 12 0v-5.5",
            Self::Minus => "M5 12h14",
            Self::More => "M5 11.4v1.2m7-1.2v1.2m7-1.2v1.2",
            Self::Next => "m9 5 7 7-7 7",
            Self::Play => "M7 4.5v15L19 12z",
            Self::Previous => "m15 5-7 7 7 7",
            Self::Switch => "m8 9 4-4 4 4m-8 6 4 4 4-4",
            Self::History => "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zm0 4.5V12l3 2",
            Self::Library => "M4 4h4v16H4zm4 3h4v13H8zm6.5.5 3.5-1 3.5 12.5-3.5 1z",
            Self::Model => "M12 3c.7 5 4 8.3 9 9-5 .7-8.3 4-9 9-.7-5-4-8.3-9-9 5-.7 8.3-4 9-9z",
            Self::Plus => "M12 5v14M5 12h14",
            Self::Search => "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zm5 11.5L20 20",
            Self::Send => "M12 19V5m-6 6 6-6 6 6",
            Self::Settings => {
                "M4 7h8m5 0h3M4 17h3m5 0h8M14.5 4.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zm-5 10a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z"
            }
            Self::Stop => "M7 7h10v10H7z",
            Self::Tool => "M13 3 5 13.5h6L10 21l9-11h-6.5z",
            Self::Trace => {
                "M6 4a2 2 0 1 0 0 4 2 2 0 0 0 0-4zm0 4v8m0 0a2 2 0 1 0 0 4 2 2 0 0 0 0-4zm6-10h8m-8 6h6m-6 6h8"
            }
            Self::Trash => "M4 7h16M9 7V4h6v3M6.5 7l1 13h9l1-13",
            Self::Upload => "M12 15V4M7.5 8.5 12 4l4.5 4.5M4 15v5h16v-5",
            Self::Warning => "M12 3.5 21.5 20h-19zM12 10v4.5m0 2.7v.1",
        }
    }
}

pub fn icon(glyph: Glyph) -> AnyView {
    view! {
        <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
            <path d=glyph.path() />
        </svg>
    }
    .into_any()
}
