//! Collects the kernels and the passes.

use std::sync::Arc;

use index_vec::IndexVec;

use crate::compile::codegen::{
    FusedKernel, Generated, KernelShader, Params, ParamsBinding, check_params,
};
use crate::compile::plan::{Plan, check_size};
use crate::compile::wgsl::Code;
use crate::program::{
    Dispatch, Header, Iterations, Kernel, KernelId, ParamsBlock, Pass, Site, When,
};
use crate::scene::EmitterId;
use crate::source::{Diagnostics, Memo, Span};

pub struct Scheduler<'a> {
    pub plan: &'a Plan<'a>,
    pub code: &'a Generated,
    pub memo: &'a Memo,
    pub sink: &'a mut Diagnostics,
    pub kernels: IndexVec<KernelId, Kernel>,
    pub shaders: IndexVec<KernelId, Arc<KernelShader>>,
    pub passes: Vec<Pass>,
    /// The passes whose first kernel may run earlier, in a batch.
    pub batchable: Vec<usize>,
    pub watch_kernels: IndexVec<EmitterId, Option<KernelId>>,
    pub scratch_words: u32,
}

impl<'a> Scheduler<'a> {
    pub fn new(
        plan: &'a Plan<'a>,
        code: &'a Generated,
        memo: &'a Memo,
        sink: &'a mut Diagnostics,
    ) -> Self {
        let (kernels, shaders, passes, batchable, watch_kernels) = Default::default();
        let mut new = Self {
            plan,
            code,
            memo,
            sink,
            kernels,
            shaders,
            passes,
            batchable,
            watch_kernels,
            scratch_words: 0,
        };
        new.watch_kernels = code
            .emitters
            .iter()
            .map(|emitter| emitter.watch.as_ref().map(|kernel| new.add(kernel)))
            .collect();
        new
    }

    /// Adds a pass, named after its stack or else its last kernel.
    pub fn pass(&mut self, kernels: Vec<KernelId>, when: When) -> &mut Pass {
        let main = kernels
            .iter()
            .find(|kernel| self.kernels[**kernel].is_stack)
            .or(kernels.last());
        let name = main
            .map(|kernel| self.kernels[*kernel].name.clone())
            .unwrap_or_default();
        self.passes.push_mut(Pass {
            name,
            kernels,
            when,
            substep: 0,
            iterations: Iterations::Fixed(1),
        })
    }

    /// Adds a kernel that will run in the next pass.
    pub fn add(&mut self, fused: &FusedKernel) -> KernelId {
        let (plan, owner) = (self.plan, fused.emitter);
        let value_slots = fused
            .params
            .value_slots
            .iter()
            .map(|(slot, value)| (*slot, plan.value_id(owner, *value)));
        let mut params = ParamsBlock {
            words: fused.params.words.clone(),
            value_slots: value_slots.collect(),
        };
        let header = Header::of(&mut params.words);
        header.first_pass = self.passes.len() as u32;
        // Kernels run one after another, so they all use the same scratch memory.
        header.scratch = plan.buffers.shared;
        self.scratch_words = self
            .scratch_words
            .max(fused.scratch_lanes.saturating_mul(header.capacity));
        if let Some(emitter) = owner.filter(|_| fused.scratch_lanes > 0) {
            self.sink.accept(check_size(
                &plan.checked.scene.emitters[emitter],
                &plan.emitters[emitter].layout,
                &plan.buffers,
                self.scratch_words,
            ));
        }
        let locate = |site: &Site| Site {
            span: site
                .span
                .as_ref()
                .map(|span| plan.checked.locate(owner, span)),
            ..site.clone()
        };
        let id = self.push(
            fused.name.clone(),
            fused.shader.clone(),
            owner,
            fused.dispatch,
            params,
        );
        (self.kernels[id].is_stack, self.kernels[id].sites) =
            (fused.is_stack, fused.sites.iter().map(locate).collect());
        id
    }

    /// Adds a kernel that is one of the engine's shaders, with no generated code. `stage` is the
    /// end of its name.
    pub fn engine_kernel(
        &mut self,
        emitter: EmitterId,
        stage: &str,
        shader: &'static str,
        dispatch: Dispatch,
        table: &[u32],
    ) -> KernelId {
        self.engine_kernel_with(
            emitter,
            stage,
            shader,
            dispatch,
            Params::with_table(self.plan.header(Some(emitter)), table),
        )
    }

    pub fn engine_kernel_with(
        &mut self,
        emitter: EmitterId,
        stage: &str,
        shader: &'static str,
        dispatch: Dispatch,
        params: Params,
    ) -> KernelId {
        let name = &self.plan.checked.scene.emitters[emitter].name;
        let site = self.plan.checked.locate(Some(emitter), &name.span);
        let (name, words) = (format!("{}/{stage}", name.value), params.finish().words);
        self.sink.accept(check_params(&words, &name, &site));
        let shader = self.shader(
            Code::default(),
            &[shader],
            ParamsBinding::own(&words),
            &site,
        );
        self.push(
            name,
            shader,
            Some(emitter),
            dispatch,
            ParamsBlock {
                words,
                value_slots: Vec::new(),
            },
        )
    }

    pub fn shader(
        &mut self,
        code: Code,
        imports: &[&'static str],
        binding: ParamsBinding,
        site: &Span,
    ) -> Arc<KernelShader> {
        self.sink
            .accept(KernelShader::new(
                code,
                imports,
                binding,
                &self.plan.checked.shaders,
                site,
                self.memo,
            ))
            .unwrap_or_default()
    }

    pub fn push(
        &mut self,
        name: String,
        shader: Arc<KernelShader>,
        emitter: Option<EmitterId>,
        dispatch: Dispatch,
        params: ParamsBlock,
    ) -> KernelId {
        let (code, key) = (shader.code.clone(), shader.key);
        self.shaders.push(shader);
        self.kernels.push(Kernel {
            name,
            is_stack: false,
            reads_clock: false,
            code,
            key,
            emitter,
            dispatch,
            params,
            sites: Vec::new(),
        })
    }
}
