//! Generates the conversions between a local emitter's space and the world.

use super::KernelWriter;
use super::instances::EMITTER_TRANSFORM;
use crate::compile::check::{Attribute, Domain, Role};
use crate::compile::codegen::spec::Entry;
use crate::module::{Feature, Namespace, Type};
use crate::program::BufferKind;
use crate::scene::EmitterId;

impl KernelWriter<'_> {
    /// Where the record has the emitter's transform to the world, if its particles are local.
    pub(super) fn local_space(&self) -> Option<u32> {
        self.plan.emitters[self.spec.emitter?].space
    }

    /// WGSL that gives the `Space` of an emitter whose particles are local.
    pub(super) fn space_of(&mut self, emitter: EmitterId) -> Option<String> {
        let offset = self.offset(BufferKind::State, self.plan.emitters[emitter].space?);
        self.imports.insert("space");
        Some(format!("space_at({offset})"))
    }

    pub(super) fn has_space(&self) -> bool {
        self.local_space().is_some() || self.spawns_in_instance()
    }

    /// Sets `space`, which the built-in conversions use.
    pub(super) fn enter_space(&mut self) {
        if self.spec.calls().any(|call| call.needs(Feature::Space)) {
            self.imports.insert("space");
        }
        if let Some(space) = self.spec.emitter.and_then(|emitter| self.space_of(emitter)) {
            self.statement(format!("space = space_in_substep({space});"));
        } else if self.spawns_in_instance() {
            self.import_instance_spaces();
            let stretch = self.scope.table(Namespace::Emitter).and_then(|table| {
                table
                    .find("spawn_stretch")
                    .filter(|id| table.attributes[*id].ty == Type::VEC3)
            });
            let space = match stretch.filter(|_| self.spec.handler.is_none()) {
                Some(stretch) => format!(
                    "space_at_birth({})",
                    self.load_variable(Namespace::Emitter, stretch)
                ),
                None => "still_space(load_transform(state_base + INSTANCE_TRANSFORM))".into(),
            };
            self.statement(format!("space = {space};"));
        }
    }

    /// WGSL that gives one of `EMITTER_TRANSFORM` as it is stored.
    pub(super) fn emitter_transform(&mut self, name: &str) -> String {
        let (_, ty, otherwise) = EMITTER_TRANSFORM
            .iter()
            .find(|(known, ..)| *known == name)
            .expect("the name is of that table");
        let table = self.scope.table(Namespace::Emitter);
        match table.and_then(|table| {
            table
                .find(name)
                .filter(|id| table.attributes[*id].ty == *ty)
        }) {
            Some(id) if self.spec.domain == Domain::Emitter => self.own(id),
            Some(id) => self.load_variable(Namespace::Emitter, id),
            None => (*otherwise).into(),
        }
    }

    /// WGSL that gives the emitter's `Transform` in its scene. With `is_earlier`, one step ago.
    fn own_transform(&mut self, is_earlier: bool) -> String {
        let [position, scale, orientation] = ["position", "scale", "orientation"].map(|name| {
            // If no module tells where the emitter was, it counts as standing still.
            let previous = format!("previous_{name}");
            let is_known = is_earlier
                && name != "scale"
                && self
                    .table
                    .find(&previous)
                    .is_some_and(|id| self.is_stored(id));
            self.emitter_transform(if is_known { &previous } else { name })
        });
        format!("Transform({position}, {scale}, {orientation})")
    }

    /// Ends `emitter_update`.
    pub(super) fn store_space(&mut self) {
        let is_update = matches!(self.spec.entry, Entry::Emitter | Entry::InstanceEmitter);
        let Some(offset) = self.local_space().filter(|_| is_update) else {
            return;
        };
        self.imports.insert("store_transform");
        let [now, before] =
            [(false, ""), (true, " + TRANSFORM_WORDS")].map(|(is_earlier, earlier)| {
                let own = self.own_transform(is_earlier);
                match self.is_instanced() {
                    true => format!(
                        "composed(load_transform(state_base + INSTANCE_TRANSFORM{earlier}), {own})"
                    ),
                    false => own,
                }
            });
        let offset = self.offset(BufferKind::State, offset);
        self.statement(format!("store_space({offset}, {now}, {before});"));
    }

    /// WGSL that gives `Particle.world_position`.
    pub(super) fn world_position(&mut self, mut position: String) -> String {
        self.imports.insert("space");
        if self.awaits_to_world {
            position = format!("transform_point({}, {position})", self.own_transform(false));
        }
        format!("pl_fn_to_world({position})")
    }

    /// WGSL that takes an attribute's value from a space to the world, if it is a point, a velocity or
    /// a direction. `place` gives the particle's position.
    pub(super) fn in_world(
        &self,
        attribute: &Attribute,
        value: &str,
        space: &str,
        place: &str,
    ) -> String {
        let function = match attribute.role {
            Some(Role::Velocity) => return format!("world_velocity({space}, {place}, {value})"),
            Some(Role::Position) => "transform_point",
            Some(Role::PreviousPosition) => {
                return format!("transform_point({space}.before, {value})");
            }
            _ if attribute.is_direction => "transform_direction",
            _ if attribute.is_orientation() => "transform_orientation",
            _ => return value.into(),
        };
        format!("{function}({space}.now, {value})")
    }
}
