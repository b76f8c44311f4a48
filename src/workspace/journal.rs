//! A run's log in storage, which is only ever appended to.
//!
//! Its first piece is a whole [`Run`], as every log of version 1 is. Each later piece holds what has happened since.

use super::{
    Conversation, Records, VERSION,
    records::{conversation_key, entry, run_key, workspace_key},
};
use crate::{
    base::{
        finding::{Finding, Result},
        json,
        store::{Bytes, Commit},
        versioned,
    },
    trace::{Logged, Run},
};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// The first release would take a later piece for a run of its own, so it must refuse them.
const PIECE_VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Piece<'a> {
    version: u32,
    events: Cow<'a, [Logged]>,
    /// Of an unfinished reply: how many of its stored bytes still stand, and what follows them.
    text: (usize, Cow<'a, str>),
}

/// Writes one run. Two tabs cannot both go on with it.
pub struct Journal {
    records: Records,
    workspace: String,
    conversation: String,
    /// The title of a conversation that the first write is to make.
    new_title: Option<String>,
    pieces: usize,
    events: usize,
    text: String,
}

impl Journal {
    pub fn new(
        records: &Records,
        workspace: &str,
        conversation: &str,
        new_title: Option<String>,
    ) -> Self {
        Self {
            records: records.clone(),
            workspace: workspace.to_owned(),
            conversation: conversation.to_owned(),
            new_title,
            pieces: 0,
            events: 0,
            text: String::new(),
        }
    }

    /// Goes on from what is stored of a run, and returns that.
    pub async fn take_up(&mut self, run: &str) -> Result<Option<Run>> {
        let pieces = self
            .records
            .pieces_of(&self.workspace, &self.conversation, run)
            .await?;
        let run = join(&pieces)?.pop();
        if let Some(run) = &run {
            (self.pieces, self.events) = (pieces.len(), run.events.len());
            self.text.clone_from(&run.unfinished);
        }
        Ok(run)
    }

    /// Stores what is new in `run`, and the text that the model is `writing`.
    ///
    /// `None` if another tab has taken the run, or deleted its conversation or its workspace.
    pub async fn append(
        &mut self,
        run: &Run,
        writing: &str,
        now: u64,
    ) -> Result<Option<Conversation>> {
        let text = if writing.is_empty() {
            &run.unfinished
        } else {
            writing
        };
        let piece = self.next_piece(run, text);
        let own_key = conversation_key(&self.workspace, &self.conversation);
        // Every write changes the conversation's record, so that is where tabs take turns.
        let guard = match self.new_title {
            Some(_) => workspace_key(&self.workspace),
            None => own_key.clone(),
        };
        loop {
            let stored = self
                .records
                .0
                .get(&[guard.clone(), piece.0.clone()])
                .await?;
            let [Some(guarded), None] = &stored[..] else {
                return Ok(None);
            };
            let mut conversation = match &self.new_title {
                Some(title) => Conversation::new(self.conversation.clone(), title.clone(), now),
                None => versioned::read(guarded, VERSION)?,
            };
            conversation.note_write(now, run.is_awaiting_approval());
            let commit = Commit {
                expect: Some((guard.clone(), Some(guarded.clone()))),
                put: vec![entry(own_key.clone(), &conversation), piece.clone()],
                ..Commit::default()
            };
            if self.records.0.commit(&commit).await? {
                self.text = if self.pieces == 0 {
                    &run.unfinished
                } else {
                    text
                }
                .to_owned();
                (self.pieces, self.events) = (self.pieces + 1, run.events.len());
                self.new_title = None;
                return Ok(Some(conversation));
            }
        }
    }

    fn next_piece(&self, run: &Run, text: &str) -> (String, Bytes) {
        let key = run_key(&self.workspace, &self.conversation, &run.id);
        if self.pieces == 0 {
            return entry(key, run);
        }
        let kept = if text.starts_with(&self.text) {
            self.text.len()
        } else {
            0
        };
        let piece = Piece {
            version: PIECE_VERSION,
            events: run.events.get(self.events..).unwrap_or_default().into(),
            text: (kept, text[kept..].into()),
        };
        entry(format!("{key}/{:08}", self.pieces), &piece)
    }
}

/// The runs in these pieces, which are in the order of their keys.
pub fn join(pieces: &[Bytes]) -> Result<Vec<Run>> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let mut runs = Vec::<Run>::new();
    for bytes in pieces {
        if versioned::read::<Header>(bytes, PIECE_VERSION)?.version < PIECE_VERSION {
            runs.push(Run::read(bytes)?);
            continue;
        }
        let Piece {
            events,
            text: (kept, text),
            ..
        } = versioned::read(bytes, PIECE_VERSION)?;
        let run = runs.last_mut().ok_or_else(|| Finding::damaged("log"))?;
        run.events.extend(events.into_owned());
        run.unfinished
            .truncate(run.unfinished.floor_char_boundary(kept));
        run.unfinished.push_str(&text);
    }
    Ok(runs)
}

/// Each log as one value. A log of one piece is given as it is stored.
pub(super) fn whole(pieces: Vec<Bytes>) -> Result<Vec<Bytes>> {
    let runs = join(&pieces)?;
    if runs.len() == pieces.len() {
        return Ok(pieces);
    }
    Ok(runs
        .iter()
        .map(|run| json::write(run).into_bytes().into())
        .collect())
}
