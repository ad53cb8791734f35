//! Reads the requests of `--stdio`, one JSON line each, and writes their replies.

use std::io::BufRead;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Command;
use crate::source::did_you_mean;

pub struct Request {
    /// Echoed in the reply.
    name: Value,
    pub command: Result<Box<Command>, String>,
    warning: Option<String>,
    /// Set once the next request has been read, if that is `quit`.
    pub(super) precedes_quit: Arc<AtomicBool>,
}

/// Reads standard input on its own thread. Delivers each line, and then `None`.
pub fn read_requests(deliver: impl Fn(Option<Request>) + Send + 'static) {
    std::thread::spawn(move || {
        let lines = std::io::stdin().lock().split(b'\n').map_while(Result::ok);
        let mut last = Arc::new(AtomicBool::new(false));
        for request in lines
            .filter(|line| !line.trim_ascii().is_empty())
            .map(|line| Request::parse(&line))
        {
            last.store(request.is_quit(), Ordering::Relaxed);
            last = request.precedes_quit.clone();
            deliver(Some(request));
        }
        deliver(None);
    });
}

/// A warning about the keys of a request that are not in the command as it was understood.
fn unknown_keys(request: &Value, understood: &Value) -> Option<String> {
    let (given, known) = (request.as_object()?, understood.as_object()?);
    let warn = |key: &String| {
        format!(
            "the unknown key `{key}` is ignored{}",
            did_you_mean(key, known.keys().map(String::as_str))
        )
    };
    let warnings: Vec<String> = given
        .keys()
        .filter(|key| !known.contains_key(*key))
        .map(warn)
        .collect();
    (!warnings.is_empty()).then(|| warnings.join("\n"))
}

impl Request {
    fn parse(line: &[u8]) -> Self {
        let (request, command) = match serde_json::from_slice::<Value>(line) {
            Ok(request) if request["cmd"].is_string() => {
                let command =
                    Box::<Command>::deserialize(&request).map_err(|error| error.to_string());
                (request, command)
            }
            Ok(_) => (
                Value::Null,
                Err("a request is an object with a `cmd`".into()),
            ),
            Err(error) => (Value::Null, Err(format!("this line is not JSON: {error}"))),
        };
        let warning = command
            .as_ref()
            .ok()
            .and_then(|command| unknown_keys(&request, &json!(command)));
        Self {
            name: request["cmd"].clone(),
            command,
            warning,
            precedes_quit: Arc::default(),
        }
    }

    pub fn is_quit(&self) -> bool {
        matches!(self.command.as_deref(), Ok(Command::Quit))
    }

    /// The reply if the device was lost during the request.
    pub fn lost(&self) -> String {
        self.reply(Err::<(), _>("the GPU was lost meanwhile; ask again".into()))
    }

    /// The reply line for this request.
    pub fn reply(&self, result: Result<impl Serialize, String>) -> String {
        #[derive(Serialize)]
        struct Reply<'a, T> {
            reply: &'a Value,
            #[serde(flatten)]
            body: T,
            #[serde(skip_serializing_if = "Option::is_none")]
            warning: Option<&'a str>,
        }
        let (reply, warning) = (&self.name, self.warning.as_deref());
        let line = result.and_then(|body| {
            serde_json::to_string(&Reply {
                reply,
                body,
                warning,
            })
            .map_err(|error| error.to_string())
        });
        line.unwrap_or_else(|error| {
            json!(Reply {
                reply,
                body: json!({"error": error}),
                warning
            })
            .to_string()
        })
    }
}
