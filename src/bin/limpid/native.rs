//! The engine's traits outside a browser.

use crate::{
    hub,
    output::{at, failure},
};
use futures::{channel::oneshot, future::LocalBoxFuture};
use limpid::{
    clock::{Clock, LocalTime},
    finding::{Code, Result},
    http::{Net, NetworkError, Request, Response, Transport},
    limits::REPLY_BYTES,
    store::{Bytes, Host},
};
use std::{
    io::{ErrorKind, Read},
    path::PathBuf,
    rc::Rc,
    sync::mpsc,
    thread,
    time::{Duration, SystemTime},
};

pub fn net() -> Net {
    Net { transport: Rc::new(Http(hub::agent())), clock: Rc::new(SystemClock) }
}

/// Blocking work on a thread of its own, so that a deadline can pass meanwhile.
fn in_background<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> oneshot::Receiver<T> {
    let (sender, receiver) = oneshot::channel();
    thread::spawn(move || sender.send(work()));
    receiver
}

struct Http(ureq::Agent);

impl Transport for Http {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, NetworkError>> {
        let agent = self.0.clone();
        Box::pin(async {
            let exchanged = in_background(move || exchange(&agent, request)).await;
            let (status, headers, body) = exchanged.ok().flatten().ok_or(NetworkError)?;
            Ok(Response { headers, ..Response::whole(status, "", body) })
        })
    }
}

type Headers = Vec<(String, String)>;

fn exchange(agent: &ureq::Agent, request: Request) -> Option<(u16, Headers, Vec<u8>)> {
    let start = ureq::http::Request::builder().method(request.method.name()).uri(&request.url);
    let start = request.headers.iter().fold(start, |start, (name, value)| start.header(name, value));
    let redirects = if request.follow_redirects { 10 } else { 0 };
    let mut response = match request.body {
        Some(body) => agent.run(agent.configure_request(start.body(body).ok()?).max_redirects(redirects).build()),
        None => agent.run(agent.configure_request(start.body(()).ok()?).max_redirects(redirects).build()),
    }
    .ok()?;
    let headers =
        response.headers().iter().filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.into())));
    let (headers, mut body) = (headers.collect(), Vec::new());
    // One byte over the limit lets the engine say that the reply was too long.
    response.body_mut().as_reader().take(REPLY_BYTES as u64 + 1).read_to_end(&mut body).ok()?;
    Some((response.status().as_u16(), headers, body))
}

pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> u64 {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        // Dropping the future hangs up, which ends the thread.
        let (line, waiting) = mpsc::channel::<()>();
        Box::pin(async move {
            let _ = in_background(move || waiting.recv_timeout(duration)).await;
            drop(line);
        })
    }

    /// The command carries no table of zones, so it answers in UTC and says so.
    fn local_time(&self, _: Option<&str>) -> Option<LocalTime> {
        const DAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
        let date = httpdate::fmt_http_date(SystemTime::now());
        let [weekday, day, month, year, time, _] = date.split(' ').collect::<Vec<_>>()[..] else { return None };
        let month = "JanFebMarAprMayJunJulAugSepOctNovDec".find(month)? / 3 + 1;
        let weekday = DAYS.iter().find(|name| weekday.starts_with(&name[..3]))?.to_string();
        Some(LocalTime { time_zone: "UTC".into(), time: format!("{year}-{month:02}-{day}T{time}+00:00"), weekday })
    }
}

/// A folder, read as a static host would serve it.
pub struct Disk(pub PathBuf);

impl Host for Disk {
    fn fetch<'a>(&'a self, url: &'a str, _: bool) -> LocalBoxFuture<'a, Result<Bytes>> {
        let path = self.0.join(url);
        Box::pin(async move {
            std::fs::read(&path).map(Bytes::from).map_err(|error| match error.kind() {
                ErrorKind::NotFound => {
                    failure(Code::NotFound, format!("{} is missing.", path.display()), "Check the path.")
                }
                _ => at(&path)(error),
            })
        })
    }
}
