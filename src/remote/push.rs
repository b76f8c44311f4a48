//! Creating an index and uploading passages to it in batches.

use super::{Kind, Remote, azure, elastic, milvus};
use crate::{
    base::{
        finding::{Code, Result},
        phrase::shortened,
    },
    http::{Fetched, Request, Status},
    search::Passage,
};
use serde::Serialize;
use serde_json::Value;
use std::time::Duration;

/// Azure takes at most 1,000 records and 16 MB at once.
const BATCH_RECORDS: usize = 1000;
const BATCH_BYTES: usize = 5_000_000;
const MOST_ATTEMPTS: u32 = 5;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rejected {
    /// The passage's id.
    pub id: String,
    /// In the service's words.
    pub reason: String,
}

impl Remote {
    /// Returns `false`, and changes nothing, if the index is already there.
    pub async fn create(&self, dimensions: Option<usize>) -> Result<bool> {
        match self.index.kind {
            Kind::Azure => azure::create(self, dimensions).await,
            Kind::Milvus => milvus::create(self, dimensions).await,
            _ => elastic::create(self, dimensions).await,
        }
    }

    /// Adds passages, in place of any with the same id. An error stops the upload, and what went before it stays.
    pub async fn upload(&self, passages: &[(Passage, Option<Vec<f32>>)]) -> Result<Vec<Rejected>> {
        let mut rejected = Vec::new();
        let mut rest = passages;
        while !rest.is_empty() {
            let mut records = Vec::new();
            let mut bytes = 0;
            for (passage, vector) in rest.iter().take(BATCH_RECORDS) {
                let record = self.record(passage, vector.as_deref());
                bytes += record.to_string().len();
                if bytes > BATCH_BYTES && !records.is_empty() {
                    break;
                }
                records.push(record);
            }
            let reasons = self.upload_batch(&records).await?;
            for ((passage, _), reason) in rest.iter().zip(reasons) {
                let reason = reason.map(|reason| shortened(&self.secrets.hide(&reason.words), 400));
                rejected.extend(reason.map(|reason| Rejected {
                    id: passage.id.clone(),
                    reason,
                }));
            }
            rest = &rest[records.len()..];
        }
        Ok(rejected)
    }

    /// Records that the service was too busy for are sent again.
    async fn upload_batch(&self, records: &[Value]) -> Result<Reasons> {
        let mut reasons = self.send_batch(records).await?;
        for attempt in 1..MOST_ATTEMPTS {
            let is_busy = |at: &usize| reasons[*at].as_ref().is_some_and(|reason| reason.may_pass);
            let busy: Vec<_> = (0..records.len()).filter(is_busy).collect();
            if busy.is_empty() {
                break;
            }
            self.back_off(attempt).await;
            let again: Vec<_> = busy.iter().map(|&at| records[at].clone()).collect();
            for (at, reason) in busy.into_iter().zip(self.send_batch(&again).await?) {
                reasons[at] = reason;
            }
        }
        Ok(reasons)
    }

    async fn send_batch(&self, records: &[Value]) -> Result<Reasons> {
        let reasons = match self.index.kind {
            Kind::Azure => azure::upload(self, records).await?,
            Kind::Milvus => milvus::upload(self, records).await?,
            _ => elastic::upload(self, records).await?,
        };
        if reasons.len() != records.len() {
            return Err(Code::BadReply
                .because(phrase!(
                    "The server did not say what became of every passage."
                ))
                .fix(phrase!("Push again.")));
        }
        Ok(reasons)
    }

    /// Waits while the service is busy. Writes go by key, so repeating one does no harm.
    pub(super) async fn write(&self, request: Request) -> Result<Fetched> {
        let mut attempt = 1;
        loop {
            let fetched = self.send(request.clone()).await?;
            let is_busy = match self.index.kind {
                Kind::Azure if fetched.status == 429 => {
                    return Err(azure::quota_full(self, &fetched));
                }
                Kind::Milvus if milvus::is_throttled(&fetched) => true,
                _ => Status::of(fetched.status).is_transient(),
            };
            if !is_busy || attempt == MOST_ATTEMPTS {
                return Ok(fetched);
            }
            self.back_off(attempt).await;
            attempt += 1;
        }
    }

    async fn back_off(&self, attempt: u32) {
        self.net
            .clock
            .sleep(Duration::from_millis(500 << attempt))
            .await;
    }

    /// The fields that a push makes, less the vector, each with what it is for.
    pub(super) fn pushed_fields(&self) -> Vec<(&str, Purpose)> {
        use super::record::{DETAILS, DOCUMENT, HEADINGS};
        let fields = &self.index.fields;
        let mut all = vec![(fields.key.as_str(), Purpose::Key)];
        all.extend(
            fields
                .searched()
                .into_iter()
                .chain([HEADINGS])
                .map(|name| (name, Purpose::Words)),
        );
        all.push((DOCUMENT, Purpose::Filter));
        all.extend(
            fields
                .url
                .as_deref()
                .into_iter()
                .chain([DETAILS])
                .map(|name| (name, Purpose::Stored)),
        );
        all
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Key,
    Words,
    Filter,
    Stored,
}

/// For each record of a batch, why it was rejected.
pub type Reasons = Vec<Option<Reason>>;

#[derive(Clone)]
pub struct Reason {
    pub words: String,
    /// The service was only busy.
    pub may_pass: bool,
}

impl Reason {
    pub fn lasting(words: String) -> Self {
        Self {
            words,
            may_pass: false,
        }
    }

    pub fn of(error: &Value, may_pass: bool) -> Self {
        let words = crate::http::message_in(&serde_json::json!({"error": error}));
        Self {
            words: words.unwrap_or_else(|| error.to_string()),
            may_pass,
        }
    }
}
