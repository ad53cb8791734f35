//! Generates what an effect's kernels need so that each instance runs as its scene would alone.

use std::collections::BTreeSet;

use super::KernelWriter;
use crate::compile::check::{Call, Domain, Item, Role};
use crate::compile::codegen::spec::Entry;
use crate::compile::plan::ValueRef;
use crate::compile::wgsl::names;
use crate::module::{Namespace, Type};
use crate::program::{AttributeId, BufferKind};
use crate::scene::StackId;

use crate::compile::check::{BoundInput, InputValue};
use crate::module::Feature;
use crate::source::Vfs;

/// The fields of `EmitterTransform` in `shaders/instances/emitter_in_world.wgsl`, each with the
/// value that stands in if a module has declared that name with another type.
pub const EMITTER_TRANSFORM: [(&str, Type, &str); 6] = [
    ("position", Type::VEC3, "vec3f()"),
    ("orientation", Type::VEC4, "NO_TRANSFORM.orientation"),
    ("scale", Type::F32, "1.0"),
    ("velocity", Type::VEC3, "vec3f()"),
    ("previous_position", Type::VEC3, "vec3f()"),
    (
        "previous_orientation",
        Type::VEC4,
        "NO_TRANSFORM.orientation",
    ),
];

fn spawns(item: &Item) -> bool {
    item.call
        .writes
        .contains(&(Namespace::Emitter, "spawn_count".into()))
}

/// Whether it is sure to spawn only at a time that the scene states.
fn is_fixed_burst(item: &Item) -> bool {
    let module = &item.call.linked.unit.root().snippet.span(0..0).file.path;
    let mut times = item
        .inputs
        .iter()
        .filter(|input| input.hints.is_loop_time)
        .peekable();
    module.starts_with(Vfs::standard_path("modules"))
        && times.peek().is_some()
        && times.all(|input| matches!(input.value, InputValue::Literal(_)))
}

