//! Data files that modules read. Each kind of data is one file here, and one row of `KINDS`.

mod audio;
mod bitmap;
mod csv;
mod field;
mod flipbook;
mod kind;
mod mesh;
mod model;
mod ply;
mod sound;
mod table;
mod text;

use std::path::Path;
use std::sync::Arc;

pub use self::bitmap::Bitmap;
pub use self::flipbook::{Flipbook, FlipbookFile, Texture, ToneMap};
use self::kind::too_large;
pub use self::kind::{
    Contents, DataFile, DataKind, Format, MAX_WORDS, PartKind, Parts, ReadOptions,
};
pub use self::mesh::POSED;
pub use self::model::{Model, ModelPart};
use self::text::excerpt;
pub use self::text::identifier;
use crate::mesh::Mesh;
use crate::source::{Memo, Vfs, hash_of, lowercase_extension};

pub static KINDS: [&DataKind; 5] = [
    &table::KIND,
    &bitmap::KIND,
    &mesh::KIND,
    &field::KIND,
    &sound::KIND,
];

pub fn formats() -> impl Iterator<Item = (&'static DataKind, &'static Format)> {
    KINDS
        .into_iter()
        .flat_map(|kind| kind.formats.iter().map(move |format| (kind, format)))
}

pub struct Data {
    /// Equal for equal contents.
    pub key: u64,
    pub kind: &'static DataKind,
    pub contents: Contents,
}

impl Data {
    /// The error is a sentence that names the file.
    pub fn load(
        path: &Path,
        options: &ReadOptions,
        vfs: &Vfs,
        memo: &Memo,
    ) -> Result<Arc<Self>, String> {
        let extension = lowercase_extension(path);
        let (kind, format) = formats()
            .find(|(_, format)| format.extensions.contains(&extension.as_str()))
            .ok_or_else(|| {
                let known: Vec<&str> = formats()
                    .flat_map(|(_, format)| format.extensions)
                    .copied()
                    .collect();
                format!(
                    "cannot use {}: its name does not end in .{}",
                    path.display(),
                    known.join(", .")
                )
            })?;
        memo.try_get_reading(vfs, (path, options), || {
            let file = DataFile {
                path,
                bytes: &vfs.bytes(path)?,
                options,
                vfs,
                memo,
            };
            if file.bytes.is_empty() {
                return Err(file.error("it is empty".into()));
            }
            let contents = (format.read)(&file)?;
            if contents.words.len() > MAX_WORDS {
                return Err(file.error(too_large()));
            }
            Ok(Self {
                key: hash_of((
                    kind.name,
                    &contents.words,
                    &contents.parts,
                    contents.mesh_file.as_ref().map(|file| file.key),
                )),
                kind,
                contents,
            })
        })
    }

    /// An empty table for a host program to fill. Tables with different names never share memory.
    pub fn blank_table(
        name: &str,
        columns: &[(String, u32)],
        capacity: u32,
        memo: &Memo,
    ) -> Result<Arc<Self>, String> {
        memo.try_get((name, columns, capacity), |key| {
            Ok(Self {
                key,
                kind: &table::KIND,
                contents: table::blank(columns, capacity)?,
            })
        })
    }

    pub fn of_mesh(mesh: &Mesh) -> Arc<Self> {
        Arc::new(Self {
            key: mesh.key,
            kind: &mesh::KIND,
            contents: Contents {
                words: mesh.surface(),
                ..Contents::default()
            },
        })
    }
}
