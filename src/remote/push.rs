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
            let reasons = match self.index.kind {
                Kind::Azure => azure::upload(self, &records).await?,
                Kind::Milvus => milvus::upload(self, &records).await?,
                _ => elastic::upload(self, &records).await?,
            };
            if reasons.len() != records.len() {
                return Err(Code::BadReply
                    .because(phrase!(
                        "The server did not say what became of every passage."
                    ))
                    .fix(phrase!("Push again.")));
            }
            for ((passage, _), reason) in rest.iter().zip(reasons) {
                let reason = reason.map(|reason| shortened(&self.secrets.hide(&reason), 400));
                rejected.extend(reason.map(|reason| Rejected {
                    id: passage.id.clone(),
                    reason,
                }));
            }
            rest = &rest[records.len()..];
        }
        Ok(rejected)
    }

    /// Waits while the service is busy. Writes go by key, so repeating one does no harm.
    pub(super) async fn write(&self, request: Request) -> Result<Fetched> {
        let mut attempt = 1;
        loop {
            let fetched = self.send(request.clone()).await?;
            if !Status::of(fetched.status).is_transient() || attempt == MOST_ATTEMPTS {
                return Ok(fetched);
            }
            self.net
                .clock
                .sleep(Duration::from_millis(500 << attempt))
                .await;
            attempt += 1;
        }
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
pub type Reasons = Vec<Option<String>>;

pub fn reason(error: &Value) -> String {
    crate::http::message_in(&serde_json::json!({"error": error}))
        .unwrap_or_else(|| error.to_string())
}
