//! Every Rust path of the first release must go on resolving. Add to this list; never take from it.
#![allow(unused_imports)]

mod everywhere {
    use limpid::agent::memory::{LeftOut as _, size as _, tokens as _};
    use limpid::agent::policy::{Effect as _, interrupted as _, next as _};
    use limpid::agent::request::{at_step as _, left_out as _};
    use limpid::agent::{
        DEFAULT_INSTRUCTIONS as _, DEFAULT_MAX_STEPS as _, DEFAULT_TOKEN_BUDGET as _, Driver as _,
        Observer as _, check_schema as _,
    };
    use limpid::clock::{Clock as _, LocalTime as _, unless as _, within as _};
    use limpid::embed::convert::{Source as _, convert as _};
    use limpid::embed::endpoint::{RemoteEmbedder as _, embedder_of as _};
    use limpid::embed::prune::{applies_to as _, to_english_and_chinese as _};
    use limpid::embed::{
        LocalModel as _, MODEL_FILE as _, ModelInfo as _, ModelPart as _, Shape as _,
    };
    use limpid::finding::{Code as _, Finding as _, Result as _};
    use limpid::http::encode::{
        base64 as _, header_value as _, percent as _, percent_except as _, query as _,
    };
    use limpid::http::{
        Failure as _, Fetched as _, Method as _, Net as _, NetworkError as _, Request as _,
        Response as _, Retry as _, Secrets as _, Transport as _, Trouble as _, check_header as _,
        check_key as _, message_in as _, origin_of as _,
    };
    use limpid::ingest::chunk::{Chunk as _, chunk as _, size as _};
    use limpid::ingest::convert::pdf::document as _;
    use limpid::ingest::convert::{
        Archive as _, Choices as _, Converted as _, Entry as _, convert as _, is_clutter as _,
    };
    use limpid::ingest::record::{
        Field as _, SHORT_VALUE as _, default_fields as _, key_of as _, redeclare as _,
        to_document as _,
    };
    use limpid::ingest::sentences::sentences as _;
    use limpid::ingest::text::{file_stem as _, from_plain_file as _, to_document as _};
    use limpid::ingest::{
        Choices as _, Details as _, Document as _, Format as _, Span as _, is_clutter as _,
        markdown_options as _,
    };
    use limpid::json::{parse as _, plain as _, pretty as _, write as _};
    use limpid::lesson::{Goal as _, Lesson as _, Start as _};
    use limpid::library::{
        Chunked as _, Contents as _, DocumentInfo as _, FileImport as _, Folder as _, Heading as _,
        ImportStatus as _, Imported as _, Library as _, Listing as _, Manifest as _,
        NewVectors as _, Outline as _, PartId as _, Portable as _, Publication as _, Removed as _,
        Source as _, Standing as _, Stats as _, Unembedded as _,
    };
    use limpid::limits::{
        ARCHIVE_BYTES as _, FILE_BYTES as _, FILE_CELLS as _, FILE_ELEMENTS as _,
        LESSON_BYTES as _, MEGABYTE as _, NESTING as _, PACK_BYTES as _, QUERY_CHARS as _,
        REPLY_BYTES as _, TOOL_RESULT_BYTES as _, WORKSPACE_PASSAGES as _, check_query as _,
        file_too_large as _,
    };
    use limpid::llm::builtin::reply as _;
    use limpid::llm::chat::{ROUTE as _, ReplyReader as _, body as _};
    use limpid::llm::check::{
        AddressSpace as _, Outcome as _, Page as _, Permission as _, Stage as _, run as _,
        why_unreachable as _,
    };
    use limpid::llm::providers::{PROVIDERS as _, Provider as _};
    use limpid::llm::sse::EventReader as _;
    use limpid::llm::{
        Api as _, Client as _, Endpoint as _, Model as _, RemoteModel as _, ReplyReader as _,
        origin_of as _, route_and_body as _,
    };
    use limpid::mcp::demo::{Campus as _, URL as _, server as _};
    use limpid::mcp::{Connection as _, Server as _, Spawn as _, connect as _};
    use limpid::message::{
        Approval as _, Call as _, Delta as _, Message as _, ModelRequest as _, Reply as _,
        ToolSpec as _, Usage as _,
    };
    use limpid::pack::{
        EXTENSION as _, MANIFEST_FILE as _, PARTS_FOLDER as _, Pack as _, PackManifest as _,
    };
    use limpid::phrase::{Catalog as _, Phrase as _, quoted as _, shortened as _};
    use limpid::publish::layout::{
        FILE_LIST as _, Files as _, PACK as _, PAGE as _, is_inside as _, site as _, zipped as _,
    };
    use limpid::publish::links::{
        PageUrls as _, is_markdown as _, page_url as _, with_anchors as _,
    };
    use limpid::publish::results::{Link as _, Results as _};
    use limpid::publish::sift::{Skip as _, by_content as _, by_name as _, by_refusal as _};
    use limpid::questions::{
        Change as _, Outcome as _, Question as _, QuestionSet as _, Summary as _, Target as _,
    };
    use limpid::remote::{
        Fields as _, Kind as _, Probe as _, Rejected as _, Remote as _, RemoteIndex as _,
    };
    use limpid::script::Script as _;
    use limpid::search::analyzer::{
        Folded as _, Kind as _, Language as _, Token as _, VERSION as _, fold_han as _,
        is_stemmed as _, term as _, tokenize as _,
    };
    use limpid::search::indexer::{Indexed as _, Indexer as _};
    use limpid::search::key::{
        Space as _, for_field_value as _, for_spelling as _, for_token as _, term_of as _,
    };
    use limpid::search::marks::{Match as _, marks as _, matches as _};
    use limpid::search::query::{
        Query as _, QuotedPhrase as _, Term as _, keys_of as _, words as _,
    };
    use limpid::search::score::{
        HEADING_WEIGHT as _, best as _, bm25 as _, idf as _, keyword_part as _, length_norm as _,
        semantic_part as _,
    };
    use limpid::search::shard::{
        Entry as _, Shard as _, read_postings as _, write as _, write_posting as _,
    };
    use limpid::search::snippet::snippet as _;
    use limpid::search::spelling::slips as _;
    use limpid::search::token_table::TokenTable as _;
    use limpid::search::vectors::{
        Embedder as _, MOST_DIMENSIONS as _, Probe as _, QueryVector as _, fingerprint_of as _,
        row_bytes as _, write_row as _,
    };
    use limpid::search::{
        Explanation as _, Filter as _, Found as _, Hit as _, Mode as _, Passage as _,
        SearchRequest as _, TermCount as _, TermShare as _, Weights as _,
    };
    use limpid::simd::plain::{dots as _, tile as _};
    use limpid::simd::{
        ActivationPairs as _, COLUMNS as _, ROWS as _, VECTOR_STEP as _, WeightPairs as _,
        dots as _, tile as _,
    };
    use limpid::store::{Bytes as _, Commit as _, Host as _, MemoryStore as _, Store as _};
    use limpid::toolbox::{Switched as _, Toolbox as _};
    use limpid::tools::builtin::arithmetic::evaluate as _;
    use limpid::tools::builtin::{
        CALCULATE as _, CURRENT_TIME as _, Knowledge as _, LIST_DOCUMENTS as _,
        PASSAGES_PER_SEARCH as _, READ_PASSAGE as _, SEARCH_KNOWLEDGE as _, all as _,
    };
    use limpid::tools::custom::{
        Backing as _, CustomTool as _, Field as _, Http as _, Kind as _, Parameter as _,
        Problem as _, Secret as _, Table as _,
    };
    use limpid::tools::lint::{Lint as _, lint as _};
    use limpid::tools::notes::{Note as _, Notes as _, RECALL as _, REMEMBER as _, tools as _};
    use limpid::tools::schema::{complete as _, drop_unwanted_nulls as _, of as _, problems as _};
    use limpid::tools::web::{
        PageReader as _, READ_PAGE as _, Reader as _, SearchProvider as _, WEB_SEARCH as _,
        WebPage as _, WebSettings as _, tools as _,
    };
    use limpid::tools::{
        Lint as _, Performed as _, Tool as _, ToolResult as _, ToolStatus as _, check_call as _,
        lint as _, unknown_tool as _,
    };
    use limpid::trace::citations::{events as _, find as _, next_number as _, numbers_in as _};
    use limpid::trace::{
        CallState as _, Checked as _, Cited as _, Diagnosis as _, Ending as _, Event as _,
        Finished as _, Layer as _, Link as _, LinkState as _, Logged as _, Plan as _,
        PlanItem as _, Progress as _, Purpose as _, Reading as _, Remedy as _, Replay as _,
        Run as _, Setup as _, Step as _, Strategy as _, Support as _, Task as _, Verdict as _,
        to_markdown as _,
    };
    use limpid::workspace::{
        Conversation as _, History as _, MOST_STEPS as _, Records as _, Settings as _,
        Suggestion as _, Workspace as _, library_prefix as _,
    };
}

