//! The generated code around the modules `transform` and `to_world` in `shaders/modules/`.

use std::collections::BTreeSet;

use super::KernelWriter;
use crate::compile::check::{BoundInput, Call, Item, Name, Role, indices};
use crate::compile::wgsl::names;
use crate::module::{Feature, Namespace, Reference, Type};
use crate::program::AttributeId;

/// The intervals into which a step is divided to find a jump, and how many of them back the one
/// sample before the step is. `transform.wgsl` repeats both.
const SAMPLES: u32 = 16;
const EARLIEST: u32 = 20;

const CLOCKS: [(Namespace, &str); 7] = [
    (Namespace::System, "age"),
    (Namespace::Emitter, "age"),
    (Namespace::Emitter, "loop_age"),
    (Namespace::Emitter, "loop_share"),
    (Namespace::Engine, "time"),
    (Namespace::Engine, "wrapped_time"),
    (Namespace::Engine, "timeline"),
];

fn has_effects(call: &Call) -> bool {
    let is_effect = |reference: &Reference| matches!(reference, Reference::Assert(_));
    !call.writes.is_empty()
        || call.needs(Feature::DebugLines)
        || call.mentions.keys().any(is_effect)
}

/// Whether `transform` should also run in the steps before its emitter starts. Values that modules
/// or the user set cannot be sampled at other times, so only that tells how they are changing.
pub fn needs_earlier_step(transform: &Item) -> bool {
    let calls = || transform.inputs.iter().filter_map(BoundInput::call);
    let reads = || calls().flat_map(|call| &call.reads);
    let is_computed = |(namespace, name): &(Namespace, String)| {
        matches!(namespace, Namespace::System | Namespace::User)
            && !CLOCKS.contains(&(*namespace, name))
    };
    reads().any(is_computed) && !calls().any(has_effects)
}

impl KernelWriter<'_> {
    /// Sets the inputs of `transform` at several times across the step, and last at its end.
    pub(super) fn sample_transform(&mut self, item: &Item, unit: usize) {
        let calls = || item.inputs.iter().filter_map(BoundInput::call);
        let reads: BTreeSet<&Name> = calls().flat_map(|call| &call.reads).collect();
        let clocks: Vec<(String, String)> = reads
            .into_iter()
            .filter_map(|name| self.earlier_value(name))
            .collect();
        if clocks.is_empty() || calls().any(has_effects) {
            return self.set_inputs(item, unit);
        }
        clocks
            .iter()
            .for_each(|(clock, _)| self.statement(format!("let now_{clock} = {clock};")));
        self.statement(format!(
            "for (var back = {EARLIEST}; back >= 0; back = min(back - 1, {SAMPLES})) {{"
        ));
        self.statement(format!(
            "let ago = f32(back) / ({SAMPLES}.0 * frame.step_rate);"
        ));
        clocks
            .iter()
            .for_each(|(clock, earlier)| self.statement(format!("{clock} = {earlier};")));
        self.set_inputs(item, unit);
        self.statement(format!(
            "if back > 0 {{ {}(back); loop_iterations = 0u; }}",
            names::own(unit, 0, "sample")
        ));
        self.statement("}");
    }

    /// For a clock or a user curve: its variable, and WGSL for its value `ago` seconds earlier.
    fn earlier_value(&mut self, (namespace, name): &Name) -> Option<(String, String)> {
        let variable = names::attribute(*namespace, name);
        let is_clock = CLOCKS.contains(&(*namespace, name))
            && self.scope.type_of(*namespace, name) == Some(Type::F32);
        let earlier = match (namespace, name.as_str()) {
            (Namespace::User, _) => {
                let value =
                    &self.scope.symbols.user_values[self.scope.symbols.user.find(name)?.index()];
                let curve = value.curve.as_ref()?;
                format!(
                    "now_{variable} + user_curve_change({}, ago).{}",
                    self.params.list(&curve.words()),
                    &"xyzw"[..curve.size]
                )
            }
            _ if !is_clock => return None,
            (_, "loop_share") => format!("earlier_loop_share(now_{variable}, ago)"),
            (_, "timeline") => "earlier_timeline(ago)".into(),
            _ => format!("now_{variable} - ago"),
        };
        Some((variable, earlier))
    }

    /// The directions that the spawn stack writes in the emitter's space. An item that reads
    /// `Emitter.orientation` is taken to have turned its own.
    pub(super) fn local_directions(&self) -> BTreeSet<AttributeId> {
        let orientation = (Namespace::Emitter, "orientation".to_owned());
        let is_local = |item: &&&Item| item.calls().all(|call| !call.reads.contains(&orientation));
        let writes = self
            .spec
            .items
            .iter()
            .filter(is_local)
            .flat_map(|item| item.calls())
            .flat_map(|call| &call.writes);
        let mut written = indices(writes, &[Namespace::Particle], self.table);
        written.retain(|id| {
            let attribute = self.attribute(*id);
            attribute.is_direction && attribute.role != Some(Role::Velocity)
                || attribute.is_orientation()
        });
        written
    }

    /// Follows the call of `to_world`.
    pub(super) fn turn_directions(&mut self, unit: usize) {
        let (turn, scale) = (
            names::own(unit, 0, "turn"),
            names::attribute(Namespace::Emitter, "scale"),
        );
        for id in self.local_directions() {
            let function = if self.attribute(id).is_direction {
                "transform_direction"
            } else {
                "transform_orientation"
            };
            let variable = self.own(id);
            self.imports.insert("transforms");
            self.statement(format!(
                "{variable} = {function}(Transform(vec3f(), {scale}, {turn}), {variable});"
            ));
        }
    }
}
