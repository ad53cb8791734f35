//! Completes kernels with the engine's shaders, and checks them.

use super::Scheduler;
use crate::compile::bind::Stack;
use crate::compile::code::Code;
use crate::compile::kernel::{self, Recipe};
use crate::compile::params::{Header, PARAMS_BYTES, Params};
use crate::compile::plan::check_size;
use crate::compile::probe::Group;
use crate::compile::program::{Kernel, Launch, Site};
use crate::module::{self, Query};
use crate::source::Span;

impl Scheduler<'_, '_> {
    pub(super) fn name(&self, emitter: usize, job: &str) -> String {
        format!("{}/{job}", self.plan.world.emitters[emitter].name)
    }

    pub(super) fn stack_kernel(&mut self, stack: &Stack, recipe: &Recipe<'_>, entry: &str, header: Header) -> usize {
        let kernel = self.fused_kernel(stack.path.clone(), recipe, entry, header);
        self.kernels[kernel].is_stack = true;
        kernel
    }

    pub(super) fn fused_kernel(&mut self, name: String, recipe: &Recipe<'_>, entry: &str, header: Header) -> usize {
        let (mut code, mut params) = (Code::default(), Params::new(header));
        let (sites, scratch_lanes) = kernel::write(self.plan, recipe, &mut code, &mut params);
        // Kernels run one after another, so they share the end of the seen buffer.
        params.header.scratch = self.plan.buffers.seen;
        self.scratch_words = self.scratch_words.max(scratch_lanes.saturating_mul(header.capacity));
        if let Some(emitter) = recipe.emitter.filter(|_| scratch_lanes > 0) {
            let seen_words = self.plan.buffers.seen.saturating_add(self.scratch_words);
            self.context.sink.accept(check_size(
                &self.plan.scene.emitters[emitter],
                &self.plan.emitters[emitter].layout,
                seen_words,
            ));
        }
        let launch = match recipe.group {
            Group::System | Group::Emitter => Launch::Once,
            Group::Newborn => Launch::Births,
            Group::Particle => Launch::Particles,
            Group::Chain => Launch::Chains,
        };
        let mut shaders = vec![entry, "faults", "runtime"];
        shaders.extend(if launch == Launch::Once { &["launches"][..] } else { &["columns", "deaths", "life"] });
        let queries: Vec<&Query> = recipe.calls().flat_map(|call| call.queries()).map(|(_, _, query)| query).collect();
        shaders.extend((!queries.is_empty()).then_some("readers"));
        if queries.iter().any(|query| matches!(query, Query::Near | Query::Next)) {
            shaders.extend(["search", "grid", "neighbours"]);
        }
        shaders.extend(recipe.queries_scene().then_some("shapes"));
        if let (Launch::Births, Some(emitter)) = (launch, recipe.emitter) {
            params.set_table(&self.plan.emitters[emitter].layout.defaults());
        }
        self.add(Draft { name, code, params, sites, launch, emitter: recipe.emitter }, &shaders)
    }

    pub(super) fn engine_kernel(
        &mut self,
        emitter: usize,
        job: &str,
        shaders: &[&str],
        launch: Launch,
        params: Params,
    ) -> usize {
        let name = self.name(emitter, job);
        self.add(
            Draft { name, code: Code::default(), params, sites: Vec::new(), launch, emitter: Some(emitter) },
            shaders,
        )
    }

    /// Completes a kernel with the engine's shaders, and checks it. Its `first_pass` counts from the next pass.
    fn add(&mut self, draft: Draft, shaders: &[&str]) -> usize {
        let Draft { name, mut code, mut params, sites, launch, emitter } = draft;
        shaders
            .iter()
            .chain(&["common"])
            .for_each(|shader| self.context.include(&format!("kernel/{shader}"), &mut code));
        if shaders.contains(&"shapes") {
            self.context.include("poses", &mut code);
        }
        let scene = self.plan.scene;
        let site: Span = emitter.map_or_else(|| scene.file.span(0..0), |index| scene.emitters[index].name.span.clone());
        let analysis = self.context.cache.analyse(&code.text);
        self.context.sink.extend(analysis.problems.first().map(|problem| problem.diagnostic(&code, &site)));

        params.header.first_pass += self.passes.len() as u32;
        let (params, value_slots) = params.finish();
        if size_of_val(&params[..]) as u64 > PARAMS_BYTES {
            self.context.sink.error(
                &site,
                format!("the inputs, curves and defaults of `{name}` are over the limit of {} KiB", PARAMS_BYTES >> 10),
            );
        }
        let key = module::fingerprint(&code.text);
        self.kernels.push(Kernel {
            name,
            is_stack: false,
            code: code.text,
            key,
            emitter,
            launch,
            params,
            value_slots,
            sites,
        });
        self.kernels.len() - 1
    }
}

struct Draft {
    name: String,
    code: Code,
    params: Params,
    sites: Vec<Site>,
    launch: Launch,
    emitter: Option<usize>,
}
