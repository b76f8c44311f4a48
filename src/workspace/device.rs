//! The chosen servers. They belong to the device, never to a workspace, so no pack or link can switch them.

use crate::{
    base::preferences::Lifetime,
    http::{KeyName, KeyStore},
    llm::Endpoint,
};

/// The name under which a server is kept, and the purpose of its key.
#[derive(Clone, Copy)]
pub struct SavedEndpoint(&'static str);

impl SavedEndpoint {
    pub const CHAT: Self = Self("endpoint");
    pub const EMBEDDINGS: Self = Self("embeddings");
    pub const RERANKER: Self = Self("reranking");

    fn key_name(self, endpoint: &Endpoint) -> KeyName {
        KeyName::new(self.0, &endpoint.base_url)
    }

    pub fn load(self, keys: &KeyStore) -> Option<Endpoint> {
        let endpoint: Endpoint = keys.0.get(Lifetime::Device, self.0)?;
        Some(Endpoint {
            api_key: keys.get(&self.key_name(&endpoint)),
            ..endpoint
        })
    }

    /// The key of the server that it replaces is forgotten.
    pub fn save(self, keys: &KeyStore, endpoint: Option<&Endpoint>, keep_key: bool) {
        keys.0.set(Lifetime::Device, self.0, endpoint);
        keys.forget(self.0);
        if let Some(endpoint) = endpoint.filter(|endpoint| endpoint.origin().is_ok()) {
            keys.set(&self.key_name(endpoint), endpoint.key(), keep_key);
        }
    }

    pub fn keeps_key(self, keys: &KeyStore) -> bool {
        self.load(keys)
            .is_some_and(|endpoint| keys.is_kept(&self.key_name(&endpoint)))
    }
}
