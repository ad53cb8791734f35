//! The code that draws a WGSL collider.

use crate::compile::check::{Call, Scope};
use crate::compile::plan::Plan;
use crate::compile::wgsl::{Code, names};
use crate::module::{Reference, Type};

/// A collider's distance function, plus the functions that `shaders/render/collider_ray_march.wgsl`
/// calls.
pub fn drawing_code(function: &Call, plan: &Plan<'_>) -> String {
    let (mut code, scope) = (Code::default(), Scope::system(&plan.checked.symbols));
    function.linked.unit.emit(
        &function.linked.unit.live(),
        &function.instance(0, Default::default(), "", true),
        &mut code,
    );
    for reference in function.mentions.keys() {
        if let Reference::Attribute(namespace, name) = reference {
            scope
                .type_of(*namespace, name)
                .inspect(|ty| code.variable(&names::attribute(*namespace, name), ty));
        }
    }
    code.line(format!(
        "fn user_distance(p: vec3f) -> f32 {{ return {}(p); }}\nfn load_values() {{",
        names::own(0, 0, "main")
    ));
    for ((namespace, name), ty, offset) in plan
        .colliders
        .values
        .iter()
        .filter(|(name, ..)| function.reads.contains(name))
    {
        let value = scene_value(ty, *offset);
        code.line(format!(
            "    {} = {value};",
            names::attribute(*namespace, name)
        ));
    }
    code.text + "}\n"
}

/// WGSL that gives one of the values that collider functions read.
pub fn scene_value(ty: &Type, offset: u32) -> String {
    ty.decode(|word| {
        let word = offset as usize + word;
        format!("scene.values[{}][{}]", word / 4, word % 4)
    })
}
