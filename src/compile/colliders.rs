//! Binds a scene's colliders: their fields, their meshes and their WGSL functions.

use std::sync::Arc;

use glam::{UVec3, Vec3};

use super::Options;
use super::bind::BoundInput;
use super::binder::Binder;
use super::call::{Call, Name};
use super::code::Code;
use super::layout::allocate;
use super::names;
use super::program::{Collider, Colliders, MeshGrid};
use super::scope::Scope;
use super::types::Type;
use crate::mesh::Mesh;
use crate::module::{Form, Hints, Reference};
use crate::scene::{self, Shape};
use crate::source::{Diagnostic, Snippet, Span, beside};

/// The sizes of the parts of `Scene` in `shaders/poses.wgsl`.
const VALUE_WORDS: u32 = 256;
const COLLIDER_WORDS: u32 = 44;
const FIXED_PART: u32 = 32;
pub const SCENE_WORDS: u32 = VALUE_WORDS + scene::MAX_COLLIDERS as u32 * COLLIDER_WORDS;
/// Cells of empty space around a mesh.
const GRID_PADDING: u32 = 3;
pub const MAX_ASSET_WORDS: u32 = 32 << 20;

pub struct BoundCollider {
    pub name: String,
    /// Such as `system/colliders/sphere`.
    pub path: String,
    pub shape: Shape,
    pub span: Span,
    pub enabled: bool,
    pub enabled_in_file: bool,
    /// Each with its first word in the pose.
    pub fields: Vec<(BoundInput, u32)>,
    pub function: Option<Call>,
    mesh: Option<(Arc<Mesh>, u32)>,
    material: Option<scene::ColliderMaterial>,
}

impl Binder<'_, '_> {
    pub fn collider(&mut self, written: &scene::Collider, options: &Options) -> BoundCollider {
        let path = format!("system/colliders/{}", written.name);
        let enabled = *options.switches.get(&path).unwrap_or(&written.enabled);
        let mut fields = Vec::new();
        for (field, input) in &written.fields {
            let ty = if field.default.len() == 1 { Type::F32 } else { Type::VEC3 };
            let bound = input
                .as_ref()
                .and_then(|input| self.field(&path, field.name, ty.clone(), input))
                .unwrap_or_else(|| BoundInput {
                    save_location: Some(scene::SaveLocation::Beside(written.shape_at.clone())),
                    ..BoundInput::literal(&path, field.name, ty, bytemuck::pod_collect_to_vec(field.default))
                });
            let range = (field.name == "rotation").then_some([-180.0, 180.0]);
            fields.push((BoundInput { hints: Hints { range, ..Hints::default() }, ..bound }, field.word));
        }
        let mesh = written.file.as_ref().filter(|_| enabled && written.shape == Shape::Mesh).and_then(|file| {
            let linked = Mesh::load(
                &beside(&file.span, &file.value),
                self.context.finder.vfs,
                &mut self.context.cache.stores.meshes,
            );
            self.context.sink.accept(linked.map_err(|why| Diagnostic::error(&file.span, why)))
        });
        let collider = BoundCollider {
            name: written.name.clone(),
            path,
            shape: written.shape,
            span: written.span.clone(),
            enabled,
            enabled_in_file: written.enabled,
            fields,
            function: (enabled && written.shape == Shape::Wgsl).then(|| self.distance_function(written)).flatten(),
            mesh: mesh.map(|mesh| (mesh, written.resolution)),
            material: written.material,
        };
        self.context.sink.extend(collider.fields.iter().filter_map(|(field, _)| field.call()).flat_map(refuse_queries));
        collider
    }

    fn distance_function(&mut self, written: &scene::Collider) -> Option<Call> {
        let snippet = match &written.file {
            Some(file) => {
                let read = self.context.finder.vfs.text(&beside(&file.span, &file.value));
                Snippet::whole(&self.context.sink.accept(read.map_err(|why| Diagnostic::error(&file.span, why)))?)
            }
            None => written.code.clone()?,
        };
        let linked = self.context.load_snippet(&snippet, Form::Distance);
        let call = self.scope.probe(Call::new(linked.clone()), &written.span, self.context);
        let sink = &mut *self.context.sink;
        for place in linked.unit.places().filter(|place| linked.unit.at(*place).kind.is_input()) {
            sink.error(
                &linked.unit.name_span(place),
                "a collider's function has no inputs; it can read `User` and `System`",
            );
        }
        sink.extend(refuse_queries(&call));
        for (reference, span) in &call.mentions {
            match reference {
                Reference::Assert(_) | Reference::Builtin("debug_line" | "debug_point") => {
                    sink.error(span, "a collider's function only gives a distance")
                }
                Reference::Data { .. } => {
                    sink.error(span, "a collider's function cannot read data; its `center` and other keys can")
                }
                Reference::Builtin("random" | "random_range") => {
                    sink.error(span, "a collider's function cannot be random")
                }
                Reference::Attribute(namespace, name) if call.writes.contains(&(*namespace, name.clone())) => {
                    sink.error(span, format!("a collider's function cannot write `{namespace}.{name}`"));
                }
                _ => {}
            }
        }
        Some(call)
    }
}

fn refuse_queries(call: &Call) -> impl Iterator<Item = Diagnostic> {
    let queries = call.mentions.iter().filter(|(reference, _)| reference.queries_scene());
    queries.map(|(_, span)| Diagnostic::error(span, "a collider cannot query the colliders"))
}

