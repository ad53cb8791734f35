//! The MTL files that an OBJ file names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{Affine2, Vec2, Vec3};

use super::material::{Image, Material, Wrap};
use super::obj::{Obj, text_of};
use crate::source::Vfs;

/// A material for each of the file's names, and why a library could not be read.
pub fn materials(obj: &Obj, path: &Path, vfs: &Vfs) -> (Vec<Material>, Vec<String>) {
    let (mut statements, mut unread) = (HashMap::new(), Vec::new());
    for library in obj.libraries.iter().map(|name| beside(path, name, vfs)) {
        let text = vfs
            .bytes(&library)
            .map(|bytes| text_of(&bytes))
            .map_err(|why| unread.push(why));
        let mut name = "";
        for line in text.iter().flat_map(|text| text.lines()) {
            let (keyword, rest) = first_word(line.split(" #").next().unwrap_or(""));
            if keyword == "newmtl" {
                name = rest;
            }
            statements.insert(
                (name.to_owned(), keyword.to_lowercase()),
                (library.clone(), rest.to_owned()),
            );
        }
    }
    let read = |name: &String| {
        material(
            |keyword| statements.get(&(name.clone(), keyword.into())),
            vfs,
        )
    };
    (obj.materials.iter().map(read).collect(), unread)
}

/// Exporters write the paths of the artist's machine, whose files come along in one folder.
fn beside(file: &Path, name: &str, vfs: &Vfs) -> PathBuf {
    let name = name.trim_matches('"').replace('\\', "/");
    let is_absolute = name.starts_with('/') || name.get(1..3) == Some(":/");
    let is_foreign = is_absolute && vfs.bytes(Path::new(&name)).is_err();
    let name = name
        .rsplit('/')
        .next()
        .filter(|_| is_foreign)
        .unwrap_or(&name);
    vfs.normalize(&file.with_file_name(name))
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text
        .trim()
        .split_once(char::is_whitespace)
        .unwrap_or((text.trim(), ""));
    (word, rest.trim())
}

/// Splits a statement such as `-s 2 2 -clamp on old wood.png` into its options and its file.
fn options_and_file(mut rest: &str) -> (HashMap<&str, Vec<&str>>, &str) {
    let mut options = HashMap::new();
    while rest.starts_with('-') && !first_word(rest).1.is_empty() {
        let (option, mut values) = (first_word(rest).0, Vec::new());
        rest = first_word(rest).1;
        // An option has one value, or several numbers.
        while values.is_empty() || first_word(rest).0.parse::<f32>().is_ok() {
            values.push(first_word(rest).0);
            rest = first_word(rest).1;
        }
        options.insert(option, values);
    }
    (options, rest)
}

fn number(word: &str) -> Option<f32> {
    word.parse().ok().filter(|number: &f32| number.is_finite())
}

/// `find` gives a statement's library and its arguments.
fn material<'a>(find: impl Fn(&str) -> Option<&'a (PathBuf, String)>, vfs: &Vfs) -> Material {
    let color =
        |keyword: &str| match Vec::from_iter(find(keyword)?.1.split_whitespace().map_while(number))
            [..]
        {
            [grey] => Some(Vec3::splat(grey)),
            [red, green, blue] => Some(Vec3::new(red, green, blue)),
            _ => None,
        };
    let maps = [&["map_kd"][..], &["norm", "map_bump", "bump"], &["map_ke"]].map(|keywords| {
        let (library, arguments) = keywords.iter().find_map(|keyword| find(keyword))?;
        Some((library, options_and_file(arguments))).filter(|(_, (_, file))| !file.is_empty())
    });
    let option =
        |map: usize, name: &str, at: usize| maps[map].as_ref()?.1.0.get(name)?.get(at).copied();
    let pair = |name: &str, default: f32| {
        Vec2::from([0, 1].map(|at| option(0, name, at).and_then(number).unwrap_or(default)))
    };
    // Some exporters write black beside a map, which would hide it.
    let factor = |keyword: &str, map: usize| match maps[map] {
        Some(_) => Some(
            color(keyword)
                .filter(|color| *color != Vec3::ZERO)
                .unwrap_or(Vec3::ONE),
        ),
        None => color(keyword),
    };
    // The options count v from the bottom.
    let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
    let mut material = Material {
        tint: factor("kd", 0)
            .unwrap_or(Vec3::ONE)
            // Some exporters write 0 for opaque.
            .extend(
                color("d")
                    .map(|alpha| alpha.x)
                    .filter(|alpha| *alpha > 0.0)
                    .unwrap_or(1.0),
            ),
        uv_transform: flip
            * Affine2::from_scale_angle_translation(pair("-s", 1.0), 0.0, pair("-o", 0.0))
            * flip,
        emission: factor("ke", 2).unwrap_or(Vec3::ZERO),
        normal_scale: option(1, "-bm", 0).and_then(number).unwrap_or(1.0),
        images: maps.each_ref().map(|map| {
            let (library, (_, file)) = map.as_ref()?;
            let path = beside(library, file, vfs);
            Some(vfs.bytes(&path).map(|bytes| Image {
                name: path.display().to_string(),
                bytes,
            }))
        }),
        ..Material::default()
    };
    if option(0, "-clamp", 0) == Some("on") {
        material.sampling.wrap = [Wrap::Clamp; 2];
    }
    material
}
