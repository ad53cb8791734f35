//! Draws the effects into a camera's attachments, between its opaque and its transparent pass.

use bevy::prelude::*;
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::view::{ExtractedView, ViewDepthTexture, ViewTarget};
use plunge::{Formats, Target, View};

use crate::player::Players;

pub fn formats_of(target: &ViewTarget, depth: &ViewDepthTexture) -> Formats {
    Formats::new(target.main_texture_format(), depth.texture.format())
        .samples(depth.texture.sample_count())
        .reversed_depth()
}

pub fn draw(
    camera: ViewQuery<(&ExtractedView, &ViewTarget, &ViewDepthTexture)>,
    mut players: ResMut<Players>,
    mut context: RenderContext,
) {
    let (camera, attachments, depth) = camera.into_inner();
    let mut view = View::new(
        camera
            .world_from_view
            .to_matrix()
            .inverse()
            .to_cols_array_2d(),
        camera.clip_from_view.to_cols_array_2d(),
    );
    view.viewport = Some(camera.viewport.into());
    let color = attachments.get_color_attachment();
    let mut target = Target::new(color.view, depth.view());
    target.resolve = color.resolve_target;
    players.for_each(formats_of(attachments, depth), |effect| {
        effect.record_draw(context.command_encoder(), &target, &view)
    });
}
