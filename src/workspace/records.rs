//! Workspaces, conversations and notes as they are stored.
//!
//! ```text
//! workspaces/ID                   the workspace with its settings
//! in/ID/library/…                 its knowledge base
//! in/ID/conversations/ID          a conversation's title and date
//! in/ID/runs/CONVERSATION/RUN     a run's log
//! in/ID/notes/ID                  a note of the agent's memory
//! models/…                        the embedding model
//! ```

use super::{VERSION, Workspace};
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
        }
    }
}

pub fn library_prefix(workspace: &str) -> String {
    format!("in/{workspace}/library/")
}

fn entry(key: String, value: &impl Serialize) -> (String, Bytes) {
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

    async fn commit(&self, commit: Commit) -> Result<()> {
        self.0.commit(&commit).await.map(drop)
    }

    pub async fn workspaces(&self) -> Result<Vec<Workspace>> {
        self.all(WORKSPACES).await
    }

    pub async fn save_workspace(&self, workspace: &Workspace) -> Result<()> {
        self.commit(Commit {
            put: vec![entry(format!("{WORKSPACES}{}", workspace.id), workspace)],
            ..Commit::default()
        })
        .await
    }

    pub async fn delete_workspace(&self, id: &str) -> Result<()> {
        let delete = vec![format!("{WORKSPACES}{id}")];
        let delete_prefixes = vec![format!("in/{id}/")];
        self.commit(Commit {
            delete,
            delete_prefixes,
            ..Commit::default()
        })
        .await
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
        self.0
            .list(&format!("in/{workspace}/runs/{conversation}/"))
            .await
    }

    pub async fn run(
        &self,
        workspace: &str,
        conversation: &str,
        run: &str,
    ) -> Result<Option<Bytes>> {
        self.0
            .get_one(format!("in/{workspace}/runs/{conversation}/{run}"))
            .await
    }

    /// Stores a log in the place of the bytes `before`, and returns its own. `None` if another tab has changed it.
    pub async fn save_run(
        &self,
        workspace: &str,
        conversation: &Conversation,
        run: &Run,
        before: Option<Bytes>,
    ) -> Result<Option<Bytes>> {
        let (key, bytes) = entry(
            format!("in/{workspace}/runs/{}/{}", conversation.id, run.id),
            run,
        );
        let put = vec![
            entry(
                format!("in/{workspace}/conversations/{}", conversation.id),
                conversation,
            ),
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
                format!("in/{workspace}/conversations/{}", conversation.id),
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
        self.commit(Commit {
            put: vec![note_entry(workspace, note)],
            ..Commit::default()
        })
        .await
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
            let runs = self
                .runs(workspace, &conversation.id)
                .await?
                .iter()
                .map(|bytes| Run::read(bytes))
                .collect::<Result<_>>()?;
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
                format!("in/{workspace}/conversations/{}", conversation.id),
                conversation,
            ));
            put.extend(runs.iter().map(|run| {
                entry(
                    format!("in/{workspace}/runs/{}/{}", conversation.id, run.id),
                    run,
                )
            }));
        }
        self.commit(Commit {
            put,
            ..Commit::default()
        })
        .await
    }

    pub async fn delete_conversation(&self, workspace: &str, conversation: &str) -> Result<()> {
        let delete = vec![format!("in/{workspace}/conversations/{conversation}")];
        let delete_prefixes = vec![format!("in/{workspace}/runs/{conversation}/")];
        self.commit(Commit {
            delete,
            delete_prefixes,
            ..Commit::default()
        })
        .await
    }
}
