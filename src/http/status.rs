//! What an HTTP status means, for every service alike. A client may word the remedy in its own way.

use crate::base::finding::Code;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success,
    /// The server objects to what was sent.
    BadRequest,
    Unauthorized,
    OutOfQuota,
    RateLimited,
    NotFound,
    WrongMethod,
    /// A fault of the server's that may pass.
    Unavailable,
    ServerFault,
    Other,
}

impl Status {
    pub fn of(status: u16) -> Self {
        match status {
            200..300 => Self::Success,
            400 | 422 => Self::BadRequest,
            401 | 403 => Self::Unauthorized,
            // The last two are Tavily's.
            402 | 432 | 433 => Self::OutOfQuota,
            429 => Self::RateLimited,
            404 | 410 => Self::NotFound,
            405 => Self::WrongMethod,
            408 | 500 | 502..=504 | 529 => Self::Unavailable,
            500.. => Self::ServerFault,
            _ => Self::Other,
        }
    }

    /// The code of the finding for a response that was not the one wanted.
    pub fn code(self) -> Code {
        match self {
            Self::Unauthorized => Code::AuthFailed,
            Self::OutOfQuota | Self::RateLimited => Code::RateLimited,
            Self::NotFound => Code::NotFound,
            Self::Success
            | Self::BadRequest
            | Self::WrongMethod
            | Self::Unavailable
            | Self::ServerFault
            | Self::Other => Code::ServerError,
        }
    }

    /// Whether the same request may succeed after a wait.
    pub fn is_transient(self) -> bool {
        matches!(self, Self::RateLimited | Self::Unavailable)
    }
}
