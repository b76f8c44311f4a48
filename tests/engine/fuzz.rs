//! Damaged input for each parser that we wrote. Whatever comes in, the answer is a value or a finding.

use crate::support::*;
use futures::executor::block_on;
use limpid::{
    base::{
        finding::{Code, Result},
        json,
        store::MemoryStore,
    },
    ingest::{Format, chunk::chunk, text::to_document},
    library::{Library, NewVectors, PartId, pack::Pack},
    llm::{Api, Endpoint, ReplyReader},
    search::{
        SearchRequest,
        snippet::snippet,
        vectors::{Embedder, QueryVector},
    },
    tools::builtin::arithmetic::evaluate,
};
use proptest::{prelude::*, sample::Index};
use serde_json::{Value, json};
use std::{fs, rc::Rc};

type Edit = (Index, u8, u8);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let byte = prop_oneof![
        any::<u8>(),
        prop::sample::select(b"\0\x01\x7f\xff\n\"{}[]:,09-\\".to_vec())
    ];
    prop::collection::vec((any::<Index>(), byte, 0..8_u8), 1..5)
}

fn damaged(bytes: &[u8], edits: &[Edit]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for (at, byte, kind) in edits {
        let at = at.index(bytes.len() + 1);
        let end = bytes.len().min(at + 1 + usize::from(*byte) / 8);
        match kind {
            0 => drop(bytes.drain(at..end)),
            1 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
            2 => bytes.insert(at, *byte),
            _ => bytes.get_mut(at).into_iter().for_each(|old| *old = *byte),
        }
    }
    bytes
}

