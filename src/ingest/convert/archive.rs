//! ZIP files: archives of documents, and the packages that Office files are.

use super::{encoding, is_clutter, refusal, tree::Node};
use crate::{
    base::{
        finding::{Code, Finding, Result},
        limits::{self, ARCHIVE_BYTES, FILE_BYTES, MEGABYTE},
    },
    ingest::text::no_text,
};
use foldhash::HashSet;
use std::{
    borrow::Cow,
    fmt,
    io::{self, Cursor, Read},
};
use zip::{ZipArchive, result::ZipError};

pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

#[derive(PartialEq)]
pub enum Kind {
    Word,
    Slides,
    Workbook,
    OpenDocument,
    Book,
    OtherDocument,
    Files,
}

pub struct Package<'a>(ZipArchive<Cursor<Cow<'a, [u8]>>>);

impl<'a> Package<'a> {
    /// Opens a ZIP that is sure to expand to no more than the limit.
    pub fn open(bytes: Cow<'a, [u8]>) -> Result<Self> {
        let mut package = Self::unchecked(bytes)?;
        let zip = &mut package.0;
        let sizes: Vec<_> = (0..zip.len())
            .map(|index| zip.by_index_raw(index).map_or(0, |file| file.size()))
            .collect();
        if sizes
            .iter()
            .fold(0, |total, &size| size.saturating_add(total))
            > ARCHIVE_BYTES as u64
        {
            return Err(Code::LimitExceeded
                .because(phrase!(
                    "It expands to more than the limit of {limit} MB.",
                    limit = ARCHIVE_BYTES / MEGABYTE
                ))
                .fix(phrase!("Split it into smaller files.")));
        }
        // The declared sizes may be false. Entries that fail in other ways are reported when they are read.
        for (index, size) in sizes.into_iter().enumerate() {
            let Ok(file) = zip.by_index(index) else {
                continue;
            };
            let is_larger = match io::copy(&mut file.take(size + 1), &mut io::sink()) {
                Ok(actual) => actual > size,
                Err(error) => error.to_string().contains("larger than its declared"),
            };
            if is_larger {
                return Err(Code::LimitExceeded
                    .because(phrase!("It expands to more than its own headers declare."))
                    .fix(phrase!(
                        "If you trust it, unpack it and add the files inside."
                    )));
            }
        }
        Ok(package)
    }

    fn unchecked(bytes: Cow<'a, [u8]>) -> Result<Self> {
        ZipArchive::new(Cursor::new(bytes))
            .map(Self)
            .map_err(refusal::damaged)
    }

    pub fn kind(&self) -> Kind {
        let has = |name| self.0.index_for_name(name).is_some();
        match () {
            _ if has("word/document.xml") || has("word/document2.xml") => Kind::Word,
            _ if has("ppt/presentation.xml") => Kind::Slides,
            _ if has("xl/workbook.xml") => Kind::Workbook,
            _ if has("content.xml") && (has("mimetype") || has("META-INF/manifest.xml")) => {
                Kind::OpenDocument
            }
            _ if has("META-INF/container.xml") => Kind::Book,
            _ if has("[Content_Types].xml") || has("mimetype") || has("Index/Document.iwa") => {
                Kind::OtherDocument
            }
            _ => Kind::Files,
        }
    }

    /// An XML part, or an empty element if there is no such part.
    pub fn part(&mut self, name: &str) -> Result<Node> {
        Node::from_xml(&encoding_rs::UTF_8.decode(&self.bytes(name)?).0)
    }

    /// Empty if there is no such part.
    pub fn bytes(&mut self, name: &str) -> Result<Vec<u8>> {
        self.0
            .index_for_name(name)
            .map_or(Ok(Vec::new()), |index| self.read(index))
    }

