//! The worker that holds the knowledge base.

use limpid::web::{library_service::Service, serve::serve};

fn main() {
    let service = Service::default();
    serve(async move |request, payload| service.answer(request, payload).await);
}
