//! Connections to servers, made on first need and shared by all runs.

use super::{Connection, Server};
use crate::base::{finding::Result, json};
use futures::{
    FutureExt,
    future::{LocalBoxFuture, Shared},
};
use std::{cell::RefCell, rc::Rc};

/// Calls [`super::connect`]. It is injected so that the page can fetch that code only when it has a server.
type Connect = fn(Server) -> LocalBoxFuture<'static, Result<Connection>>;

type Attempt = Shared<LocalBoxFuture<'static, Result<Connection>>>;

pub struct Pool {
    /// Connections under way. A slow one outlasts the question that gave up on it, and serves the next.
    attempts: RefCell<Vec<(Server, Attempt)>>,
    connect: Connect,
    /// Each with its server's settings as they are stored, since a change to those needs a new connection.
    open: RefCell<Vec<(String, Rc<Connection>)>>,
}

impl Pool {
    pub fn new(connect: Connect) -> Self {
        Self {
            connect,
            attempts: RefCell::default(),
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
            None => {
                let connected = self.attempt(&server).await;
                self.attempts
                    .borrow_mut()
                    .retain(|(known, _)| *known != server);
                Ok(self.keep(settings, connected?))
            }
        }
    }

    /// Like [`Self::get`], but a connection that is already open must show that its server is still there.
    #[doc(hidden)]
    pub async fn get_alive(&self, server: Server) -> Result<Rc<Connection>> {
        let was_open = self
            .open
            .borrow()
            .iter()
            .any(|(_, open)| open.server().name == server.name);
        let connection = self.get(server).await?;
        if was_open {
            super::list(&connection.session, &Default::default()).await?;
        }
        Ok(connection)
    }

    fn attempt(&self, server: &Server) -> Attempt {
        let mut attempts = self.attempts.borrow_mut();
        if let Some((_, attempt)) = attempts.iter().find(|(known, _)| known == server) {
            return attempt.clone();
        }
        let attempt = (self.connect)(server.clone()).shared();
        attempts.push((server.clone(), attempt.clone()));
        attempt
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
        self.attempts
            .borrow_mut()
            .retain(|(server, _)| server.name != name);
        self.open
            .borrow_mut()
            .retain(|(_, connection)| connection.server().name != name);
    }
}
