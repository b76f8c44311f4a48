//! Fetches a model into storage piece by piece, from wherever an earlier attempt ended.

use super::{
    Hosted, MOST_BYTES, ModelFile, faults,
    gguf::Header,
    hosted::{MANIFEST, file_of},
};
use crate::{
    base::{
        clock::within,
        finding::{Code, Result},
    },
    http::{Method, Net, Request, Response, origin_of},
    library::PartId,
};
use futures::StreamExt;
use std::{ops::Range, time::Duration};

const LONGEST_SILENCE: Duration = Duration::from_secs(60);
/// This much is fetched twice on resuming, which shows whether it is still the same file.
const OVERLAP: usize = 4096;
/// A header names its licence before its vocabulary.
const GLANCE: usize = 1 << 16;
/// The largest vocabularies take 16 MB.
const LONGEST_HEADER: u64 = 64 << 20;
const REPORT_EVERY: usize = 1 << 20;

/// Where one model's file is stored.
pub trait Pieces {
    /// The size of each piece, in order.
    fn sizes(&self) -> impl Future<Output = Result<Vec<u64>>>;
    /// Of the pieces joined.
    fn read(&self, range: Range<u64>) -> impl Future<Output = Result<Vec<u8>>>;
    fn put(&self, number: usize, piece: &[u8]) -> impl Future<Output = Result<()>>;
    fn clear(&self) -> impl Future<Output = Result<()>>;

    fn bytes(&self) -> impl Future<Output = Result<u64>> {
        async { Ok(self.sizes().await?.iter().sum()) }
    }
}

/// A response that is being read.
struct Body<'a> {
    net: &'a Net,
    origin: String,
    response: Response,
    unread: Vec<u8>,
}

impl<'a> Body<'a> {
    /// Asks for the file from byte `from` on. A server may give all of it instead.
    async fn open(net: &'a Net, url: &str, from: u64) -> Result<Self> {
        // The rest of an address may hold a key, and a finding is logged.
        let origin = origin_of(url).unwrap_or_default();
        let mut request = Request::new(Method::Get, url);
        if from > 0 {
            request = request.header("Range", &format!("bytes={from}-"));
        }
        let sent = within(&*net.clock, LONGEST_SILENCE, net.transport.send(request)).await;
        let Some(Ok(response)) = sent else {
            return Err(faults::unreachable(&origin));
        };
        if !matches!((response.status, from), (200, _) | (206 | 416, 1..)) {
            return Err(faults::refused(&origin, response.status));
        }
        Ok(Self {
            net,
            origin,
            response,
            unread: Vec::new(),
        })
    }

    /// Only a guide, since it may be that of the file compressed.
    fn length(&self) -> u64 {
        let stated = self.response.header("content-length");
        stated.and_then(|length| length.parse().ok()).unwrap_or(0)
    }

    /// Fewer only at the end.
    async fn take(&mut self, bytes: usize) -> Result<Vec<u8>> {
        while self.unread.len() < bytes {
            let next = self.response.body.next();
            match within(&*self.net.clock, LONGEST_SILENCE, next).await {
                Some(Some(Ok(more))) => self.unread.extend(more),
                Some(None) => {
                    self.response.body = Box::pin(futures::stream::empty());
                    break;
                }
                _ => return Err(faults::unreachable(&self.origin)),
            }
        }
        let rest = self.unread.split_off(bytes.min(self.unread.len()));
        Ok(std::mem::replace(&mut self.unread, rest))
    }
}

/// Has `read` take ever more of the start of a file of `bytes`, until the header ends there.
async fn whole_header(
    bytes: u64,
    mut read: impl AsyncFnMut(u64) -> Result<Header>,
) -> Result<Header> {
    let mut end = GLANCE as u64;
    loop {
        let header = read(end.min(bytes)).await?;
        if header.is_whole() || end >= bytes.min(LONGEST_HEADER) {
            return Ok(header);
        }
        end *= 4;
    }
}

/// The model with its size and licence, for which only the first few kilobytes are read. `source` is where they are.
pub async fn look_up(net: &Net, file: ModelFile, source: &str) -> Result<ModelFile> {
    if file.is_in_parts() {
        let mut body = Body::open(net, &format!("{source}{MANIFEST}"), 0).await?;
        return Hosted::read(&body.take(GLANCE).await?, &file.url);
    }
    let mut body = Body::open(net, source, 0).await?;
    let mut start = body.take(GLANCE).await?;
    let mut header = Header::read(&start)?;
    let bytes = body.length().max(file.bytes);
    // More of a file that is at hand costs nothing, and one that is of no use is then not copied.
    if file.is_from_disk() {
        header = whole_header(bytes, async |end| {
            start.extend(
                body.take((end as usize).saturating_sub(start.len()))
                    .await?,
            );
            Header::read(&start)
        })
        .await?;
        header.check(bytes)?;
    }
    if bytes > MOST_BYTES {
        return Err(faults::too_large(bytes));
    }
    Ok(ModelFile {
        licence: header.licence,
        bytes,
        ..file
    })
}

