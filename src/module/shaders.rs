//! The engine's own shaders in `shaders/`, with their imports resolved.
//!
//! They import each other as modules do, with one difference: their names are not renamed, because
//! generated code calls them. So all the files of a pipeline share one namespace.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::imports::Import;
use super::lex::lex;
use crate::source::{Diagnostic, Diagnostics, Memo, Snippet, SourceFile, Vfs, hash_of};

pub struct ShaderLibrary {
    /// Changes when any shader does.
    pub hash: u64,
    /// By the file's name without its folder and extension.
    shaders: BTreeMap<String, Shader>,
}

struct Shader {
    /// With spaces in place of the imports, so that offsets stay right.
    code: Arc<Snippet>,
    imports: Vec<String>,
}

impl std::fmt::Debug for ShaderLibrary {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "ShaderLibrary({:x})", self.hash)
    }
}

impl ShaderLibrary {
    pub fn load(vfs: &Vfs, memo: &Memo, sink: &mut Diagnostics) -> Arc<Self> {
        let load = || {
            let (folder, mut problems) = (Vfs::standard_path("shaders"), Diagnostics::default());
            // Shaders in `modules` are stack items, and are linked like a user's modules.
            let paths = vfs.find(&folder, "wgsl");
            let paths = paths
                .iter()
                .filter(|path| !path.starts_with(folder.join("modules")));
            let files: Vec<_> = paths
                .filter_map(|path| problems.accept(vfs.root(path)))
                .collect();
            let names: Vec<String> = files.iter().map(|file| file.stem()).collect();
            let shaders = files
                .iter()
                .map(|file| (file.stem(), Shader::parse(file, &names, &mut problems)))
                .collect();
            let library = Self {
                hash: hash_of(files.iter().map(|file| file.hash).collect::<Vec<_>>()),
                shaders,
            };
            (Arc::new(library), problems)
        };
        let (library, problems) = &*memo.get_reading(vfs, (), load);
        sink.extend(problems.iter().cloned());
        library.clone()
    }

    /// The named shaders and all that they import, each once.
    pub fn with_imports<'a>(
        &'a self,
        names: &[&'a str],
    ) -> Result<Vec<&'a Arc<Snippet>>, Diagnostic> {
        let (mut names, mut included, mut next) = (names.to_vec(), Vec::new(), 0);
        while let Some(&name) = names.get(next) {
            if !names[..next].contains(&name) {
                let shader = self.shaders.get(name).ok_or_else(|| {
                    let folder = SourceFile::empty(&Vfs::standard_path("shaders"));
                    Diagnostic::error(
                        &folder.span(0..0),
                        format!("the engine's shader `{name}.wgsl` is missing"),
                    )
                })?;
                names.extend(shader.imports.iter().map(String::as_str));
                included.push(&shader.code);
            }
            next += 1;
        }
        Ok(included)
    }
}

impl Shader {
    fn parse(file: &Arc<SourceFile>, names: &[String], sink: &mut Diagnostics) -> Self {
        let (whole, mut text, mut imports) = (Snippet::whole(file), file.text.clone(), Vec::new());
        let tokens = lex(&file.text);
        let statements = tokens.split_inclusive(|token| token.text == ";");
        for statement in statements.take_while(|statement| statement[0].text == "import") {
            let bytes = statement[0].start..statement[statement.len() - 1].end();
            text.replace_range(bytes.clone(), &" ".repeat(bytes.len()));
            let resolve = |Import { name, range, .. }| match names.contains(&name) {
                true => Ok(name),
                false => Err(Diagnostic::error(
                    &whole.span(range),
                    format!("unknown library `{name}`"),
                )
                .suggest(&name, names.iter().map(String::as_str))),
            };
            imports.extend(sink.accept(Import::parse(&whole, statement).and_then(resolve)));
        }
        Self {
            code: Snippet::embedded(text, file, Vec::new()),
            imports,
        }
    }
}
