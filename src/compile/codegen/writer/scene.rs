//! Joins the scene's colliders into one distance function, for the kernels that query it.

use super::KernelWriter;
use crate::compile::wgsl::names;
use crate::scene::Shape;

impl KernelWriter<'_> {
    pub(super) fn define_scene(&mut self) {
        let mut joins = Vec::new();
        for (index, collider) in self.plan.colliders.active.iter().enumerate() {
            let pose = format!("pose{index}");
            self.code.line(format!("var<private> {pose}: Pose;"));
            self.statement(format!(
                "{pose} = pose_in_substep(scene.colliders[{index}]);"
            ));
            let shape = match (&collider.function, collider.shape) {
                (Some(function), _) => {
                    let unit = self.next_unit();
                    function.linked.unit.emit(
                        &function.linked.unit.live(),
                        &function.instance(unit, 1, "", true),
                        self.code,
                    );
                    let distance = names::own(unit, 0, "main");
                    let corners = [0, 1, 2, 3]
                        .map(|corner| format!("{distance}(probe_point(local, {corner}u))"))
                        .join(", ");
                    format!("sampled_shape({distance}(local), vec4f({corners}))")
                }
                (None, Shape::Mesh) => {
                    format!("mesh_shape(scene.colliders[{index}], {pose}, local)")
                }
                (None, shape) => format!("{}_shape({pose}, local)", shape.name()),
            };
            joins.push(format!(
                "    local = to_local({pose}, p);\n    best = closer(best, {index}u, {pose}, {shape});\n"
            ));
        }
        let joins = joins.concat();
        self.code.line(format!("fn nearest(p: vec3f) -> Nearest {{\n    var best = NOTHING_NEAR;\n    var local = p;\n{joins}    return best;\n}}"));
    }

    /// Stores the values that collider functions read, because draw shaders cannot get them
    /// otherwise.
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
