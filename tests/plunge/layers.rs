//! Imports go one way: between the folders of `src/`, and between the compiler's phases.

use std::path::{Path, PathBuf};

use syn::visit::Visit;

use crate::support::ROOT;

/// The names in the first column of a table in docs/architecture.md, which is the order to keep.
fn documented_order(header: &str) -> Vec<String> {
    let page = std::fs::read_to_string(format!("{ROOT}/docs/architecture.md")).unwrap();
    let rows = page
        .lines()
        .skip_while(|line| !line.starts_with(header))
        .skip(2);
    rows.take_while(|line| line.starts_with('|'))
        .map(|row| row.split(['`', '/', '.']).nth(1).unwrap().to_owned())
        .collect()
}

/// Collects each path that starts with `crate` or `super`, resolved from the crate's root.
struct Paths {
    module: Vec<String>,
    found: Vec<Vec<String>>,
}

impl Paths {
    fn add(&mut self, path: &[String]) {
        let supers = path.iter().take_while(|name| *name == "super").count();
        if path[0] == "crate" {
            self.found.push(path[1..].to_vec());
        } else if supers > 0 {
            self.found
                .push([&self.module[..self.module.len() - supers], &path[supers..]].concat());
        }
    }

    fn add_tree(&mut self, prefix: &[String], tree: &syn::UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            syn::UseTree::Path(path) => self.add_tree(&with(&path.ident), &path.tree),
            syn::UseTree::Name(name) => self.add(&with(&name.ident)),
            syn::UseTree::Rename(rename) => self.add(&with(&rename.ident)),
            syn::UseTree::Glob(_) => self.add(prefix),
            syn::UseTree::Group(group) => group
                .items
                .iter()
                .for_each(|item| self.add_tree(prefix, item)),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_tree(&[], &item.tree);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.add(
            &path
                .segments
                .iter()
                .map(|segment| segment.ident.to_string())
                .collect::<Vec<_>>(),
        );
        syn::visit::visit_path(self, path);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.module.push(item.ident.to_string());
        syn::visit::visit_item_mod(self, item);
        self.module.pop();
    }
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| {
        if path.is_dir() {
            rust_files(&path)
        } else {
            vec![path]
        }
    });
    paths
        .filter(|path| path.extension().is_some_and(|found| found == "rs"))
        .collect()
}

/// Each child of the `parent` module is in `order`, and imports only from itself and earlier ones.
fn assert_one_way(parent: &[&str], order: &[String]) {
    let (source, mut imports) = (Path::new(ROOT).join("src"), 0);
    for file in rust_files(&source.join(parent.join("/"))) {
        let relative = file.strip_prefix(&source).unwrap().with_extension("");
        let names = relative
            .iter()
            .map(|name| name.to_str().unwrap().to_owned());
        let module: Vec<String> = names.filter(|name| name != "mod").collect();
        let own = module.get(parent.len()).cloned();
        let Some(own) = own.filter(|own| !["lib", "main", "tests"].contains(&own.as_str())) else {
            continue;
        };
        let rank = order.iter().position(|name| *name == own);
        let allowed =
            &order[..=rank.unwrap_or_else(|| panic!("docs/architecture.md lacks `{own}`"))];
        let mut paths = Paths {
            module,
            found: Vec::new(),
        };
        paths.visit_file(&syn::parse_file(&std::fs::read_to_string(&file).unwrap()).unwrap());
        // A name that the parent re-exports is refused too, since it hides where it comes from.
        for path in paths
            .found
            .iter()
            .filter(|path| path.iter().zip(parent).all(|(a, b)| a == b))
        {
            let is_allowed = path
                .get(parent.len())
                .is_some_and(|name| allowed.contains(name));
            assert!(is_allowed, "{} imports {}", file.display(), path.join("::"));
            imports += 1;
        }
    }
    assert!(imports > 100);
}

#[test]
fn a_folder_imports_only_earlier_folders() {
    assert_one_way(&[], &documented_order("| In `src/` |"));
}

#[test]
fn a_phase_of_the_compiler_imports_only_earlier_phases() {
    assert_one_way(&["compile"], &documented_order("| In `src/compile/` |"));
}

#[test]
fn the_model_of_a_scene_does_not_import_its_reader() {
    assert_one_way(&["scene"], &["model", "read", "edit"].map(String::from));
}
