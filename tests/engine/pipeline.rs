//! The search pipeline, over a real library and simulated other parts.

use crate::{support::*, world::harbour};
use futures::executor::block_on;
use limpid::{
    base::{
        finding::{Code, Result},
        phrase::Phrase,
    },
    library::{Knowledge, Library},
    remote::{Fields, RemoteIndex},
    search::{Mode, SearchRequest, SearchResults, Weights, vectors::QueryVector},
    workspace::{
        Workspace,
        search::{Backends, Index, Pipeline, SearchSettings},
    },
};
use std::{cell::Cell, rc::Rc};

struct Parts {
    settings: SearchSettings,
    library: Library,
    remote: Rc<Library>,
    has_vectors: bool,
    embedded: Cell<usize>,
    refine: fn(&mut SearchResults) -> Result<()>,
}

fn parts() -> Parts {
    Parts {
        settings: SearchSettings::default(),
        library: harbour(),
        remote: Rc::new(library_of_texts(&["far ferry"])),
        has_vectors: false,
        embedded: Cell::new(0),
        refine: |_| Ok(()),
    }
}

impl Backends for Parts {
    fn settings(&self) -> SearchSettings {
        self.settings
    }

    fn library(&self) -> &impl Knowledge {
        &self.library
    }

    fn library_has_vectors(&self) -> bool {
        self.has_vectors
    }

    async fn remote(&self) -> Result<Rc<dyn Knowledge>> {
        Ok(self.remote.clone())
    }

    async fn embed(&self, _: &str) -> Result<Option<QueryVector>> {
        self.embedded.set(self.embedded.get() + 1);
        Err(Code::Unreachable.because(Phrase::verbatim("No embedder")))
    }

    async fn refine(&self, _: &SearchRequest, results: &mut SearchResults) -> Result<()> {
        (self.refine)(results)
    }
}

fn found(parts: Parts, query: &str) -> SearchResults {
    block_on(Pipeline(parts).search(SearchRequest::new(query))).unwrap()
}

#[test]
fn a_request_gets_the_workspaces_weights() {
    let weights = Weights {
        keyword: 0.2,
        semantic: 3.0,
    };
    let mut request = SearchRequest::new("ferry");
    let pipeline = Pipeline(Parts {
        settings: SearchSettings {
            weights,
            ..SearchSettings::default()
        },
        ..parts()
    });
    assert_eq!(block_on(pipeline.complete(&mut request)), None);
    assert_eq!(request.weights, weights);
}

#[test]
fn a_query_is_embedded_only_where_its_vector_can_be_used() {
    let remote = |has_vectors| Index::Remote { has_vectors };
    for (index, has_vectors, mode, query, times) in [
        (Index::Library, true, None, "ferry", 1),
        (Index::Library, false, None, "ferry", 0),
        (Index::Library, true, Some(Mode::Keyword), "ferry", 0),
        (Index::Library, true, None, " ", 0),
        (remote(true), false, None, "ferry", 1),
        (remote(false), true, None, "ferry", 0),
    ] {
        let pipeline = Pipeline(Parts {
            settings: SearchSettings {
                index,
                mode,
                ..SearchSettings::default()
            },
            has_vectors,
            ..parts()
        });
        block_on(pipeline.search(SearchRequest::new(query))).unwrap();
        assert_eq!(
            pipeline.0.embedded.get(),
            times,
            "{index:?} {mode:?} {query:?}"
        );
    }
}

#[test]
fn a_stage_that_fails_leaves_the_hits_and_says_why() {
    let refine = |_: &mut _| Err(Code::WorkerFailed.because(Phrase::verbatim("No later stage")));
    let results = found(
        Parts {
            has_vectors: true,
            refine,
            ..parts()
        },
        "ferry",
    );
    assert_eq!(ids(&results), ["ferry"]);
    assert_eq!(
        results
            .findings
            .iter()
            .map(|finding| finding.code)
            .collect::<Vec<_>>(),
        [Code::Unreachable, Code::WorkerFailed]
    );
}

#[test]
fn a_later_stage_can_reorder_the_hits() {
    let refine = |results: &mut SearchResults| {
        results.hits.reverse();
        Ok(())
    };
    assert_eq!(ids(&found(parts(), "ferry noon bus")), ["ferry", "bus"]);
    assert_eq!(
        ids(&found(Parts { refine, ..parts() }, "ferry noon bus")),
        ["bus", "ferry"]
    );
}

#[test]
fn a_remote_index_is_searched_and_read_only_while_it_is_on() {
    let mut workspace = Workspace::new(String::new(), String::new());
    let index = RemoteIndex {
        fields: Fields {
            vector: Some("v".into()),
            ..Fields::default()
        },
        ..RemoteIndex::default()
    };
    workspace
        .edit_toolbox(|toolbox| toolbox.use_remote_index(Some(index)))
        .unwrap();
    let settings = workspace.search_settings();
    assert_eq!(settings.index, Index::Remote { has_vectors: true });
    assert_eq!(
        ids(&found(
            Parts {
                settings,
                ..parts()
            },
            "ferry"
        )),
        ["far ferry"]
    );
    assert!(
        block_on(
            Pipeline(Parts {
                settings,
                ..parts()
            })
            .passages("bus".into(), 0..1)
        )
        .is_err()
    );

    workspace
        .edit_toolbox(|toolbox| toolbox.use_remote_index(None))
        .unwrap();
    assert_eq!(
        ids(&found(
            Parts {
                settings: workspace.search_settings(),
                ..parts()
            },
            "ferry"
        )),
        ["ferry"]
    );
}
