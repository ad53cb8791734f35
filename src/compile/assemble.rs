//! Puts a checked scene together as a program.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::bind::{Bound, Item, Source, Stack};
use super::code::Code;
use super::data::OpenTable;
use super::debug::Debugging;
use super::flow::Flow;
use super::load::Context;
use super::plan::{Plan, runs_once};
use super::program::{BufferWords, Emitter, Program};
use super::renderers::Renderer;
use super::schedule::Scheduler;
use super::scope::Scope;
use super::symbols::Symbols;
use super::timing::Loops;
use super::{Options, grids, outline};
use crate::module;
use crate::scene::Scene;

pub fn program(
    scene: &Scene,
    symbols: &Symbols,
    bound: &Bound,
    options: &Options,
    context: &mut Context<'_>,
) -> Option<Program> {
    let plan = Plan::new(scene, symbols, bound, options, context.sink)?;
    if context.sink.has_errors() {
        return None;
    }
    let (kernels, passes, batchable, completed, computing) = Default::default();
    let mut scheduler = Scheduler {
        plan: &plan,
        context,
        kernels,
        passes,
        batchable,
        completed,
        state_words: plan.buffers.state,
        computing,
        scratch_words: 0,
        collider_kernel: None,
        trace_sites: Vec::new(),
    };
    scheduler.step(bound);
    let batched_schedule = scheduler.batched_schedule();
    let mut refreshing: Vec<Vec<usize>> =
        (0..scene.emitters.len()).map(|index| scheduler.refresh_kernels(index)).collect();
    let inspecting: Vec<usize> = (0..scene.emitters.len()).map(|index| scheduler.inspect_kernel(index)).collect();
    let mut renderers: Vec<Vec<Renderer>> = (0..scene.emitters.len())
        .map(|emitter| bound.renderers[emitter].iter().map(|renderer| scheduler.renderer(emitter, renderer)).collect())
        .collect();
    let pagings: Vec<_> = (0..scene.emitters.len()).filter_map(|index| scheduler.paging(index)).collect();
    let sdf_slice_kernel = scheduler.sdf_slice_kernel();
    let Scheduler { trace_sites, kernels, passes, state_words, scratch_words, collider_kernel, .. } = scheduler;
    let colliders =
        context.sink.accept(plan.colliders.finish(Scope::system(symbols), collider_kernel, plan.data_words))?;
    let outline = outline::stacks(bound, &plan);
    let open_tables = scene.data.iter().filter(|source| source.file.is_none()).filter_map(|source| {
        let data = &symbols.data.get(&source.name.value)?.as_ref()?.data;
        Some(OpenTable {
            name: source.name.value.clone(),
            start: plan.data_start(data),
            columns: source.columns.clone(),
            stride: data.words[1],
            capacity: source.capacity,
        })
    });
    let open_tables = open_tables.collect();
    let emitters = plan.emitters.into_iter().enumerate().map(|(index, mut planned)| {
        let written = &scene.emitters[index];
        planned.persistent.extend(planned.grids.iter().flat_map(grids::Grid::persistent));
        let once = bound.emitters[index].iter().filter(|stack| runs_once(stack, scene));
        let handlers = plan.events.handlers.iter().filter(|handler| handler.emitter == index);
        Emitter {
            name: written.name.value.clone(),
            links: written.links(),
            page_of: None,
            timing: planned.timing,
            grids: planned.grids,
            events: plan.events.of(index).map(|channel| (channel.event.clone(), channel.counter + 1)).collect(),
            handlers: handlers.map(|handler| (handler.stack.name.clone(), handler.counter + 1)).collect(),
            persistent: planned.persistent,
            channels: plan.events.of(index).cloned().collect(),
            record: planned.record,
            layout: planned.layout,
            renderers: std::mem::take(&mut renderers[index]),
            can_die: planned.can_die,
            ordered: planned.header.ordered != 0,
            has_lifetime: planned.has_lifetime,
            inspect_kernel: inspecting[index],
            written_at: written.written_at.clone(),
            neighbours: planned.neighbours,
            refresh_kernels: std::mem::take(&mut refreshing[index]),
            first_step_stacks: once.clone().map(|stack| stack.name.clone()).collect(),
            first_step_fingerprint: fingerprint(once.flat_map(Stack::enabled), false),
            particle_spawn_fingerprint: fingerprint(bound.emitters[index][2].enabled(), false),
            transform_fingerprint: fingerprint(
                bound.emitters[index][1].enabled().filter(|item| item.implied.is_some()),
                true,
            ),
        }
    });
    let mut program = Program {
        file: scene.file.clone(),
        step_rate: scene.step_rate,
        loops: Loops::new(scene.looping, scene.step_rate),
        data: plan.data.iter().map(|(data, start)| (*start, data.key, data.words.clone())).collect(),
        open_tables,
        camera: scene.camera,
        scenery: scene.scenery,
        is_overlaid: options
            .overlaid
            .unwrap_or(scene.overlay.as_ref().is_some_and(|overlay| overlay.value.color.is_some())),
        emitters: emitters.collect(),
        values: plan.values,
        system: plan.system,
        system_spawn_fingerprint: fingerprint(bound.system[0].enabled(), false),
        colliders,
        kernels,
        schedule: passes,
        batched_schedule,
        buffers: BufferWords {
            state: state_words,
            shared: plan.buffers.shared.saturating_add(scratch_words),
            ..plan.buffers
        },
        user_outline: outline::user_values(scene, symbols),
        flow: Flow::new(scene, symbols, bound),
        overlay: scene.overlay.as_ref().map(|overlay| overlay.value.clone()).unwrap_or_default(),
        debugging: Debugging {
            trace_sites,
            sdf_slice_kernel,
            probe_errors: bound.probes.errors.clone(),
            ..plan.debugging
        },
        outline,
    };
    pagings.into_iter().for_each(|paging| program.add_pages(paging));
    Some(program)
}

/// A hash of what the user wrote for some items. The kernel would change with the layout too.
pub fn fingerprint<'a>(items: impl Iterator<Item = &'a Item>, with_literals: bool) -> u64 {
    let mut hasher = DefaultHasher::new();
    for item in items {
        for call in item.calls() {
            let mut code = Code::default();
            call.linked.unit.emit(&call.linked.unit.live(), &call.instance(0, 1, "", false), &mut code);
            module::fingerprint(&code.text).hash(&mut hasher);
            call.data.values().for_each(|bound| bound.data.key.hash(&mut hasher));
        }
        for input in &item.inputs {
            match &input.source {
                Source::Literal(words) => {
                    words.iter().filter(|_| with_literals).for_each(|word| word.hash(&mut hasher))
                }
                Source::Expression(_) => input.name.hash(&mut hasher),
                Source::Curve { curve, .. } => (&input.name, curve.words()).hash(&mut hasher),
            }
        }
    }
    hasher.finish()
}
