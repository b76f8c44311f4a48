//! Reads a folder of documents on every core, in an order that does not depend on the file system.

use crate::{
    config::{self, Config},
    output::{Output, at, failure},
    pages,
    pdf::PdfReader,
    remarks::Remarks,
};
use limpid::{
    base::{
        finding::{Code, Finding, Result},
        limits,
        phrase::quoted,
    },
    ingest::{
        Choices, Document,
        convert::{Converted, Selection, convert_for},
        is_clutter,
    },
    library::{Chunked, PartId, pack},
    publish::{
        layout::FILE_LIST,
        links::{self, PageUrls},
        sift::{self, Skip},
    },
};
use rayon::prelude::*;
use std::{
    collections::{BTreeMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

pub struct FolderReader<'a> {
    pub config: &'a Config,
    pub selection: &'a Selection<'a>,
    /// Where the folder's pages are served, if the owner has said so.
    pub base_url: Option<&'a str>,
    /// Where built pages are taken to be otherwise.
    pub presumed_base: Option<&'a str>,
    pub page_urls: PageUrls,
    pub locale: &'a str,
    pub pdfs: &'a PdfReader,
    /// The output folder, in its canonical form.
    pub site: Option<PathBuf>,
}

#[derive(Default)]
pub struct Contents {
    pub documents: Vec<Chunked>,
    /// The PDFs by path, so that a site can show their pages.
    pub originals: BTreeMap<String, Vec<u8>>,
    pub remarks: Remarks,
}

/// What one file gave.
#[derive(Default)]
struct Read<'a> {
    documents: Vec<Document>,
    originals: Vec<(String, Vec<u8>)>,
    remarks: Remarks,
    /// For a web page, whether it says what to index in it.
    has_body: Option<bool>,
    selectors: Vec<&'a str>,
}

impl<'a> FolderReader<'a> {
    pub fn read(&self, source: &Path, output: Output) -> Result<Contents> {
        let mut files = BTreeMap::new();
        let mut remarks = Remarks::default();
        if source.is_file() {
            files.insert(
                source
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into_owned(),
                source.to_owned(),
            );
        } else {
            self.list(source, "", &mut Vec::new(), &mut files, &mut remarks)?;
        }
        let is_built = files.keys().any(|path| is_index(path));
        let (files, progress) = (
            Vec::from_iter(&files),
            output.progress("Reading", files.len() as u64),
        );
        let read_one = |&(path, file): &(&String, &PathBuf)| {
            let mut read = Read::default();
            self.take(path, is_built, || bytes_of(file), &mut read);
            progress.inc(1);
            read
        };
        let all: Vec<_> = files.par_iter().map(read_one).collect();
        let selectors: HashSet<_> = all.iter().flat_map(|read| read.selectors.clone()).collect();
        // As with Pagefind, once any page says what to index, one that does not is left out.
        let needs_body =
            self.config.has_include() || all.iter().any(|read| read.has_body == Some(true));
        let mut documents = Vec::new();
        let mut originals = BTreeMap::new();
        for ((path, _), mut read) in files.into_iter().zip(all) {
            if needs_body && read.has_body == Some(false) {
                remarks.skipped.push((path.clone(), Skip::NotSelected));
            } else {
                documents.append(&mut read.documents);
                originals.extend(read.originals);
                remarks.append(read.remarks);
            }
        }
        drop_repeated_indexes(&mut documents, &mut remarks);
        pages::apply(&self.config.pages, &mut documents);
        remarks.warnings.extend(
            self.unused(&selectors)
                .map(|warning| (config::FILE.to_owned(), warning)),
        );
        Ok(Contents {
            documents: documents.into_par_iter().map(Chunked::new).collect(),
            originals,
            remarks,
        })
    }

    /// A warning for each glob and selector that has matched nothing.
    fn unused(&self, matching: &HashSet<&str>) -> impl Iterator<Item = Finding> {
        let of_pages = self.config.pages.iter().map(|rule| &rule.pattern);
        let globs = self
            .config
            .exclude
            .iter()
            .chain(of_pages)
            .filter_map(pages::Pattern::unused);
        let selectors = self
            .selection
            .written()
            .filter(|selector| !matching.contains(selector));
        globs.chain(selectors.map(|selector| {
            let cause = format!("The selector “{selector}” matches nothing in any page.");
            failure(
                Code::InvalidInput,
                cause,
                "Compare it with the built HTML, before any script runs.",
            )
        }))
    }

