//! Writes the functions that a renderer's shader calls: one for each property, and its material.

use super::KernelWriter;
use crate::compile::check::{
    AttributeTable, BoundRenderer, Call, CheckedEmitter, Domain, Role, indices,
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
    writer.links();
    for property in &PROPERTIES {
        writer.property(
            property,
            renderer,
            kind.properties().any(|name| name == property.name),
        );
    }
    writer.material(renderer);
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

    fn links(&mut self) {
        for (function, role, otherwise) in [
            (
                "parent_index_of(slot: u32) -> u32",
                Role::ParentIndex,
                "previous_link(slot)",
            ),
            ("is_broken(slot: u32) -> bool", Role::LinkBroken, "false"),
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
        let value = match (
            renderer.property(name),
            self.particles().find(attribute).filter(fits),
        ) {
            (Some(input), _) => {
                let variable = names::input(self.next_unit(), name);
                self.load_for_drawing(&input.call().into_iter().collect::<Vec<_>>(), false);
                self.set_input(input, &variable, name);
                variable
            }
            (None, Some(index)) => format!("{}(slot)", self.loader(index)),
            (None, None) => format!("{}({otherwise})", ty.wgsl()),
        };
        self.statement(format!("return {value};"));
        self.define(&format!("{name}_of(slot: u32) -> {}", ty.wgsl()));
    }

    fn material(&mut self, renderer: &'a BoundRenderer) {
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
