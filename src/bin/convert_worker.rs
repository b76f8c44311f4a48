//! The worker that turns files into documents, and a pack into a zipped site.

use js_sys::Array;
use limpid::{
    base::json,
    browser::{
        StaticHost,
        convert_service::{Call, Outcome},
        js,
        library_service::read_pack,
        serve::{Answer, serve},
    },
    ingest::convert::{Converted, convert_for, pdf},
    publish::layout,
};
use wasm_bindgen::{JsCast, JsValue};

fn main() {
    serve(async |call, payload: JsValue| {
        Ok(match call {
            Call::Convert {
                path,
                url,
                choices,
                locale,
            } => answer(
                convert_for(&locale, &path, &js::bytes_of(&payload).await?, &choices)?,
                url,
            ),
            Call::LayOutPdf { path, url } => answer(
                pdf::document(&path, &payload.as_string().unwrap_or_default())?,
                url,
            ),
            Call::LayOutPages {
                path,
                url,
                recognised,
            } => {
                let mut readings = Array::from(&payload)
                    .into_iter()
                    .map(|json| json.as_string().unwrap_or_default());
                let reading = readings.next().unwrap_or_default();
                let recognised: Vec<_> = recognised.into_iter().zip(readings).collect();
                answer(pdf::with_recognised(&path, &reading, &recognised)?, url)
            }
            Call::PagesToRecognise => Answer::of(pdf::pages_to_recognise(
                &payload.as_string().unwrap_or_default(),
            )?),
            Call::ZipSite { site } => {
                let pack = read_pack(payload.unchecked_ref()).await?;
                let model = StaticHost(format!("{site}model/"));
                let files = layout::site(pack, &StaticHost(site), &model).await?;
                Answer::of(()).with(js::blob_of([layout::zipped(files)?]))
            }
        })
    });
}

fn answer(converted: Converted, url: Option<String>) -> Answer {
    match converted {
        Converted::Documents {
            mut documents,
            warnings,
            columns,
        } => {
            for document in documents.iter_mut() {
                document.url = url.clone().or(document.url.take());
            }
            Answer::of(Outcome::Documents { warnings, columns }).with(json::write(&documents))
        }
        Converted::Pdf => Answer::of(Outcome::Pdf),
        Converted::Archive(archive) => {
            let mut entries = Vec::new();
            let files = Array::new();
            for entry in archive {
                files.push(&js::blob_of(entry.bytes.iter()));
                entries.push((entry.path, entry.bytes.err()));
            }
            Answer::of(Outcome::Archive(entries)).with(files)
        }
    }
}
