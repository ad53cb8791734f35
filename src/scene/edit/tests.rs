//! Each case is a file, some edits, and the file that a person would have typed.

use std::path::Path;

use super::{Edit, Place, edited};
use crate::scene::read::{read_text, templates};
use crate::source::{Diagnostics, Memo, SourceFile, Vfs};

const PARENT: &str = "capacity = 1\nparticle_update = [{ module = 'a' }, { module = 'b' }]
[[renderer]]\ntype = 'sprite'\ntexture = 'dot.png'\n[[stage]]\nname = 's'";

fn vfs() -> Vfs {
    Vfs::in_memory()
        .with_file(Path::new("in/parent.toml"), PARENT)
        .with_file(Path::new("in/dot.png"), "")
}

fn apply(text: &str, edits: &[Edit]) -> Result<String, String> {
    let file = SourceFile::new("scene.toml".into(), text, false);
    let file = edits
        .iter()
        .try_fold(file, |file, edit| edited(&file, edit, &vfs()))?;
    Ok(file.text.clone())
}

fn add(stack: &str, module: &str, place: Option<Place>) -> Edit {
    Edit::AddItem {
        stack: stack.into(),
        keys: vec![("module".into(), format!("'{module}'"))],
        place,
    }
}

fn before(name: &str) -> Place {
    Place::Before(name.into())
}

fn after(name: &str) -> Place {
    Place::After(name.into())
}

fn moved(item: &str, place: Place) -> Edit {
    Edit::Move {
        item: format!("e/particle_update/{item}"),
        place,
    }
}

fn remove(part: &str) -> Edit {
    Edit::Remove { part: part.into() }
}

fn set(part: &str, key: &str, value: &str) -> Edit {
    Edit::set(
        part,
        key,
        Some(value.to_owned()).filter(|value| !value.is_empty()),
    )
}

/// Both texts follow the start of an emitter `e`.
#[track_caller]
fn check(old: &str, edits: &[Edit], new: &str) {
    let head = "[[emitter]]\nname = 'e'\n";
    assert_eq!(
        apply(&format!("{head}{old}"), edits).unwrap(),
        format!("{head}{new}")
    );
}

const STACK: &str = "e/particle_update";
const TALL: &str = "particle_update = [\n    # first\n    { module = 'a' }, # one\n\n    { module = 'b' }  # two\n]\n";
const HEADED: &str = "\n# first\n[[emitter.particle_update]]\nmodule = 'a'\n\n[[emitter.particle_update]]\nmodule = 'b' # two\n\n[user]\n";

#[test]
fn an_item_is_added_in_the_style_of_its_list() {
    let line = "particle_update = [{ module = 'a' }]";
    check(
        line,
        &[add(STACK, "n", None)],
        "particle_update = [{ module = 'a' }, { module = 'n' }]",
    );
    check(
        line,
        &[add(STACK, "n", Some(before("a")))],
        "particle_update = [{ module = 'n' }, { module = 'a' }]",
    );
    check(
        TALL,
        &[add(STACK, "n", Some(before("a")))],
        &TALL.replace("[\n", "[\n    { module = 'n' },\n"),
    );
    check(
        TALL,
        &[add(STACK, "n", None)],
        &TALL.replace("  # two", ",  # two\n    { module = 'n' }"),
    );
    check(
        HEADED,
        &[add(STACK, "n", Some(after("b")))],
        &HEADED.replace(
            "[user]",
            "[[emitter.particle_update]]\nmodule = 'n'\n\n[user]",
        ),
    );
    check(
        "renderer = []\n",
        &[
            add(STACK, "n", None),
            add("e/emitter_update", "r", None),
            set("e", "start", "1"),
        ],
        "start = 1\nemitter_update = [{ module = 'r' }]\nparticle_update = [\n  { module = 'n' },\n]\nrenderer = []\n",
    );
    check(
        "",
        &[add("system/update", "n", None)],
        "\n[system]\nupdate = [{ module = 'n' }]\n",
    );
}

