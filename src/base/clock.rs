//! Time, injected so that the engine can be tested without waiting.

use futures::future::{Either, LocalBoxFuture, select};
use serde::Serialize;
use std::{pin::pin, time::Duration};

pub trait Clock {
    /// Milliseconds since 1970.
    fn now(&self) -> u64;

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()>;

    /// The time in an IANA zone, or in the user's own. `None` if there is no such zone.
    fn local_time(&self, zone: Option<&str>) -> Option<LocalTime>;
}

#[derive(Serialize)]
pub struct LocalTime {
    pub time_zone: String,
    /// ISO 8601, with the zone's offset.
    pub time: String,
    pub weekday: String,
}

/// The output of `work`, or `None` if it takes longer than `limit`.
pub async fn within<T>(
    clock: &dyn Clock,
    limit: Duration,
    work: impl Future<Output = T>,
) -> Option<T> {
    unless(clock.sleep(limit), work).await
}

/// The output of `work`, or `None` if `interruption` comes first. Dropping the work cancels it.
pub async fn unless<T>(interruption: impl Future, work: impl Future<Output = T>) -> Option<T> {
    match select(pin!(interruption), pin!(work)).await {
        Either::Left(_) => None,
        Either::Right((output, _)) => Some(output),
    }
}
