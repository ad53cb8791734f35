//! Writes the functions that a renderer's shader calls: one for each property, and its material.

use super::KernelWriter;
use crate::compile::check::{
    AttributeTable, BoundInput, BoundRenderer, Call, CheckedEmitter, Domain, Role, indices,
};
use crate::compile::codegen::params::Params;
use crate::compile::codegen::spec::{Entry, KernelSpec};
use crate::compile::plan::Plan;
use crate::compile::wgsl::{Code, names};
use crate::module::{Namespace, SURFACE, Scalar};
use crate::program::AttributeId;
use crate::scene::{ChainShape, PROPERTIES, Property};

pub fn write_renderer<'a>(
    plan: &'a Plan<'a>,
    emitter: &CheckedEmitter,
    renderer: &'a BoundRenderer,
    code: &mut Code,
    params: &mut Params,
) {
    // The draw shaders are the entry points, so `entry` is not used.
    let (spec, mut traced) = (
        KernelSpec::new(
            Entry::Particles,
            Domain::Material,
            Some(emitter.id),
            params.header,
        ),
        Vec::new(),
    );
    params.value_suffix = " + non_uniform_zero";
    let mut writer = KernelWriter::new(plan, &spec, code, params, &mut traced);
    let kind = emitter.written.renderers[renderer.index].style.kind;
    let ChainShape {
        links,
        columns,
        is_tree,
    } = writer.scope.chains();
    writer.code.line(format!(
        "const LINKS = {links}u;\nconst COLUMNS = {columns}u;\nconst IS_TREE = {is_tree};"
    ));
    writer.built_ins();
    writer.entering(renderer);
    for property in &PROPERTIES {
        writer.property(
            property,
            renderer,
            kind.properties().any(|name| name == property.name),
        );
    }
    writer.orientation_or_normal(renderer);
    writer.material(renderer);
    writer.imports.insert("space");
    writer.define_space_constants();
}

/// Whether a `position` is worked out from `world_position`, and so needs no transform.
fn is_in_world(position: Option<&BoundInput>) -> bool {
    let call = position.and_then(BoundInput::call);
    call.is_some_and(|call| {
        call.reads
            .contains(&(Namespace::Particle, "world_position".into()))
    })
}

