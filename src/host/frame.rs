//! Recording an effect's steps and draws into the host's own encoder and attachments.

use glam::{Mat4, UVec2};

use super::{Effect, Error};
use crate::gpu::{Encoder, Output};
use crate::live::Running;
use crate::render::{Attachments, Lens};
use crate::scene::Camera;
use crate::sim::DepthBuffer;

/// What the host's colour and depth attachments are like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Formats {
    /// A format that can be blended. A float or an sRGB format gets linear light, and an 8- or 10-bit
    /// one without sRGB gets encoded colours.
    pub color: wgpu::TextureFormat,
    /// It may have a stencil, which is left alone.
    pub depth: wgpu::TextureFormat,
    /// Of both attachments.
    pub samples: u32,
    /// Whether depth is 1 at the near plane and falls with distance.
    pub is_depth_reversed: bool,
}

impl Formats {
    /// With one sample, and depth that grows with distance.
    pub fn new(color: wgpu::TextureFormat, depth: wgpu::TextureFormat) -> Self {
        Self {
            color,
            depth,
            samples: 1,
            is_depth_reversed: false,
        }
    }

    /// With this sample count.
    #[must_use]
    pub fn samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// With depth that falls with distance.
    #[must_use]
    pub fn reversed_depth(self) -> Self {
        Self {
            is_depth_reversed: true,
            ..self
        }
    }

    pub(super) fn output(self) -> Result<Output, Error> {
        if !self.color.has_color_aspect() || !self.depth.has_depth_aspect() {
            return Err(Error(format!(
                "{:?} and {:?} are not a colour format and a depth format",
                self.color, self.depth
            )));
        }
        let Self {
            depth: depth_format,
            samples,
            is_depth_reversed,
            ..
        } = self;
        Ok(Output {
            depth: Some(false),
            depth_format,
            is_depth_reversed,
            samples,
            ..Output::flat(self.color)
        })
    }
}

/// The host's camera. Matrices are given column by column.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// From the world to a right-handed view that looks along -z.
    pub world_to_view: [[f32; 4]; 4],
    /// Perspective or orthographic, with depth from 0 to 1.
    pub projection: [[f32; 4]; 4],
    /// About how far away the action is, in metres. The effect's own shadows cover the area there, and
    /// sorting works from 1/256 to 256 times as far. It is 10 at first.
    pub focus: f32,
    /// The part of the target that the camera fills, as x, y, width and height in pixels from the top
    /// left. At first it fills all of it.
    pub viewport: Option<[u32; 4]>,
}

impl View {
    /// A view with the usual `focus`, and no viewport.
    pub fn new(world_to_view: [[f32; 4]; 4], projection: [[f32; 4]; 4]) -> Self {
        Self {
            world_to_view,
            projection,
            focus: 10.0,
            viewport: None,
        }
    }

    /// The viewport's corner and size.
    fn area(&self, target: &wgpu::TextureView) -> Result<[UVec2; 2], Error> {
        let whole = size_of(target);
        let [x, y, width, height] = self.viewport.unwrap_or([0, 0, whole.x, whole.y]);
        let (corner, size) = (UVec2::new(x, y), UVec2::new(width, height));
        if size.min_element() == 0 || corner.saturating_add(size).cmpgt(whole).any() {
            return Err(Error(format!(
                "the viewport {:?} is empty, or not within the target's {}x{} pixels",
                [x, y, width, height],
                whole.x,
                whole.y
            )));
        }
        Ok([corner, size])
    }

    fn lens(&self, size: UVec2) -> Result<Lens, Error> {
        if !(self.focus > 0.0 && self.focus.is_finite()) {
            return Err(Error("a view's `focus` must be a distance above 0".into()));
        }
        let [view, projection] =
            [&self.world_to_view, &self.projection].map(Mat4::from_cols_array_2d);
        Lens::of_matrices(view, projection, size.as_vec2(), self.focus).map_err(Error)
    }
}

/// The attachments of one frame: views of whole textures of one size.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Target<'a> {
    /// The effect is drawn over what it holds. Without multisampling, distortion also needs the usage
    /// `COPY_SRC`.
    pub color: &'a wgpu::TextureView,
    /// What the host's opaque geometry has left there hides the effect. Opaque renderers write to it.
    /// Soft edges, volumes, decals and distortion also need the usage `TEXTURE_BINDING`.
    pub depth: &'a wgpu::TextureView,
    /// Where a multisampled `color` is resolved to afterwards.
    pub resolve: Option<&'a wgpu::TextureView>,
    /// The effect's lights fall on the host's geometry as on a matt grey surface that reflects this share.
    /// It is 0.3 at first. With 0, or if `depth` cannot be sampled, they light only the effect.
    pub albedo: f32,
}

impl<'a> Target<'a> {
    /// A target that is not resolved.
    pub fn new(color: &'a wgpu::TextureView, depth: &'a wgpu::TextureView) -> Self {
        Self {
            color,
            depth,
            resolve: None,
            albedo: 0.3,
        }
    }

