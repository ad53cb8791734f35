//! Binds a scene's colliders: their fields, their meshes and their WGSL functions.

use std::sync::Arc;

use super::binder::Binder;
use super::call::Call;
use super::stack::BoundInput;
use crate::compile::link::Linker;
use crate::mesh::Mesh;
use crate::module::{BuiltinFunction, Feature, Form, Hints, Reference, Type};
use crate::scene::{self, Shape};
use crate::source::{Diagnostic, Snippet, Span};

pub struct BoundCollider {
    pub name: String,
    pub base_name: String,
    /// Such as `system/colliders/sphere`.
    pub path: String,
    pub shape: Shape,
    pub span: Span,
    pub enabled: bool,
    /// Each field with its word offset in the pose.
    pub fields: Vec<(BoundInput, u32)>,
    pub function: Option<Call>,
    /// The mesh and its grid resolution.
    pub mesh: Option<(Arc<Mesh>, u32)>,
    pub material: Option<scene::ColliderMaterial>,
}

impl Binder<'_> {
    pub fn collider(&mut self, written: &scene::Collider) -> BoundCollider {
        let path = format!("system/colliders/{}", written.name);
        let enabled = written.enabled;
        let mut fields = Vec::new();
        for (field, input) in &written.fields {
            let ty = if field.default.len() == 1 {
                Type::F32
            } else {
                Type::VEC3
            };
            let bound = input
                .as_ref()
                .and_then(|input| self.field(&path, field.name, ty.clone(), input))
                .unwrap_or_else(|| {
                    BoundInput::literal(
                        &path,
                        field.name,
                        ty,
                        bytemuck::pod_collect_to_vec(field.default),
                    )
                });
            let range = (field.name == "rotation").then_some([-180.0, 180.0]);
            fields.push((
                BoundInput {
                    hints: Hints {
                        range,
                        ..Hints::default()
                    },
                    ..bound
                },
                field.word,
            ));
        }
        let mesh = written
            .file
            .as_ref()
            .filter(|_| enabled && written.shape == Shape::Mesh)
            .and_then(|file| {
                let Linker { vfs, memo, .. } = *self.linker;
                let mesh = Mesh::load(&vfs.beside(&file.span, &file.value), vfs, memo);
                self.sink
                    .accept(mesh.map_err(|why| Diagnostic::error(&file.span, why)))
            });
        let collider = BoundCollider {
            name: written.name.clone(),
            base_name: written.base_name.clone(),
            path,
            shape: written.shape,
            span: written.span.clone(),
            enabled,
            fields,
            function: (enabled && written.shape == Shape::Wgsl)
                .then(|| self.distance_function(written))
                .flatten(),
            mesh: mesh.map(|mesh| (mesh, written.resolution)),
            material: written.material,
        };
        self.sink.extend(
            collider
                .fields
                .iter()
                .filter_map(|(field, _)| field.call())
                .flat_map(refuse_queries),
        );
        collider
    }

    fn distance_function(&mut self, written: &scene::Collider) -> Option<Call> {
        let snippet = match &written.file {
            Some(file) => {
                let read = self
                    .linker
                    .vfs
                    .text(&self.linker.vfs.beside(&file.span, &file.value));
                Snippet::whole(
                    &self
                        .sink
                        .accept(read.map_err(|why| Diagnostic::error(&file.span, why)))?,
                )
            }
            None => written.code.clone()?,
        };
        let linked = self.linker.snippet(&snippet, Form::Distance, self.sink);
        let call = self.scope.probe(
            Call::new(linked.clone()),
            &written.span,
            self.linker,
            self.sink,
        );
        let sink = &mut *self.sink;
        for &place in &linked.inputs {
            sink.error(
                &linked.unit.name_span(place),
                "a collider's function has no inputs; it can read `User` and `System`",
            );
        }
        sink.extend(refuse_queries(&call));
        for (reference, span) in &call.mentions {
            match reference {
                Reference::Assert(_)
                | Reference::Builtin(BuiltinFunction {
                    needs: Feature::DebugLines,
                    ..
                }) => sink.error(span, "a collider's function only gives a distance"),
                Reference::Builtin(BuiltinFunction {
                    needs: Feature::Space,
                    ..
                }) => sink.error(
                    span,
                    "a collider's function has no emitter, and so no local space",
                ),
                Reference::Data { .. } => sink.error(
                    span,
                    "a collider's function cannot read data; its `center` and other keys can",
                ),
                Reference::Builtin(BuiltinFunction {
                    needs: Feature::RandomStream,
                    ..
                }) => sink.error(span, "a collider's function cannot be random"),
                Reference::Attribute(namespace, name)
                    if call.writes.contains(&(*namespace, name.clone())) =>
                {
                    sink.error(
                        span,
                        format!("a collider's function cannot write `{namespace}.{name}`"),
                    );
                }
                _ => {}
            }
        }
        Some(call)
    }
}

fn refuse_queries(call: &Call) -> impl Iterator<Item = Diagnostic> {
    let queries = call
        .mentions
        .iter()
        .filter(|(reference, _)| reference.needs(Feature::Colliders));
    queries.map(|(_, span)| Diagnostic::error(span, "a collider cannot query the colliders"))
}
