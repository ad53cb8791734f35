//! What a name in WGSL can mean on its own, and the members of readers, grids and data.

use super::files::definition;
use super::{Context, Definition, Kind};
use crate::data::{Data, KINDS, PartKind};
use crate::lsp::declarations::Declared;
use crate::lsp::names::Name;
use crate::lsp::workspace::is_wgsl;
use crate::module::{FUNCTIONS, Handle, Namespace};

/// A name, its signature and its description.
type Row = (&'static str, &'static str, &'static str);

#[rustfmt::skip]
const SYNTAX: [Row; 4] = [
    ("given", "given(input) -> bool", "Whether the scene sets the input."),
    ("assert", "assert(condition: bool)", "Stops the run with a fault if the condition is false."),
    ("emit", "emit(event)", "Raises an event for this particle. Over chains, `emit(event, i)` raises it for `Chain[i]`."),
    ("Data", "Data", "The entries of the scene's `[data]` table."),
];
#[rustfmt::skip]
const READER: [Row; 9] = [
    ("count", "count: u32", "The number of live particles."),
    ("id_at", "id_at(i: u32) -> u32", "The id of the ith live particle, in order of birth."),
    ("at", "at(i: u32)", "The attributes of the ith live particle, in order of birth. It is quicker than a lookup by id."),
    ("index_of", "index_of(id: u32) -> u32", "The place of a live particle in order of birth, or else the largest u32."),
    ("has", "has(id: u32) -> bool", "Whether the particle with that id is alive."),
    ("is_own", "is_own: bool", "Whether it reads the module's own emitter."),
    ("is_ahead", "is_ahead: bool", "Whether that emitter comes earlier in the scene, and so has already taken this step."),
    ("near", "near(position: vec3f, radius: f32)", "Starts a search for the particles within the radius."),
    ("next", "next(&search) -> bool", "Moves a search to its next particle, if there is one."),
];
#[rustfmt::skip]
const GRID: [Row; 5] = [
    ("at", "at(position: vec3f)", "The cells' attributes at a point in the world, interpolated."),
    ("resolution", "resolution: vec3i", "The number of cells on each axis."),
    ("cell_size", "cell_size: f32", "The edge length of a cell."),
    ("corner", "corner: vec3f", "The outer corner of cell 0."),
    ("axes", "axes: mat3x3f", "The directions of the grid's axes in the world."),
];
#[rustfmt::skip]
const CHAIN: [Row; 3] = [
    ("count", "count: u32", "The number of particles in a chain."),
    ("columns", "columns: u32", "The number of particles in a row of a sheet."),
    ("is_tree", "is_tree: bool", "Whether the emitter has `branching`."),
];
const KEYWORDS: &str = "fn var let const struct alias import if else for while loop switch case default break continue return true false";

fn rows(rows: &[Row], kind: Kind) -> Vec<Definition> {
    rows.iter()
        .map(|(name, signature, doc)| Definition::new(name, kind, *signature, *doc))
        .collect()
}

pub fn members(ty: &str) -> Vec<Definition> {
    let fixed: &[Row] = match ty {
        "Reader" => &READER,
        "Grid" => &GRID,
        "Chain" => &CHAIN,
        _ => &[],
    };
    let mut all = rows(fixed, Kind::Field);
    for kind in KINDS.iter().filter(|kind| kind.name == ty) {
        all.extend(kind.members.iter().map(|member| {
            let joint = member
                .parameter
                .map_or(":".into(), |(name, ty)| format!("({name}: {ty}) ->"));
            let result = member.result.rsplit('_').next().unwrap_or("");
            Definition::new(
                member.name,
                Kind::Field,
                format!("{}{joint} {result}", member.name),
                "",
            )
        }));
        let has_nodes = kind.part_kind == Some(PartKind::Node);
        all.extend(has_nodes.then(|| {
            Definition::new(
                "node",
                Kind::Field,
                "node",
                "The nodes of the file, by name.",
            )
        }));
    }
    all
}

impl Context<'_> {
    pub(super) fn names_in_code(&self, name: &Name, is_called: bool) -> Vec<Definition> {
        let is_value = |declared: &&Declared| {
            matches!(&*declared.space, "" | "input" | "private" | "function")
                && declared.keyword != "import"
        };
        let visible = name
            .declarations
            .iter()
            .filter(is_value)
            .filter(|declared| declared.is_visible_at(name.range.start));
        // An input never hides a function, and a later local hides an earlier one.
        let mut declarations = Vec::from_iter(
            visible
                .filter(|declared| !is_called || declared.space != "input")
                .rev(),
        );
        declarations.sort_by_key(|declared| {
            (
                declared.scope.is_none(),
                (declared.keyword == "fn") != is_called,
            )
        });
        let mut all = Vec::from_iter(
            declarations
                .into_iter()
                .map(|declared| definition(declared, self.file)),
        );

        let scopes = self.scopes(name);
        let is_usable = |namespace: &Namespace| {
            scopes.is_empty()
                || scopes
                    .iter()
                    .any(|scope| scope.refusal(*namespace).is_none())
        };
        let namespaces = Namespace::ALL
            .into_iter()
            .filter(|namespace| is_usable(namespace) || namespace.name() == self.text_of(name));
        all.extend(namespaces.map(|namespace| {
            Definition::new(
                namespace.name(),
                Kind::Module,
                namespace.name(),
                namespace.doc(),
            )
        }));
        all.extend(FUNCTIONS.iter().map(|function| {
            let result = function
                .result
                .map(|ty| format!(" -> {ty}"))
                .unwrap_or_default();
            let signature = format!("fn {}({}){result}", function.name, function.parameters);
            Definition::new(function.name, Kind::Function, signature, function.doc)
        }));
        all.extend(rows(&SYNTAX, Kind::Function));
        // Code in a scene needs no `import`.
        if is_wgsl(&self.file.path) {
            let imports = name
                .declarations
                .iter()
                .filter(|declared| declared.keyword == "import");
            all.extend(imports.filter_map(|import| {
                Some(self.describe_module(&import.name, &self.library_file(&import.name)?))
            }));
        } else {
            all.extend(self.libraries());
        }
        all.extend(Handle::all().map(|handle| {
            Definition::new(
                handle.name(),
                Kind::Struct,
                handle.name(),
                "The type of an input that the scene sets to a name.",
            )
        }));
        let of_wgsl = naga::keywords::wgsl::BUILTIN_IDENTIFIERS
            .iter()
            .filter(|word| !word.starts_with("texture") && !word.starts_with("subgroup"));
        all.extend(of_wgsl.map(|word| Definition::new(word, Kind::Function, "", "")));
        all.extend(
            KEYWORDS
                .split(' ')
                .map(|word| Definition::new(word, Kind::Keyword, "", "")),
        );
        all
    }

    pub(super) fn data_named(&self, name: &str) -> Option<&Data> {
        self.checked()
            .find_map(|checked| Some(&*checked.symbols.data.get(name)?.as_ref()?.data))
    }

    pub(super) fn parts_of_data(&self, source: &str) -> Vec<Definition> {
        let parts = self
            .data_named(source)
            .into_iter()
            .flat_map(|data| data.contents.parts.keys());
        parts
            .map(|part| {
                Definition::new(
                    part,
                    Kind::Field,
                    part,
                    format!("From the file of `Data.{source}`."),
                )
            })
            .collect()
    }
}
