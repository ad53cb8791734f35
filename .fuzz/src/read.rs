//! Reads each input as a file with the extension in `KIND`. `scripts/fuzz` runs it.
//!
//! The parsers are private to Plunge and need no GPU, so their folders are compiled in here.
#![no_main]
#![allow(dead_code, unused_imports, reason = "the rest of Plunge is what uses these")]

#[path = "../../src/color.rs"]
mod color;
#[path = "../../src/data/mod.rs"]
mod data;
#[path = "../../src/mesh/mod.rs"]
mod mesh;
#[path = "../../src/module/mod.rs"]
mod module;
#[path = "../../src/scene/mod.rs"]
mod scene;
#[path = "../../src/source/mod.rs"]
mod source;

use std::path::PathBuf;
use std::sync::LazyLock;

use codespan_reporting::term::termcolor::NoColor;
use module::Form;
use source::{Diagnostics, Memo, Snippet, SourceFile, Vfs};

static KIND: LazyLock<String> = LazyLock::new(|| std::env::var("KIND").expect("KIND is an extension"));
static FILE: LazyLock<PathBuf> = LazyLock::new(|| PathBuf::from(std::env::var("FOLDER").expect("FOLDER is set")).join("input").with_extension(&*KIND));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (vfs, memo) = (Vfs::on_disk().with_file(&FILE, bytes), Memo::default());
    if !["wgsl", "toml"].contains(&KIND.as_str()) {
        return drop(data::Data::load(&FILE, &Default::default(), &vfs, &memo));
    }
    let (file, mut sink) = (SourceFile::new(FILE.clone(), &String::from_utf8_lossy(bytes), false), Diagnostics::default());
    if *KIND == "toml" {
        scene::read(&FILE, &vfs, &memo, &mut sink);
    } else {
        module::fingerprint(&file.text);
        let form = [Form::File, Form::Scratch, Form::Expression, Form::Distance][bytes.len() % 4];
        module::parse(&Snippet::whole(&file), form, &mut sink);
    }
    for diagnostic in sink.iter() {
        assert!(diagnostic.span.file.text.get(diagnostic.span.range.clone()).is_some(), "{diagnostic:?}");
        diagnostic.to_json();
        diagnostic.render(&mut NoColor::new(std::io::sink()));
    }
});
