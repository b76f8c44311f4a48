//! The keys of tools and services. Each is filed under what it is for and where it may go, so one that was typed for
//! one address is simply not there for another.

use crate::browser::Kept;

#[derive(Clone)]
pub struct SecretName(String);

impl SecretName {
    pub fn new(purpose: &str, address: &str) -> Self {
        let origin = limpid::llm::origin_of(address);
        Self(format!("secret:{purpose}:{}", origin.as_deref().unwrap_or(address)))
    }

    pub fn get(&self) -> Option<String> {
        Kept::ForTab.get(&self.0).or_else(|| Kept::OnDevice.get(&self.0))
    }

    pub fn is_kept(&self) -> bool {
        Kept::OnDevice.get::<String>(&self.0).is_some()
    }

    /// It lasts for the tab unless it is to be kept.
    pub fn set(&self, secret: Option<&str>, keep: bool) {
        let secret = secret.map(|secret| secret.trim().to_owned()).filter(|secret| !secret.is_empty());
        Kept::ForTab.set(&self.0, secret.as_ref().filter(|_| !keep));
        Kept::OnDevice.set(&self.0, secret.as_ref().filter(|_| keep));
    }
}
