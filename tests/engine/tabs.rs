//! Two tabs on one store, which take turns at every read and write, and may crash between any two.

use crate::{
    support::*,
    workspace::request,
    world::{World, after_polls},
};
use futures::{FutureExt, executor::block_on, future::LocalBoxFuture};
use limpid::{
    base::{
        finding::Result,
        json,
        store::{Bytes, Commit, MemoryStore, Store},
    },
    library::{Chunked, Library},
    trace::Run,
    workspace::{
        Records, Workspace,
        journal::{self, Journal},
        library_prefix,
        lifetime::WorkspaceStore,
        toolbox::Toolbox,
    },
};
use proptest::{collection::vec, prelude::*};
use serde_json::json;
use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

const SECRET: &str = "k3y";

struct Slow(Rc<MemoryStore>);

impl Store for Slow {
    fn get<'a>(&'a self, keys: &'a [String]) -> LocalBoxFuture<'a, Result<Vec<Option<Bytes>>>> {
        Box::pin(after_polls(1).then(|()| self.0.get(keys)))
    }

    fn list<'a>(&'a self, prefix: &'a str) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        Box::pin(after_polls(1).then(|()| self.0.list(prefix)))
    }

    fn commit<'a>(&'a self, commit: &'a Commit) -> LocalBoxFuture<'a, Result<bool>> {
        Box::pin(after_polls(1).then(|()| self.0.commit(commit)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Document,
    Tool,
    Conversation,
}

#[derive(Clone, Copy, Debug)]
enum Action {
    Add(Kind),
    Delete(Kind),
    Export,
    DeleteWorkspace,
}

/// What the user has been told. A thing whose change is under way, or was cut off, is not in it.
#[derive(Default)]
struct Told {
    is_there: RefCell<BTreeMap<String, bool>>,
    names: Cell<usize>,
    is_being_deleted: Cell<bool>,
    is_deleted: Cell<bool>,
}

struct Tab {
    records: Records,
    library: Library,
    /// It never hears of the other tab's changes.
    copy: Workspace,
    told: Rc<Told>,
    run: Run,
}

impl Tab {
    fn open(store: &Rc<MemoryStore>, told: &Rc<Told>) -> Self {
        let stored = block_on(Records(store.clone()).workspaces()).unwrap().pop();
        let slow = Rc::new(Slow(store.clone()));
        Self {
            library: Library::new(
                Rc::new(WorkspaceStore::new(slow.clone(), "w")),
                &library_prefix("w"),
            ),
            records: Records(slow),
            copy: stored.unwrap_or_else(empty),
            told: told.clone(),
            run: World::default().ask("Hello"),
        }
    }

    async fn edit(&mut self, change: impl FnOnce(&mut Toolbox)) -> Result<()> {
        let before = self.copy.clone();
        self.copy.edit_toolbox(change)?;
        self.records.change_workspace(&before, &self.copy).await
    }

    async fn add(&mut self, kind: Kind) -> Result<()> {
        let name = format!(
            "{kind:?}{}",
            self.told.names.replace(self.told.names.get() + 1)
        );
        match kind {
            Kind::Document => drop(
                self.library
                    .add(&[Chunked::new(document(&name, "Noon"))])
                    .await?,
            ),
            Kind::Tool => {
                let tool = request(&name, &format!("https://a.example/?key={SECRET}"));
                self.edit(|toolbox| toolbox.save_tool("", tool)).await?;
            }
            Kind::Conversation => {
                let run = &self.run;
                let mut journal = Journal::new(&self.records, "w", &name, Some(name.clone()));
                for events in 1..=run.events.len() {
                    if journal.append(&run.after(events), "", 0).await?.is_none() {
                        return Ok(());
                    }
                }
            }
        }
        self.told.is_there.borrow_mut().insert(name, true);
        Ok(())
    }

    async fn delete(&mut self, kind: Kind) -> Result<()> {
        let tools = self.copy.toolbox.to_string();
        let is_seen = |name: &String| {
            name.starts_with(&format!("{kind:?}"))
                && (kind != Kind::Tool || tools.contains(&format!("\"{name}\"")))
        };
        let taken = self
            .told
            .is_there
            .borrow_mut()
            .extract_if(.., |name, is_there| *is_there && is_seen(name))
            .next();
        let Some((name, _)) = taken else {
            return Ok(());
        };
        match kind {
            Kind::Document => self.library.remove(std::slice::from_ref(&name)).await?,
            Kind::Tool => {
                self.edit(|toolbox| drop(toolbox.delete_tool(&name)))
                    .await?
            }
            Kind::Conversation => self.records.delete_conversation("w", &name).await?,
        }
        self.told.is_there.borrow_mut().insert(name, false);
        Ok(())
    }

    /// Checks the export against all that the user was told before it began, and that still held at its end.
    async fn export(&self) -> Result<()> {
        let before = self.told.is_there.borrow().clone();
        let Some(workspace) = self.records.workspaces().await?.pop() else {
            return Ok(());
        };
        self.library.refresh().await?;
        let elsewhere = library_in(&Rc::default());
        elsewhere.import(&self.library.export(true).await?).await?;
        let history = self.records.history("w").await?;
        let exported = json!([
            workspace.without_keys()?,
            elsewhere.documents().await?,
            history
        ])
        .to_string();
        assert!(!exported.contains(SECRET), "{exported}");
        for (name, is_there) in before {
            if self.told.is_there.borrow().get(&name) == Some(&is_there)
                && !self.told.is_being_deleted.get()
            {
                assert_eq!(
                    exported.contains(&format!("\"{name}\"")),
                    is_there,
                    "{name}"
                );
            }
        }
        Ok(())
    }

    async fn work(mut self, actions: Rc<RefCell<Vec<Action>>>) {
        let next = || actions.borrow_mut().pop();
        while let Some(action) = next() {
            let outcome = match action {
                Action::Add(kind) => self.add(kind).await,
                Action::Delete(kind) => self.delete(kind).await,
                Action::Export => self.export().await,
                Action::DeleteWorkspace => {
                    self.told.is_being_deleted.set(true);
                    self.records
                        .delete_workspace("w")
                        .await
                        .map(|()| self.told.is_deleted.set(true))
                }
            };
            assert!(
                outcome.is_ok() || self.told.is_being_deleted.get(),
                "{action:?}: {outcome:?}"
            );
        }
    }
}

fn empty() -> Workspace {
    let mut workspace = Workspace::new("w".into(), "Harbour".into());
    workspace.edit_toolbox(|_| {}).unwrap();
    workspace
}

fn action() -> impl Strategy<Value = Action> {
    let kind = || {
        prop_oneof![
            Just(Kind::Document),
            Just(Kind::Tool),
            Just(Kind::Conversation)
        ]
    };
    prop_oneof![
        40 => kind().prop_map(Action::Add),
        20 => kind().prop_map(Action::Delete),
        8 => Just(Action::Export),
        1 => Just(Action::DeleteWorkspace),
    ]
}

fn keys_in(store: &MemoryStore) -> Vec<String> {
    store.entries.borrow().keys().cloned().collect()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn nothing_acknowledged_is_lost_nothing_deleted_returns_and_no_key_is_exported(
        actions in [vec(action(), 0..14), vec(action(), 0..14)],
        turns in vec((0..2usize, proptest::bool::weighted(0.03)), 0..300),
    ) {
        let (store, told) = (Rc::<MemoryStore>::default(), Rc::<Told>::default());
        let records = Records(store.clone());
        block_on(records.save_workspace(&empty())).unwrap();
        let actions = actions.map(|actions| Rc::new(RefCell::new(actions)));
        let open = |tab: usize| Box::pin(Tab::open(&store, &told).work(actions[tab].clone()).fuse());
        let mut tabs = [open(0), open(1)];
        for (tab, crashes) in turns {
            if crashes {
                tabs[tab] = open(tab);
            }
            tabs[tab].as_mut().now_or_never();
        }
        drop(tabs);

        block_on(records.collect(0)).unwrap();
        if told.is_deleted.get() {
            prop_assert_eq!(keys_in(&store), ["deleted/w"]);
        } else {
            told.is_being_deleted.set(false);
            block_on(Tab::open(&store, &told).export()).unwrap();
            for (name, _) in told.is_there.borrow().iter().filter(|(name, is_there)| **is_there && name.starts_with("Conv")) {
                let runs = journal::join(&block_on(records.pieces("w", name)).unwrap()).unwrap();
                prop_assert!(runs[0].ending().is_some());
            }
        }
    }
}

#[test]
fn a_workspace_that_was_never_finished_is_collected_after_a_day() {
    let store = Rc::<MemoryStore>::default();
    let records = Records(store.clone());
    for id in ["w", "cut"] {
        block_on(records.begin_workspace(id, 0)).unwrap();
        let library = Library::new(store.clone(), &library_prefix(id));
        block_on(library.add(&[Chunked::new(document("ferry", "Noon"))])).unwrap();
    }
    block_on(records.save_workspace(&empty())).unwrap();
    let has = |part: &str| keys_in(&store).iter().any(|key| key.contains(part));
    block_on(records.collect(3_600_000)).unwrap();
    assert!(has("in/cut/"), "another tab may still be filling it");
    block_on(records.collect(90_000_000)).unwrap();
    assert!(!has("cut") && has("in/w/"));
}

#[test]
fn a_new_publication_keeps_what_the_visitor_made_and_brings_the_rest() {
    let published = |steps, tool: &str| {
        let mut workspace = empty();
        workspace.settings.max_steps = steps;
        workspace
            .edit_toolbox(|toolbox| toolbox.save_tool("", request(tool, "https://a.example")))
            .unwrap();
        workspace
    };
    let mut visitors = published(3, "old").over_visitors(None).unwrap();
    visitors.settings.instructions = Some("Be brief.".into());
    visitors
        .edit_toolbox(|toolbox| toolbox.save_tool("", request("own", "https://b.example")))
        .unwrap();
    let stored = json::parse(&json::write(&visitors)).unwrap();

    let merged = published(5, "new").over_visitors(Some(stored)).unwrap();
    let tools: Vec<_> = merged
        .toolbox()
        .unwrap()
        .custom
        .into_iter()
        .map(|tool| tool.name)
        .collect();
    assert_eq!(
        (merged.settings.instructions(), merged.settings.max_steps),
        ("Be brief.", 5)
    );
    assert_eq!(tools, ["own", "new"]);
}
