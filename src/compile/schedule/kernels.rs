//! Completes kernels with the engine's shaders, and checks them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Scheduler;
use crate::compile::bind::Stack;
use crate::compile::call::Call;
use crate::compile::code::Code;
use crate::compile::debug::{self, SDF_SLICE_SIDE};
use crate::compile::kernel::{self, KernelSpec};
use crate::compile::params::{Header, PARAMS_BYTES, Params};
use crate::compile::plan::{EmitterPlan, check_size};
use crate::compile::program::{Dispatch, Kernel, Site, fault_record::MAX_SITES};
use crate::compile::scope::Domain;
use crate::compile::timing::Timing;
use crate::module::{Query, Reference};
use crate::source::{Diagnostic, Span};

impl<'a> Scheduler<'a, '_> {
    pub(super) fn name(&self, emitter: usize, job: &str) -> String {
        format!("{}/{job}", self.plan.symbols.emitters[emitter].name)
    }

    /// A stack's kernel, and those that bring what it wrote to grids into their cells.
    pub(super) fn stack_kernels(
        &mut self,
        stack: &Stack,
        spec: &KernelSpec<'a>,
        entry: &str,
        header: Header,
    ) -> Vec<usize> {
        let kernel = self.fused_kernel(stack.path.clone(), spec, entry, header);
        self.kernels[kernel].is_stack = true;
        [vec![kernel], self.grid_kernels(spec, header)].concat()
    }

    pub(super) fn fused_kernel(&mut self, name: String, spec: &KernelSpec<'a>, entry: &str, header: Header) -> usize {
        let (mut code, mut params) = (Code::default(), Params::new(header));
        let known_sites = self.trace_sites.len();
        let kernel::Written { sites, scratch_lanes } =
            kernel::write(self.plan, spec, &mut code, &mut params, &mut self.trace_sites);
        self.trace_sites[known_sites..]
            .iter_mut()
            .for_each(|site| site.stage = name.rsplit('/').next().unwrap_or("").into());
        // Kernels run one after another, so they share the end of the seen buffer.
        params.header.scratch = self.plan.buffers.shared;
        self.scratch_words = self.scratch_words.max(scratch_lanes.saturating_mul(header.capacity));
        if let Some(emitter) = spec.emitter.filter(|_| scratch_lanes > 0) {
            let (written, layout) = (&self.plan.scene.emitters[emitter], &self.plan.emitters[emitter].layout);
            self.context.sink.accept(check_size(written, layout, &self.plan.buffers, self.scratch_words));
        }
        let dispatch = match spec.domain {
            _ if spec.has_sdf_slice => Dispatch::Groups(SDF_SLICE_SIDE * SDF_SLICE_SIDE / 256),
            Domain::System | Domain::Emitter | Domain::Property | Domain::Material => Dispatch::Once,
            Domain::Spawn => Dispatch::Births,
            Domain::Particle if spec.handler.is_some() => Dispatch::Births,
            Domain::Cell(grid) => Dispatch::Cells(grid),
            Domain::Particle => Dispatch::Particles,
            Domain::Chain => Dispatch::Chains,
        };
        let mut shaders = vec![entry, "faults", "runtime"];
        shaders.extend(match dispatch {
            Dispatch::Once => &["dispatch_args", "allocate_births"][..],
            Dispatch::Cells(_) | Dispatch::Groups(_) => &[],
            _ => &["columns", "deaths", "life", "raise"],
        });
        shaders.extend(spec.handler.map(|_| "handler"));
        shaders.extend(spec.calls().any(debug::draws).then_some("debug_lines"));
        shaders.extend((spec.domain == Domain::Spawn).then_some("init_particle"));
        if matches!(dispatch, Dispatch::Cells(_)) || spec.calls().any(|call| call.grid_queries().next().is_some()) {
            shaders.push("cells");
        }
        self.include_data(spec.calls(), &mut code);
        let queries: Vec<&Query> = spec.calls().flat_map(|call| call.queries()).map(|(_, _, query)| query).collect();
        shaders.extend((!queries.is_empty()).then_some("readers"));
        if queries.iter().any(|query| matches!(query, Query::Near | Query::Next)) {
            shaders.extend(["search", "buckets", "neighbours"]);
        }
        shaders.extend(spec.queries_scene().then_some("shapes"));
        match (spec.domain, spec.emitter) {
            (Domain::Spawn, Some(emitter)) => params.set_table(&self.plan.emitters[emitter].layout.defaults()),
            (_, Some(emitter)) if entry == "particles_by_cell" => {
                params.set_table(&self.plan.emitters[emitter].neighbours)
            }
            (Domain::Emitter, Some(emitter)) if spec.ages => params.set_table(&self.emitter_table(emitter)),
            _ => {}
        }
        self.add(KernelParts { name, code, params, sites, dispatch, emitter: spec.emitter }, &shaders)
    }

    /// Adds the shaders that serve what the calls ask of their data.
    pub(super) fn include_data(&mut self, calls: impl Iterator<Item = &'a Call>, code: &mut Code) {
        let asked = |call: &'a Call| {
            call.mentions.keys().filter_map(|reference| match reference {
                Reference::Data { input, .. } => Some(call.data.get(input)?.data.kind.name()),
                _ => None,
            })
        };
        let kinds: BTreeSet<&str> = calls.flat_map(asked).collect();
        for shader in kinds.iter().chain(kinds.iter().take(1).flat_map(|_| &["results", "asset_words"])) {
            self.context.include(&format!("data/{}", shader.to_lowercase()), code);
        }
    }

    pub(super) fn finish_params(&mut self, params: Params, name: &str, site: &Span) -> (Vec<u32>, Vec<(usize, usize)>) {
        let (params, value_slots) = params.finish();
        if size_of_val(&params[..]) as u64 >= PARAMS_BYTES {
            self.context.sink.error(
                site,
                format!("the inputs, curves and defaults of `{name}` are over the limit of {} KiB", PARAMS_BYTES >> 10),
            );
        }
        (params, value_slots)
    }

    /// What `shaders/kernel/emitter.wgsl` reads.
    fn emitter_table(&self, emitter: usize) -> Vec<u32> {
        let EmitterPlan { timing: Timing { start, stop, loops }, grids, .. } = &self.plan.emitters[emitter];
        let system_repeats = u32::from(self.plan.scene.looping.loops > 1);
        let mut table =
            vec![*start, *stop, system_repeats, grids.len() as u32, loops.duration, loops.period, loops.count, 0];
        table.extend(grids.iter().flat_map(|grid| [grid.shape.cells(), 0, 0, 0]));
        table
    }

    pub(super) fn engine_kernel(
        &mut self,
        emitter: usize,
        job: &str,
        shaders: &[&str],
        dispatch: Dispatch,
        params: Params,
    ) -> usize {
        let name = self.name(emitter, job);
        self.add(
            KernelParts { name, code: Code::default(), params, sites: Vec::new(), dispatch, emitter: Some(emitter) },
            shaders,
        )
    }

    /// The checked code with the engine's shaders, and its fingerprint. Most kernels have a twin in another emitter.
    fn completed(&mut self, mut code: Code, shaders: &[&str], site: &Span) -> (Arc<str>, u64) {
        let own = code.text.clone();
        let completed = self.completed.get_or_make((own, shaders), || {
            for shader in shaders.iter().chain(&["bindings", "uniforms"]) {
                self.context.include(&format!("kernel/{shader}"), &mut code);
            }
            for (_, shared) in
                [("shapes", "poses"), ("buckets", "hashed_cells")].iter().filter(|(user, _)| shaders.contains(user))
            {
                self.context.include(shared, &mut code);
            }
            self.context.include("kernel/own_params", &mut code);
            let analysis = self.context.cache.analyse(&code.text);
            self.context.sink.extend(analysis.problems.first().map(|problem| problem.diagnostic(&code, site)));
            (code.text.into(), analysis.fingerprint)
        });
        (*completed).clone()
    }

    /// The kernel's `first_pass` counts from the next pass.
    fn add(&mut self, parts: KernelParts, shaders: &[&str]) -> usize {
        let KernelParts { name, code, mut params, sites, dispatch, emitter } = parts;
        let scene = self.plan.scene;
        let site: Span = emitter.map_or_else(|| scene.file.span(0..0), |index| scene.emitters[index].name.span.clone());
        let (code, key) = self.completed(code, shaders, &site);
        if sites.len() > MAX_SITES {
            let message = format!("`{name}` needs {} checks for faults, and the limit is {MAX_SITES}", sites.len());
            self.context.sink.push(Diagnostic::error(&site, message).note("move some of its modules to a stage"));
        }
        params.header.first_pass += self.passes.len() as u32;
        let (params, value_slots) = self.finish_params(params, &name, &site);
        self.kernels.push(Kernel { name, is_stack: false, code, key, emitter, dispatch, params, value_slots, sites });
        self.kernels.len() - 1
    }
}

struct KernelParts {
    name: String,
    code: Code,
    params: Params,
    sites: Vec<Site>,
    dispatch: Dispatch,
    emitter: Option<usize>,
}