#[test]
fn comments_move_with_their_item_and_outlive_it() {
    check(
        TALL,
        &[moved("a", after("b"))],
        "particle_update = [\n\n    { module = 'b' },  # two\n    # first\n    { module = 'a' } # one\n]\n",
    );
    check(
        TALL,
        &[remove("e/particle_update/a")],
        &TALL.replace("    { module = 'a' }, # one\n", ""),
    );
    check(
        HEADED,
        &[moved("b", before("a"))],
        "\n[[emitter.particle_update]]\nmodule = 'b' # two\n\n# first\n[[emitter.particle_update]]\nmodule = 'a'\n\n[user]\n",
    );
}

#[test]
fn what_is_inherited_is_changed_through_the_scene() {
    let from = "from = 'in/parent.toml'\n";
    let case = |edits: &[Edit], new: &str| check(from, edits, &format!("{from}{new}"));
    case(
        &[add(STACK, "n", Some(after("a")))],
        "particle_update = [\n  { module = 'n', before = \"b\" },\n]\n",
    );
    case(
        &[moved("b", before("a"))],
        "override = { b = { before = \"a\" } }\n",
    );
    case(
        &[add(STACK, "n", None), moved("b", after("n"))],
        "particle_update = [\n  { module = 'n', before = \"b\" },\n]\n",
    );
    case(
        &[remove("e/particle_update/a")],
        "override = { a = { enabled = false } }\n",
    );
    case(
        &[
            set("e/particle_update/a", "x", "1"),
            set("e/particle_update/a", "x", ""),
        ],
        "",
    );
    case(
        &[add("e/s", "n", None)],
        "override = { s = { modules = [{ module = 'n' }] } }\n",
    );
    case(&[remove("e/sprite")], "renderer = []\n");
    case(
        &[
            set("e/sprite", "size", "2"),
            Edit::AddRenderer {
                emitter: "e".into(),
                kind: "trail".into(),
            },
        ],
        "renderer = [{ type = \"sprite\", texture = \"in/dot.png\", size = 2 }, { type = \"trail\" }]\n",
    );
}

#[test]
fn a_new_key_moves_no_other_line() {
    for (old, new) in [
        (
            "override.a.b = 1\ncapacity = 2 # mine\noverride.b.d = 2\n",
            "override.b.d = 2\noverride.a.new = 5\n",
        ),
        (
            "  capacity = 2 # mine\n[user]\n[emitter.override.b]\nd = 2",
            "# mine\n  override.a = { new = 5 }\n[user]",
        ),
        (
            "[emitter.override.a]\n[user]",
            "[emitter.override.a]\nnew = 5\n[user]",
        ),
        ("override = {}", "override = { a = { new = 5 } }"),
        ("override = { a.b = 1 }", "{ a.b = 1, a.new = 5 }"),
    ] {
        let old = format!("[[emitter]]\nname = 'e'\nfrom = 'in/parent.toml'\n{old}");
        let saved = apply(&old, &[set("e/particle_update/a", "new", "5")]).unwrap();
        let shared = old
            .bytes()
            .zip(saved.bytes())
            .take_while(|(old, new)| old == new)
            .count();
        assert!(
            saved.contains(new) && saved.ends_with(&old[shared..]),
            "{saved}"
        );
    }
}

#[test]
fn a_key_is_replaced_or_removed_however_it_is_written() {
    let item = "e/particle_update/a";
    check(
        "particle_update = [{ x = 1, module = 'a', y.random = [1, 2] }]",
        &[set(item, "x", ""), set(item, "y", "3")],
        "particle_update = [{ module = 'a', y = 3 }]",
    );
    check(
        "[[emitter.particle_update]]\nmodule = 'a'\n\n[emitter.particle_update.x]\ncurve = [[0, 1]]\n",
        &[set(item, "x", "3")],
        "[[emitter.particle_update]]\nmodule = 'a'\nx = 3\n",
    );
    check(
        "renderer = [{ type = 'sprite', material = 'm' }]",
        &[set("e/sprite/m", "x", "1"), add("e/sprite", "n", None)],
        "renderer = [{ type = 'sprite', material = [{ module = 'm', x = 1 }, { module = 'n' }] }]",
    );
}