    /// wgpu would report these mistakes only when the host finishes its encoder.
    fn check(&self, formats: Formats) -> Result<(), Error> {
        let resolve = self.resolve.map(|view| ("resolve", view, formats.color, 1));
        if resolve.is_some() && formats.samples == 1 {
            return Err(Error("only a multisampled target can be resolved".into()));
        }
        let attachments = [
            ("color", self.color, formats.color, formats.samples),
            ("depth", self.depth, formats.depth, formats.samples),
        ];
        for (name, view, format, samples) in attachments.into_iter().chain(resolve) {
            let texture = view.texture();
            let why = if (
                texture.format().remove_srgb_suffix(),
                texture.sample_count(),
            ) != (format.remove_srgb_suffix(), samples)
            {
                format!(
                    "is {:?} with {} samples, but the effect was loaded for {format:?} with {samples}",
                    texture.format(),
                    texture.sample_count()
                )
            } else if texture.size() != self.color.texture().size() {
                "has another size than `color`".into()
            } else if !texture
                .usage()
                .contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
            {
                "needs the usage `RENDER_ATTACHMENT`".into()
            } else {
                continue;
            };
            return Err(Error(format!("the target's `{name}` {why}")));
        }
        Ok(())
    }
}

fn size_of(view: &wgpu::TextureView) -> UVec2 {
    UVec2::new(view.texture().width(), view.texture().height())
}

/// A view of the depth aspect, if the texture can be sampled.
fn readable(depth: &wgpu::TextureView) -> Option<wgpu::TextureView> {
    let texture = depth.texture();
    let can_be_read = texture.format().has_depth_aspect()
        && texture
            .usage()
            .contains(wgpu::TextureUsages::TEXTURE_BINDING);
    let descriptor = wgpu::TextureViewDescriptor {
        aspect: wgpu::TextureAspect::DepthOnly,
        ..Default::default()
    };
    can_be_read.then(|| texture.create_view(&descriptor))
}

impl Effect {
    /// Records steps, and the copies that bring counts and events back. It does not wait, and submits only
    /// the upload of a supplied table after a reload.
    ///
    /// Submit the encoder before the next [`poll`](Self::poll). After a fault nothing is stepped.
    pub fn record_steps(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        steps: u32,
    ) -> Result<(), Error> {
        if std::mem::take(&mut self.waits_for_events) {
            self.session.log_events();
        }
        self.is_recorded = true;
        self.supply_again()?;
        let gpu = self.session.gpu.clone();
        let simulation = &mut self.session.require_running().map_err(Error)?.simulation;
        let steps = if simulation.fault.is_some() { 0 } else { steps };
        self.steps_so_far += u64::from(steps);
        Encoder::lent(&gpu, encoder, |encoder| {
            (0..simulation.warmup_left() + u64::from(steps))
                .for_each(|_| simulation.record_step(encoder, None));
            self.feedback.record(simulation, self.steps_so_far, encoder);
        });
        Ok(())
    }

    /// Records a copy of the host's depth buffer, which particles collide with in the steps that
    /// follow. The effect must have been loaded with [`collide_with_depth`](crate::Loader::collide_with_depth).
    ///
    /// A surface counts as solid for `thickness` metres behind it. Record this before the effect is
    /// drawn, or its opaque particles collide with themselves.
    pub fn record_depth(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        depth: &wgpu::TextureView,
        view: &View,
        thickness: f32,
    ) -> Result<(), Error> {
        let area = view.area(depth)?;
        let (gpu, lens) = (self.session.gpu.clone(), view.lens(area[1])?);
        let simulation = &self.running()?.simulation;
        if simulation.program().colliders.depth.is_none() {
            return Err(Error(
                "this effect was loaded without `collide_with_depth`".into(),
            ));
        }
        let view = &readable(depth).ok_or_else(|| {
            Error("collisions need a depth texture with the usage `TEXTURE_BINDING`".into())
        })?;
        let depth = DepthBuffer {
            view,
            area,
            to_clip: lens.to_clip,
            far: (!lens.is_depth_reversed()).into(),
            thickness,
        };
        Encoder::lent(&gpu, encoder, |encoder| {
            simulation.capture_depth(&depth, encoder)
        });
        Ok(())
    }

    /// Records the draws of the effect's renderers, to come after the host's opaque geometry. It neither
    /// waits nor submits. The effect must have been loaded with [`formats`](crate::Loader::formats).
    ///
    /// The sky, the ground, colliders and post-processing are the host's to draw. Modules see the last
    /// view that was given.
    pub fn record_draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &Target<'_>,
        view: &View,
    ) -> Result<(), Error> {
        let formats = self
            .formats
            .ok_or_else(|| Error("this effect was loaded without `formats`".into()))?;
        target.check(formats)?;
        let (gpu, [corner, size]) = (self.session.gpu.clone(), view.area(target.color)?);
        let lens = view
            .lens(size)?
            .placed(corner.as_vec2(), size_of(target.color).as_vec2());
        if lens.is_depth_reversed() != formats.is_depth_reversed {
            let [projection, loaded] = [lens.is_depth_reversed(), formats.is_depth_reversed]
                .map(|is| if is { "reversed" } else { "ordinary" });
            return Err(Error(format!(
                "the projection has {projection} depth, but the effect was loaded for {loaded} depth"
            )));
        }
        let Running {
            simulation,
            scene_renderer,
            ..
        } = self.running()?;
        simulation.viewpoint = Some(
            Camera {
                position: lens.eye,
                target: lens.target,
                ..Camera::default()
            }
            .into(),
        );
        let attachments = Attachments {
            color: target.color,
            resolved: target.resolve,
            depth: Some(target.depth),
            cleared_to: None,
            scissor: Some([corner, size]),
        };
        let depth = readable(target.depth);
        Encoder::lent(&gpu, encoder, |encoder| {
            scene_renderer.draw_for_host(
                encoder,
                simulation,
                &lens,
                &attachments,
                (depth.as_ref(), target.albedo),
            )
        })
        .map_err(Error)
    }
}
