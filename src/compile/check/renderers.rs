//! Binds an emitter's renderers: their properties, maps and meshes.

use super::binder::Binder;
use super::call::Call;
use super::maps::BoundMaps;
use super::meshes::BoundMesh;
use super::scope::Domain;
use super::stack::{BoundInput, Stack};
use crate::data::Texture;
use crate::module::{Hints, Namespace, Type};
use crate::program::Trail;
use crate::scene::{self, Geometry, Input, Map, Maps, PROPERTIES, Style};
use crate::source::{Diagnostic, Snippet, Span, Spanned};

pub struct BoundRenderer {
    /// The renderer's index within its emitter.
    pub index: usize,
    /// Named after the renderer.
    pub material: Stack,
    /// The properties that the scene sets.
    pub properties: Vec<BoundInput>,
    /// With what a baked flipbook decides.
    pub style: Style,
    pub maps: Maps<Texture>,
    pub meshes: Vec<BoundMesh>,
    pub trail: Option<Trail>,
    pub has_heading: bool,
}

impl BoundRenderer {
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.material
            .calls()
            .chain(self.properties.iter().filter_map(BoundInput::call))
    }

    /// Whether its meshes are drawn as large as their files have them.
    pub fn keeps_size(&self) -> bool {
        !self.meshes.is_empty()
            && self.meshes.iter().all(|mesh| mesh.is_source)
            && self.property("size").is_none()
    }

    pub fn property(&self, name: &str) -> Option<&BoundInput> {
        self.properties
            .iter()
            .find(|property| property.name == name)
    }
}

impl Binder<'_> {
    pub fn renderer(
        &mut self,
        index: usize,
        written: &scene::Renderer,
        material: Stack,
        step_rate: f64,
    ) -> BoundRenderer {
        self.scope.domain = Domain::Property;
        let geometry = written.style.kind.geometry;
        let trail = (geometry == Geometry::Trails).then(|| Trail::new(&written.style, step_rate));
        let has_velocity = self.scope.type_of(Namespace::Particle, "velocity") == Some(Type::VEC3);
        let (has_heading, mut properties) = (written.needs_heading() && has_velocity, Vec::new());
        let BoundMaps {
            style,
            maps,
            defaults,
        } = self.maps(written);
        for property in &PROPERTIES {
            let given = written
                .properties
                .iter()
                .find(|(key, _)| key.value == property.name);
            // The kernel that records a trail or a heading needs something to call.
            let is_recorded = property.name == "position" && trail.is_some()
                || property.name == "velocity" && has_heading;
            let recorded = is_recorded.then(|| format!("Particle.{}", property.name));
            let default = defaults
                .iter()
                .find(|(name, _)| *name == property.name)
                .map(|(_, code)| code.clone());
            let recorded = recorded
                .or(default)
                .map(|code| implied(&code, &written.span));
            let Some(input) = given.map_or(recorded.as_ref(), |(_, input)| input.as_ref()) else {
                continue;
            };
            let bare = self.bare_attribute(input, &property.ty);
            let bound = self.field(
                &material.path,
                property.name,
                property.ty.clone(),
                bare.as_ref().unwrap_or(input),
            );
            let hints = Hints {
                range: Some(property.range),
                ..Hints::default()
            };
            properties.extend(bound.map(|bound| BoundInput { hints, ..bound }));
        }
        if let Some(group) = written
            .sort_group
            .as_ref()
            .filter(|_| written.style.is_opaque())
        {
            self.sink.push(
                Diagnostic::warning(&group.span, "this renderer is opaque, so it is not sorted")
                    .note("only blended renderers take part in a `sort_group`"),
            );
        }
        if let Some(map) = written.maps[Map::SixWayA as usize]
            .as_ref()
            .filter(|_| !style.is_lit())
        {
            self.sink.push(Diagnostic::warning(
                &map.span,
                "`six_way` gives no light, since this renderer is not `lit`",
            ));
        }
        let meshes = if geometry == Geometry::Mesh {
            self.meshes(written)
        } else {
            Vec::new()
        };
        BoundRenderer {
            index,
            material,
            properties,
            style,
            maps,
            meshes,
            trail,
            has_heading,
        }
    }

    /// `"heat"` stands for `"Particle.heat"`.
    fn bare_attribute(&self, input: &Spanned<Input>, ty: &Type) -> Option<Spanned<Input>> {
        let Input::Expression(snippet) = &input.value else {
            return None;
        };
        let attribute = self
            .scope
            .table(Namespace::Particle)?
            .get(snippet.text.trim())?;
        let (own, lacks_alpha) = (
            format!("Particle.{}", attribute.name),
            (&attribute.ty, ty) == (&Type::VEC3, &Type::VEC4),
        );
        Some(implied(
            &if lacks_alpha {
                format!("vec4f({own}, 1.0)")
            } else {
                own
            },
            &input.span,
        ))
    }
}

fn implied(code: &str, span: &Span) -> Spanned<Input> {
    span.holding(Input::Expression(Snippet::implied(code, span)))
}
