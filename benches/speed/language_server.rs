//! From a keystroke to the language server's answer, in the gallery's largest scene and in its module.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::*;
use crate::{Row, Target};

const KEYSTROKES: u32 = 15;
const METHODS: [&str; 5] = [
    "completion",
    "hover",
    "definition",
    "references",
    "codeAction",
];

struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
}

impl Editor {
    fn send(&mut self, mut message: Value) -> Result<()> {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        Ok(self
            .server
            .stdin
            .as_mut()
            .ok_or("no input")?
            .write_all(framed.as_bytes())?)
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.send(json!({"id": 1, "method": method, "params": params}))?;
        loop {
            let header: Vec<String> = (&mut self.output)
                .lines()
                .take(2)
                .collect::<std::io::Result<_>>()?;
            let length = header
                .first()
                .and_then(|line| line.rsplit(' ').next())
                .ok_or("the server ended")?;
            let mut message: Value =
                serde_json::from_reader((&mut self.output).take(length.parse()?))?;
            if message["id"] == 1 {
                return Ok(message["result"].take());
            }
        }
    }

    /// Each keystroke changes code before the cursor, so the file is checked again before the answer.
    fn row(&mut self, path: &Path, cursor_after: &str) -> Result<Row> {
        let (text, uri) = (
            std::fs::read_to_string(path)?,
            format!("file://{}", path.display()),
        );
        let (before, after) =
            text.split_at(text.rfind(cursor_after).ok_or("no place for the cursor")?);
        let line = before.rsplit('\n').next().unwrap_or("");
        let opened = json!({"uri": uri, "languageId": "", "version": 0, "text": text});
        self.send(json!({"method": "textDocument/didOpen", "params": {"textDocument": opened}}))?;
        let (mut medians, mut version) = (Vec::new(), 1000);
        for method in METHODS {
            let time = |_| {
                version += 1;
                let typed = format!("1.{version} * ");
                let at = json!({"line": before.matches('\n').count(), "character": line.len() + typed.len() + cursor_after.len()});
                let document = json!({"uri": uri, "version": version});
                let change = json!({"textDocument": document, "contentChanges": [{"text": format!("{before}{typed}{after}")}]});
                let cursor = json!({"textDocument": document, "position": at, "range": {"start": at, "end": at}});
                milliseconds(|| {
                    self.send(json!({"method": "textDocument/didChange", "params": change}))?;
                    let answer = self.ask(&format!("textDocument/{method}"), cursor)?;
                    if answer.is_null() {
                        Err(format!("no answer to {method}").into())
                    } else {
                        Ok(())
                    }
                })
            };
            medians.push(median((0..KEYSTROKES).map(time).collect::<Result<_>>()?));
        }
        medians.sort_by(f64::total_cmp);
        let what = format!(
            "keystroke and request in {}: quickest kind, slowest",
            path.file_name().unwrap_or_default().display()
        );
        Ok(Row::of(
            &what,
            &[[medians[0], medians[METHODS.len() - 1]]],
            |_, slowest| slowest,
            Target::AtMost(50.0),
        ))
    }
}

pub fn rows() -> Result<Vec<Row>> {
    let mut server = Command::new(PLUNGE)
        .arg("lsp")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let output = BufReader::new(server.stdout.take().ok_or("no output")?);
    let (mut editor, gallery) = (
        Editor { server, output },
        Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes"),
    );
    editor.ask(
        "initialize",
        json!({"rootUri": format!("file://{}", gallery.display()), "capabilities": {}}),
    )?;
    let rows = vec![
        editor.row(&gallery.join("creature.toml"), "User.")?,
        editor.row(&gallery.join("bridge.toml"), "User.")?,
        editor.row(&gallery.join("modules/suckers.wgsl"), "bel")?,
    ];
    drop(editor.server.stdin.take());
    editor.server.wait()?;
    Ok(rows)
}
