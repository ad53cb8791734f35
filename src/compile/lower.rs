//! Runs the phases after `check`, and puts their results together as a program.

use super::plan::ValueRef;
use crate::compile::check::{Checked, Role};
use crate::compile::codegen::{self, EmitterCode, Generated, RendererCode, drawing_code};
use crate::compile::describe;
use crate::compile::plan::Plan;
use crate::compile::schedule::{self, EmitterKernels, Schedule, add_pages, check_program};
use crate::program::{
    BufferWords, Collider, Colliders, Debugging, Emitter, Grid, KernelId, Loops, OpenTable,
    Program, Renderer, TraceSite, first_step_from,
};
use crate::scene::EmitterId;
use crate::source::{Diagnostic, Diagnostics, Memo};

/// Reads no file. The error is empty if `checked` has errors itself.
pub fn lower(checked: &Checked, memo: &Memo) -> Result<Program, Diagnostics> {
    let mut sink = Diagnostics::default();
    let program = try_lower(checked, memo, &mut sink);
    program.filter(|_| !sink.has_errors()).ok_or(sink)
}

fn try_lower(checked: &Checked, memo: &Memo, sink: &mut Diagnostics) -> Option<Program> {
    if checked.diagnostics.has_errors() || checked.symbols.user.is_open {
        return None;
    }
    let plan = sink.accept(Plan::new(checked, memo))?;
    let code = codegen::generate(&plan, memo, sink);
    let schedule = schedule::schedule(&plan, &code, memo, sink);
    let program = sink.accept(assemble(plan, &code, schedule))?;
    sink.accept(check_program(&program)).map(|()| program)
}

fn assemble(plan: Plan<'_>, code: &Generated, schedule: Schedule) -> Result<Program, Diagnostic> {
    let (checked, Checked { scene, options, .. }) = (plan.checked, plan.checked);
    let overlay = scene
        .overlay
        .as_ref()
        .map(|overlay| overlay.value.clone())
        .unwrap_or_default();
    let trace_sites = code.emitters.iter_enumerated().flat_map(|(id, code)| {
        code.trace_sites.iter().map(move |site| TraceSite {
            code_at: checked.locate(Some(id), &site.code_at),
            ..site.clone()
        })
    });
    let mut program = Program {
        file: scene.file.clone(),
        shaders: checked.shaders.clone(),
        step_rate: scene.step_rate,
        loops: Loops::new(scene.looping, scene.step_rate),
        warmup: first_step_from(scene.warmup, scene.step_rate),
        camera: scene.camera,
        scenery: scene.scenery,
        is_overlaid: options.overlaid.unwrap_or(overlay.color.is_some()),
        overlay,
        values: plan.all_values(),
        system_spawn_fingerprint: codegen::fingerprint(checked.system[0].enabled(), false),
        emitters: schedule
            .emitters
            .iter_enumerated()
            .map(|(id, kernels)| emitter(&plan, id, &code.emitters[id], kernels))
            .collect(),
        colliders: colliders(&plan, schedule.collider_kernel)?,
        data: plan
            .data
            .iter()
            .map(|(data, start)| (*start, data.key, data.contents.words.clone()))
            .collect(),
        open_tables: open_tables(&plan),
        kernels: schedule.kernels,
        schedule: schedule.passes,
        batched_schedule: schedule.batched,
        buffers: BufferWords {
            shared: plan.buffers.shared.saturating_add(schedule.scratch_words),
            ..plan.buffers
        },
        user_outline: describe::user_values(checked),
        outline: describe::stacks(&plan),
        emitter_outlines: describe::emitters(scene),
        flow: describe::flow(checked),
        system: plan.system,
        debugging: Debugging {
            trace_sites: trace_sites.collect(),
            sdf_slice_kernel: schedule.sdf_slice_kernel,
            probe_errors: checked.probe_errors.clone(),
            ..plan.debugging
        },
    };
    schedule
        .emitters
        .iter()
        .flat_map(|kernels| &kernels.paging)
        .for_each(|paging| add_pages(&mut program, paging));
    Ok(program)
}

