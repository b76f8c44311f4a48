//! Work belongs to its workspace and ends with it, and what no workspace leads to is collected.

use super::{
    Records, VERSION,
    records::{entry, workspace_key},
};
use crate::base::{
    finding::{Code, Finding, Result},
    store::{Bytes, Commit, Store},
    versioned,
};
use futures::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};
use std::rc::Rc;

const DELETED: &str = "deleted/";
const BEGUN: &str = "begun/";
/// No import or run in another tab lasts longer.
const DAY_MS: u64 = 86_400_000;

/// Stands for a workspace that has no record.
#[derive(Serialize, Deserialize)]
struct Mark {
    version: u32,
    id: String,
    since: Option<u64>,
}

fn mark(kind: &str, id: &str, since: Option<u64>) -> (String, Bytes) {
    let mark = Mark {
        version: VERSION,
        id: id.to_owned(),
        since,
    };
    entry(format!("{kind}{id}"), &mark)
}

pub(super) fn mark_keys(id: &str) -> Vec<String> {
    vec![format!("{DELETED}{id}"), format!("{BEGUN}{id}")]
}

pub(super) fn deleted() -> Finding {
    Code::NotFound
        .because(phrase!(
            "This workspace has been deleted, so the change was not stored."
        ))
        .fix(phrase!("Go on in another workspace."))
}

/// A store that takes no more writes once a workspace is deleted.
pub struct WorkspaceStore {
    store: Rc<dyn Store>,
    mark: String,
}

impl WorkspaceStore {
    pub fn new(store: Rc<dyn Store>, workspace: &str) -> Self {
        Self {
            store,
            mark: format!("{DELETED}{workspace}"),
        }
    }
}

impl Store for WorkspaceStore {
    fn get<'a>(&'a self, keys: &'a [String]) -> LocalBoxFuture<'a, Result<Vec<Option<Bytes>>>> {
        self.store.get(keys)
    }

    fn list<'a>(&'a self, prefix: &'a str) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        self.store.list(prefix)
    }

    /// A write that slips in between the check and the deletion is left to [`Records::collect`].
    fn commit<'a>(&'a self, commit: &'a Commit) -> LocalBoxFuture<'a, Result<bool>> {
        Box::pin(async {
            match self.store.get_one(self.mark.clone()).await? {
                Some(_) => Err(deleted()),
                None => self.store.commit(commit).await,
            }
        })
    }
}

impl Records {
    /// Call it before filling a workspace that is saved last.
    #[doc(hidden)]
    pub async fn begin_workspace(&self, id: &str, now: u64) -> Result<()> {
        self.commit(Commit {
            delete: mark_keys(id),
            put: vec![mark(BEGUN, id, Some(now))],
            ..Commit::default()
        })
        .await
    }

    pub async fn delete_workspace(&self, id: &str) -> Result<()> {
        self.commit(Commit {
            delete: [mark_keys(id), vec![workspace_key(id)]].concat(),
            delete_prefixes: vec![format!("in/{id}/")],
            put: vec![mark(DELETED, id, None)],
            ..Commit::default()
        })
        .await
    }

    /// Removes what is left of deleted workspaces, and of those that were begun long ago and never saved.
    #[doc(hidden)]
    pub async fn collect(&self, now: u64) -> Result<()> {
        for kind in [DELETED, BEGUN] {
            for stored in self.0.list(kind).await? {
                let Mark { id, since, .. } = versioned::read(&stored, VERSION)?;
                let is_old = since.is_some_and(|since| now.saturating_sub(since) > DAY_MS);
                if kind == BEGUN && !is_old {
                    continue;
                }
                let (key, dated) = mark(kind, &id, since.or(Some(now)));
                let is_saved = self.0.get_one(workspace_key(&id)).await?.is_some();
                self.commit(Commit {
                    expect: Some((key.clone(), Some(stored))),
                    delete_prefixes: Vec::from_iter((!is_saved).then(|| format!("in/{id}/"))),
                    put: Vec::from_iter((!is_old && !is_saved).then(|| (key.clone(), dated))),
                    delete: vec![key],
                })
                .await?;
            }
        }
        Ok(())
    }
}
