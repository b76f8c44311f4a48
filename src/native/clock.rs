//! The system's time and time zones.

use super::in_background;
use crate::base::clock::{Clock, LocalTime};
use futures::future::LocalBoxFuture;
use jiff::{Timestamp, tz::TimeZone};
use std::{
    sync::mpsc,
    time::{Duration, SystemTime},
};

pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> u64 {
        SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_millis() as u64
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        // Dropping the future hangs up, which ends the thread.
        let (line, waiting) = mpsc::channel::<()>();
        Box::pin(async move {
            let _ = in_background(move || waiting.recv_timeout(duration)).await;
            drop(line);
        })
    }

    fn local_time(&self, zone: Option<&str>) -> Option<LocalTime> {
        let zone = match zone {
            Some(name) => TimeZone::get(name).ok()?,
            None => TimeZone::try_system().unwrap_or(TimeZone::UTC),
        };
        let now = Timestamp::now().to_zoned(zone);
        Some(LocalTime {
            time_zone: now.strftime("%Q").to_string(),
            time: now.strftime("%FT%T%:z").to_string(),
            weekday: now.strftime("%A").to_string(),
        })
    }
}
