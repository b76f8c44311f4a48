//! The page: its state, its views and the JavaScript API over both.

#[macro_use]
mod language;
mod api;
mod dom;
mod lazy;
mod route;
mod state;
mod views;

fn main() {
    std::panic::set_hook(Box::new(|panic| dom::show_crash(&panic.to_string())));
    // Made outside any view, so that no view takes its signals along when it goes.
    state::app();
    leptos::mount::mount_to_body(views::Root);
}
