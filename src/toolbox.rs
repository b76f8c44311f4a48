//! A workspace's choices about tools and outside services. It holds no secret.

use crate::{
    mcp,
    message::Approval,
    remote::RemoteIndex,
    tools::{custom::CustomTool, web::WebSettings},
};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Toolbox {
    /// The names of the tools that are not offered to the model.
    pub off: BTreeSet<String>,
    /// Where the user has overruled a tool's own mode.
    pub approvals: BTreeMap<String, Approval>,
    pub custom: Vec<CustomTool>,
    pub servers: Vec<Switched<mcp::Server>>,
    pub web: WebSettings,
    /// While it is on, it is searched instead of the library.
    pub remote_index: Option<Switched<RemoteIndex>>,
}

/// A service that is contacted only while it is on.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Switched<T> {
    pub on: bool,
    pub service: T,
}

impl Toolbox {
    /// What is left when it comes from someone else: it waives no approval and contacts nobody until the user says so.
    pub fn untrusted(mut self) -> Self {
        self.approvals.retain(|_, approval| *approval == Approval::AlwaysRequire);
        self.custom = self.custom.into_iter().map(CustomTool::untrusted).collect();
        for Switched { on, service } in self.servers.iter_mut().filter(|server| server.service.url != mcp::demo::URL) {
            (*on, service.approval) = (false, Approval::AlwaysRequire);
        }
        self.remote_index.iter_mut().for_each(|index| index.on = false);
        Self { web: WebSettings::default(), ..self }
    }
}
