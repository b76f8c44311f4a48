//! The tools of a workspace, gathered from all their sources.

use super::{Workspace, toolbox::Toolbox};
use crate::{
    base::{
        clock::within,
        finding::{Code, Finding, Result},
    },
    http::{KeyStore, Net},
    library::Knowledge,
    tools::{
        Approval, Performed, Tool, ToolResult, ToolSpec, builtin, check_call, extra_tools, mcp,
        notes::{self, Notes, REMEMBER},
        unknown_tool,
        web::{self, PageReader},
    },
};
use futures::future::join_all;
use std::{rc::Rc, time::Duration};

/// How long a question waits for a server's list of tools.
const PATIENCE: Duration = Duration::from_secs(5);

/// What tools need of the program that they run in.
pub struct Services {
    pub knowledge: Rc<dyn Knowledge>,
    pub notes: Rc<dyn Notes>,
    /// Without it there are no web tools.
    pub pages: Option<Rc<dyn PageReader>>,
    pub net: Net,
    pub keys: KeyStore,
    pub servers: Rc<mcp::Pool>,
    /// From the JavaScript API.
    pub registered: Vec<Tool>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    BuiltIn,
    Web,
    Custom,
    Script,
    /// The name of an MCP server.
    Server(String),
}

#[derive(Clone)]
pub struct Entry {
    pub tool: Tool,
    pub origin: Origin,
    pub is_on: bool,
}

#[derive(Clone, Default)]
pub struct ToolSet {
    pub entries: Vec<Entry>,
    /// Why tools are missing: one that is wrongly made, or a server that cannot be reached.
    pub problems: Vec<Finding>,
}

impl ToolSet {
    /// A later source's tool replaces an earlier one's of the same name, except that MCP tools are renamed.
    pub async fn gather(workspace: &Workspace, services: &Services) -> Result<Self> {
        let toolbox = workspace.toolbox()?;
        let Services { net, keys, .. } = services;
        let mut set = Self::default();
        set.add(
            &toolbox,
            Origin::BuiltIn,
            builtin::all(&services.knowledge, net.clock.clone()),
        );
        // A note outlives its conversation, so a document must not be able to plant one unseen.
        let guarded = |tool: Tool| {
            if tool.spec().name == REMEMBER {
                tool.requiring_approval()
            } else {
                tool
            }
        };
        set.add(
            &toolbox,
            Origin::BuiltIn,
            notes::tools(&services.notes)
                .into_iter()
                .map(guarded)
                .collect(),
        );
        set.add(&toolbox, Origin::BuiltIn, extra_tools());
        if let Some(pages) = &services.pages {
            set.add(
                &toolbox,
                Origin::Web,
                web::tools(&toolbox.web.clone().with_keys(keys), net, pages.clone()),
            );
        }
        for custom in &toolbox.custom {
            match custom.tool(net, custom.secret(keys)) {
                Ok(tool) => set.add(&toolbox, Origin::Custom, vec![tool]),
                Err(problems) => {
                    let first = problems.into_iter().next();
                    set.problems
                        .extend(first.map(|problem| problem.finding.about_tool(&custom.name)));
                }
            }
        }
        set.add(&toolbox, Origin::Script, services.registered.clone());
        let servers = || toolbox.servers.iter().filter(|server| server.on);
        let connections =
            join_all(servers().map(|server| connect(&server.service, services))).await;
        for (server, connection) in servers().zip(connections) {
            match connection {
                Ok(connection) => {
                    let taken: Vec<_> = set
                        .entries
                        .iter()
                        .map(|entry| entry.tool.spec().name.as_str())
                        .collect();
                    let tools = connection.tools(&taken);
                    set.add(&toolbox, Origin::Server(server.service.name.clone()), tools);
                }
                Err(fault) => set.problems.push(fault),
            }
        }
        Ok(set)
    }

    pub(crate) fn add(&mut self, toolbox: &Toolbox, origin: Origin, tools: Vec<Tool>) {
        for mut tool in tools {
            let name = tool.spec().name.clone();
            if let Err(unfit) = tool.check() {
                self.problems.push(unfit.about_tool(&name));
                continue;
            }
            match toolbox.chosen_approval(&name, &origin) {
                // A script's own word on approval is never waived by a choice made for another tool of that name.
                Some(Approval::NeverRequire) if origin == Origin::Script => {}
                Some(approval) => tool = tool.with_approval(approval),
                None => {}
            }
            self.entries.retain(|entry| entry.tool.spec().name != name);
            self.entries.push(Entry {
                tool,
                origin: origin.clone(),
                is_on: !toolbox.off.contains(&name),
            });
        }
    }

    /// A finding for each server that is switched on and gave no tool.
    #[doc(hidden)]
    pub fn silent_servers(&self, toolbox: &Toolbox) -> Vec<Finding> {
        let on = toolbox.servers.iter().filter(|server| server.on);
        on.map(|server| &server.service.name)
            .filter(|name| {
                self.entries
                    .iter()
                    .all(|entry| entry.origin != Origin::Server((*name).clone()))
            })
            .map(|name| {
                Code::Unreachable
                    .because(phrase!(
                        "The MCP server “{name}” gave no tools, so this run went without them.",
                        name = name
                    ))
                    .fix(phrase!(
                        "Open Tools to see why, or disconnect the server there."
                    ))
            })
            .collect()
    }

    /// The tools that may have an effect though nobody is asked. Their start must be on record as an approved call's is.
    #[doc(hidden)]
    pub fn waived(&self, toolbox: &Toolbox) -> Vec<String> {
        let is_waived = |Entry { tool, origin, .. }: &Entry| {
            let name = &tool.spec().name;
            toolbox.address(name, origin).is_some()
                || toolbox.chosen_approval(name, origin) == Some(Approval::NeverRequire)
        };
        self.specs(is_waived)
            .into_iter()
            .map(|spec| spec.name)
            .collect()
    }

    pub fn specs(&self, is_wanted: impl Fn(&Entry) -> bool) -> Vec<ToolSpec> {
        self.entries
            .iter()
            .filter(|entry| is_wanted(entry))
            .map(|entry| entry.tool.spec().clone())
            .collect()
    }

    pub(super) fn find(&self, name: &str) -> Result<&Tool> {
        let entry = self
            .entries
            .iter()
            .find(|entry| entry.tool.spec().name == name);
        entry
            .map(|entry| &entry.tool)
            .ok_or_else(|| unknown_tool(&self.specs(|_| true), name))
    }

    /// Runs a tool for a person or a script. No model chose it, so nobody is asked for approval.
    pub async fn call(&self, name: &str, arguments: &str) -> Performed {
        let tool = match self.find(name) {
            Ok(tool) => tool,
            Err(unknown) => return Err(unknown).into(),
        };
        match check_call(std::slice::from_ref(tool.spec()), name, arguments) {
            Ok(arguments) => tool.run(arguments).await,
            Err(corrections) => Ok(ToolResult::Error(corrections)).into(),
        }
    }
}

async fn connect(server: &mcp::Server, services: &Services) -> Result<Rc<mcp::Connection>> {
    let connecting = services
        .servers
        .get(server.clone().with_keys(&services.keys));
    // The simulated server waits only for the site's own code to arrive.
    if server.url == mcp::demo::URL {
        return connecting.await;
    }
    within(&*services.net.clock, PATIENCE, connecting)
        .await
        .unwrap_or_else(|| Err(Net::too_slow(&server.name, PATIENCE)))
}