#[test]
fn an_emitter_is_duplicated_and_removed_with_its_sub_tables() {
    let body = "capacity = 1 # few\n\n[[emitter.renderer]]\ntype = 'sprite'\n";
    let twice = [
        Edit::Duplicate { part: "e".into() },
        Edit::Duplicate { part: "e_2".into() },
        remove("e_2"),
    ];
    check(
        &format!("{body}\n[user]\n"),
        &twice,
        &format!("{body}\n[[emitter]]\nname = \"e_3\"\n{body}\n[user]\n"),
    );
}

#[test]
fn every_template_can_be_copied_into_an_empty_file() {
    for path in templates(&Vfs::on_disk()) {
        let (vfs, mut errors) = (Vfs::on_disk(), Diagnostics::default());
        let edit = Edit::AddEmitter {
            name: "e".into(),
            template: Some(path.file_stem().unwrap().to_str().unwrap().into()),
        };
        let file = edited(&SourceFile::empty(Path::new("scene.toml")), &edit, &vfs).unwrap();
        let items = |file| {
            let scene = read_text(file, &vfs, &Memo::default(), &mut errors);
            Vec::from_iter(
                scene.emitters.raw[0]
                    .stacks()
                    .map(|(_, name, items)| (name.to_owned(), items.len())),
            )
        };
        let [copied, original] = [file, vfs.text(&path).unwrap()].map(items);
        assert!(
            copied == original && !errors.has_errors(),
            "{path:?}: {errors:?}"
        );
    }
}

#[test]
fn random_edits_give_the_order_of_a_plain_list_and_keep_the_comments() {
    let mut random = fastrand::Rng::with_seed(15);
    let mixed = "particle_update = [{ module = 'a' }, # first\n  { module = 'b' }]\n";
    for start in [TALL, HEADED, mixed, "from = 'in/parent.toml' # first\n"]
        .into_iter()
        .cycle()
        .take(40)
    {
        let (mut text, mut names) = (
            format!("[[emitter]]\nname = 'e'\n{start}"),
            vec!["a".to_owned(), "b".into()],
        );
        for round in 0..10 {
            let (from, to, mut order) = (
                random.usize(..names.len()),
                random.usize(..names.len()),
                names.clone(),
            );
            let edit = match random.u8(..3) {
                0 if names[from].len() > 1 && !start.starts_with("from") => {
                    remove(&format!("{STACK}/{}", order.remove(from)))
                }
                1 if from != to => {
                    order.remove(from);
                    order.insert(to - usize::from(to > from), names[from].clone());
                    moved(&names[from], before(&names[to]))
                }
                _ => {
                    order.insert(to + 1, format!("n{round}"));
                    add(STACK, &order[to + 1], Some(after(&names[to])))
                }
            };
            match apply(&text, std::slice::from_ref(&edit)) {
                Ok(new) => (text, names) = (new, order),
                Err(why) => assert!(start.starts_with("from"), "{why}: {edit:?} in {text}"),
            }
            let file = SourceFile::new("scene.toml".into(), &text, false);
            let scene = read_text(file, &vfs(), &Memo::default(), &mut Diagnostics::default());
            let found = Vec::from_iter(
                scene.emitters.raw[0]
                    .particle_update
                    .iter()
                    .map(|item| item.name.clone()),
            );
            assert!(
                found == names && text.contains("# first"),
                "{edit:?} gave {text}"
            );
        }
    }
}
