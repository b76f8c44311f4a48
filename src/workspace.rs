//! Workspaces, their settings and their conversations, as they are stored.
//!
//! ```text
//! workspaces/ID                   the workspace with its settings
//! in/ID/library/…                 its knowledge base
//! in/ID/conversations/ID          a conversation's title and date
//! in/ID/runs/CONVERSATION/RUN     a run's log
//! ```

use crate::{
    agent::{DEFAULT_INSTRUCTIONS, DEFAULT_MAX_STEPS},
    finding::Result,
    json,
    search::Weights,
    store::{Bytes, Commit, Store},
    trace::Run,
    versioned,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::rc::Rc;

const VERSION: u32 = 1;
const WORKSPACES: &str = "workspaces/";

/// The highest step limit that can be set.
pub const MOST_STEPS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Workspace {
    version: u32,
    pub id: String,
    pub name: String,
    pub settings: Settings,
    /// Questions offered in an empty conversation.
    pub suggestions: Vec<Suggestion>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    pub question: String,
    /// It is offered only while this document is there.
    pub document: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// `None` follows the default instructions as they improve.
    pub instructions: Option<String>,
    pub max_steps: usize,
    pub weights: Weights,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    version: u32,
    pub id: String,
    pub title: String,
    /// Milliseconds since 1970.
    pub updated: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { instructions: None, max_steps: DEFAULT_MAX_STEPS, weights: Weights::default() }
    }
}

impl Settings {
    pub fn instructions(&self) -> &str {
        self.instructions.as_deref().unwrap_or(DEFAULT_INSTRUCTIONS)
    }
}

impl Workspace {
    pub fn new(id: String, name: String) -> Self {
        Self { version: VERSION, id, name, settings: Settings::default(), suggestions: Vec::new() }
    }
}

impl Workspace {
    /// A workspace that came in a pack or a link, under an id of its own.
    pub fn from_elsewhere(written: &Value, id: String) -> Result<Self> {
        let mut workspace: Self = versioned::read(written.to_string().as_bytes(), VERSION)?;
        let settings = &mut workspace.settings;
        settings.max_steps = settings.max_steps.min(MOST_STEPS);
        settings.weights = Some(settings.weights).filter(|weights| weights.are_valid()).unwrap_or_default();
        Ok(Self { id, ..workspace })
    }
}

/// What people did in a workspace, as a pack holds it.
#[derive(Serialize, Deserialize)]
pub struct History {
    version: u32,
    conversations: Vec<(Conversation, Vec<Run>)>,
}

impl History {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        versioned::read(bytes, VERSION)
    }
}

impl Conversation {
    pub fn new(id: String, title: String, updated: u64) -> Self {
        Self { version: VERSION, id, title, updated }
    }
}

pub fn library_prefix(workspace: &str) -> String {
    format!("in/{workspace}/library/")
}

fn entry(key: String, value: &impl Serialize) -> (String, Bytes) {
    (key, json::write(value).into_bytes().into())
}

/// Reads and writes everything that is stored as JSON.
#[derive(Clone)]
pub struct Records(pub Rc<dyn Store>);

impl Records {
    async fn all<T: DeserializeOwned>(&self, prefix: &str) -> Result<Vec<T>> {
        self.0.list(prefix).await?.iter().map(|bytes| versioned::read(bytes, VERSION)).collect()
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
        let (delete, delete_prefixes) = (vec![format!("{WORKSPACES}{id}")], vec![format!("in/{id}/")]);
        self.commit(Commit { delete, delete_prefixes, ..Commit::default() }).await
    }

    /// Newest first.
    pub async fn conversations(&self, workspace: &str) -> Result<Vec<Conversation>> {
        let mut conversations: Vec<Conversation> = self.all(&format!("in/{workspace}/conversations/")).await?;
        conversations.sort_unstable_by_key(|conversation| u64::MAX - conversation.updated);
        Ok(conversations)
    }

    /// A conversation's logs in order, for [`Run::read`].
    pub async fn runs(&self, workspace: &str, conversation: &str) -> Result<Vec<Bytes>> {
        self.0.list(&format!("in/{workspace}/runs/{conversation}/")).await
    }

    pub async fn save_run(&self, workspace: &str, conversation: &Conversation, run: &Run) -> Result<()> {
        let put = vec![
            entry(format!("in/{workspace}/conversations/{}", conversation.id), conversation),
            entry(format!("in/{workspace}/runs/{}/{}", conversation.id, run.id), run),
        ];
        self.commit(Commit { put, ..Commit::default() }).await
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
        Ok(History { version: VERSION, conversations })
    }

    pub async fn add_history(&self, workspace: &str, history: &History) -> Result<()> {
        let mut put = Vec::new();
        for (conversation, runs) in &history.conversations {
            put.push(entry(format!("in/{workspace}/conversations/{}", conversation.id), conversation));
            put.extend(
                runs.iter().map(|run| entry(format!("in/{workspace}/runs/{}/{}", conversation.id, run.id), run)),
            );
        }
        self.commit(Commit { put, ..Commit::default() }).await
    }

    pub async fn delete_conversation(&self, workspace: &str, conversation: &str) -> Result<()> {
        let delete = vec![format!("in/{workspace}/conversations/{conversation}")];
        let delete_prefixes = vec![format!("in/{workspace}/runs/{conversation}/")];
        self.commit(Commit { delete, delete_prefixes, ..Commit::default() }).await
    }
}