    fn read(&mut self, index: usize) -> Result<Vec<u8>> {
        if self
            .0
            .by_index_raw(index)
            .is_ok_and(|file| file.encrypted())
        {
            return Err(refusal::encrypted());
        }
        let file = self.0.by_index(index).map_err(|error| match error {
            ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
                Code::Unreadable
                    .because(phrase!(
                        "It is compressed by a method that Limpid does not read."
                    ))
                    .fix(phrase!("Unpack it and add the files inside."))
            }
            error => refusal::damaged(error),
        })?;
        let size = file.size();
        if size > FILE_BYTES as u64 {
            return Err(limits::file_too_large());
        }
        let mut bytes = Vec::new();
        file.take(size + 1)
            .read_to_end(&mut bytes)
            .map_err(refusal::damaged)?;
        Ok(bytes)
    }
}

/// The name of the part that `path` leads to from the part `from`.
pub fn resolved(from: &str, path: &str) -> String {
    let folder = from
        .rsplit_once('/')
        .filter(|_| !path.starts_with('/'))
        .map_or("", |(folder, _)| folder);
    let mut steps = Vec::new();
    for step in folder.split('/').chain(path.split('/')) {
        match step {
            ".." => _ = steps.pop(),
            "" | "." => {}
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

/// The files in a ZIP, each unpacked only when it is asked for.
pub struct Archive {
    package: Package<'static>,
    entries: std::vec::IntoIter<(usize, String)>,
}

#[derive(Debug)]
pub struct Entry {
    /// The archive's path, a slash and the path inside it.
    pub path: String,
    /// Never another archive.
    pub bytes: Result<Vec<u8>>,
}

impl Archive {
    pub(super) fn new(path: &str, bytes: &[u8], locale: &str) -> Result<Self> {
        let package = Package::unchecked(bytes.to_vec().into())?;
        let mut names = Vec::new();
        for index in 0..package.0.len() {
            names.push(
                package
                    .0
                    .by_index_data(index)
                    .map_err(refusal::damaged)?
                    .name_raw()
                    .to_vec(),
            );
        }
        // Windows writes names in the system's encoding. Together they say more about it than one does.
        let legacy: Vec<&[u8]> = names
            .iter()
            .filter(|name| str::from_utf8(name).is_err())
            .map(Vec::as_slice)
            .collect();
        let encoding = encoding::guess(&legacy.join(&b'\n'), locale);
        let mut entries = Vec::new();
        let mut taken = HashSet::default();
        for (index, name) in names.iter().enumerate() {
            let name = str::from_utf8(name)
                .map_or_else(|_| encoding.decode_without_bom_handling(name).0, Cow::from);
            if name.ends_with(['/', '\\']) || is_clutter(&name) {
                continue;
            }
            let parts = name
                .split(['/', '\\'])
                .filter(|part| !matches!(*part, "" | "." | ".."));
            let mut inner = parts.collect::<Vec<_>>().join("/");
            while !taken.insert(inner.clone()) {
                inner = format!("{index}/{inner}");
            }
            entries.push((index, format!("{path}/{inner}")));
        }
        if entries.is_empty() {
            return Err(no_text());
        }
        Ok(Self {
            package,
            entries: entries.into_iter(),
        })
    }
}

fn nested() -> Finding {
    Code::Unreadable
        .because(phrase!(
            "It is a ZIP inside a ZIP, which Limpid does not open."
        ))
        .fix(phrase!("Unpack the outer ZIP and add this one by itself."))
}

impl Iterator for Archive {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        let (index, path) = self.entries.next()?;
        let is_archive = |bytes: &[u8]| {
            is_zip(bytes)
                && Package::unchecked(bytes.into()).is_ok_and(|zip| zip.kind() == Kind::Files)
        };
        let bytes = self.package.read(index).and_then(|bytes| {
            if is_archive(&bytes) {
                Err(nested())
            } else {
                Ok(bytes)
            }
        });
        Some(Entry { path, bytes })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.entries.size_hint()
    }
}

impl ExactSizeIterator for Archive {}

impl fmt::Debug for Archive {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Archive of {} files", self.len())
    }
}
