//! Generates a kernel from a `KernelSpec`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::params::{Params, check_params};
use super::shader::{KernelShader, ParamsBinding};
use super::spec::{Entry, KernelSpec};
use super::writer::{self, Written};
use crate::compile::check::{Call, Checked, Domain, Stack, indices};
use crate::compile::plan::{Plan, Published, ValueRef};
use crate::compile::wgsl::Code;
use crate::module::{Feature, Namespace, Query, Reference};
use crate::program::{AttributeId, Dispatch, Header, ParamsBlock, Site, TraceSite, fault_record};
use crate::scene::{EmitterId, GridId};
use crate::source::{Diagnostic, Diagnostics, Memo, Span};

/// A kernel that runs the user's code, before it is scheduled.
pub struct FusedKernel {
    /// Such as `sparks/particle_update`.
    pub name: String,
    pub is_stack: bool,
    pub emitter: Option<EmitterId>,
    pub dispatch: Dispatch,
    pub shader: Arc<KernelShader>,
    pub header: Header,
    pub params: ParamsBlock<ValueRef>,
    pub sites: Vec<Site>,
    /// The words of scratch memory that it needs for each particle or cell.
    pub scratch_lanes: u32,
    /// If it is a scan over events, the most that it can get.
    pub scanned: Option<u32>,
    /// What must be published just before it runs.
    pub publishes: Vec<(EmitterId, BTreeSet<Published>)>,
    /// The particle attributes that its modules write.
    pub writes: BTreeSet<AttributeId>,
    /// The attributes of its own grid that it writes to scratch memory.
    pub staged: BTreeSet<AttributeId>,
    /// The attributes of cells that it adds to.
    pub added: BTreeMap<GridId, BTreeSet<AttributeId>>,
    /// Whether it has no readers and no grids, so that its order among other emitters' kernels does
    /// not matter.
    pub is_independent: bool,
}

/// Generates the code of the system, or of one emitter.
pub struct Generator<'a> {
    pub plan: &'a Plan<'a>,
    pub owner: Option<EmitterId>,
    pub memo: &'a Memo,
    pub trace_sites: Vec<TraceSite>,
    pub problems: Diagnostics,
}

impl<'a> Generator<'a> {
    pub fn new(plan: &'a Plan<'a>, owner: Option<EmitterId>, memo: &'a Memo) -> Self {
        Self {
            plan,
            owner,
            memo,
            trace_sites: Vec::new(),
            problems: Diagnostics::default(),
        }
    }

