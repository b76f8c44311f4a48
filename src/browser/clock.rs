//! The browser's timers and time zones.

use super::js;
use crate::base::clock::{Clock, LocalTime};
use futures::future::LocalBoxFuture;
use js_sys::{Array, Date, Function, Promise};
use serde_json::json;
use std::time::Duration;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &Function, milliseconds: f64) -> JsValue;

    #[wasm_bindgen(js_name = clearTimeout)]
    fn clear_timeout(timer: &JsValue);

    // js-sys's own binding cannot catch the error for an unknown zone.
    #[wasm_bindgen(js_namespace = Intl, js_name = DateTimeFormat, catch)]
    fn date_time_format(
        locale: &str,
        options: &JsValue,
    ) -> Result<js_sys::Intl::DateTimeFormat, JsValue>;
}

struct Timer(JsValue);

impl Drop for Timer {
    fn drop(&mut self) {
        clear_timeout(&self.0);
    }
}

pub async fn sleep(milliseconds: f64) {
    let mut timer = Timer(JsValue::UNDEFINED);
    let rung = Promise::new(&mut |resolve, _| timer.0 = set_timeout(&resolve, milliseconds));
    let _ = JsFuture::from(rung).await;
}

/// Lets waiting messages and input through. Unlike a timer, this is not slowed down in a background tab.
pub async fn next_task() {
    let Ok(channel) = web_sys::MessageChannel::new() else {
        return;
    };
    let passed = Promise::new(&mut |resolve, _| channel.port1().set_onmessage(Some(&resolve)));
    if channel.port2().post_message(&JsValue::NULL).is_ok() {
        let _ = JsFuture::from(passed).await;
    }
    channel.port1().close();
}

pub struct BrowserClock;

impl Clock for BrowserClock {
    fn now(&self) -> u64 {
        Date::now() as u64
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        Box::pin(sleep(duration.as_millis() as f64))
    }

    fn local_time(&self, zone: Option<&str>) -> Option<LocalTime> {
        let mut options = json!({"year": "numeric", "weekday": "long", "hourCycle": "h23", "timeZoneName": "longOffset"});
        for unit in ["month", "day", "hour", "minute", "second"] {
            options[unit] = "2-digit".into();
        }
        if let Some(zone) = zone {
            options["timeZone"] = zone.into();
        }
        let format = date_time_format("en-US", &js::to_js(&options)).ok()?;
        let parts: Array = format.format_to_parts(&Date::new_0());
        let part = |kind: &str| {
            let found = parts.iter().find(|part| js::get(part, "type") == kind);
            found
                .and_then(|part| js::get(&part, "value").as_string())
                .unwrap_or_default()
        };
        let date = ["year", "month", "day"].map(part).join("-");
        let time = ["hour", "minute", "second"].map(part).join(":");
        let offset = part("timeZoneName").replace("GMT", "");
        Some(LocalTime {
            time_zone: js::get(&format.resolved_options(), "timeZone").as_string()?,
            time: format!(
                "{date}T{time}{}",
                if offset.is_empty() { "+00:00" } else { &offset }
            ),
            weekday: part("weekday"),
        })
    }
}