impl<'a> KernelWriter<'a> {
    fn particles(&self) -> &'a AttributeTable {
        self.scope.table(Namespace::Particle).unwrap_or(self.table)
    }

    fn define(&mut self, signature: &str) {
        self.code.line(format!("\nfn {signature} {{"));
        self.body
            .drain(..)
            .for_each(|statement| self.code.line(format!("    {statement}")));
        self.code.line("}");
    }

    /// Defines the functions that find a particle's instance and its space.
    fn entering(&mut self, renderer: &BoundRenderer) {
        if self.is_instanced() {
            self.statement("enter_place(slot / params.room % place_count());");
        }
        if let Some(space) = self.spec.emitter.and_then(|emitter| self.space_of(emitter)) {
            self.statement(format!("space = {space};"));
        }
        self.define("enter_slot(slot: u32)");
        let is_local = self.local_space().is_some() && !is_in_world(renderer.property("position"));
        self.code
            .line(format!("const IS_POSITION_LOCAL = {is_local};"));

        let ribbon_id = self.particles().find("ribbon_id").filter(|id| {
            self.particles().attributes[*id]
                .ty
                .shape()
                .is_some_and(|(size, _)| size == 1)
        });
        let value = ribbon_id.map_or("0u".into(), |id| {
            let (ty, load) = (
                &self.particles().attributes[id].ty,
                self.loader(id) + "(slot)",
            );
            ty.leaves(&load)
                .into_iter()
                .map(|(leaf, scalar)| scalar.encode(&leaf))
                .collect::<String>()
        });
        self.statement(format!("return {value};"));
        self.define("ribbon_id_of(slot: u32) -> u32");
    }

    /// WGSL that takes a property's value to the world. `varies` says that it comes from the particle.
    fn property_in_world(
        &self,
        name: &str,
        value: String,
        input: Option<&BoundInput>,
        varies: bool,
    ) -> String {
        let instance = "load_transform(state_base + INSTANCE_TRANSFORM)";
        match (name, self.local_space().is_some(), self.is_instanced()) {
            ("position", true, _) if !is_in_world(input) => format!("pl_fn_to_world({value})"),
            ("velocity", true, _) => format!("pl_fn_vector_to_world({value})"),
            ("size" | "width", true, _) => format!("space.now.scale * {value}"),
            ("radius" | "source_radius", true, _) => format!("abs(space.now.scale) * {value}"),
            // A scaled light looks the same on a scene of the same scale.
            ("intensity", true, _) => format!("space.now.scale * space.now.scale * {value}"),
            ("normal", true, _) => format!("transform_direction(space.now, {value})"),
            ("orientation", true, _) => format!("rotation_product(space.now.orientation, {value})"),
            ("position", _, true) if input.is_some_and(|input| self.is_in_instance(input)) => {
                format!("transform_point({instance}, {value})")
            }
            ("size" | "width" | "radius" | "source_radius", _, true) => {
                format!("abs({instance}.scale) * {value}")
            }
            ("intensity", _, true) => format!("{instance}.scale * {instance}.scale * {value}"),
            ("normal", _, true) if input.map_or(!varies, |input| self.is_in_instance(input)) => {
                format!("transform_direction({instance}, {value})")
            }
            // A stored orientation was turned at birth.
            ("orientation", _, true) if !varies => {
                format!("transform_orientation({instance}, {value})")
            }
            _ => value,
        }
    }

    /// Whether a decal follows `orientation`, which it does if nothing gives it a `normal`.
    fn orientation_or_normal(&mut self, renderer: &BoundRenderer) {
        let [orientation, normal] = ["orientation", "normal"].map(|name| {
            let is_stored = self
                .particles()
                .find(name)
                .is_some_and(|index| self.is_stored_column(index));
            (renderer.property(name).is_some(), is_stored)
        });
        self.code
            .line(format!("const IS_ORIENTED = {};", orientation > normal));
    }

    fn is_stored_column(&self, index: AttributeId) -> bool {
        self.spec.emitter.is_some_and(|emitter| {
            !self.plan.emitters[emitter].layout.columns[index]
                .lanes
                .is_empty()
        })
    }

    fn built_ins(&mut self) {
        for (function, role, otherwise) in [
            (
                "parent_index_of(slot: u32) -> u32",
                Role::ParentIndex,
                "previous_link(slot)",
            ),
            ("is_broken(slot: u32) -> bool", Role::LinkBroken, "false"),
            ("id_of(slot: u32) -> u32", Role::Id, "slot"),
            ("age_of(slot: u32) -> f32", Role::Age, "0.0"),
            (
                "normalized_age_of(slot: u32) -> f32",
                Role::NormalizedAge,
                "0.0",
            ),
        ] {
            let index = self.particles().with_role(role);
            let value = index.map_or(otherwise.into(), |index| self.loader(index) + "(slot)");
            self.statement(format!("return {value};"));
            self.define(function);
        }
    }

    fn property(&mut self, property: &Property, renderer: &'a BoundRenderer, applies: bool) {
        let Property {
            name,
            ty,
            attribute,
            otherwise,
            ..
        } = property;
        let fits = |index: &AttributeId| applies && self.particles().attributes[*index].ty == *ty;
        let (input, index) = (
            renderer.property(name),
            self.particles().find(attribute).filter(fits),
        );
        let varies = input.map_or(
            index.is_some_and(|index| self.is_stored_column(index)),
            |input| input.call().is_some(),
        );
        self.enter_slot();
        let value = match (input, index) {
            (Some(input), _) => {
                let variable = names::input(self.next_unit(), name);
                self.load_for_drawing(&input.call().into_iter().collect::<Vec<_>>(), false);
                self.set_input(input, &variable, name);
                variable
            }
            // The points of a source are in the file's own size.
            _ if *name == "size" && renderer.keeps_size() => "1.0".into(),
            (None, Some(index)) => format!("{}(slot)", self.loader(index)),
            (None, None) => format!("{}({otherwise})", ty.wgsl()),
        };
        self.statement(format!(
            "return {};",
            self.property_in_world(name, value, input, varies)
        ));
        self.define(&format!("{name}_of(slot: u32) -> {}", ty.wgsl()));
    }

    fn enter_slot(&mut self) {
        if self.is_instanced() || self.local_space().is_some() {
            self.statement("enter_slot(slot);");
        }
    }

    fn material(&mut self, renderer: &'a BoundRenderer) {
        self.enter_slot();
        self.load_for_drawing(&renderer.material.calls().collect::<Vec<_>>(), true);
        let variables = SURFACE
            .each_ref()
            .map(|value| self.variable(Namespace::Surface, value.name));
        SURFACE
            .iter()
            .zip(&variables)
            .for_each(|(value, variable)| self.statement(format!("{variable} = {};", value.wgsl)));
        for item in renderer.material.enabled() {
            let unit = self.next_unit();
            self.call_item(item, unit);
        }
        self.statement(format!("return Surface({});", variables.join(", ")));
        self.define("material(surface: Surface, slot: u32, next: u32, fraction: f32) -> Surface");
    }

    /// With `blends`, floats are interpolated toward the particle at `next`.
    fn load_for_drawing(&mut self, calls: &[&Call], blends: bool) {
        self.statement("non_uniform_zero = u32(slot == MISSING);");
        if !calls.is_empty() {
            self.statement("renew_loop_budget();");
        }
        self.load_shared(calls);
        for index in indices(
            calls.iter().flat_map(|call| &call.reads),
            &[Namespace::Particle],
            self.particles(),
        ) {
            let (attribute, load) = (&self.particles().attributes[index], self.loader(index));
            let variable = names::attribute(Namespace::Particle, &attribute.name);
            self.statement(format!("{variable} = {load}(slot);"));
            if blends
                && attribute
                    .ty
                    .shape()
                    .is_some_and(|(_, scalar)| scalar == Scalar::F32)
            {
                self.statement(format!(
                    "if IS_ALONG_CHAIN {{ {variable} += fraction * ({load}(next) - {variable}); }}"
                ));
            }
        }
    }

    /// Defines, if needed, the function that loads an attribute by slot, and returns its name.
    fn loader(&mut self, index: AttributeId) -> String {
        let (table, attribute) = (self.particles(), &self.particles().attributes[index]);
        let name = names::builtin(&format!("load_{}", attribute.name));
        if !self.declared.insert(name.clone()) {
            return name;
        }
        let of_role = |writer: &mut Self, role| {
            table
                .with_role(role)
                .map(|index| writer.loader(index) + "(slot)")
        };
        let mut loads = String::new();
        let value = self.formula_with(attribute.role, |writer, role: Role| {
            of_role(writer, role).unwrap_or_default()
        });
        let lanes = self.spec.emitter.map_or(&[][..], |emitter| {
            &self.plan.emitters[emitter].layout.columns[index].lanes
        });
        let value = value.unwrap_or_else(|| {
            let mut words = Vec::new();
            for (word, lane) in lanes.iter().enumerate() {
                if !lane.in_quads {
                    words.push(format!("words[{} + slot]", self.params.word(lane.start)));
                    continue;
                }
                let quad = word.saturating_sub(lane.start as usize % 4);
                if word == quad {
                    loads += &format!(
                        "let quad{quad} = quads[{} + slot]; ",
                        self.params.word(lane.start / 4)
                    );
                }
                words.push(format!("quad{quad}[{}]", lane.start % 4));
            }
            let ty = &attribute.ty;
            if words.is_empty() {
                ty.literal(&attribute.default)
            } else {
                ty.decode(|word| words[word].clone())
            }
        });
        let ty = self.code.declare(&attribute.ty);
        self.code.line(format!(
            "fn {name}(slot: u32) -> {ty} {{ {loads}return {value}; }}"
        ));
        name
    }
}
