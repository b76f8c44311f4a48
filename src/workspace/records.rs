//! Workspaces, conversations and notes as they are stored.
//!
//! ```text
//! workspaces/ID                   the workspace with its settings
//! in/ID/library/…                 its knowledge base
//! in/ID/conversations/ID          a conversation's title and date
//! in/ID/runs/CONVERSATION/RUN     the beginning of a run's log
//! in/ID/runs/CONVERSATION/RUN/N   what was appended to it
//! in/ID/notes/ID                  a note of the agent's memory
//! begun/ID, deleted/ID            marks for a workspace that is not yet there, or no longer
//! models/…                        the embedding model
//! ```

use super::{
    VERSION, Workspace, journal,
    lifetime::{self, WorkspaceStore},
};
use crate::{
    base::{
        finding::Result,
        json,
        store::{Bytes, Commit, Store},
        versioned,
    },
    tools::notes::Note,
    trace::Run,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::rc::Rc;

const WORKSPACES: &str = "workspaces/";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    version: u32,
    pub id: String,
    pub title: String,
    /// Milliseconds since 1970.
    pub updated: u64,
    /// Whether a call in it is waiting for approval.
    #[serde(default)]
    pub is_waiting: bool,
    /// Counts the writes to its runs, so that each one changes this record.
    #[serde(default)]
    writes: u64,
}

/// What people did in a workspace, as a pack holds it.
#[derive(Serialize, Deserialize)]
pub struct History {
    version: u32,
    conversations: Vec<(Conversation, Vec<Run>)>,
    notes: Vec<Note>,
}

#[derive(Serialize, Deserialize)]
struct StoredNote {
    version: u32,
    note: Note,
}

impl History {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        versioned::read(bytes, VERSION)
    }

    pub fn into_notes(self) -> Vec<Note> {
        self.notes
    }
}

impl Conversation {
    pub fn new(id: String, title: String, updated: u64) -> Self {
        Self {
            version: VERSION,
            id,
            title,
            updated,
            is_waiting: false,
            writes: 0,
        }
    }

    pub(super) fn note_write(&mut self, now: u64, is_waiting: bool) {
        self.updated = now;
        self.is_waiting = is_waiting;
        self.writes = self.writes.wrapping_add(1);
    }
}

pub fn library_prefix(workspace: &str) -> String {
    format!("in/{workspace}/library/")
}

pub(super) fn workspace_key(id: &str) -> String {
    format!("{WORKSPACES}{id}")
}

pub(super) fn conversation_key(workspace: &str, id: &str) -> String {
    format!("in/{workspace}/conversations/{id}")
}

pub(super) fn run_key(workspace: &str, conversation: &str, id: &str) -> String {
    format!("in/{workspace}/runs/{conversation}/{id}")
}

pub(super) fn entry(key: String, value: &impl Serialize) -> (String, Bytes) {
    (key, json::write(value).into_bytes().into())
}

fn note_entry(workspace: &str, note: Note) -> (String, Bytes) {
    entry(
        format!("in/{workspace}/notes/{}", note.id),
        &StoredNote {
            version: VERSION,
            note,
        },
    )
}

/// Reads and writes everything that is stored as JSON.
#[derive(Clone)]
pub struct Records(pub Rc<dyn Store>);

impl Records {
    async fn all<T: DeserializeOwned>(&self, prefix: &str) -> Result<Vec<T>> {
        self.0
            .list(prefix)
            .await?
            .iter()
            .map(|bytes| versioned::read(bytes, VERSION))
            .collect()
    }

    pub(super) async fn commit(&self, commit: Commit) -> Result<()> {
        self.0.commit(&commit).await.map(drop)
    }

    pub async fn workspaces(&self) -> Result<Vec<Workspace>> {
        self.all(WORKSPACES).await
    }

    /// Stores a workspace whole, in the place of any with its id.
    pub async fn save_workspace(&self, workspace: &Workspace) -> Result<()> {
        self.commit(Commit {
            delete: lifetime::mark_keys(&workspace.id),
            put: vec![entry(workspace_key(&workspace.id), workspace)],
            ..Commit::default()
        })
        .await
    }

    /// Makes the change from `before` to `after` to the workspace as it is stored now.
    #[doc(hidden)]
    pub async fn change_workspace(&self, before: &Workspace, after: &Workspace) -> Result<()> {
        let change = |stored: Workspace| stored.with_change(before, after);
        let is_there = self.update(workspace_key(&after.id), change).await?;
        is_there.then_some(()).ok_or_else(lifetime::deleted)
    }

    /// A conversation that has been deleted stays so.
    #[doc(hidden)]
    pub async fn rename_conversation(&self, workspace: &str, id: &str, title: &str) -> Result<()> {
        let change = |stored| {
            Ok(Conversation {
                title: title.to_owned(),
                ..stored
            })
        };
        self.update(conversation_key(workspace, id), change)
            .await
            .map(drop)
    }

