//! Reads the editor's messages, and answers them.

use std::io::{self, ErrorKind, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use gen_lsp_types as lsp;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::diagnostics::{self, Published};
use super::documents::{Document, path_of, real_path};
use super::queries;
use super::workspace::Workspace;
use crate::source::SourceFile;

/// How often an idle server looks for files that another program has changed.
const POLL: Duration = Duration::from_secs(1);
/// How long to wait after a change, for the request that often follows it.
const PAUSE: Duration = Duration::from_millis(5);
/// Diagnostics are sent before an answer, unless they need more scenes checked than this.
const MAX_CHECKS_BEFORE_ANSWER: usize = 1;

type Answer = Result<Value, (ErrorCode, String)>;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Uninitialized,
    Running,
    ShutDown,
}

#[derive(Default)]
struct Server {
    phase: Phase,
    workspace: Workspace,
    published: Published,
    has_news: bool,
}

/// Serves until the editor says `exit`, or closes the input.
pub fn serve() -> Result<(), String> {
    let (messages, mut server) = (read_in_background(), Server::default());
    loop {
        // A waiting message goes first: it may make the diagnostics obsolete.
        let sent = match messages.recv_timeout(if server.has_news { PAUSE } else { POLL }) {
            Ok(Ok(Message::Notification(exit))) if exit.method == "exit" => {
                let is_orderly = server.phase == Phase::ShutDown;
                return is_orderly
                    .then_some(())
                    .ok_or("`exit` came before `shutdown`".into());
            }
            Ok(Ok(message)) => server.handle(message),
            Ok(Err(error)) => report_unreadable(&error),
            Err(RecvTimeoutError::Timeout) => server.work_while_idle(),
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        };
        sent.map_err(|error| format!("cannot write to the editor: {error}"))?;
    }
}

/// `lsp_server::Connection` is not used, because it ends at the first message that it cannot read.
fn read_in_background() -> Receiver<io::Result<Message>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| Message::read(&mut input).transpose())
            .take_while(|read| {
                read.as_ref()
                    .err()
                    .is_none_or(|error| error.kind() == ErrorKind::InvalidData)
            })
            .try_for_each(|read| sender.send(read).ok())
    });
    receiver
}

/// This answer has a null id, which `Response` cannot hold.
fn report_unreadable(error: &io::Error) -> io::Result<()> {
    let error = json!({"code": ErrorCode::ParseError as i32, "message": error.to_string()});
    let body = json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string();
    let mut output = io::stdout().lock();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}

fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

fn parse<T: DeserializeOwned>(params: Value) -> Result<T, (ErrorCode, String)> {
    serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}

fn reply(result: impl Serialize) -> Answer {
    serde_json::to_value(result).map_err(|error| (ErrorCode::InternalError, error.to_string()))
}

impl Server {
    /// A panic costs one answer, not the server.
    fn guarded<T>(&mut self, job: impl FnOnce(&mut Self) -> T) -> Option<T> {
        catch_unwind(AssertUnwindSafe(|| job(self))).ok()
    }

