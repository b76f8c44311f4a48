//! Server-sent events, read from bytes that may be cut anywhere.

#[derive(Default)]
pub struct EventReader {
    line: Vec<u8>,
    data: Option<String>,
    after_carriage_return: bool,
    /// Where a stream that the server closes early can be taken up again, and after how long.
    pub last_id: Option<String>,
    pub retry_ms: Option<u64>,
}

impl EventReader {
    /// The data of each event that these bytes complete.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut events = Vec::new();
        for &byte in bytes {
            match byte {
                b'\n' if self.after_carriage_return => {}
                b'\n' | b'\r' => events.extend(self.end_line()),
                _ => self.line.push(byte),
            }
            self.after_carriage_return = byte == b'\r';
        }
        events
    }

    /// The last event, if the stream ended without the blank line after it.
    pub fn finish(&mut self) -> Option<String> {
        self.end_line().or_else(|| self.data.take())
    }

    fn end_line(&mut self) -> Option<String> {
        if self.line.is_empty() {
            return self.data.take();
        }
        let line = String::from_utf8_lossy(&self.line);
        let field = line.trim_start_matches('\u{feff}').split_once(':');
        match field {
            Some(("id", id)) => {
                self.last_id = Some(id.trim().to_owned()).filter(|id| !id.is_empty())
            }
            Some(("retry", wait)) => self.retry_ms = wait.trim().parse().ok(),
            _ => {}
        }
        // Older builds of llama.cpp report a failure in a field named "error".
        let value = match field {
            Some(("data", value)) => Some(value.strip_prefix(' ').unwrap_or(value).to_owned()),
            Some(("error", value)) => Some(format!("{{\"error\":{value}}}")),
            _ => None,
        };
        match (&mut self.data, value) {
            (Some(data), Some(value)) => data.extend(["\n", &value]),
            (data @ None, value) => *data = value,
            _ => {}
        }
        self.line.clear();
        None
    }
}