fn files_in(folder: &str, extension: &str) -> Vec<String> {
    let mut paths: Vec<_> = fs::read_dir(in_project(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths
        .iter()
        .filter(|path| path.extension().is_some_and(|own| own == extension))
        .map(|path| fs::read_to_string(path).unwrap())
        .collect()
}

fn small_library() -> Library {
    let library = library_of_records(
        json!([{"id": "a", "title": "Ferry", "text": "# Times\n\nIt sails at noon. 电池 ERR-21", "deck": 2}, {"id": "b", "text": "Tram"}]),
    );
    let passages = block_on(library.unembedded("e", 9)).unwrap();
    let embedder = Embedder {
        id: "e".into(),
        name: "e".into(),
        multilingual: true,
    };
    block_on(library.add_vectors(
        &embedder,
        &NewVectors::of(&passages, &[vec![vec![1.0, 2.0]], vec![vec![2.0, 1.0]]]),
    ))
    .unwrap();
    library
}

fn small_pack() -> Pack {
    Pack {
        workspace: json!({}),
        library: block_on(small_library().export(true)).unwrap(),
        history: Some(b"{}"[..].into()),
    }
}

fn read_pack(file: &[u8]) -> Result<Pack> {
    block_on(Pack::read(file.len() as u64, async |range| {
        Ok(file[range.start as usize..range.end as usize].into())
    }))
}

/// Does to a library all that the page would.
async fn use_library(library: &Library) -> Result<()> {
    for query in ["ferry 电池 err-21", "\"sails at\"", "tarm", "2"] {
        let vector = Some(QueryVector {
            embedder: "e".into(),
            values: vec![1.0, 1.0],
        });
        library
            .search(&SearchRequest {
                vector,
                prefix: true,
                ..SearchRequest::new(query)
            })
            .await?
            .hits
            .iter()
            .for_each(|hit| drop(snippet(hit)));
    }
    library.browse("", "", 10).await?;
    library.outline("a").await?;
    library.rename("a", "Boat").await?;
    library.declare_fields(&[]).await?;
    library.export(true).await.map(drop)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_stream_is_a_reply_or_a_failure(case: Index, edits in edits(), is_chat: bool) {
        let case: Value = json::parse(case.get(&files_in("tests/wire", "json"))).unwrap();
        let body: String = case["replies"][0]["chunks"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
        let responses = concat!(
            "data: {\"type\":\"response.output_item.added\",\"output_index\":0,\"item\":{\"type\":\"function_call\",\"call_id\":\"c\",\"name\":\"f\"}}\n\n",
            "data: {\"type\":\"response.function_call_arguments.delta\",\"output_index\":0,\"delta\":\"{}\"}\n\n",
            "data: {\"type\":\"response.output_text.delta\",\"delta\":\"好\"}\n\ndata: {\"type\":\"response.completed\",\"response\":{\"output\":[]}}\n\n",
        );
        let endpoint = Endpoint { api: if is_chat { Api::Chat } else { Api::Responses }, ..Endpoint::default() };
        let bytes = damaged(if is_chat { body.as_bytes() } else { responses.as_bytes() }, &edits);
        let read = |size: usize| {
            let mut reader = ReplyReader::new(&endpoint);
            bytes.chunks(size).for_each(|piece| drop(reader.feed(piece)));
            reader.finish()
        };
        prop_assert_eq!(read(7), read(usize::MAX));
    }

    #[test]
    fn any_change_to_a_pack_is_refused(edits in edits()) {
        let file = small_pack().into_file().unwrap().concat();
        let changed = damaged(&file, &edits);
        prop_assert_eq!(read_pack(&changed).is_ok(), changed == file);
    }

    /// Checksums stop accidents. This is a pack whose author made them fit.
    #[test]
    fn a_forged_pack_is_used_or_refused(part: Index, edits in edits()) {
        let mut library = small_pack().library;
        let mut manifest = json::write(&library.manifest);
        let ids: Vec<_> = library.parts.keys().copied().collect();
        let mut changed = ids.get(part.index(ids.len() + 1)).map(|id| (*id, damaged(&library.parts[id], &edits)));
        if changed.is_none() {
            manifest = String::from_utf8_lossy(&damaged(manifest.as_bytes(), &edits)).into_owned();
        }
        while let Some((old, bytes)) = changed.take() {
            let (new, name) = (PartId::of(&bytes).to_string(), old.to_string());
            library.parts.insert(PartId::of(&bytes), bytes.into());
            manifest = manifest.replace(&name, &new);
            changed = library.parts.iter().filter(|_| new != name).find_map(|(id, bytes)| {
                let at = bytes.windows(name.len()).position(|window| window == name.as_bytes())?;
                Some((*id, [&bytes[..at], new.as_bytes(), &bytes[at + name.len()..]].concat()))
            });
        }
        if let Ok(manifest) = json::parse(&manifest) {
            library.manifest = manifest;
            let opened = library_in(&Rc::<MemoryStore>::default());
            let refusal = block_on(async { opened.import(&library).await.and(use_library(&opened).await) }).err();
            prop_assert!(refusal.is_none_or(|refusal| matches!(refusal.code, Code::Damaged | Code::NotFound | Code::NewerVersion)));
        }
    }

    #[test]
    fn the_passages_of_a_damaged_document_join_into_it(sample: Index, edits in edits(), query in "[a-e\"电 -]{1,6}") {
        let text = String::from_utf8_lossy(&damaged(sample.get(&files_in("tests/documents", "md")).as_bytes(), &edits)).into_owned();
        let document = to_document("a.md", &text[..text.floor_char_boundary(5000)], Format::Markdown).unwrap();
        prop_assert_eq!(&chunk(&document).into_iter().map(|chunk| chunk.body).collect::<String>(), &document.text);
        let library = library_of([document]);
        for hit in block_on(library.search(&SearchRequest { prefix: true, ..SearchRequest::new(&query) })).unwrap().hits {
            prop_assert!(snippet(&hit).iter().map(|(piece, _)| piece.len()).sum::<usize>() < 300);
        }
    }

    #[test]
    fn a_snippet_of_any_text_is_short(text in "(\\PC|[ \n#|*`>-]|wine|红色| {0,60}|x{0,90}){1,40}") {
        for hit in search(&library_of_texts(&[&text]), "wine 红色").hits {
            prop_assert!(snippet(&hit).iter().map(|(piece, _)| piece.len()).sum::<usize>() < 300);
        }
    }

    #[test]
    fn the_calculator_gives_a_finite_number_or_a_cause(expression in "([0-9.e+*/%^(),= -]|\\PC|sqrt|round|max|pi|（|×){0,24}") {
        prop_assert!(evaluate(&expression).map_or_else(|cause| !cause.to_string().is_empty(), f64::is_finite));
    }
}

#[test]
fn an_undamaged_pack_passes_all_of_that() {
    let (pack, opened) = (
        read_pack(&small_pack().into_file().unwrap().concat()).unwrap(),
        library_in(&Rc::default()),
    );
    block_on(async {
        opened
            .import(&pack.library)
            .await
            .and(use_library(&opened).await)
    })
    .unwrap();
}
