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

    /// Tells `shaders/instances/instance_emitter.wgsl` what the emitter's modules can spawn.
    pub(super) fn define_spawning(&mut self) {
        let Some(emitter) = self
            .spec
            .emitter
            .filter(|_| self.spec.entry == Entry::InstanceEmitter)
        else {
            return;
        };
        // A module that spawns for another emitter's particles has nothing to do once those are dead.
        let items = self.spec.continuing.iter().chain(&self.spec.items);
        let repeating: Vec<_> = items
            .filter(|item| spawns(item) && item.call.queries().next().is_none())
            .collect();
        let is_burst = |item: &&&Item| item.inputs.iter().any(|input| input.hints.is_loop_time);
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
        self.code.line(format!("const SPAWNS = {kind};"));
    }

    /// Follows the statements that set an item's inputs.
    pub(super) fn note_bursts(&mut self, item: &Item, unit: usize) {
        if self.spec.entry == Entry::InstanceEmitter && spawns(item) {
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
