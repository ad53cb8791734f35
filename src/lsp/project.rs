//! Finds the scenes that may use a file, without checking every scene.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::scene::{may_be_scene, templates};
use crate::source::{SourceFile, Vfs};

/// How many folders above a file the project's folder may be, if the editor has not named one.
const MAX_LEVELS: usize = 4;

#[derive(Default)]
pub struct Projects {
    /// The folders that the editor has open.
    pub folders: Vec<PathBuf>,
    /// The source files below a folder. A large tree is too slow to list at each keystroke.
    listings: BTreeMap<PathBuf, Vec<PathBuf>>,
}

impl Projects {
    pub fn forget_listings(&mut self) {
        self.listings.clear();
    }

    fn folder_of(&self, path: &Path, vfs: &Vfs) -> PathBuf {
        let is_project = |folder: &&Path| {
            vfs.metadata(&folder.join("modules")).is_folder
                || vfs.metadata(&folder.join("scene.toml")).is_file
        };
        let named = self
            .folders
            .iter()
            .map(PathBuf::as_path)
            .filter(|folder| path.starts_with(folder))
            .min();
        let guessed = || path.ancestors().skip(1).take(MAX_LEVELS).find(is_project);
        named
            .or_else(guessed)
            .or(path.parent())
            .unwrap_or(path)
            .into()
    }

    /// The modules and scenes of the project that a file is in.
    pub fn files_around(&mut self, path: &Path, vfs: &Vfs) -> Vec<Arc<SourceFile>> {
        let paths = self
            .listings
            .entry(self.folder_of(path, vfs))
            .or_insert_with_key(|folder| {
                let mut paths = vfs.find(folder, "toml").to_vec();
                paths.retain(|path| may_be_scene(path));
                [&paths[..], &vfs.find(folder, "wgsl")].concat()
            });
        paths
            .iter()
            .filter_map(|path| vfs.text(path).ok())
            .collect()
    }

    /// The scenes that have the file's name in their text, or the name of a file that has.
    pub fn possible_users(&mut self, path: &Path, vfs: &Vfs) -> Vec<PathBuf> {
        let mut unreached = self.files_around(path, vfs);
        unreached.retain(|file| file.path != path);
        let own: BTreeSet<PathBuf> = unreached.iter().map(|file| file.path.clone()).collect();
        // A user's module can replace a standard one in a template.
        let templates = templates(vfs)
            .into_iter()
            .filter(|template| !own.contains(template));
        unreached.extend(templates.filter_map(|template| vfs.text(&template).ok()));

        let (mut reached, mut users) = (vec![SourceFile::empty(path)], Vec::new());
        while let Some(used) = reached.pop() {
            let name = used.stem();
            for file in unreached.extract_if(.., |file| names_file(file, &name)) {
                users.extend(
                    (own.contains(&file.path) && may_be_scene(&file.path))
                        .then(|| file.path.clone()),
                );
                reached.push(file);
            }
        }
        users.sort();
        users
    }
}

/// Whether the name stands where a file's can: at the end of a path or a string, or as a library.
fn names_file(file: &SourceFile, name: &str) -> bool {
    whole_words(&file.text, name).any(|at| {
        let after = file.text[at + name.len()..].trim_start();
        file.text[..at].trim_end().ends_with("import")
            || ["\"", "'", "::", ".wgsl", ".toml"]
                .iter()
                .any(|end| after.starts_with(end))
    })
}

/// The offsets at which a word stands, other than as a part of a longer one.
pub fn whole_words<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let offsets = text.match_indices(word).map(|(at, _)| at);
    offsets.filter(|at| {
        !text[..*at].ends_with(unicode_ident::is_xid_continue)
            && !text[at + word.len()..].starts_with(unicode_ident::is_xid_continue)
    })
}
