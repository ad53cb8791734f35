//! The language server, through its protocol. In the texts, `|` marks the cursor.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ChildStdout, Stdio};

use serde_json::{Value, json};
use url::Url;

use crate::support::*;

const SCENE: &str = r#"[user]
power = 2 # How hard it pushes.

[[emitter]]
name = "e"
capacity = 10
particle_spawn = [{ module = "warm", amount = "User.power * 2.0" }]
particle_update = [
  { module = "drag", drag = "Particle.heat" },
  { module = "solve_forces" },
]
"#;
const WARM: &str = "//! Warms a particle.
import shared;

/// Degrees to add.
var<input> amount: f32 = 1.0;
/// In kelvin.
var<particle> heat: f32;

fn main() {
    let gain = shared::twice(amount);
    Particle.heat += gain * User.power;
}
";
const SHARED: &str = "/// Doubles it.\nfn twice(x: f32) -> f32 { return 2.0 * x; }\n";

struct Editor {
    project: Project,
    process: Process,
    output: BufReader<ChildStdout>,
    diagnostics: BTreeMap<String, Value>,
    open: BTreeMap<String, String>,
}

fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({"line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count()})
}

fn offset(text: &str, at: &Value) -> usize {
    (0..=text.len())
        .find(|offset| text.is_char_boundary(*offset) && position(text, *offset) == *at)
        .unwrap()
}

impl Editor {
    fn new() -> Self {
        let project = Project::new(SCENE)
            .module("warm", WARM)
            .module("shared", SHARED);
        let mut command = project.command("lsp");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut editor = Self {
            project,
            process: Process(child),
            output,
            diagnostics: BTreeMap::new(),
            open: BTreeMap::new(),
        };
        editor.ask("initialize", json!({"capabilities": {}}));
        editor
    }

    fn uri(&self, file: &str) -> String {
        Url::from_file_path(self.project.path(file)).unwrap().into()
    }

    fn write(&mut self, body: impl std::fmt::Display) {
        let body = body.to_string();
        write!(
            self.process.0.stdin.as_mut().unwrap(),
            "Content-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
    }

    fn tell(&mut self, method: &str, params: Value) {
        self.write(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    fn read(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert_ne!(
                self.output.read_line(&mut header).unwrap(),
                0,
                "the server ended"
            );
        }
        let length = header
            .trim()
            .strip_prefix("Content-Length: ")
            .unwrap()
            .parse()
            .unwrap();
        let message: Value = serde_json::from_reader((&mut self.output).take(length)).unwrap();
        if let Some(uri) = message["params"]["uri"].as_str() {
            self.diagnostics
                .insert(uri.into(), message["params"]["diagnostics"].clone());
        }
        message
    }

    fn send(&mut self, method: &str, params: Value) -> Value {
        self.write(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        std::iter::repeat_with(|| self.read())
            .find(|message| message["id"] == 1)
            .unwrap()
    }

    #[track_caller]
    fn ask(&mut self, method: &str, params: Value) -> Value {
        let response = self.send(method, params);
        assert_eq!(response.get("error"), None, "{:?}", self.open);
        response["result"].clone()
    }

    /// Types the text without saving it, and returns the cursor.
    fn set(&mut self, file: &str, marked: &str) -> Value {
        let (uri, text) = (self.uri(file), marked.replacen('|', "", 1));
        let document = json!({"uri": uri, "version": 1, "languageId": "toml", "text": text});
        let method = if self.open.insert(uri.clone(), text.clone()).is_some() {
            "didChange"
        } else {
            "didOpen"
        };
        self.tell(
            &format!("textDocument/{method}"),
            json!({"textDocument": document, "contentChanges": [{"text": text}]}),
        );
        let at = position(&text, marked.find('|').unwrap_or(0));
        json!({"textDocument": {"uri": uri}, "position": at, "range": {"start": at, "end": at}, "context": {"includeDeclaration": true}})
    }

    /// Asks about the scene or the module, with one piece of its text replaced.
    #[track_caller]
    fn at(&mut self, method: &str, old: &str, new: &str) -> Value {
        let is_scene = SCENE.contains(old);
        assert!(is_scene || WARM.contains(old));
        let [own, other] = [is_scene, !is_scene].map(|is_scene| {
            if is_scene {
                ("scene.toml", SCENE)
            } else {
                ("modules/warm.wgsl", WARM)
            }
        });
        self.set(other.0, other.1);
        let cursor = self.set(own.0, &own.1.replacen(old, new, 1));
        self.ask(&format!("textDocument/{method}"), cursor)
    }

    fn text(&self, uri: &str) -> String {
        let on_disk =
            || std::fs::read_to_string(Url::parse(uri).unwrap().to_file_path().unwrap()).unwrap();
        self.open.get(uri).cloned().unwrap_or_else(on_disk)
    }

    /// As `file:line text`.
    fn place(&self, uri: &str, range: &Value) -> String {
        let text = self.text(uri);
        let covered = &text[offset(&text, &range["start"])..offset(&text, &range["end"])];
        format!(
            "{}:{} {covered}",
            uri.rsplit('/').next().unwrap(),
            range["start"]["line"].as_u64().unwrap() + 1
        )
    }

    fn places(&mut self, method: &str, marked: &str) -> Vec<String> {
        let found = self.at(method, &marked.replace('|', ""), marked);
        let all = found.as_array().into_iter().flatten();
        all.map(|location| self.place(location["uri"].as_str().unwrap(), &location["range"]))
            .collect()
    }

    fn problems(&mut self) -> Vec<String> {
        self.send("barrier", Value::Null);
        let of_file = |(uri, all): (&String, &Value)| {
            Vec::from_iter(
                all.as_array()
                    .unwrap()
                    .iter()
                    .map(|found| self.place(uri, &found["range"])),
            )
        };
        self.diagnostics.iter().flat_map(of_file).collect()
    }
}

#[test]
fn unsaved_text_is_checked_in_the_scenes_that_use_it() {
    let mut editor = Editor::new();
    editor.set(
        "modules/warm.wgsl",
        &WARM.replace("User.power", "User.powr"),
    );
    assert_eq!(editor.problems(), ["warm.wgsl:11 User.powr"]);
    editor.set("modules/warm.wgsl", &WARM.replace("amount", "degrees"));
    assert_eq!(editor.problems(), ["scene.toml:7 amount"]);
    editor.set("scene.toml", &SCENE.replace("amount", "degrees"));
    assert_eq!(editor.problems(), [""; 0]);
    editor.tell(
        "textDocument/didClose",
        json!({"textDocument": {"uri": editor.uri("modules/warm.wgsl")}}),
    );
    assert_eq!(editor.problems(), ["scene.toml:7 degrees"]);
    editor
        .project
        .write("modules/warm.wgsl", &WARM.replace("amount", "degrees"));
    assert_eq!(editor.problems(), [""; 0]);
    editor.set("modules/new.wgsl", "fn main() { Particle.size = true; }");
    editor.set("Cargo.toml", "[package]");
    assert!(matches!(&editor.problems()[..], [only] if only.starts_with("new.wgsl:1")));
}

#[test]
fn positions_count_utf16_units_with_any_line_ends() {
    let mut editor = Editor::new();
    let text =
        "\u{feff}/* 🔥é */ fn main() { Particle.siz = 1.0;\r\n/* 🔥 */ Particle.mas = 1.0; }\r\n";
    editor.set("modules/new.wgsl", text);
    assert_eq!(
        editor.problems(),
        ["new.wgsl:1 Particle.siz", "new.wgsl:2 Particle.mas"]
    );
    let end = position(text, text.find("mas").unwrap() + 3);
    let document = json!({"uri": editor.uri("modules/new.wgsl"), "version": 2});
    editor.tell("textDocument/didChange", json!({"textDocument": document, "contentChanges": [{"range": {"start": end, "end": end}, "text": "s"}]}));
    assert_eq!(editor.problems(), ["new.wgsl:1 Particle.siz"]);
}

#[test]
fn completion_offers_what_can_stand_there_in_broken_files() {
    let mut editor = Editor::new();
    for (old, new, wanted, unwanted) in [
        (
            "Particle.heat += gain * User.power;\n}",
            "Particle.|",
            "heat velocity",
            "dt link_index Particle",
        ),
        ("gain * User.power;", "User.|", "power", "heat"),
        ("gain * User.power;", "Engine.d|", "dt", "heat"),
        (
            "gain * User.power;",
            "ga|",
            "gain amount Particle random_range shared normalize",
            "heat Surface x",
        ),
        ("twice(amount);", "|", "twice", "amount"),
        ("import shared;", "import |", "shared noise", "drag x"),
        (
            "var<input> amount",
            "@|\nvar<input> amount",
            "range unit",
            "amount",
        ),
        (
            "fn main() {",
            "var<input> r: Reader;\nfn main() { r.|",
            "count near",
            "heat",
        ),
        (
            "fn main() {",
            "var<input> r: Reader;\nfn main() { r[min(1, 2)].|",
            "heat position",
            "count",
        ),
        (
            "\"Particle.heat\"",
            "\"Particle.|\"",
            "heat position",
            "power",
        ),
        (
            "\"Particle.heat\" },",
            "\"1.0 + Particle.|",
            "heat position",
            "power",
        ),
        ("\"Particle.heat\"", "\"noise::|\"", "curl", "heat"),
        ("\"Particle.heat\"", "{ | }", "curve random", "module"),
        (
            "{ module = \"solve_forces\" }",
            "{ wgsl = \"\"\"\nlet own = 1;\\n|\"\"\" }",
            "own User",
            "amount",
        ),
        ("\"solve_forces\" },", "\"|", "gravity warm", "shared noise"),
        (
            "\"solve_forces\" },",
            "\"warm\", |",
            "amount enabled",
            "module drag",
        ),
        (
            "\"solve_forces\" }",
            "\"gravity\", before = \"|\" }",
            "drag",
            "warm",
        ),
        ("capacity = 10", "cap|", "capacity substeps", "name seed"),
        ("capacity = 10", "start = \"User.|\"", "power", "heat"),
        ("capacity = 10", "from = '|'", "fountain", "drag"),
        (
            "capacity = 10",
            "from = 'fountain'\noverride = { | }",
            "gravity",
            "capacity",
        ),
        (
            "capacity = 10",
            "from = 'fountain'\noverride = { gravity = { | } }",
            "acceleration",
            "capacity",
        ),
        ("[user]", "|\n[user]", "seed camera", "capacity"),
        ("},\n]\n", "},\n]\n[[emitter.|]]", "renderer stage", "seed"),
        (
            "},\n]\n",
            "},\n]\n[[emitter.renderer]]\ntype = '|'",
            "sprite tube",
            "sphere",
        ),
        (
            "},\n]\n",
            "},\n]\n[[emitter.renderer]]\ntype = 'sprite'\n|",
            "facing blend",
            "sides type",
        ),
        (
            "},\n]\n",
            "},\n]\n[[emitter.renderer]]\ntype = 'sprite'\nblend = '|'",
            "additive",
            "sprite",
        ),
        (
            "},\n]\n",
            "},\n]\n[[emitter.renderer]]\ntype = 'sprite'\nsize = 'Particle.|'",
            "heat",
            "power",
        ),
        (
            "},\n]\n",
            "},\n]\n[[emitter.on_event]]\nsource = '|'",
            "e",
            "birth",
        ),
        (
            "},\n]\n",
            "},\n]\n[[emitter.on_event]]\nevent = '|'",
            "death",
            "e",
        ),
        ("},\n]\n", "},\n[camera]\n|", "fov", "module"),
    ] {
        let items = editor.at("completion", old, new);
        let labels = Vec::from_iter(
            items
                .as_array()
                .unwrap()
                .iter()
                .map(|item| item["label"].as_str().unwrap()),
        );
        assert!(
            wanted.split(' ').all(|name| labels.contains(&name)),
            "{new}: {labels:?}"
        );
        assert!(
            unwanted.split(' ').all(|name| !labels.contains(&name)),
            "{new}: {labels:?}"
        );
    }
    assert_eq!(editor.at("completion", "How hard", "Particle.|"), json!([]));
    let items = editor.at("completion", "Particle.heat\"", "Particle.he|at\"");
    assert_eq!(
        editor.place(&editor.uri("scene.toml"), &items[0]["textEdit"]["range"]),
        "scene.toml:9 heat"
    );
}

#[test]
fn hover_gives_the_type_and_the_description() {
    let mut editor = Editor::new();
    for (marked, ty, words) in [
        ("\"Particle.he|at", "f32", "In kelvin."),
        ("Particle.h|eat +=", "f32", "In kelvin."),
        ("* User.p|ower", "User.power: f32", "How hard it pushes."),
        ("am|ount = \"", "amount: f32 = 1.0", "Degrees to add."),
        ("\"wa|rm\"", "amount: f32", "Warms a particle."),
        ("::tw|ice", "fn twice(x: f32) -> f32", "Doubles it."),
        ("capa|city", "integer", "The most live particles"),
    ] {
        let hover = editor.at("hover", &marked.replace('|', ""), marked);
        let text = hover["contents"]["value"].as_str().unwrap_or("");
        assert!(
            text.contains(ty) && text.contains(words),
            "{marked}: {hover}"
        );
    }
}

#[test]
fn definitions_and_references_cross_files_and_languages() {
    let mut editor = Editor::new();
    for (marked, place) in [
        ("\"Particle.he|at", "warm.wgsl:7 heat"),
        ("* User.p|ower", "scene.toml:2 power"),
        ("am|ount = \"", "warm.wgsl:5 amount"),
        ("\"wa|rm\"", "warm.wgsl:1 "),
        ("\"dr|ag\"", "drag.wgsl:1 "),
        ("::tw|ice", "shared.wgsl:2 twice"),
        ("ga|in *", "warm.wgsl:10 gain"),
    ] {
        assert_eq!(editor.places("definition", marked), [place]);
    }
    for (marked, places) in [
        (
            "> he|at",
            "warm.wgsl:7 heat, warm.wgsl:11 heat, scene.toml:9 heat",
        ),
        (
            "po|wer = 2",
            "warm.wgsl:11 power, scene.toml:2 power, scene.toml:7 power",
        ),
        (
            "(am|ount)",
            "warm.wgsl:5 amount, warm.wgsl:10 amount, scene.toml:7 amount",
        ),
        ("::tw|ice", "shared.wgsl:2 twice, warm.wgsl:10 twice"),
    ] {
        assert_eq!(editor.places("references", marked).join(", "), places);
    }
}

#[test]
fn each_did_you_mean_has_a_fix_that_restores_the_text() {
    let mut editor = Editor::new();
    for (old, new) in [
        ("capacity", "capa|cty"),
        ("\"drag\"", "\"da|rg\""),
        ("amount = \"", "amo|nt = \""),
        ("module = \"solve", "mod|ul = \"solve"),
        ("\"Particle.heat", "\"Particle.he|ta"),
        ("\"User.power", "\"User.po|wr"),
        ("Particle.heat +=", "Particle.h|aet +="),
        ("gain *", "g|ian *"),
        ("::twice", "::tw|ise"),
        ("import shared", "import sha|rd"),
        ("<input>", "<in|pt>"),
    ] {
        let fixes = editor.at("codeAction", old, new);
        let (uri, edits) = fixes[0]["edit"]["changes"]
            .as_object()
            .unwrap_or_else(|| panic!("{new}"))
            .iter()
            .next()
            .unwrap();
        let (mut text, range) = (editor.text(uri), &edits[0]["range"]);
        text.replace_range(
            offset(&text, &range["start"])..offset(&text, &range["end"]),
            edits[0]["newText"].as_str().unwrap(),
        );
        assert!(text == SCENE || text == WARM, "{new}: {text}");
    }
}

#[test]
fn every_request_is_answered_in_files_that_are_cut_anywhere() {
    let (mut editor, mut random) = (Editor::new(), fastrand::Rng::with_seed(15));
    for (file, text) in [("scene.toml", SCENE), ("modules/warm.wgsl", WARM)] {
        for _ in 0..60 {
            let start = random.usize(..text.len());
            let junk = random
                .choice([
                    "", "\"", "'''", "[", "]", "{", "}", ".", "🔥", "\\", "::", "@", "<", "\r",
                    "fn ", "var<",
                ])
                .unwrap();
            let end = (start + random.usize(..40)).min(text.len());
            let cursor = editor.set(file, &format!("{}{junk}|{}", &text[..start], &text[end..]));
            for method in [
                "completion",
                "hover",
                "definition",
                "references",
                "codeAction",
            ] {
                editor.ask(&format!("textDocument/{method}"), cursor.clone());
            }
        }
        editor.set(file, text);
    }
    assert_eq!(editor.problems(), [""; 0]);
}

#[test]
fn bad_messages_get_errors_and_the_server_goes_on() {
    let mut editor = Editor::new();
    for body in ["{", "[]", "null", "{\"id\": {}}"] {
        editor.write(body);
        assert_eq!(editor.read()["error"]["code"], -32700);
    }
    editor.tell("textDocument/didOpen", json!({"textDocument": 5}));
    editor.tell("$/cancelRequest", json!({"id": 7}));
    assert_eq!(editor.send("no/such", Value::Null)["error"]["code"], -32601);
    assert_eq!(
        editor.send("textDocument/hover", json!({}))["error"]["code"],
        -32602
    );
    for uri in [
        editor.uri("scene.toml"),
        editor.uri("missing.wgsl"),
        "untitled:1".into(),
    ] {
        let far =
            json!({"textDocument": {"uri": uri}, "position": {"line": 9999, "character": 9999}});
        assert_eq!(editor.ask("textDocument/hover", far), Value::Null);
    }
    editor.ask("shutdown", Value::Null);
    editor.tell("exit", Value::Null);
    assert!(editor.process.0.wait().unwrap().success());
}