pub struct Download<'a, P> {
    pub net: &'a Net,
    pub pieces: &'a P,
    pub piece_bytes: usize,
    /// Gets the bytes so far, and in all if that is known.
    pub report: &'a dyn Fn(u64, u64),
}

impl<P: Pieces> Download<'_, P> {
    /// Returns the file as checked. Dropping this pauses it.
    pub async fn fetch(&self, file: ModelFile, source: &str) -> Result<ModelFile> {
        let fetched = async {
            self.keep_trying(&file, source).await?;
            self.check(file).await
        };
        match fetched.await {
            Err(fault) if !faults::is_passing(&fault) => {
                // What cannot be finished would only keep the user's own work from being stored.
                self.pieces.clear().await?;
                Err(match fault.code {
                    Code::StorageFull => faults::no_room(),
                    _ => fault,
                })
            }
            outcome => outcome,
        }
    }

    /// A connection that breaks is tried again for as long as each gets further.
    async fn keep_trying(&self, file: &ModelFile, source: &str) -> Result<()> {
        loop {
            let before = self.pieces.bytes().await?;
            (self.report)(before, file.bytes);
            let outcome = match file.is_in_parts() {
                true => self.in_parts(file, source).await,
                false => self.whole(source).await,
            };
            match outcome {
                Err(fault) if faults::is_passing(&fault) && self.pieces.bytes().await? > before => {
                }
                outcome => return outcome,
            }
        }
    }

    async fn in_parts(&self, file: &ModelFile, folder: &str) -> Result<()> {
        let sizes = self.pieces.sizes().await?;
        let mut done = sizes.iter().sum();
        for (number, &id) in file.parts.iter().enumerate().skip(sizes.len()) {
            let mut body = Body::open(self.net, &format!("{folder}{}", file_of(id)), 0).await?;
            let part = self.piece(&mut body, done, file.bytes).await?;
            if PartId::of(&part) != id {
                return Err(faults::damaged(&file_of(id)));
            }
            self.pieces.put(number, &part).await?;
            done += part.len() as u64;
        }
        Ok(())
    }

    async fn whole(&self, url: &str) -> Result<()> {
        let (mut body, mut done, total) = self.resume(url).await?;
        loop {
            if total.max(done) > MOST_BYTES {
                return Err(faults::too_large(total.max(done)));
            }
            let piece = self.piece(&mut body, done, total).await?;
            if done == 0 {
                Header::read(&piece)?;
            }
            let number = (done / self.piece_bytes as u64) as usize;
            self.pieces.put(number, &piece).await?;
            if piece.len() < self.piece_bytes {
                return Ok(());
            }
            done += piece.len() as u64;
        }
    }

    /// The rest of the file, where that starts, and the size of all of it.
    async fn resume(&self, url: &str) -> Result<(Body<'_>, u64, u64)> {
        let piece_bytes = self.piece_bytes as u64;
        let kept = self.pieces.bytes().await? / piece_bytes * piece_bytes;
        let from = kept.saturating_sub(OVERLAP as u64);
        let mut body = Body::open(self.net, url, from).await?;
        if body.response.status == 206 {
            let total = from.saturating_add(body.length());
            if body.take(OVERLAP).await? == self.pieces.read(from..kept).await? {
                return Ok((body, kept, total));
            }
        }
        if body.response.status != 200 {
            body = Body::open(self.net, url, 0).await?;
        }
        self.pieces.clear().await?;
        let total = body.length();
        Ok((body, 0, total))
    }

    async fn piece(&self, body: &mut Body<'_>, done: u64, total: u64) -> Result<Vec<u8>> {
        let mut piece = Vec::new();
        loop {
            let wanted = REPORT_EVERY.min(self.piece_bytes - piece.len());
            let more = body.take(wanted).await?;
            if more.is_empty() {
                return Ok(piece);
            }
            piece.extend(more);
            (self.report)(done + piece.len() as u64, total);
        }
    }

    async fn check(&self, file: ModelFile) -> Result<ModelFile> {
        let bytes = self.pieces.bytes().await?;
        let read = async |end| Header::read(&self.pieces.read(0..end).await?);
        let header = whole_header(bytes, read).await?;
        Ok(ModelFile {
            traits: Some(header.check(bytes)?),
            licence: file.licence.or(header.licence),
            bytes,
            ..file
        })
    }
}