#[cfg(not(target_arch = "wasm32"))]
mod native {
    use limpid::embed::threads::{embed_library as _, on_all_cores as _};
}

#[cfg(target_arch = "wasm32")]
mod browser {
    use limpid::web::convert_service::{Call as _, Outcome as _};
    use limpid::web::embed_service::{Call as _, ModelFolder as _};
    use limpid::web::inquiry_service::{Inquiry as _, answer as _};
    use limpid::web::js::{
        blob_of as _, bytes_of as _, get as _, invalid as _, invoke as _, message_of as _,
        normalize as _, read as _, set as _, stringify as _, to_js as _,
    };
    use limpid::web::lazy::{Lazy as _, NotLoaded as _};
    use limpid::web::library_service::later::answer as _;
    use limpid::web::library_service::{
        Call as _, Inspected as _, Later as _, Request as _, Service as _, read_pack as _,
    };
    use limpid::web::serve::{Answer as _, serve as _};
    use limpid::web::worker::Worker as _;
    use limpid::web::{
        BrowserClock as _, Database as _, Fetch as _, StaticHost as _, download as _,
        next_task as _, sleep as _,
    };
}

#[test]
fn a_program_of_the_first_release_still_runs() {
    use limpid::{
        finding::Code,
        llm,
        message::{Message, ModelRequest},
        tools,
        trace::Verdict,
    };

    let request = ModelRequest {
        messages: vec![Message::User("Hello".into())],
        ..ModelRequest::default()
    };
    assert!(llm::builtin::reply(&request).text.contains("simulated"));
    assert_eq!(limpid::json::write(&Verdict::Allow), r#""allow""#);

    let parameters = serde_json::json!({"type": "object", "additionalProperties": false});
    let spec = limpid::message::ToolSpec {
        name: "get_tides".into(),
        description: "Gives the tides.".into(),
        parameters,
        approval: Default::default(),
    };
    let lints = tools::lint(
        &[spec],
        "",
        "https://generativelanguage.googleapis.com/v1beta/openai",
    );
    assert_eq!(lints[0].finding.code, Code::ToolsUnsupported);
}