    /// `above` holds the folders on the way here, since a link may lead back to one.
    fn list(
        &self,
        folder: &Path,
        prefix: &str,
        above: &mut Vec<PathBuf>,
        files: &mut BTreeMap<String, PathBuf>,
        remarks: &mut Remarks,
    ) -> Result<()> {
        let real = folder.canonicalize().map_err(at(folder))?;
        if above.contains(&real)
            || self.site.as_ref() == Some(&real)
            || (!above.is_empty() && real.join(FILE_LIST).exists())
        {
            return Ok(());
        }
        let entries = fs::read_dir(folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<PathBuf> = entries.map_err(at(folder))?;
        entries.sort();
        above.push(real);
        for entry in entries {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            let path = format!("{prefix}{name}");
            // Each is asked, so that each knows whether it matches anything.
            let excluding = self
                .config
                .exclude
                .iter()
                .filter(|pattern| pattern.matches(&path));
            let is_excluded = excluding.count() > 0;
            if name.starts_with('.') || name == "node_modules" || is_clutter(&name) || is_excluded {
                continue;
            }
            if !entry.is_dir() {
                files.insert(path, entry);
            } else if let Err(refusal) =
                self.list(&entry, &format!("{path}/"), above, files, remarks)
            {
                remarks.refused.push((path, refusal));
            }
        }
        above.pop();
        Ok(())
    }

    fn take(
        &self,
        path: &str,
        is_built: bool,
        bytes: impl FnOnce() -> Result<Vec<u8>>,
        read: &mut Read<'a>,
    ) {
        let outcome = match sift::by_name(path, is_built) {
            Some(skip) => Ok(Some(skip)),
            None => bytes().and_then(|bytes| self.convert(path, &bytes, read)),
        };
        match outcome.or_else(|refusal| sift::by_refusal(&refusal).map(Some).ok_or(refusal)) {
            Ok(skip) => read
                .remarks
                .skipped
                .extend(skip.map(|skip| (path.to_owned(), skip))),
            Err(refusal) => read.remarks.refused.push((path.to_owned(), refusal)),
        }
    }

    fn convert(&self, path: &str, bytes: &[u8], read: &mut Read<'a>) -> Result<Option<Skip>> {
        if let Some(skip) = sift::by_content(path, bytes) {
            return Ok(Some(skip));
        }
        if is_pack(Path::new(path)) {
            return Err(failure(
                Code::InvalidInput,
                "It is a pack.",
                "Name it in the place of the folder.",
            ));
        }
        let mut converted = if is_page(path) && bytes.contains(&b'<') {
            let page = self.selection.read(self.locale, path, bytes)?;
            read.has_body = Some(page.has_body);
            read.selectors.extend(page.matching);
            match page.converted {
                Some(converted) => converted?,
                None => return Ok(Some(Skip::NotSelected)),
            }
        } else {
            convert_for(self.locale, path, bytes, &Choices::default())?
        };
        if let Converted::Documents { columns, .. } = &converted
            && let Some(choices) = self.choices(columns)?
        {
            converted = convert_for(self.locale, path, bytes, &choices)?;
        }
        if matches!(converted, Converted::Pdf) {
            converted = self.pdfs.read(path, bytes)?;
            read.originals.push((path.to_owned(), bytes.to_vec()));
        }
        match converted {
            Converted::Pdf => {}
            Converted::Archive(archive) => {
                let unlinked = FolderReader {
                    base_url: None,
                    presumed_base: None,
                    site: None,
                    ..*self
                };
                for entry in archive {
                    unlinked.take(&entry.path, false, || entry.bytes, read);
                }
                read.has_body = None;
            }
            Converted::Documents {
                documents,
                warnings,
                ..
            } => {
                read.documents.extend(
                    documents
                        .into_iter()
                        .map(|document| self.linked(path, document)),
                );
                read.remarks.warnings.extend(
                    warnings
                        .into_iter()
                        .map(|warning| (path.to_owned(), warning)),
                );
            }
        }
        Ok(None)
    }

    /// How the declared fields apply to a file of records with these columns.
    fn choices(&self, columns: &[String]) -> Result<Option<Choices>> {
        let fields = &self.config.fields;
        if columns.is_empty() || fields.is_empty() {
            return Ok(None);
        }
        let is_searchable = |column: &String| {
            fields
                .iter()
                .any(|field| field.searchable && field.name == *column)
        };
        if !columns.iter().any(is_searchable) {
            let cause = format!(
                "None of its fields is declared searchable. They are {}.",
                quoted(columns)
            );
            return Err(failure(
                Code::FieldMismatch,
                cause,
                "Declare one of them in limpid.toml, or exclude the file.",
            ));
        }
        let key = fields
            .iter()
            .find(|field| field.key && columns.contains(&field.name))
            .map(|field| field.name.clone());
        Ok(Some(Choices {
            key,
            stored_only: columns
                .iter()
                .filter(|column| !is_searchable(column))
                .cloned()
                .collect(),
        }))
    }

    fn linked(&self, path: &str, mut document: Document) -> Document {
        let Some(base) = self
            .base_url
            .or(self.presumed_base.filter(|_| is_page(path)))
        else {
            return document;
        };
        if document.url.is_none() {
            document.url = Some(links::page_url(base, path, &document, self.page_urls));
        }
        // Positions in the text would no longer hold.
        if links::is_markdown(path) && document.unsearchable.is_empty() && document.pages.is_empty()
        {
            document.text = links::with_anchors(&document.text);
        }
        document
    }
}

pub fn is_pack(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case(pack::EXTENSION))
}

fn is_page(path: &str) -> bool {
    [".html", ".htm", ".xhtml"]
        .iter()
        .any(|end| path.to_lowercase().ends_with(end))
}

fn is_index(path: &str) -> bool {
    path.rsplit('/').next() == Some("index.html")
}

fn bytes_of(file: &Path) -> Result<Vec<u8>> {
    match fs::metadata(file).map_err(at(file))? {
        // Reading a pipe would wait for ever.
        about if !about.is_file() => Err(failure(
            Code::Unreadable,
            "It is not an ordinary file.",
            "Exclude it in limpid.toml.",
        )),
        about if about.len() > limits::FILE_BYTES as u64 => Err(limits::file_too_large()),
        _ => fs::read(file).map_err(at(file)),
    }
}

/// mdBook writes a book's first chapter a second time, as its index.
fn drop_repeated_indexes(documents: &mut Vec<Document>, remarks: &mut Remarks) {
    let text_of = |page: &Document| PartId::of(page.text.as_bytes());
    let chapters = documents
        .iter()
        .filter(|page| page.id.ends_with(".html") && !is_index(&page.id));
    let texts: HashSet<_> = chapters.map(text_of).collect();
    let repeats = documents.extract_if(.., |page| {
        is_index(&page.id) && texts.contains(&text_of(page))
    });
    remarks
        .skipped
        .extend(repeats.map(|page| (page.id, Skip::Duplicate)));
}