    /// A kernel with no modules.
    pub fn spec(&self, entry: Entry, domain: Domain) -> KernelSpec<'a> {
        KernelSpec::new(entry, domain, self.owner, self.plan.header(self.owner))
    }

    pub fn stack_spec(&self, entry: Entry, stack: &'a Stack) -> KernelSpec<'a> {
        KernelSpec {
            items: stack.enabled().collect(),
            ..self.spec(entry, stack.domain)
        }
    }

    pub fn stack_kernel(&mut self, stack: &Stack, spec: &KernelSpec<'a>) -> FusedKernel {
        FusedKernel {
            is_stack: true,
            ..self.kernel(&stack.name, spec)
        }
    }

    /// `stage` is the last part of the kernel's name, after its owner's name.
    pub fn kernel(&mut self, stage: &str, spec: &KernelSpec<'a>) -> FusedKernel {
        let Checked {
            scene,
            symbols,
            shaders,
            ..
        } = self.plan.checked;
        let owner = self.owner.map(|id| &scene.emitters[id].name);
        let name = format!("{}/{stage}", owner.map_or("system", |name| &name.value));
        let site = owner.map_or_else(|| scene.file.span(0..0), |name| name.span.clone());

        let (mut code, mut params, known_sites) = (
            Code::default(),
            Params::new(spec.header),
            self.trace_sites.len(),
        );
        let Written {
            sites,
            scratch_lanes,
            imports: written_imports,
        } = writer::write(
            self.plan,
            spec,
            &mut code,
            &mut params,
            &mut self.trace_sites,
        );
        self.trace_sites[known_sites..]
            .iter_mut()
            .for_each(|site| site.stage = stage.into());
        match (spec.domain, self.owner) {
            (Domain::Spawn, Some(emitter)) => {
                params.set_table(&self.plan.emitters[emitter].layout.defaults())
            }
            _ => params.set_table(&spec.table),
        }
        let params = self.finish_params(params, &name, &site);
        let shader = KernelShader::new(
            code,
            &[imports(spec), Vec::from_iter(written_imports)].concat(),
            (
                ParamsBinding::own(&params.words),
                self.plan.instancing.is_some(),
            ),
            shaders,
            &site,
            self.memo,
        );
        let shader = self.problems.accept(shader).unwrap_or_default();
        if sites.len() > fault_record::MAX_SITES {
            let message = format!(
                "`{name}` needs {} checks for faults, and the limit is {}",
                sites.len(),
                fault_record::MAX_SITES
            );
            self.problems.push(
                Diagnostic::error(&site, message).note("move some of its modules to a stage"),
            );
        }

        let mut added: BTreeMap<GridId, BTreeSet<AttributeId>> = BTreeMap::new();
        for (_, grid, query) in spec
            .calls()
            .flat_map(Call::grid_queries)
            .filter(|(_, _, query)| query.adds())
        {
            added.entry(grid).or_default().extend(
                query
                    .attribute()
                    .and_then(|name| symbols.cells(grid).find(name)),
            );
        }
        let writes = |emitter: EmitterId| {
            indices(
                spec.calls().flat_map(|call| &call.writes),
                &[Namespace::Particle, Namespace::Chain],
                &symbols.emitters[emitter].particle,
            )
        };
        FusedKernel {
            params,
            name,
            is_stack: false,
            emitter: self.owner,
            dispatch: spec.dispatch(),
            shader,
            header: spec.header,
            sites,
            scratch_lanes,
            scanned: spec
                .handler
                .filter(|_| matches!(spec.entry, Entry::TakeEvents | Entry::StartAtEvents))
                .map(|intake| {
                    intake
                        .limit
                        .min(self.plan.emitters[intake.source].layout.room)
                }),
            publishes: Vec::new(),
            writes: self.owner.map(writes).unwrap_or_default(),
            staged: spec.staged(self.plan),
            added,
            is_independent: spec.calls().all(|call| {
                call.queries().next().is_none() && call.grid_queries().next().is_none()
            }),
        }
    }

    pub fn finish_params(
        &mut self,
        params: Params,
        name: &str,
        site: &Span,
    ) -> ParamsBlock<ValueRef> {
        let block = params.finish();
        self.problems.accept(check_params(&block.words, name, site));
        block
    }
}

/// The shaders that the entry point and the generated code need.
fn imports(spec: &KernelSpec<'_>) -> Vec<&'static str> {
    let queries = || {
        spec.calls()
            .flat_map(Call::queries)
            .map(|(_, _, query)| query)
    };
    let optional = [
        ("life", spec.domain.has_particles()),
        ("raise", spec.domain.has_particles()),
        ("handler", spec.handler.is_some()),
        (
            "debug_lines",
            spec.calls().any(|call| call.needs(Feature::DebugLines)),
        ),
        (
            "cells",
            spec.calls().flat_map(Call::grid_queries).next().is_some(),
        ),
        ("readers", queries().next().is_some()),
        (
            "neighbours",
            queries().any(|query| matches!(query, Query::Near | Query::Next)),
        ),
        ("shapes", spec.queries_scene()),
    ];
    let optional = optional
        .into_iter()
        .filter_map(|(shader, is_needed)| is_needed.then_some(shader));
    [spec.entry.shader(), "faults", "runtime", "chain_order"]
        .into_iter()
        .chain(optional)
        .chain(data_shaders(spec.calls()))
        .collect()
}

/// The shaders that read the kinds of data that the calls use.
pub fn data_shaders<'a>(calls: impl Iterator<Item = &'a Call>) -> BTreeSet<&'static str> {
    let used = |call: &'a Call| {
        call.mentions
            .keys()
            .filter_map(|reference| match reference {
                Reference::Data { source, .. } => Some(call.data.get(source)?.data.kind.shader),
                _ => None,
            })
    };
    calls.flat_map(used).collect()
}
