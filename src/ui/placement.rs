//! Where an emitter or a collider is, and the keys that put it there.

use glam::{Affine3A, EulerRot, Quat, Vec3};

use crate::live::Running;
use crate::program::{Control, ItemOutline};
use crate::scene::{EmitterId, EngineModule};

/// The keys of a collider that are lengths.
const COLLIDER_SIZES: [&str; 7] = [
    "radius",
    "height",
    "tube_radius",
    "size",
    "start",
    "end",
    "scale",
];

#[derive(Clone)]
pub struct Setting {
    pub key: &'static str,
    /// `None` for an expression, a curve or a range.
    pub numbers: Option<Vec<f32>>,
    /// `None` if the program has no value for it.
    pub value_path: Option<String>,
}

pub struct Placement {
    /// The path of the part that has the keys.
    pub part: String,
    pub emitter: Option<EmitterId>,
    pub position: Setting,
    pub rotation: Setting,
    pub sizes: Vec<Setting>,
    pub scales_by_axis: bool,
    /// What those keys come to in the present step.
    pub origin: Vec3,
    pub orientation: Quat,
    scale: f32,
}

/// An input's numbers, if it is a literal. For a range, those of its high end.
pub fn numbers_of(running: &Running, item: &ItemOutline, name: &str) -> Option<Vec<f32>> {
    let (Control::Value(id) | Control::Random { ends: [_, id], .. }) =
        item.inputs.iter().find(|input| input.name == name)?.control
    else {
        return None;
    };
    let value = &running.simulation.values()[id];
    let (_, scalar) = value.ty.shape()?;
    Some(
        value
            .words
            .iter()
            .map(|word| scalar.number(*word) as f32)
            .collect(),
    )
}

fn setting(
    running: &Running,
    item: Option<&ItemOutline>,
    key: &'static str,
    default: &[f32],
) -> Setting {
    let Some((item, input)) =
        item.and_then(|item| Some((item, item.inputs.iter().find(|input| input.name == key)?)))
    else {
        return Setting {
            key,
            numbers: Some(default.into()),
            value_path: None,
        };
    };
    let numbers =
        numbers_of(running, item, key).filter(|_| matches!(input.control, Control::Value(_)));
    Setting {
        key,
        numbers,
        value_path: Some(input.path.clone()),
    }
}

impl Placement {
    /// `None` if the part is gone, or if only the GPU knows where a collider is.
    pub fn of(running: &Running, part: &str) -> Option<Self> {
        let program = running.simulation.program();
        let emitter = program.emitter_named(part);
        let mut items = program
            .outline
            .iter()
            .filter(|stack| stack.emitter == emitter)
            .flat_map(|stack| &stack.items);
        let (item, position, sizes) = if emitter.is_some() {
            let transform = items.find(|item| item.engine_module == Some(EngineModule::Transform));
            (
                transform,
                "position",
                vec![setting(running, transform, "scale", &[1.0])],
            )
        } else {
            let collider = items.find(|item| item.path == part)?;
            let keys = COLLIDER_SIZES
                .into_iter()
                .filter(|key| collider.inputs.iter().any(|input| input.name == *key));
            (
                Some(collider),
                "center",
                keys.map(|key| setting(running, Some(collider), key, &[]))
                    .collect(),
            )
        };
        let [position, rotation] =
            [position, "rotation"].map(|key| setting(running, item, key, &[0.0; 3]));
        // An emitter's attributes say what an expression or a curve gave.
        let attribute = |name: &str, words: usize| -> Option<Vec<f32>> {
            let variables = &program.emitters[emitter?].record.variables;
            let variable = variables
                .iter()
                .find(|variable| variable.name == name && variable.ty.words() == words)?;
            Some(bytemuck::pod_collect_to_vec(
                running.monitor.latest.as_ref()?.value(variable, 0),
            ))
        };
        let orientation = match rotation.numbers.as_deref() {
            Some(&[x, y, z]) => Quat::from_euler(
                EulerRot::ZYX,
                z.to_radians(),
                y.to_radians(),
                x.to_radians(),
            ),
            _ => attribute("orientation", 4)
                .map_or(Quat::IDENTITY, |numbers| Quat::from_slice(&numbers)),
        };
        let scale =
            emitter.and_then(|_| sizes[0].numbers.clone().or_else(|| attribute("scale", 1)));
        Some(Self {
            part: part.into(),
            emitter,
            origin: Vec3::from_slice(
                &position
                    .numbers
                    .clone()
                    .or_else(|| attribute("position", 3))?,
            ),
            orientation,
            scale: scale.map_or(1.0, |numbers| numbers[0]),
            scales_by_axis: sizes.iter().any(|size| size.key == "size"),
            position,
            rotation,
            sizes,
        })
    }

    pub fn to_world(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(
            Vec3::splat(self.scale),
            self.orientation,
            self.origin,
        )
    }
}