/// The colliders that are switched on, and where their numbers lie in the state buffer.
pub struct ColliderPlan<'a> {
    pub active: Vec<&'a BoundCollider>,
    /// Where `Scene` starts.
    pub start: u32,
    /// What their functions read, and where each is in `Scene`.
    pub values: Vec<(&'a Name, Type, u32)>,
}

impl<'a> ColliderPlan<'a> {
    pub fn new(all: &'a [BoundCollider], scope: Scope<'_>, state_words: &mut u32) -> Result<Self, Diagnostic> {
        let active: Vec<&BoundCollider> = all.iter().filter(|collider| collider.enabled).collect();
        let (mut values, mut used): (Vec<(&Name, Type, u32)>, u32) = (Vec::new(), 0);
        for collider in &active {
            for name in collider.function.iter().flat_map(|function| &function.reads) {
                if let Some(ty) =
                    scope.type_of(name.0, &name.1).filter(|_| values.iter().all(|(known, ..)| *known != name))
                {
                    values.push((name, ty.clone(), allocate(&mut used, ty.words() as u32)));
                }
            }
            if used > VALUE_WORDS {
                return Err(Diagnostic::error(
                    &collider.span,
                    format!("the colliders' functions read more than the limit of {VALUE_WORDS} numbers"),
                ));
            }
        }
        let words = if active.is_empty() { 0 } else { VALUE_WORDS + active.len() as u32 * COLLIDER_WORDS };
        Ok(Self { active, start: allocate(state_words, words), values })
    }

    /// The code of the WGSL colliders.
    pub fn functions(&self) -> impl Iterator<Item = &'a Call> {
        self.active.iter().filter_map(|collider| collider.function.as_ref())
    }

    pub fn offset_of(&self, collider: usize) -> u32 {
        self.start + VALUE_WORDS + collider as u32 * COLLIDER_WORDS
    }

    /// The meshes' grids follow the `asset_words` that are taken.
    pub fn finish(
        &self,
        scope: Scope<'_>,
        kernel: Option<usize>,
        mut asset_words: u32,
    ) -> Result<Colliders, Diagnostic> {
        let (mut all, mut constants) = (Vec::new(), Vec::new());
        for (index, bound) in self.active.iter().enumerate() {
            let grid = bound.mesh.as_ref().map(|(mesh, resolution)| {
                let same = all
                    .iter()
                    .filter_map(|other: &Collider| other.grid.clone())
                    .find(|grid| grid.key() == (mesh.key, *resolution));
                same.unwrap_or_else(|| grid_around(mesh, *resolution, &mut asset_words))
            });
            if asset_words > MAX_ASSET_WORDS {
                return Err(Diagnostic::error(
                    &bound.span,
                    "the meshes' grids are over the limit of 128 MiB; lower a `resolution`",
                ));
            }
            let mut fixed = grid.as_ref().map_or(vec![0; 8], |grid| {
                [grid.size.extend(grid.start).to_array(), grid.origin.extend(grid.cell).to_array().map(f32::to_bits)]
                    .concat()
            });
            fixed.push((bound.shape == Shape::Capsule).into());
            constants.push((self.offset_of(index) + FIXED_PART, fixed));
            let function = bound.function.as_ref().map(|function| self.drawing_code(function, scope));
            all.push(Collider { shape: bound.shape, material: bound.material, grid, function });
        }
        let words = self.start..if all.is_empty() { self.start } else { self.offset_of(all.len()) };
        Ok(Colliders { all, words, constants, asset_words, kernel })
    }

    /// A collider's function, with what `shaders/render/collider_ray_march.wgsl` calls.
    fn drawing_code(&self, function: &Call, scope: Scope<'_>) -> String {
        let mut code = Code::default();
        function.linked.unit.emit(&function.linked.unit.live(), &function.instance(0, 1, "", true), &mut code);
        for reference in function.mentions.keys() {
            if let Reference::Attribute(namespace, name) = reference {
                scope.type_of(*namespace, name).inspect(|ty| code.variable(&names::attribute(*namespace, name), ty));
            }
        }
        code.line(format!(
            "fn user_distance(p: vec3f) -> f32 {{ return {}(p); }}\nfn load_values() {{",
            names::own(0, 0, "main")
        ));
        for ((namespace, name), ty, offset) in self.values.iter().filter(|(name, ..)| function.reads.contains(name)) {
            let value = ty.decode(|word| {
                format!("scene.values[{}][{}]", (*offset as usize + word) / 4, (*offset as usize + word) % 4)
            });
            code.line(format!("    {} = {value};", names::attribute(*namespace, name)));
        }
        code.text + "}\n"
    }
}

fn grid_around(mesh: &Arc<Mesh>, resolution: u32, asset_words: &mut u32) -> MeshGrid {
    let [low, high] = mesh.bounds;
    let cell = (high - low).max_element() / resolution as f32;
    let size = ((high - low) / cell - 1e-3).ceil().as_uvec3() + UVec3::splat(2 * GRID_PADDING + 1);
    let origin = low.midpoint(high) - (size.as_vec3() - Vec3::ONE) * cell / 2.0;
    MeshGrid {
        mesh: mesh.clone(),
        resolution,
        origin,
        cell,
        size,
        start: allocate(asset_words, size.element_product()),
    }
}