    /// Starts again if another tab writes first. `false` if there is nothing under the key.
    async fn update<T: Serialize + DeserializeOwned>(
        &self,
        key: String,
        change: impl Fn(T) -> Result<T>,
    ) -> Result<bool> {
        while let Some(stored) = self.0.get_one(key.clone()).await? {
            let changed = change(versioned::read(&stored, VERSION)?)?;
            let commit = Commit {
                expect: Some((key.clone(), Some(stored))),
                put: vec![entry(key.clone(), &changed)],
                ..Commit::default()
            };
            if self.0.commit(&commit).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Newest first.
    pub async fn conversations(&self, workspace: &str) -> Result<Vec<Conversation>> {
        let mut conversations: Vec<Conversation> =
            self.all(&format!("in/{workspace}/conversations/")).await?;
        conversations.sort_unstable_by_key(|conversation| u64::MAX - conversation.updated);
        Ok(conversations)
    }

    /// A conversation's logs in order, for [`Run::read`].
    pub async fn runs(&self, workspace: &str, conversation: &str) -> Result<Vec<Bytes>> {
        journal::whole(self.pieces(workspace, conversation).await?)
    }

    /// The same as they are stored, for [`journal::join`].
    #[doc(hidden)]
    pub async fn pieces(&self, workspace: &str, conversation: &str) -> Result<Vec<Bytes>> {
        self.0.list(&run_key(workspace, conversation, "")).await
    }

    pub(super) async fn pieces_of(
        &self,
        workspace: &str,
        conversation: &str,
        run: &str,
    ) -> Result<Vec<Bytes>> {
        let key = run_key(workspace, conversation, run);
        let later = self.0.list(&format!("{key}/")).await?;
        let first = self.0.get_one(key).await?;
        Ok(first
            .map(|first| [vec![first], later].concat())
            .unwrap_or_default())
    }

    pub async fn run(
        &self,
        workspace: &str,
        conversation: &str,
        run: &str,
    ) -> Result<Option<Bytes>> {
        Ok(journal::whole(self.pieces_of(workspace, conversation, run).await?)?.pop())
    }

    /// Stores a log in the place of the bytes `before`, and returns its own. `None` if another tab has changed it.
    pub async fn save_run(
        &self,
        workspace: &str,
        conversation: &Conversation,
        run: &Run,
        before: Option<Bytes>,
    ) -> Result<Option<Bytes>> {
        let (key, bytes) = entry(run_key(workspace, &conversation.id, &run.id), run);
        let put = vec![
            entry(conversation_key(workspace, &conversation.id), conversation),
            (key.clone(), bytes.clone()),
        ];
        Ok(self
            .0
            .commit(&Commit {
                expect: Some((key, before)),
                put,
                ..Commit::default()
            })
            .await?
            .then_some(bytes))
    }

    pub async fn save_conversation(
        &self,
        workspace: &str,
        conversation: &Conversation,
    ) -> Result<()> {
        self.0
            .put(
                conversation_key(workspace, &conversation.id),
                json::write(conversation).as_bytes(),
            )
            .await
    }

    pub async fn notes(&self, workspace: &str) -> Result<Vec<Note>> {
        Ok(self
            .all::<StoredNote>(&format!("in/{workspace}/notes/"))
            .await?
            .into_iter()
            .map(|stored| stored.note)
            .collect())
    }

    pub async fn save_note(&self, workspace: &str, note: Note) -> Result<()> {
        let commit = Commit {
            put: vec![note_entry(workspace, note)],
            ..Commit::default()
        };
        WorkspaceStore::new(self.0.clone(), workspace)
            .commit(&commit)
            .await
            .map(drop)
    }

    pub async fn delete_note(&self, workspace: &str, note: &str) -> Result<()> {
        self.commit(Commit {
            delete: vec![format!("in/{workspace}/notes/{note}")],
            ..Commit::default()
        })
        .await
    }

    pub async fn history(&self, workspace: &str) -> Result<History> {
        let mut conversations = Vec::new();
        for conversation in self.conversations(workspace).await? {
            let runs = journal::join(&self.pieces(workspace, &conversation.id).await?)?;
            conversations.push((conversation, runs));
        }
        Ok(History {
            version: VERSION,
            conversations,
            notes: self.notes(workspace).await?,
        })
    }

    pub async fn add_history(&self, workspace: &str, history: &History) -> Result<()> {
        let mut put: Vec<_> = history
            .notes
            .iter()
            .map(|note| note_entry(workspace, note.clone()))
            .collect();
        for (conversation, runs) in &history.conversations {
            put.push(entry(
                conversation_key(workspace, &conversation.id),
                conversation,
            ));
            put.extend(
                runs.iter()
                    .map(|run| entry(run_key(workspace, &conversation.id, &run.id), run)),
            );
        }
        self.commit(Commit {
            put,
            ..Commit::default()
        })
        .await
    }

    pub async fn delete_conversation(&self, workspace: &str, conversation: &str) -> Result<()> {
        let delete = vec![conversation_key(workspace, conversation)];
        let delete_prefixes = vec![run_key(workspace, conversation, "")];
        self.commit(Commit {
            delete,
            delete_prefixes,
            ..Commit::default()
        })
        .await
    }
}