    fn handle(&mut self, message: Message) -> io::Result<()> {
        match message {
            Message::Request(Request { id, method, params }) => {
                self.has_news |= self.workspace.forget_stale();
                if self.has_news
                    && diagnostics::unchecked_scenes(&mut self.workspace).len()
                        <= MAX_CHECKS_BEFORE_ANSWER
                {
                    self.publish()?;
                }
                let failed = || Err((ErrorCode::InternalError, format!("`{method}` failed")));
                send(
                    match self
                        .guarded(|server| server.answer(&method, params))
                        .unwrap_or_else(failed)
                    {
                        Ok(result) => Response::new_ok(id, result),
                        Err((code, why)) => Response::new_err(id, code as i32, why),
                    },
                )
            }
            Message::Notification(Notification { method, params })
                if self.phase == Phase::Running =>
            {
                match self.guarded(|server| server.take_note(&method, params)) {
                    Some(Err((_, why))) => {
                        let entry =
                            json!({"type": 1, "message": format!("`{method}` is ignored: {why}")});
                        send(Notification::new("window/logMessage".into(), entry))
                    }
                    _ => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    /// Checks one scene at a time, so that a request never waits for many.
    fn work_while_idle(&mut self) -> io::Result<()> {
        if !self.has_news {
            self.has_news = self.workspace.forget_stale();
            return Ok(());
        }
        let check_one = |Self { workspace, .. }: &mut Self| {
            let unchecked = diagnostics::unchecked_scenes(workspace);
            let scene = unchecked.first().filter(|_| unchecked.len() > 1)?;
            workspace.analysis(scene).diagnostics(&workspace.memo);
            Some(())
        };
        self.guarded(check_one)
            .flatten()
            .map_or_else(|| self.publish(), Ok)
    }

    fn publish(&mut self) -> io::Result<()> {
        self.has_news = false;
        let files = self.guarded(|server| server.published.update(&mut server.workspace));
        let notify = |file| {
            send(Notification::new(
                "textDocument/publishDiagnostics".into(),
                file,
            ))
        };
        files.into_iter().flatten().try_for_each(notify)
    }

    fn answer(&mut self, method: &str, params: Value) -> Answer {
        let workspace = &mut self.workspace;
        match (&self.phase, method) {
            (Phase::Uninitialized, "initialize") => Ok(self.initialize(&params)),
            (Phase::Uninitialized, _) => Err((
                ErrorCode::ServerNotInitialized,
                "`initialize` comes first".into(),
            )),
            (Phase::ShutDown, _) => {
                Err((ErrorCode::InvalidRequest, "the server has shut down".into()))
            }
            (_, "initialize") => Err((
                ErrorCode::InvalidRequest,
                "the server is already initialized".into(),
            )),
            (_, "shutdown") => {
                (self.phase, self.workspace, self.has_news) =
                    (Phase::ShutDown, Workspace::default(), false);
                Ok(Value::Null)
            }
            (_, "textDocument/completion") => {
                reply(queries::completion(&parse(params)?, workspace))
            }
            (_, "textDocument/hover") => reply(queries::hover(&parse(params)?, workspace)),
            (_, "textDocument/definition") => {
                reply(queries::definition(&parse(params)?, workspace))
            }
            (_, "textDocument/references") => {
                let with_declarations = params["context"]["includeDeclaration"] != false;
                reply(queries::references(
                    &parse(params)?,
                    with_declarations,
                    workspace,
                ))
            }
            (_, "textDocument/codeAction") => {
                let (path, range) = (
                    path_of(&parse(params["textDocument"]["uri"].clone())?),
                    parse(params["range"].clone())?,
                );
                reply(path.map_or_else(Vec::new, |path| {
                    diagnostics::quick_fixes(&path, range, workspace)
                }))
            }
            _ => Err((
                ErrorCode::MethodNotFound,
                format!("unknown method `{method}`"),
            )),
        }
    }

    fn initialize(&mut self, params: &Value) -> Value {
        self.phase = Phase::Running;
        self.workspace.projects.folders = folders(&params["workspaceFolders"]);
        self.workspace
            .projects
            .folders
            .extend(folder(&params["rootUri"]));
        json!({
            "serverInfo": {"name": "plunge", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": "utf-16",
                // Whole texts, so that one lost message does no lasting harm.
                "textDocumentSync": {"openClose": true, "change": 1, "save": true},
                "completionProvider": {"triggerCharacters": [".", ":", "\"", "'", "@", "<"]},
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "codeActionProvider": {"codeActionKinds": ["quickfix"]},
                "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
            },
        })
    }

    fn take_note(&mut self, method: &str, params: Value) -> Result<(), (ErrorCode, String)> {
        let workspace = &mut self.workspace;
        match method {
            "textDocument/didOpen" => {
                let lsp::DidOpenTextDocumentParams {
                    text_document: opened,
                } = parse(params)?;
                if let Some(path) =
                    path_of(&opened.uri).filter(|path| !SourceFile::empty(path).is_built_in())
                {
                    self.published.repeat(&opened.uri);
                    let document = Document::new(opened.uri, path, opened.version, &opened.text);
                    workspace
                        .documents
                        .0
                        .insert(real_path(&document.path), document);
                }
                workspace.forget_all();
            }
            "textDocument/didChange" => {
                let lsp::DidChangeTextDocumentParams {
                    text_document: changed,
                    content_changes,
                } = parse(params)?;
                let uri = &changed.text_document_identifier.uri;
                let mut open = workspace.documents.0.iter_mut();
                let Some((real, document)) = open.find(|(_, document)| document.uri == *uri) else {
                    return Ok(());
                };
                content_changes
                    .into_iter()
                    .for_each(|change| document.change(change));
                document.version = changed.version;
                let real = real.clone();
                workspace.forget_uses_of(&real);
                self.published.repeat(uri);
            }
            "textDocument/didClose" => {
                let lsp::DidCloseTextDocumentParams {
                    text_document: closed,
                } = parse(params)?;
                workspace
                    .documents
                    .0
                    .retain(|_, document| document.uri != closed.uri);
                workspace.forget_all();
            }
            "workspace/didChangeWorkspaceFolders" => {
                let removed = folders(&params["event"]["removed"]);
                workspace
                    .projects
                    .folders
                    .retain(|folder| !removed.contains(folder));
                workspace
                    .projects
                    .folders
                    .extend(folders(&params["event"]["added"]));
                workspace.forget_all();
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => workspace.forget_all(),
            _ => return Ok(()),
        }
        self.has_news = true;
        Ok(())
    }
}

fn folder(uri: &Value) -> Option<std::path::PathBuf> {
    path_of(&uri.as_str()?.parse().ok()?)
}

fn folders(list: &Value) -> Vec<std::path::PathBuf> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(|entry| folder(&entry["uri"]))
        .collect()
}
