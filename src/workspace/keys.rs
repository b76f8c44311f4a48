//! The names under which a workspace's services keep their keys. The names are stored, so they never change.

use crate::{
    base::json,
    http::{KeyName, KeyStore},
    remote::RemoteIndex,
    tools::{
        custom::{CustomTool, Secret},
        mcp::Server,
        web::WebSettings,
    },
};

impl CustomTool {
    /// `None` if it uses no secret.
    pub fn key_name(&self) -> Option<KeyName> {
        Some(KeyName::new(
            &format!("tool {}", self.name),
            &self.secret_origin()?,
        ))
    }

    pub(super) fn secret(&self, keys: &KeyStore) -> Option<Secret> {
        Some(Secret {
            value: keys.get(&self.key_name()?)?,
            origin: self.secret_origin()?,
        })
    }
}

impl Server {
    pub fn key_name(&self) -> KeyName {
        KeyName::new(&format!("mcp token {}", self.name), &self.url)
    }

    fn headers_name(&self) -> KeyName {
        KeyName::new(&format!("mcp headers {}", self.name), &self.url)
    }

    pub fn with_keys(self, keys: &KeyStore) -> Self {
        let headers = keys
            .get(&self.headers_name())
            .and_then(|headers| json::parse(&headers).ok());
        Self {
            token: keys.get(&self.key_name()),
            headers: headers.unwrap_or_default(),
            ..self
        }
    }

    /// Headers come only from a script, and last for the tab.
    pub fn save_keys(&self, keys: &KeyStore, keep: bool) {
        keys.set(&self.key_name(), self.token.as_deref(), keep);
        let headers = (!self.headers.is_empty()).then(|| json::write(&self.headers));
        keys.set(&self.headers_name(), headers.as_deref(), false);
    }
}

impl RemoteIndex {
    pub fn key_name(&self) -> KeyName {
        KeyName::new("index", &self.url)
    }

    pub fn with_keys(self, keys: &KeyStore) -> Self {
        Self {
            api_key: keys.get(&self.key_name()),
            ..self
        }
    }

    pub fn save_keys(&self, keys: &KeyStore, keep: bool) {
        keys.set(&self.key_name(), self.api_key.as_deref(), keep);
    }
}

impl WebSettings {
    /// The search provider's and the reader's.
    pub fn key_names(&self) -> [KeyName; 2] {
        let provider = self.search.map_or("", |provider| provider.name());
        [
            KeyName::new(
                &format!("web search {provider}"),
                self.base_url.as_deref().unwrap_or_default(),
            ),
            KeyName::new("web reader", self.reader_url.as_deref().unwrap_or_default()),
        ]
    }

    pub fn with_keys(self, keys: &KeyStore) -> Self {
        let [api_key, reader_key] = self.key_names().map(|name| keys.get(&name));
        Self {
            api_key,
            reader_key,
            ..self
        }
    }

    pub fn save_keys(&self, keys: &KeyStore, keep: bool) {
        let [search, reader] = self.key_names();
        keys.set(&search, self.api_key.as_deref(), keep);
        keys.set(&reader, self.reader_key.as_deref(), keep);
    }
}
