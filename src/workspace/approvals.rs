//! The user's choices about approval. A waiver belongs to one tool at one address.

use super::{toolbox::Toolbox, tools::Origin};
use crate::{
    http::credentials::split_keys,
    library::PartId,
    tools::{
        Approval,
        custom::{Backing, CustomTool},
        mcp,
        notes::REMEMBER,
        web::READ_PAGE,
    },
};

impl Toolbox {
    /// Overrules a tool's own mode.
    #[doc(hidden)]
    pub fn choose_approval(&mut self, name: &str, origin: &Origin, approval: Approval) {
        self.forget_approvals(name);
        self.file_approval(name, self.address(name, origin), approval);
    }

    pub(super) fn file_approval(
        &mut self,
        name: &str,
        address: Option<String>,
        approval: Approval,
    ) {
        let address = address.filter(|_| approval == Approval::NeverRequire);
        self.approvals.insert(filed_name(name, address), approval);
    }

    pub(super) fn forget_approvals(&mut self, name: &str) {
        self.approvals
            .retain(|filed, _| filed.split(AT).next() != Some(name));
    }

    pub(super) fn chosen_approval(&self, name: &str, origin: &Origin) -> Option<Approval> {
        let filed = filed_name(name, self.address(name, origin));
        self.approvals
            .get(&filed)
            .or(self.approvals.get(name))
            .copied()
    }

    /// Where a tool sends its arguments, if anywhere.
    pub(super) fn address(&self, name: &str, origin: &Origin) -> Option<String> {
        match origin {
            Origin::Server(server) => Some(split_keys(&self.server(server)?.url).0),
            Origin::Custom => address_of(self.custom.iter().find(|tool| tool.name == name)?),
            _ => None,
        }
    }

    /// The first release filed a waiver under the tool's name alone, and a new server may have a tool of that name.
    pub(super) fn forget_unbound_waivers(&mut self, server: &mcp::Server) {
        if self
            .servers
            .iter()
            .all(|known| known.service.url != server.url)
        {
            self.approvals.retain(|name, approval| {
                *approval == Approval::AlwaysRequire
                    || name.contains(AT)
                    || [REMEMBER, READ_PAGE].contains(&name.as_str())
                    || self.custom.iter().any(|tool| tool.name == *name)
            });
        }
    }
}

/// Stands between a tool's name and the hash of its address.
const AT: char = '@';

fn filed_name(name: &str, address: Option<String>) -> String {
    match address {
        Some(address) => format!("{name}{AT}{}", PartId::of(address.as_bytes())),
        None => name.to_owned(),
    }
}

pub(super) fn address_of(tool: &CustomTool) -> Option<String> {
    match &tool.backing {
        Backing::Http(http) => Some(format!(
            "{} {}",
            serde_json::json!(http.method),
            http.origin()?
        )),
        _ => None,
    }
}
