//! Completes a kernel's code with the engine's shaders, and validates it.

use std::sync::Arc;

use crate::compile::wgsl::{Code, analyse};
use crate::module::ShaderLibrary;
use crate::source::{Diagnostic, Memo, Span};

/// How a kernel finds its uniform block.
#[derive(Clone, Copy, Hash)]
pub enum ParamsBinding {
    Own,
    /// Each workgroup has a different emitter's block.
    Batch,
}

#[derive(Default)]
pub struct KernelShader {
    pub code: Arc<str>,
    /// Equal for code that differs only in comments and spacing.
    pub key: u64,
    /// The generated code, kept so that the shader can be rebuilt for a batch.
    pub generated: String,
    pub imports: Vec<&'static str>,
}

impl KernelShader {
    /// Errors without a source span are reported at `site`.
    pub fn new(
        mut code: Code,
        imports: &[&'static str],
        binding: ParamsBinding,
        shaders: &ShaderLibrary,
        site: &Span,
        memo: &Memo,
    ) -> Result<Arc<Self>, Diagnostic> {
        let generated = code.text.clone();
        memo.try_get((&generated, imports, binding, shaders.hash), |_| {
            let params = match binding {
                ParamsBinding::Own => "own_params",
                ParamsBinding::Batch => "batch_params",
            };
            code.include(shaders, &[imports, &[params]].concat())?;
            let analysis = analyse(&code.text, memo);
            match analysis.problems.first() {
                Some(problem) => Err(problem.diagnostic(&code, site)),
                None => Ok(Self {
                    code: code.text.into(),
                    key: analysis.fingerprint,
                    generated: generated.clone(),
                    imports: imports.into(),
                }),
            }
        })
    }
}
