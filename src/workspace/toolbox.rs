//! A workspace's choices about tools and outside services. It holds no secret.

use super::{approvals::address_of, tools::Origin};
use crate::{
    base::finding::{Code, Finding, Result},
    http::credentials::without_keys,
    remote::RemoteIndex,
    tools::{
        Approval, ToolSpec,
        custom::{Backing, CustomTool},
        mcp,
        web::WebSettings,
    },
};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Toolbox {
    /// The names of the tools that are not offered to the model.
    pub off: BTreeSet<String>,
    /// Where the user has overruled a tool's own mode. A waiver for a tool with an address is filed under both.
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
        // Nor is one for one address good for another.
        let address = address_of(&tool);
        let is_same_address = old.is_some_and(|old| {
            address_of(old) == address && old.secret_origin() == tool.secret_origin()
        });
        let approval = self.chosen_approval(old_name, &Origin::Custom);
        self.forget_approvals(old_name);
        self.forget_approvals(&tool.name);
        if let Some(approval) =
            approval.filter(|approval| is_same_address || *approval == Approval::AlwaysRequire)
        {
            self.file_approval(&tool.name, address, approval);
        }
        let was_off = self.off.remove(old_name);
        self.switch(&tool.name, !was_off);
        match position {
            Some(at) => self.custom[at] = tool,
            None => self.custom.push(tool),
        }
    }

    /// Its waiver goes with it.
    #[doc(hidden)]
    pub fn delete_tool(&mut self, name: &str) -> Option<CustomTool> {
        self.forget_approvals(name);
        self.custom.extract_if(.., |tool| tool.name == name).next()
    }

    /// Undoes a deletion, under another name if its own has been taken since.
    #[doc(hidden)]
    pub fn restore_tool(&mut self, mut tool: CustomTool) {
        while self.custom.iter().any(|known| known.name == tool.name) {
            tool.name.push_str("_old");
        }
        self.custom.push(tool);
    }

    #[doc(hidden)]
    pub fn restore_server(&mut self, mut server: Switched<mcp::Server>) {
        while self.server(&server.service.name).is_some() {
            server.service.name.push_str("_old");
        }
        self.servers.push(server);
    }

    pub(super) fn server(&self, name: &str) -> Option<&mcp::Server> {
        self.servers
            .iter()
            .map(|known| &known.service)
            .find(|known| known.name == name)
    }

    /// Refuses a name under which a server from the editor would be lost, or would replace another.
    #[doc(hidden)]
    pub fn check_server_name(&self, old_name: Option<&str>, name: &str) -> Result<()> {
        let cause = if name.trim().is_empty() {
            phrase!("The server has no name.")
        } else if old_name != Some(name) && self.server(name).is_some() {
            phrase!("There is already a server named “{name}”.", name = name)
        } else {
            return Ok(());
        };
        Err(Code::InvalidInput
            .because(cause)
            .fix(phrase!("Choose another name.")))
    }

    /// Switches a server on, in the place of any of its name.
    pub fn add_server(&mut self, server: mcp::Server) {
        self.save_server(&server.name.clone(), server);
    }

    /// Switches a server on, in the place of the one named `old_name`.
    #[doc(hidden)]
    pub fn save_server(&mut self, old_name: &str, server: mcp::Server) {
        self.forget_unbound_waivers(&server);
        self.servers.retain(|known| known.service.name != old_name);
        self.servers.push(Switched {
            on: true,
            service: server,
        });
    }

    /// The tools and servers that an export takes a key out of.
    #[doc(hidden)]
    pub fn with_written_keys(&self) -> Vec<String> {
        let mut exported = self.clone();
        exported.remove_keys();
        let tools = self
            .custom
            .iter()
            .filter(|tool| !exported.custom.contains(tool))
            .map(|tool| &tool.name);
        let servers = self
            .servers
            .iter()
            .map(|server| &server.service)
            .filter(|server| exported.server(&server.name) != Some(server));
        tools
            .chain(servers.map(|server| &server.name))
            .cloned()
            .collect()
    }

    /// Takes out the keys that were written into addresses, headers and bodies.
    pub(super) fn remove_keys(&mut self) {
        for tool in &mut self.custom {
            if let Backing::Http(http) = &mut tool.backing {
                *http = http.without_keys().0;
            }
        }
        let servers = self
            .servers
            .iter_mut()
            .map(|server| &mut server.service.url);
        let index = self
            .remote_index
            .iter_mut()
            .map(|index| &mut index.service.url);
        for url in servers
            .chain(index)
            .chain(&mut self.web.base_url)
            .chain(&mut self.web.reader_url)
        {
            *url = without_keys(url);
        }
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
