//! Collects the kernels and the passes.

use std::sync::Arc;

use index_vec::IndexVec;

use super::batches::Batch;
use crate::compile::codegen::{
    FusedKernel, Generated, KernelShader, Params, ParamsBinding, check_params,
};
use crate::compile::plan::{Plan, ValueRef, check_size};
use crate::compile::wgsl::Code;
use crate::program::{
    Dispatch, Header, Iterations, Kernel, KernelId, ParamsBlock, Pass, Site, When, scan,
};
use crate::scene::EmitterId;
use crate::source::{Diagnostics, Memo, Span};

pub struct Scheduler<'a> {
    /// Those of the scene that is being scheduled. Arguments take its ids; kernels and passes get the
    /// program's.
    pub plan: &'a Plan<'a>,
    pub code: &'a Generated,
    pub memo: &'a Memo,
    pub sink: &'a mut Diagnostics,
    pub kernels: IndexVec<KernelId, Kernel>,
    pub shaders: IndexVec<KernelId, Arc<KernelShader>>,
    pub passes: Vec<Pass>,
    /// The passes that may run earlier, in a batch.
    pub batchable: Vec<(usize, Batch)>,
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
        Self {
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
        }
    }

    /// In an effect, what would run once runs for each instance.
    pub fn per_instance(&self, dispatch: Dispatch) -> Dispatch {
        match dispatch {
            Dispatch::Once if self.plan.instancing.is_some() => Dispatch::Places,
            dispatch => dispatch,
        }
    }

    /// For some scans of up to so many items each.
    pub fn scan(&mut self, segments: u32, items: u32) -> Dispatch {
        self.tiled_scan(segments, scan::tiles(items, segments))
    }

    /// The same, for a few items for each of so many places.
    pub fn scan_over_places(&mut self, segments: u32, places: u32) -> Dispatch {
        let tiles = if places <= scan::MAX_TILE_PLACES {
            1
        } else {
            scan::tiles(places, segments)
        };
        self.tiled_scan(segments, tiles)
    }

    pub fn tiled_scan(&mut self, segments: u32, tiles: u32) -> Dispatch {
        if tiles > 1 {
            self.scratch_words = self.scratch_words.max(segments * tiles * scan::TILE_WORDS);
        }
        Dispatch::Scan { segments, tiles }
    }

    /// For `shaders/kernel/place_scan.wgsl`.
    pub fn place_scan(&mut self, items: u32) -> Dispatch {
        if self.plan.instancing.is_some() && items <= scan::MAX_PLACE_ITEMS {
            return Dispatch::PlaceGroups;
        }
        match self.scan(self.plan.places(), items) {
            Dispatch::Scan { tiles: 1, .. } if self.plan.instancing.is_some() => {
                Dispatch::PlaceGroups
            }
            Dispatch::Scan { tiles: 1, .. } => Dispatch::Once,
            dispatch => dispatch,
        }
    }

    /// Kernels run one after another, so they all use the same scratch memory.
    pub fn need_scratch(&mut self, emitter: EmitterId, lanes: u32, capacity: u32) {
        let plan = self.plan;
        self.scratch_words = self.scratch_words.max(lanes.saturating_mul(capacity));
        self.sink.accept(check_size(
            &plan.checked.scene.emitters[emitter],
            &plan.emitters[emitter].layout,
            &plan.totals,
            self.scratch_words,
        ));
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
        // Only the GPU knows where each instance is on its timeline.
        let when = match when {
            When::Grabbed(emitter) => When::Grabbed(self.plan.emitter_id(emitter)),
            _ if self.plan.instancing.is_some() => When::Always,
            when => when,
        };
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
        let mut params = fused.params.clone();
        Header::of(&mut params.words).first_pass = self.passes.len() as u32;
        if let Some(emitter) = owner.filter(|_| fused.scratch_lanes > 0) {
            self.need_scratch(emitter, fused.scratch_lanes, fused.header.capacity);
        }
        let locate = |site: &Site| Site {
            span: site
                .span
                .as_ref()
                .map(|span| plan.checked.locate(owner, span)),
            ..site.clone()
        };
        let dispatch = match fused.scanned {
            Some(items) => self.place_scan(items),
            None => self.per_instance(fused.dispatch),
        };
        let id = self.push_of_scene(&fused.name, fused.shader.clone(), owner, dispatch, params);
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
        self.named_kernel(
            &self.kernel_name(emitter, stage),
            Some(emitter),
            &[shader],
            self.per_instance(dispatch),
            params,
        )
    }

    pub fn kernel_name(&self, emitter: EmitterId, stage: &str) -> String {
        format!(
            "{}/{stage}",
            self.plan.checked.scene.emitters[emitter].name.value
        )
    }

    pub fn named_kernel(
        &mut self,
        name: &str,
        emitter: Option<EmitterId>,
        shaders: &[&'static str],
        dispatch: Dispatch,
        params: Params,
    ) -> KernelId {
        let (checked, params) = (self.plan.checked, params.finish());
        let site = emitter.map_or(checked.scene.file.span(0..0), |id| {
            checked.locate(emitter, &checked.scene.emitters[id].name.span)
        });
        self.sink.accept(check_params(&params.words, name, &site));
        let shader = self.shader(
            Code::default(),
            shaders,
            ParamsBinding::own(&params.words),
            &site,
        );
        self.push_of_scene(name, shader, emitter, dispatch, params)
    }

    /// Fills in what depends on the other scenes of the program.
    fn push_of_scene(
        &mut self,
        name: &str,
        shader: Arc<KernelShader>,
        owner: Option<EmitterId>,
        dispatch: Dispatch,
        ParamsBlock {
            mut words,
            value_slots,
        }: ParamsBlock<ValueRef>,
    ) -> KernelId {
        let (plan, emitter) = (self.plan, owner.map(|owner| self.plan.emitter_id(owner)));
        let header = Header::of(&mut words);
        header.scratch = plan.totals.shared;
        header.dispatch_args =
            emitter.map_or(0, |emitter| emitter.raw() * Dispatch::WORDS_PER_EMITTER);
        plan.instancing
            .iter()
            .for_each(|instancing| instancing.params(owner).write(&mut words));
        let value_slots = value_slots
            .into_iter()
            .map(|(slot, value)| (slot, plan.value_id(owner, value)))
            .collect();
        self.push(
            format!("{}{name}", plan.prefix),
            shader,
            emitter,
            dispatch,
            ParamsBlock { words, value_slots },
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
                (binding, self.plan.instancing.is_some()),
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
            scans_bits: false,
            name,
            is_stack: false,
            reads_clock: false,
            code,
            key,
            emitter,
            effect: self.plan.effect(),
            members: Vec::new(),
            needs: dispatch.needs(),
            dispatch,
            params,
            sites: Vec::new(),
        })
    }
}
