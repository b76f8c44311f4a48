//! A worker that runs the embedding model or the reranker.

use limpid::{
    browser::{
        embed_service::Call,
        js, next_task,
        serve::{Answer, serve},
    },
    embed::LocalModel,
};
use std::{cell::RefCell, rc::Rc};

fn main() {
    let loaded = RefCell::new(None::<Rc<LocalModel>>);
    serve(async move |call, _| {
        let model = loaded
            .borrow()
            .clone()
            .ok_or_else(|| js::invalid("model: not loaded"));
        Ok(match call {
            Call::Fetch(folder, part) => Answer::of(folder.part(&part).await.map(drop)?),
            Call::Load(folder, info) => {
                let mut joined = Vec::new();
                for part in &info.parts {
                    joined.extend_from_slice(&folder.part(part).await?);
                }
                folder.keep(&info).await;
                loaded.replace(Some(Rc::new(LocalModel::new(info, &joined)?)));
                Answer::of(())
            }
            Call::Rerank { question, texts } => Answer::of(model?.rerank(&question, &texts)?),
            Call::Query(text) => Answer::of(model?.query(&text)),
            Call::Passage(text) => {
                let model = model?;
                let mut vectors = Vec::new();
                for vector in model.passage(&text) {
                    vectors.push(vector);
                    next_task().await;
                }
                Answer::of(vectors)
            }
        })
    });
}
