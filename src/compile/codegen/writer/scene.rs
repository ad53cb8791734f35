//! Joins the scene's colliders into one distance function, for the kernels that query it.

use super::KernelWriter;
use crate::compile::codegen::colliders::scene_value;
use crate::compile::link::Instance;
use crate::compile::wgsl::names;
use crate::scene::Shape;

use crate::compile::check::BoundCollider;

/// More make the code slower to compile. Fewer count more against a software driver's loop limit.
const SHAPES_PER_ROUND: usize = 3;

impl KernelWriter<'_> {
    pub(super) fn define_scene(&mut self) {
        let (colliders, mut body) = (&self.plan.colliders.active, String::new());
        self.code
            .line(format!("const COLLIDERS = {};", colliders.len().max(1)));
        for (index, collider) in colliders.iter().enumerate() {
            let alike = (0..)
                .zip(colliders)
                .filter(|(_, other)| other.shape == collider.shape);
            let alike: Vec<u32> = alike.map(|(index, _)| index).collect();
            if collider.function.is_some() || alike.len() <= SHAPES_PER_ROUND {
                let pose = format!("pose{index}");
                self.code.line(format!("var<private> {pose}: Pose;"));
                self.statement(format!(
                    "{pose} = pose_in_substep(scene.colliders[{index}]);"
                ));
                body += &self.join(collider, &format!("{index}u"), &pose);
            } else if alike[0] as usize == index {
                body += &self.join_all(collider, alike);
            }
        }
        if let Some(depth) = self.plan.colliders.depth {
            self.imports.insert("depth_shape");
            body += &format!(
                "    best = closer_in_depth(best, {}, p);\n",
                self.params.word(depth)
            );
        }
        if self.is_instanced() {
            self.load_collider_values();
        }
        self.code.line(format!("fn nearest(p: vec3f) -> Nearest {{\n    var best = NOTHING_NEAR;\n    var local = p;\n{body}    return best;\n}}"));
    }

    /// Statements that take one collider into `best`.
    fn join(&mut self, collider: &BoundCollider, index: &str, pose: &str) -> String {
        let shape = match (&collider.function, collider.shape) {
            (Some(function), _) => {
                let unit = self.next_unit();
                function.linked.unit.emit(
                    &function.linked.unit.live(),
                    &Instance {
                        is_outer: self.is_instanced(),
                        ..function.instance(unit, Default::default(), "", true)
                    },
                    self.code,
                );
                let distance = names::own(unit, 0, "main");
                let corners = [0, 1, 2, 3]
                    .map(|corner| format!("{distance}(probe_point(local, {corner}u))"))
                    .join(", ");
                format!("sampled_shape({distance}(local), vec4f({corners}))")
            }
            (None, Shape::Mesh) => format!("mesh_shape(scene.colliders[{index}], {pose}, local)"),
            (None, shape) => format!("{}_shape({pose}, local)", shape.name()),
        };
        format!(
            "    local = to_local({pose}, p);\n    best = closer(best, {index}, {pose}, {shape});\n"
        )
    }

    /// A loop over the colliders of one shape, so that the code does not grow with their number.
    fn join_all(&mut self, first: &BoundCollider, mut indices: Vec<u32>) -> String {
        indices.resize(indices.len().next_multiple_of(SHAPES_PER_ROUND), indices[0]);
        let quads: Vec<u32> = indices
            .chunks(SHAPES_PER_ROUND)
            .flat_map(|round| [round[0], round[1], round[2], 0])
            .collect();
        let (list, rounds) = (
            self.params.list(&quads),
            self.params.word(quads.len() as u32 / 4),
        );
        let mut code = format!(
            "    for (var quad = 0u; quad < {rounds}; quad++) {{\n    let indices = params.data[{list} + quad];\n"
        );
        for part in ["x", "y", "z"] {
            code += &format!(
                "    let pose_{part} = pose_in_substep(scene.colliders[indices.{part}]);\n"
            );
            code += &self.join(first, &format!("indices.{part}"), &format!("pose_{part}"));
        }
        code + "    }\n"
    }

    fn load_collider_values(&mut self) {
        for ((namespace, name), ty, offset) in &self.plan.colliders.values {
            let variable = names::outer_attribute(*namespace, name);
            self.code.variable(&variable, ty);
            self.statement(format!("{variable} = {};", scene_value(ty, *offset)));
        }
    }

    /// Stores the values that collider functions read, because draw shaders and effects cannot get
    /// them otherwise.
    pub(super) fn export_collider_values(&mut self) {
        for ((namespace, name), ty, offset) in &self.plan.colliders.values {
            self.store_state(
                self.plan.colliders.start + offset,
                ty,
                &names::attribute(*namespace, name),
            );
        }
    }
}
