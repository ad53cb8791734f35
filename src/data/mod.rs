//! Files of data, laid out as words for the functions in `shaders/data/`.

mod bitmap;
mod csv;
mod field;
mod ply;
mod sound;
mod table;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub use bitmap::{Bitmap, encode};

use crate::mesh::{Mesh, Rig};
use crate::scene::{ReadOptions, Source};
use crate::source::{Store, Vfs};

/// What fits one buffer.
pub const MAX_WORDS: usize = 32 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DataKind {
    Table,
    Image,
    Mesh,
    Field,
    Sound,
}

const EXTENSIONS: [&[&str]; 5] =
    [&["csv", "tsv", "txt", "ply"], &["png", "jpg", "jpeg"], &["obj", "gltf", "glb"], &["fga"], &["wav"]];

impl DataKind {
    pub const ALL: [Self; 5] = [Self::Table, Self::Image, Self::Mesh, Self::Field, Self::Sound];

    /// As a module spells its type.
    pub fn name(self) -> &'static str {
        ["Table", "Image", "Mesh", "Field", "Sound"][self as usize]
    }
}

/// A table's columns or a mesh's nodes, by name: where the numbers of each are, or why it cannot be used.
pub type Parts = BTreeMap<String, Result<Vec<u32>, String>>;

pub struct Data {
    /// Equal for equal contents.
    pub key: u64,
    pub kind: DataKind,
    pub words: Arc<[u32]>,
    pub parts: Parts,
}

/// What the last build made of files.
#[derive(Default)]
pub struct Stores {
    pub meshes: Store<Mesh>,
    pub bitmaps: Store<Bitmap>,
    data: Store<Data>,
}

/// A name from a file as WGSL can spell it: `Mass (kg)` becomes `mass_kg`.
pub fn identifier(name: &str) -> String {
    let lower = name.to_lowercase();
    let words = lower.split(|c: char| c == '_' || !unicode_ident::is_xid_continue(c)).filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("_");
    if joined.starts_with(unicode_ident::is_xid_start) || joined.is_empty() { joined } else { format!("n{joined}") }
}

impl Stores {
    pub fn forget_unused(&mut self) {
        self.meshes.forget_unused();
        self.bitmaps.forget_unused();
        self.data.forget_unused();
    }

    /// A table that a program fills.
    pub fn blank_table(&mut self, source: &Source) -> Result<Arc<Data>, String> {
        self.data.get((&source.name.value, &source.columns, source.capacity), |key| {
            let (words, parts) = table::blank(&source.columns, source.capacity)?;
            Ok(Data { key, kind: DataKind::Table, words: words.into(), parts })
        })
    }

    pub fn surface(&mut self, mesh: &Mesh) -> Result<Arc<Data>, String> {
        self.data
            .get(mesh.key, |key| Ok(Data { key, kind: DataKind::Mesh, words: mesh.surface(), parts: Parts::new() }))
    }

    /// The error is a sentence that names the file.
    pub fn load(&mut self, path: &Path, read_options: &ReadOptions, vfs: &mut Vfs) -> Result<Arc<Data>, String> {
        let named = |why: String| format!("cannot use {}: {why}", path.display());
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let kind = DataKind::ALL.into_iter().find(|kind| EXTENSIONS[*kind as usize].contains(&extension.as_str()));
        let kind =
            kind.ok_or_else(|| named(format!("its name does not end in .{}", EXTENSIONS.concat().join(", ."))))?;
        let bytes = vfs.bytes(path)?;
        if bytes.is_empty() {
            return Err(named("it is empty".into()));
        }
        let bitmap = (kind == DataKind::Image).then(|| Bitmap::load(path, vfs, &mut self.bitmaps)).transpose()?;
        let rig = (kind == DataKind::Mesh).then(|| Rig::open(path, vfs)).transpose()?;
        let lay_out = |key: u64| {
            let alone = |words: Vec<u32>| (words, Parts::new());
            let (words, parts) = match (kind, &bitmap, &rig) {
                (_, Some(bitmap), _) => alone(bitmap.words()),
                (_, _, Some(rig)) => {
                    let (words, nodes) = rig.words(read_options)?;
                    (words, node_parts(nodes))
                }
                (DataKind::Field, ..) => alone(field::words(&bytes)?),
                (DataKind::Sound, ..) => alone(sound::words(&bytes, read_options)?),
                _ if extension == "ply" => table::pack(ply::columns(&bytes)?)?,
                _ => table::pack(csv::columns(&bytes, read_options)?)?,
            };
            match words.len() {
                ..=MAX_WORDS => Ok(Data { key, kind, words: words.into(), parts }),
                _ => Err(too_large()),
            }
        };
        self.data.get((&extension, &bytes, read_options, rig.as_ref().map(Rig::buffers)), lay_out).map_err(named)
    }
}

fn node_parts(nodes: Vec<(String, u32)>) -> Parts {
    let mut parts = Parts::new();
    for (name, start) in nodes {
        let name = identifier(&name);
        let clash = Err(format!("two nodes are called `{name}`"));
        parts.entry(name).and_modify(|place| *place = clash).or_insert(Ok(vec![start]));
    }
    parts
}

fn too_large() -> String {
    format!("it is over the limit of {} MiB on the GPU", MAX_WORDS >> 18)
}

/// Text in UTF-8, UTF-16 or a Western code page, as programs save it.
fn decode(bytes: &[u8]) -> Result<String, String> {
    let wide = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xff, 0xfe, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8(bytes.into()).unwrap_or_else(|_| bytes.iter().copied().map(char::from).collect()),
    };
    match bytes.iter().position(|byte| *byte == 0).filter(|_| text.contains('\0')) {
        _ if bytes.starts_with(b"PK\x03\x04") => Err("it is a workbook or an archive; save it as CSV".into()),
        Some(offset) => Err(format!("it is not text, from byte {offset}")),
        None => Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")),
    }
}

/// What a message shows of something that is wrong.
fn excerpt(text: &str) -> String {
    text.chars().take(40).flat_map(char::escape_debug).collect()
}
