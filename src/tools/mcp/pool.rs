//! Connections to servers, made on first need and shared by all runs.

use super::{Connection, Server};
use crate::base::{finding::Result, json};
use futures::future::LocalBoxFuture;
use std::{cell::RefCell, rc::Rc};

/// Calls [`super::connect`]. It is injected so that the page can fetch that code only when it has a server.
type Connect = fn(Server) -> LocalBoxFuture<'static, Result<Connection>>;

pub struct Pool {
    connect: Connect,
    /// Each with its server's settings as they are stored, since a change to those needs a new connection.
    open: RefCell<Vec<(String, Rc<Connection>)>>,
}

impl Pool {
    pub fn new(connect: Connect) -> Self {
        Self {
            connect,
            open: RefCell::default(),
        }
    }

    pub async fn get(&self, server: Server) -> Result<Rc<Connection>> {
        let settings = json::write(&server);
        let open = self
            .open
            .borrow()
            .iter()
            .find(|(known, _)| *known == settings)
            .cloned();
        match open {
            Some((_, connection)) => Ok(match connection.refreshed().await {
                Some(refreshed) => self.keep(settings, refreshed),
                None => connection,
            }),
            None => self.reconnect(server).await,
        }
    }

    /// If that works, the new connection takes the place of any to a server of the same name.
    pub async fn reconnect(&self, server: Server) -> Result<Rc<Connection>> {
        let settings = json::write(&server);
        Ok(self.keep(settings, (self.connect)(server).await?))
    }

    fn keep(&self, settings: String, connection: Connection) -> Rc<Connection> {
        let connection = Rc::new(connection);
        self.forget(&connection.server().name);
        self.open.borrow_mut().push((settings, connection.clone()));
        connection
    }

    pub fn forget(&self, name: &str) {
        self.open
            .borrow_mut()
            .retain(|(_, connection)| connection.server().name != name);
    }
}
