//! A workspace's choices about tools and outside services. It holds no secret.

use crate::{
    base::finding::{Code, Finding},
    remote::RemoteIndex,
    tools::{Approval, ToolSpec, custom::CustomTool, mcp, web::WebSettings},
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
    pub fn switch(&mut self, tool: &str, is_on: bool) {
        if is_on {
            self.off.remove(tool);
        } else {
            self.off.insert(tool.to_owned());
        }
    }

    /// Puts a tool from the editor in the place of the one named `old_name`, or adds it if there is none.
    ///
    /// The user's choices follow a renamed tool, and none is inherited from a deleted tool of the new name.
    pub fn save_tool(&mut self, old_name: &str, mut tool: CustomTool) {
        let position = self.custom.iter().position(|known| known.name == old_name);
        let old = position.map(|at| &self.custom[at]);
        // A waiver given for a table is none for a request.
        tool.approval = None;
        if !tool.needs_approval() {
            tool.approval = old.and_then(|old| old.approval);
        }
        // Nor is one for a key's journey to one origin good for another.
        let has_same_origin = old.and_then(CustomTool::secret_origin) == tool.secret_origin();

        let approval = self.approvals.remove(old_name);
        self.approvals.remove(&tool.name);
        if has_same_origin && let Some(approval) = approval {
            self.approvals.insert(tool.name.clone(), approval);
        }
        let was_off = self.off.remove(old_name);
        self.switch(&tool.name, !was_off);
        match position {
            Some(at) => self.custom[at] = tool,
            None => self.custom.push(tool),
        }
    }

    /// Switches a server on, in the place of any of its name.
    pub fn add_server(&mut self, server: mcp::Server) {
        self.servers
            .retain(|known| known.service.name != server.name);
        self.servers.push(Switched {
            on: true,
            service: server,
        });
    }

    /// `None` goes back to the library, and keeps the index's settings for later.
    pub fn use_remote_index(&mut self, index: Option<RemoteIndex>) {
        match (index, &mut self.remote_index) {
            (Some(service), _) => self.remote_index = Some(Switched { on: true, service }),
            (None, Some(known)) => known.on = false,
            (None, None) => {}
        }
    }

    /// What is left when it comes from someone else: it waives no approval and contacts nobody until the user says so.
    pub fn untrusted(mut self) -> Self {
        self.approvals
            .retain(|_, approval| *approval == Approval::AlwaysRequire);
        self.custom = self.custom.into_iter().map(CustomTool::untrusted).collect();
        for Switched { on, service } in self
            .servers
            .iter_mut()
            .filter(|server| server.service.url != mcp::demo::URL)
        {
            *on = false;
            service.approval = Approval::AlwaysRequire;
        }
        self.use_remote_index(None);
        Self {
            web: WebSettings::default(),
            ..self
        }
    }
}

/// Everything that keeps a tool from being saved beside `others`.
pub fn problems_of(tool: &CustomTool, others: &[ToolSpec]) -> Vec<Finding> {
    let mut problems: Vec<_> = tool
        .problems()
        .into_iter()
        .map(|problem| problem.finding)
        .collect();
    if others.iter().any(|other| other.name == tool.name) {
        let taken = phrase!("There is already a tool named “{name}”.", name = tool.name);
        problems.push(
            Code::InvalidInput
                .because(taken)
                .fix(phrase!("Choose another name."))
                .about_tool(&tool.name),
        );
    }
    problems
}
