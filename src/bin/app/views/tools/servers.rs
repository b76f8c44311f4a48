//! The MCP servers of a workspace.

use crate::{
    state::{act, app, device::keys, tools::mcp, workspaces},
    views::{
        trace::raw_messages,
        widgets::{
            Glyph, actions, bind_key, button, checkbox, close_dialog, fault, findings, form, hint,
            icon_button, key_field, load, loaded, open_dialog, text_field, typed,
        },
    },
};
use leptos::prelude::*;
use limpid::{
    tools::{
        Approval,
        mcp::{Server, demo},
    },
    workspace::toolbox::{Switched, Toolbox},
};

pub fn list() -> AnyView {
    let servers = Memo::new(|_| {
        app()
            .workspace
            .with(|workspace| workspace.toolbox["servers"].clone())
    });
    let rows = move || {
        serde_json::from_value::<Vec<Switched<Server>>>(servers.get())
            .unwrap_or_default()
            .into_iter()
            .map(row)
            .collect_view()
    };
    let add = button("button", t!("Add a server"), || {
        open_dialog(t!("Add a server"), || editor(Server::default()))
    });
    (
        hint(t!("A server that speaks MCP over HTTP can lend its tools. They need approval unless you say otherwise.")),
        rows,
        actions([add]),
    )
        .into_any()
}

fn row(Switched { on, service }: Switched<Server>) -> AnyView {
    let name = service.name.clone();
    let server = StoredValue::new(service);
    let switch = move || {
        let name = server.get_value().name;
        mcp::pool().forget(&name);
        act(workspaces::edit_toolbox(move |toolbox| {
            for known in toolbox
                .servers
                .iter_mut()
                .filter(|known| known.service.name == name)
            {
                known.on = !on;
            }
        }));
    };
    let delete = move || {
        let name = server.get_value().name;
        mcp::pool().forget(&name);
        act(super::delete_with_undo(
            name.clone(),
            move |toolbox| {
                toolbox
                    .servers
                    .extract_if(.., |known| known.service.name == name)
                    .next()
            },
            Toolbox::restore_server,
        ));
    };
    let discovery = on.then(|| {
        let connection = load(move || {
            app().tools_changed.track();
            let server = server.get_value();
            async move {
                mcp::connection(server).await.map(|found| {
                    (
                        found.revision(),
                        found.tools(&[]).len(),
                        found.findings.clone(),
                        found.raw.clone(),
                    )
                })
            }
        });
        loaded(connection, |(revision, count, faults, raw)| {
            (
                hint(t!(
                    "Connected with revision {revision}: {count|tool|tools}.",
                    revision = revision,
                    count = count
                )),
                findings(faults),
                raw_messages(&raw),
            )
                .into_any()
        })
    });
    let url = Some(server.get_value().url)
        .filter(|url| url != demo::URL)
        .unwrap_or_else(|| t!("Simulated, inside this page"));
    let edit = move || {
        let server = server.get_value();
        open_dialog(server.name.clone(), move || editor(server.clone()));
    };
    view! {
        <div class="panel">
            <div class="card-head">
                <strong class="lines">{name.clone()}<span class="hint clip">{url}</span></strong>
                {button("button", if on { t!("Disconnect") } else { t!("Connect") }, switch)}
                {icon_button(Glyph::Edit, t!("Edit “{name}”", name = name), edit)}
                {icon_button(Glyph::Trash, t!("Delete “{name}”", name = name), delete)}
            </div>
            {discovery}
        </div>
    }
    .into_any()
}

fn editor(server: Server) -> AnyView {
    let asks = RwSignal::new(server.approval == Approval::AlwaysRequire);
    let keep = RwSignal::new(keys().is_kept(&server.key_name()));
    let problem = RwSignal::new(None);
    let [name, url, token] = [
        server.name.clone(),
        server.url.clone(),
        keys().get(&server.key_name()).unwrap_or_default(),
    ]
    .map(RwSignal::new);
    bind_key(token, url);
    let fields = (
        text_field(t!("Name"), name, ""),
        text_field(t!("Address"), url, "https://…/mcp"),
        key_field(t!("Bearer token, if it needs one"), token, keep),
        checkbox(t!("Its tools need approval"), asks),
        fault(problem),
    );
    form(fields, t!("Connect"), move || {
        let approval = if asks.get_untracked() {
            Approval::AlwaysRequire
        } else {
            Approval::NeverRequire
        };
        let [name, url, token] = untrack(|| [name, url, token].map(typed));
        let old_name = Some(server.name.clone()).filter(|_| !server.url.is_empty());
        let server = Server {
            name: name.unwrap_or_default(),
            url: url.unwrap_or_default(),
            token,
            approval,
            ..server.clone()
        };
        let keep = keep.get_untracked();
        wasm_bindgen_futures::spawn_local(async move {
            mcp::save_from_editor(old_name, server, keep)
                .await
                .map_or_else(
                    |fault| drop(problem.try_set(Some(fault))),
                    |()| close_dialog(),
                )
        });
    })
}