impl KernelWriter<'_> {
    pub(super) fn is_instanced(&self) -> bool {
        self.plan.instancing.is_some()
    }

    /// WGSL that gives an offset in a buffer. In an effect, it lies in the instance's block.
    pub(super) fn offset(&mut self, buffer: BufferKind, word: u32) -> String {
        let (word, base) = (
            self.params.word(word),
            ["state", "atomics", "shared"][buffer as usize],
        );
        if self.is_instanced() {
            format!("{base}_base + {word}")
        } else {
            word
        }
    }

    /// WGSL that gives a slot's index in its instance.
    pub(super) fn index_of_slot(&self, slot: &str) -> String {
        if self.is_instanced() {
            format!("{slot} - first_slot")
        } else {
            slot.into()
        }
    }

    pub(super) fn seed(&mut self, stream: &str) -> String {
        let seed = self.params.word(self.plan.seed(stream));
        if self.is_instanced() {
            format!("own_seed({seed})")
        } else {
            seed
        }
    }

    pub(super) fn user_value(&mut self, index: AttributeId) -> String {
        let ty = &self.scope.symbols.user.attributes[index].ty;
        let Some(instancing) = &self.plan.instancing else {
            return self.params.value(ValueRef::User(index), ty);
        };
        let offset = self.offset(
            BufferKind::State,
            instancing.user.values[index.index()].2 + 1,
        );
        ty.decode(|word| format!("state[{offset} + {word}u]"))
    }

    /// Lets a call read the emitter's transform in the world. Returns the statements that undo this.
    /// The engine's modules, and any that moves the emitter, work in the instance's space.
    pub(super) fn show_emitter_in_world(&mut self, call: &Call, unit: usize) -> Vec<String> {
        let among = |names: &BTreeSet<(Namespace, String)>| {
            let fields = EMITTER_TRANSFORM.iter().filter(|(name, ty, _)| {
                names.contains(&(Namespace::Emitter, (*name).into()))
                    && self.scope.type_of(Namespace::Emitter, name).as_ref() == Some(ty)
            });
            Vec::from_iter(fields.map(|(name, ..)| *name))
        };
        let read = among(&call.reads);
        if !self.is_instanced()
            || self.is_in_engine_module
            || read.is_empty()
            || !among(&call.writes).is_empty()
        {
            return Vec::new();
        }
        self.import_instance_spaces();
        let own = EMITTER_TRANSFORM
            .map(|(name, ..)| self.emitter_transform(name))
            .join(", ");
        self.statement(format!("let own_{unit} = EmitterTransform({own});"));
        self.statement(format!(
            "let in_world_{unit} = emitter_in_world(own_{unit});"
        ));
        let assign = |from: &str, name: &&str| {
            format!(
                "{} = {from}_{unit}.{name};",
                names::attribute(Namespace::Emitter, name)
            )
        };
        self.body
            .extend(read.iter().map(|name| assign("in_world", name)));
        read.iter().map(|name| assign("own", name)).collect()
    }

    pub(super) fn import_instance_spaces(&mut self) {
        self.imports.extend(["space", "emitter_in_world"]);
    }

    /// Whether `particle_spawn` runs in the instance's space, and must end by leaving it.
    pub(super) fn spawns_in_instance(&self) -> bool {
        self.is_instanced() && self.spec.domain == Domain::Spawn && self.local_space().is_none()
    }

    /// The attributes that the instance's transform is applied to.
    pub(super) fn placed_by_instance(&self) -> BTreeSet<AttributeId> {
        let attributes = self
            .table
            .attributes
            .iter_enumerated()
            .filter(|(_, attribute)| {
                let is_unset = || {
                    self.spec
                        .items
                        .iter()
                        .all(|item| !item.writes(&attribute.name))
                };
                matches!(attribute.role, Some(Role::Position | Role::Velocity))
                    || attribute.is_orientation() && is_unset()
            });
        let stored = attributes
            .map(|(id, _)| id)
            .filter(|id| self.is_stored(*id));
        stored
            .chain(self.local_directions())
            .filter(|_| self.spawns_in_instance())
            .collect()
    }

    /// Whether an input is a place or a direction of the scene, and not one that is worked out from
    /// something in the world.
    pub(super) fn is_in_instance(&self, input: &BoundInput) -> bool {
        let reads_world = |call: &Call| {
            let is_vector = |(namespace, name): &(Namespace, String)| {
                self.scope
                    .type_of(*namespace, name)
                    .is_none_or(|ty| ty == Type::VEC3)
            };
            call.reads.iter().any(is_vector)
                || call.queries().next().is_some()
                || call.needs(Feature::Colliders)
                || call.needs(Feature::Space)
        };
        let is_worked_out =
            matches!(&input.value, InputValue::Expression(call) if reads_world(call));
        self.is_instanced()
            && self.local_space().is_none()
            && input.ty == Type::VEC3
            && !is_worked_out
    }

    /// After their birth particles are in the world, so the scene's points and directions must follow.
    pub(super) fn place_input(&mut self, input: &BoundInput, variable: &str) {
        let function = match (input.hints.is_point, input.hints.is_direction) {
            (true, _) => "transform_point",
            (_, true) => "transform_direction",
            _ => return,
        };
        if matches!(self.spec.domain, Domain::Particle | Domain::Chain)
            && self.is_in_instance(input)
        {
            self.imports.insert("transforms");
            self.statement(format!("{variable} = {function}(load_transform(state_base + INSTANCE_TRANSFORM), {variable});"));
        }
    }

    pub(super) fn number_newborn(&mut self) {
        if self.is_instanced() && self.spec.domain == Domain::Spawn {
            let instance = self.own_role(Role::Instance);
            self.statement(format!("{instance} = instance_number();"));
        }
    }

    pub(super) fn place_in_world(&mut self) {
        let (placed, Some(emitter)) = (
            self.placed_by_instance(),
            self.spec.emitter.filter(|_| self.spawns_in_instance()),
        ) else {
            return;
        };
        self.statement("");
        self.trace_before(
            "instance",
            self.plan.checked.emitters[emitter]
                .written
                .name
                .span
                .clone(),
            &placed,
        );
        for id in &placed {
            let variable = self.own(*id);
            let value = self.in_world(self.attribute(*id), &variable, "space", "vec3f()");
            self.statement(format!("{variable} = {value};"));
        }
        self.trace_after(&placed);
        self.statement("space = still_space(NO_TRANSFORM);");
    }

    fn steps_emitter(&self) -> bool {
        matches!(self.spec.entry, Entry::Emitter | Entry::InstanceEmitter)
    }

    /// Tells `shaders/kernel/step_emitter.wgsl` what the emitter's modules can spawn.
    pub(super) fn define_spawning(&mut self) {
        let Some(emitter) = self.spec.emitter.filter(|_| self.steps_emitter()) else {
            return;
        };
        let is_instanced = self.is_instanced();
        let spawning = || {
            self.spec
                .continuing
                .iter()
                .chain(&self.spec.items)
                .filter(|item| spawns(item))
        };
        let follows_others = |item: &&&Item| item.call.queries().next().is_some();
        // A module that spawns for another emitter's particles does not keep an instance running.
        let repeating: Vec<_> = spawning()
            .filter(|item| !(is_instanced && follows_others(item)))
            .collect();
        let is_burst = |item: &&&Item| match is_instanced {
            true => item.inputs.iter().any(|input| input.hints.is_loop_time),
            false => is_fixed_burst(item),
        };
        // Fewer ropes, followers or endless particles would be another effect, not a cheaper one.
        let own = &self.plan.emitters[emitter];
        let is_budgeted = own.has_lifetime
            && own.header.links == 1
            && !spawning().any(|item| follows_others(&item));
        let mut first_step = self.plan.checked.emitters[emitter]
            .stack(StackId::EmitterSpawn)
            .enabled();
        let kind = match () {
            () if !repeating.iter().all(is_burst) => "STEADILY",
            () if !repeating.is_empty() => "IN_BURSTS",
            () if first_step.any(spawns) || self.spec.items.iter().any(|item| spawns(item)) => {
                "IN_FIRST_STEP"
            }
            () => "NEVER",
        };
        self.code.line(format!(
            "const SPAWNS = {kind};\nconst IS_BUDGETED = {is_budgeted};"
        ));
    }

    /// Follows the statements that set an item's inputs.
    pub(super) fn note_bursts(&mut self, item: &Item, unit: usize) {
        if self.steps_emitter() && spawns(item) {
            let times = item
                .used_inputs()
                .filter(|input| input.hints.is_loop_time && input.ty == Type::F32);
            self.body.extend(times.map(|input| {
                format!(
                    "last_burst = max(last_burst, {});",
                    names::input(unit, &input.name)
                )
            }));
        }
    }
}