fn emitter(
    plan: &Plan<'_>,
    id: EmitterId,
    code: &EmitterCode,
    kernels: &EmitterKernels,
) -> Emitter {
    let (written, own, events) = (
        &plan.checked.scene.emitters[id],
        &plan.emitters[id],
        &plan.events,
    );
    let renderers = code.renderers.iter().map(
        |RendererCode {
             renderer,
             value_slots,
         }| {
            let mut renderer = Renderer {
                span: written.relocation.apply(&renderer.span),
                ..renderer.clone()
            };
            renderer.params.value_slots = value_slots
                .iter()
                .map(|(slot, value)| (*slot, plan.value_id(Some(id), *value)))
                .collect();
            renderer
        },
    );
    let table = &plan.checked.symbols.emitters[id].particle;
    let name_of = |role: Role| {
        table
            .with_role(role)
            .map(|id| table.attributes[id].name.clone())
    };
    let persistent = events.persistent[id].iter().chain([&own.deaths]).cloned();
    Emitter {
        name: written.name.value.clone(),
        links: written.links(),
        chain_shape: written.chain_shape().unwrap_or_default(),
        parent_attribute: name_of(Role::ParentIndex),
        broken_attribute: name_of(Role::LinkBroken),
        page_of: None,
        enabled: written.enabled,
        timeline: written.timeline,
        user_times: written
            .user_times
            .iter()
            .filter_map(|(key, name)| {
                Some((
                    *key,
                    plan.value_id(
                        None,
                        ValueRef::User(plan.checked.symbols.user.find(&name.value)?),
                    ),
                ))
            })
            .collect(),
        record: own.record.clone(),
        layout: own.layout.clone(),
        grids: plan.grids[id].clone(),
        neighbours: own.neighbours.clone(),
        written_at: written.relocation.apply(&written.written_at),
        values: plan.first_values[id]..plan.first_values[id] + own.values.list.len(),
        events: events
            .of(id)
            .map(|channel| (channel.event.clone(), channel.counter + 1))
            .collect(),
        channels: events.of(id).cloned().collect(),
        handlers: events
            .handlers_of(id)
            .map(|handler| (handler.stack.name.clone(), handler.counter + 1))
            .collect(),
        persistent: persistent
            .chain(plan.grids[id].iter().flat_map(Grid::persistent))
            .collect(),
        renderers: renderers.collect(),
        can_die: own.can_die,
        ordered: own.header.ordered != 0,
        has_lifetime: own.has_lifetime,
        refresh_kernels: kernels.refresh.clone(),
        inspect_kernel: kernels.inspect,
        has_once_stage: written.stages.iter().any(|stage| stage.once),
        fingerprints: code.fingerprints,
    }
}

fn colliders(plan: &Plan<'_>, kernel: Option<KernelId>) -> Result<Colliders, Diagnostic> {
    let (own, mut asset_words) = (&plan.colliders, plan.data_words);
    let grids = own.mesh_grids(&mut asset_words)?;
    let constants = grids
        .iter()
        .enumerate()
        .map(|(index, grid)| own.constants(index, grid.as_ref()))
        .collect();
    let all = own.active.iter().zip(grids).map(|(bound, grid)| Collider {
        shape: bound.shape,
        material: bound.material,
        grid,
        function: bound
            .function
            .as_ref()
            .map(|function| drawing_code(function, plan)),
    });
    let end = if own.active.is_empty() {
        own.start
    } else {
        own.offset_of(own.active.len())
    };
    Ok(Colliders {
        all: all.collect(),
        words: own.start..end,
        constants,
        asset_words,
        kernel,
    })
}

fn open_tables(plan: &Plan<'_>) -> Vec<OpenTable> {
    let tables = plan
        .checked
        .scene
        .data
        .iter()
        .filter(|source| source.file.is_none())
        .filter_map(|source| {
            let data = &plan
                .checked
                .symbols
                .data
                .get(&source.name.value)?
                .as_ref()?
                .data;
            Some(OpenTable {
                name: source.name.value.clone(),
                start: plan.data_start(data),
                columns: source.columns.clone(),
                stride: source.columns.iter().map(|(_, size)| size).sum(),
                capacity: source.capacity,
            })
        });
    tables.collect()
}
