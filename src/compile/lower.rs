//! Runs the phases after `check`, and puts their results together as a program.

use super::plan::ValueRef;
use crate::compile::check::{Checked, Role};
use crate::compile::codegen::{self, EmitterCode, Generated, RendererCode, drawing_code};
use crate::compile::describe;
use crate::compile::plan::{Plan, Plans};
use crate::compile::schedule::{self, EmitterKernels, Schedule, add_pages, check_program};
use crate::program::{
    BufferWords, Collider, Colliders, Debugging, Dispatch, Effect, Emitter, Grid, Header, KernelId,
    Loops, OpenTable, Program, Renderer, TraceSite, Value, first_step_from,
};
use crate::scene::EmitterId;
use crate::source::{Diagnostic, Diagnostics, Memo, hash_of};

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
    let plans = sink.accept(Plans::new(checked, memo))?;
    let code: Vec<_> = plans
        .scenes
        .iter()
        .map(|plan| codegen::generate(plan, memo, sink))
        .collect();
    let schedule = schedule::schedule(&plans, &code, memo, sink);
    let program = sink.accept(assemble(&plans, &code, schedule))?;
    sink.accept(check_program(&program)).map(|()| program)
}

fn assemble(
    plans: &Plans<'_>,
    code: &[Generated],
    schedule: Schedule,
) -> Result<Program, Diagnostic> {
    let (plan, last) = (&plans.scenes[0], &plans.scenes[plans.scenes.len() - 1]);
    let checked @ Checked { scene, options, .. } = plan.checked;
    let overlay = scene
        .overlay
        .as_ref()
        .map(|overlay| overlay.value.clone())
        .unwrap_or_default();
    let emitters = || {
        let scenes = plans.scenes.iter().zip(code);
        scenes.flat_map(|(plan, code)| {
            code.emitters
                .iter_enumerated()
                .map(move |(id, code)| (plan, id, code))
        })
    };
    let data = last
        .data
        .iter()
        .map(|(data, start)| (*start, data.key, data.contents.words.clone()));
    let tables = plans
        .tables
        .iter()
        .map(|(start, words)| (*start, hash_of(words), words.clone()));
    let trace_sites = emitters().flat_map(|(plan, id, code)| {
        code.trace_sites.iter().map(move |site| TraceSite {
            code_at: plan.checked.locate(Some(id), &site.code_at),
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
        shows_overdraw: options.overdraw.unwrap_or(overlay.overdraw),
        is_overlaid: options.overlaid.unwrap_or(overlay.color.is_some()),
        overlay,
        values: plans.scenes.iter().flat_map(values).collect(),
        system_spawn_fingerprint: codegen::fingerprint(checked.system[0].enabled(), false),
        emitters: emitters()
            .zip(&schedule.emitters)
            .map(|((plan, id, code), kernels)| emitter(plan, id, code, kernels))
            .collect(),
        effects: plans.scenes[1..]
            .iter()
            .zip(schedule.effects)
            .filter_map(|(plan, kernels)| effect(plans, plan, kernels))
            .collect(),
        colliders: colliders(plan, plans.asset_words, schedule.collider_kernel)?,
        data: data.chain(tables).collect(),
        open_tables: plans.scenes.iter().flat_map(open_tables).collect(),
        kernels: schedule.kernels,
        schedule: schedule.passes,
        batched_schedule: schedule.batched,
        pool_bytes: schedule.pool_bytes,
        buffers: BufferWords {
            shared: plans.buffers.shared.saturating_add(schedule.scratch_words),
            ..plans.buffers
        },
        user_outline: describe::user_values(checked),
        outline: describe::stacks(plan),
        emitter_outlines: describe::emitters(scene),
        flow: describe::flow(checked),
        system: plan.system.clone(),
        debugging: Debugging {
            trace_sites: trace_sites.collect(),
            sdf_slice_kernel: schedule.sdf_slice_kernel,
            probe_errors: checked.probe_errors.clone(),
            ..plan.debugging.clone()
        },
    };
    schedule
        .emitters
        .iter()
        .flat_map(|kernels| &kernels.paging)
        .for_each(|paging| add_pages(&mut program, paging));
    // The effects' dispatch arguments follow those of the pages.
    for (id, effect) in program.effects.iter_enumerated() {
        let numbering = &mut program.kernels[effect.refresh_kernels[0]];
        Header::of(&mut numbering.params.words).dispatch_args =
            (program.emitters.len() + id.index()) as u32 * Dispatch::WORDS_PER_EMITTER;
    }
    Ok(program)
}

fn values<'a>(plan: &'a Plan<'_>) -> impl Iterator<Item = Value> + 'a {
    plan.values().map(|value| Value {
        path: format!("{}{}", plan.prefix, value.path),
        restarts: value.restarts.map(|emitter| plan.emitter_id(emitter)),
        // An instance samples a curve on its own timeline.
        curve: value.curve.clone().filter(|_| plan.instancing.is_none()),
        ..value.clone()
    })
}

fn effect(plans: &Plans<'_>, plan: &Plan<'_>, refresh_kernels: Vec<KernelId>) -> Option<Effect> {
    let instancing = plan.instancing.as_ref()?;
    let (outer, index) = (&plans.scenes[instancing.outer.0], instancing.outer.1);
    let (written, own) = (&outer.checked.scene.effects[index], &outer.effects[index]);
    Some(Effect {
        name: format!("{}{}", outer.prefix, written.name.value),
        scene: plan.checked.scene.file.path.clone(),
        written_at: written.name.span.clone(),
        parent: outer.effect(),
        capacity: written.capacity.value,
        places: instancing.places,
        blocks: instancing.blocks,
        summary: instancing.summary,
        entries: outer.checked.effects[index].bound.entries.clone(),
        has_handlers: !outer.events.effect_intakes[index].is_empty(),
        counters: own.counters.clone(),
        requests: outer.instancing.is_none().then_some(own.table.requests),
        user: instancing.user.clone(),
        system: plan.system.clone(),
        refresh_kernels,
    })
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
                name: format!("{}{}", plan.prefix, renderer.name),
                span: written.relocation.apply(&renderer.span),
                ..renderer.clone()
            };
            plan.instancing.iter().for_each(|instancing| {
                instancing
                    .params(Some(id))
                    .write(&mut renderer.params.words)
            });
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
        name: format!("{}{}", plan.prefix, written.name.value),
        effect: plan.effect(),
        lists: plan
            .instancing
            .as_ref()
            .map(|instancing| instancing.lists(id)),
        space: own.space,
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
        neighbours: own.neighbours,
        pooled: kernels.pooled,
        written_at: written.relocation.apply(&written.written_at),
        values: plan.first_values[id]..plan.first_values[id] + own.values.list.len(),
        events: events
            .of(id)
            .map(|channel| (channel.event.clone(), channel.counter + 1))
            .collect(),
        channels: events.of(id).cloned().collect(),
        handlers: events
            .handlers_of(id)
            .map(|handler| (handler.stack.name.clone(), handler.intake.counter + 1))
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

/// The meshes' grids follow the first `asset_words` of the asset buffer.
fn colliders(
    plan: &Plan<'_>,
    mut asset_words: u32,
    kernel: Option<KernelId>,
) -> Result<Colliders, Diagnostic> {
    let own = &plan.colliders;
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
        depth: own.depth,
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
                name: format!("{}{}", plan.prefix, source.name.value),
                start: plan.data_start(data),
                columns: source.columns.clone(),
                stride: source.columns.iter().map(|(_, size)| size).sum(),
                capacity: source.capacity,
            })
        });
    tables.collect()
}
