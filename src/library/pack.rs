//! A pack: one workspace as a manifest and content-hashed parts, in one file or in a folder on a static host.
//!
//! ```text
//! file  = "LIMPIDPK"  version:u32  manifest length:u32  parts:u32  hash of manifest and table:16 bytes
//!         manifest (JSON)  table  part …
//! table = (hash of part:16 bytes  length:u32) × parts                                   (numbers are little-endian)
//! ```

use crate::{
    base::{
        finding::{Code, Finding, Result},
        json,
        limits::{MEGABYTE, PACK_BYTES},
        store::Bytes,
        versioned,
    },
    library::{Manifest, PartId, Portable},
};
use futures::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{collections::BTreeMap, ops::Range};

pub const EXTENSION: &str = "limpid";
/// In a folder, the manifest has this name and the parts are beside it.
pub const MANIFEST_FILE: &str = "pack.json";
pub const PARTS_FOLDER: &str = "parts";
const SIGNATURE: &[u8; 8] = b"LIMPIDPK";
pub(super) const VERSION: u32 = 1;
const HEADER_BYTES: usize = 36;
const ROW_BYTES: usize = 20;

#[derive(Serialize, Deserialize)]
pub struct PackManifest {
    version: u32,
    /// A [`crate::workspace::Workspace`], which only the page reads.
    pub workspace: Value,
    pub library: Manifest,
    /// The part that holds the conversations and notes, if they were wanted.
    pub history: Option<PartId>,
}

pub struct Pack {
    pub workspace: Value,
    pub library: Portable,
    pub history: Option<Bytes>,
}

fn damaged() -> Finding {
    Code::Damaged
        .because(phrase!(
            "The pack is damaged or incomplete, so nothing was changed."
        ))
        .fix(phrase!("Copy or export it again."))
}

fn check_size(bytes: u64) -> Result<()> {
    (bytes <= PACK_BYTES as u64).then_some(()).ok_or_else(|| {
        Code::LimitExceeded
            .because(phrase!(
                "A pack may be at most {limit} MB.",
                limit = PACK_BYTES / MEGABYTE
            ))
            .fix(phrase!(
                "Leave out the original files, or split the workspace."
            ))
    })
}

impl PackManifest {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        versioned::read(bytes, VERSION).map_err(|error| {
            if error.code == Code::Damaged {
                damaged()
            } else {
                error
            }
        })
    }
}

impl Pack {
    /// The manifest as JSON, and the parts.
    pub fn into_parts(self) -> (String, BTreeMap<PartId, Bytes>) {
        let Self {
            workspace,
            library:
                Portable {
                    manifest: library,
                    mut parts,
                },
            history,
        } = self;
        let history = history.map(|bytes| {
            let id = PartId::of(&bytes);
            parts.insert(id, bytes);
            id
        });
        (
            json::write(&PackManifest {
                version: VERSION,
                workspace,
                library,
                history,
            }),
            parts,
        )
    }

    /// The pieces of the file, in order.
    pub fn into_file(self) -> Result<Vec<Bytes>> {
        let (manifest, parts) = self.into_parts();
        check_size(parts.values().map(|part| part.len() as u64).sum())?;
        let numbers = [VERSION, manifest.len() as u32, parts.len() as u32].map(u32::to_le_bytes);
        let mut index = manifest.into_bytes();
        for (id, part) in &parts {
            index.extend(
                id.to_bytes()
                    .into_iter()
                    .chain((part.len() as u32).to_le_bytes()),
            );
        }
        let start = [
            SIGNATURE,
            numbers.as_flattened(),
            &PartId::of(&index).to_bytes(),
            &index,
        ]
        .concat();
        Ok([start.into()]
            .into_iter()
            .chain(parts.into_values())
            .collect())
    }

    /// What a host serves as a pack: a whole file, or a manifest, which comes without its parts.
    pub async fn read_hosted(bytes: &[u8]) -> Result<Self> {
        if bytes.trim_ascii_start().starts_with(b"{") {
            let PackManifest {
                workspace,
                library: manifest,
                ..
            } = PackManifest::read(bytes)?;
            return Ok(Self {
                workspace,
                library: Portable {
                    manifest,
                    parts: BTreeMap::new(),
                },
                history: None,
            });
        }
        Self::read(bytes.len() as u64, async |range| {
            Ok(bytes[range.start as usize..range.end as usize].into())
        })
        .await
    }

    /// Reads a file of `size` bytes a stretch at a time, and checks every byte of it.
    pub async fn read(size: u64, read: impl AsyncFn(Range<u64>) -> Result<Bytes>) -> Result<Self> {
        Self::read_from(size, &|range| Box::pin(read(range))).await
    }

    async fn read_from<'a>(
        size: u64,
        read: &dyn Fn(Range<u64>) -> LocalBoxFuture<'a, Result<Bytes>>,
    ) -> Result<Self> {
        let header = read(0..size.min(HEADER_BYTES as u64)).await?;
        if !header.starts_with(SIGNATURE) {
            let foreign = Code::InvalidInput.because(phrase!("This file is not a Limpid pack."));
            return Err(foreign.fix(phrase!(
                "Choose a file that ends in .limpid. Other files go into the library."
            )));
        }
        check_size(size)?;
        let number = |bytes: &[u8], at: usize| {
            bytes
                .get(at..)
                .and_then(<[u8]>::first_chunk)
                .map_or(0, |&four| u64::from(u32::from_le_bytes(four)))
        };
        match number(&header, 8) {
            0 => return Err(damaged()),
            version if version > VERSION.into() => return Err(Finding::newer_version()),
            _ => {}
        }
        let mut at = HEADER_BYTES as u64;
        let mut next = async |length: u64, hash: &[u8]| {
            at += length;
            let bytes = if at <= size {
                read(at - length..at).await?
            } else {
                return Err(damaged());
            };
            Some((PartId::of(&bytes), bytes))
                .filter(|(id, _)| id.to_bytes() == hash)
                .ok_or_else(damaged)
        };
        let length = number(&header, 12) + number(&header, 16) * ROW_BYTES as u64;
        let (_, index) = next(length, header.get(20..).unwrap_or_default()).await?;
        let (manifest, table) = index.split_at(number(&header, 12) as usize);
        let (
            PackManifest {
                workspace,
                library,
                history,
                ..
            },
            mut parts,
        ) = (PackManifest::read(manifest)?, BTreeMap::new());
        for row in table.chunks_exact(ROW_BYTES) {
            parts.extend([next(number(row, 16), &row[..16]).await?]);
        }
        let history = history
            .map(|id| parts.get(&id).cloned().ok_or_else(damaged))
            .transpose()?;
        if at == size {
            Ok(Self {
                workspace,
                library: Portable {
                    manifest: library,
                    parts,
                },
                history,
            })
        } else {
            Err(damaged())
        }
    }
}
