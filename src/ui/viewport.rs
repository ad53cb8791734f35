//! The view of the scene, and the camera that the mouse moves.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use imgui::{MouseButton, StyleColor, StyleVar, TextureId, Ui};

use super::canvas::Frame;
use super::gizmo::{Gizmo, rounded};
use super::inspector_panel::Inspector;
use super::placement::Placement;
use super::spawn_shapes;
use super::stacks::chosen_effect;
use super::{theme, widgets};
use crate::gpu::{Gpu, Timers};
use crate::live::{Running, Session, literal};
use crate::module::Type;
use crate::program::{InstanceSettings, Transform};
use crate::render::{self, Orbit};
use crate::scene::{Camera, Edit};
use crate::sim::{Grab, Pickable, Selected, Viewpoint};

const RADIANS_PER_POINT: f32 = 0.007;
/// How quickly the camera follows the particles, in 1/s.
const FOLLOWING_RATE: f32 = 3.0;
/// How near to a particle a click must be to grab it.
const GRAB_POINTS: f32 = 12.0;
const CARD_MARGIN: f32 = 12.0;

#[derive(Clone, Copy)]
pub struct Rect {
    pub corner: Vec2,
    pub size: Vec2,
}

impl Rect {
    /// Where a point is on the screen, unless it is behind the camera or far outside the view.
    pub fn project(self, camera: &Orbit, point: Vec3) -> Option<[f32; 2]> {
        let near = camera
            .project(point, self.size)
            .filter(|point| point.abs().max_element() < 1e5);
        near.map(|point| (self.corner + point).to_array())
    }

    /// A card that floats inside it, as tall as its contents. `anchor` runs from 0 to 1 on each
    /// axis.
    pub fn card(self, ui: &Ui, name: &str, anchor: [f32; 2], widest: f32, contents: impl FnOnce()) {
        let room = (self.size - 2.0 * CARD_MARGIN).max(Vec2::ONE);
        let (position, width) = (
            self.corner + CARD_MARGIN + room * Vec2::from(anchor),
            widest.min(room.x),
        );
        let _style = (
            ui.push_style_var(StyleVar::WindowRounding(6.0)),
            ui.push_style_var(StyleVar::WindowBorderSize(1.0)),
        );
        let _color = ui.push_style_color(StyleColor::WindowBg, theme::BAR);
        let card = widgets::panel(ui, name, position.into(), [width, 0.0])
            .position_pivot(anchor)
            .bg_alpha(0.92);
        card.size_constraints([width, 0.0], [width, 0.6 * room.y])
            .build(contents);
    }
}

#[derive(Default)]
pub struct Viewport {
    pub camera: Option<Orbit>,
    /// What modules should see of the camera and the mouse.
    pub viewpoint: Option<Viewpoint>,
    /// Whether the camera is still moving to frame the particles.
    pub is_gliding: bool,
    /// The scene's own camera when it was last checked.
    scene_camera: Option<Camera>,
    moved_by_hand: bool,
    has_framed: bool,
    /// While an effect is tuned, the camera frames it only on request, so that changes can be compared.
    pub is_still: bool,
    pub picture: Option<(wgpu::TextureView, TextureId)>,
    /// The selected emitter or collider.
    pub placement: Option<Placement>,
    pub gizmo: Gizmo,
    /// The effect that a Shift-click starts, if that is not the first.
    pub spawned_effect: Option<String>,
}

impl Viewport {
    pub fn reset_camera(&mut self) {
        (self.camera, self.moved_by_hand, self.has_framed) = (None, false, false);
    }

    /// The edits that make the present view the scene's camera.
    pub fn camera_edits(&self) -> Vec<Edit> {
        let points = self.camera.iter().flat_map(|camera| {
            [("position", camera.eye()), ("target", camera.target)].map(|(key, point)| {
                let words = rounded(point, camera.steps_per_metre()).map(f32::to_bits);
                Edit::set("system/camera", key, Some(literal(&Type::VEC3, &words, "")))
            })
        });
        points.collect()
    }

    /// Saves the viewport's image to a new file in the working folder, and returns a notice.
    pub fn save_image(&self, session: &Session) -> Result<String, String> {
        let ((view, _), running) = self
            .picture
            .as_ref()
            .zip(session.running.as_ref())
            .ok_or("there is nothing to save yet")?;
        let stem = format!(
            "{}-{}",
            session
                .scene
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy(),
            running.simulation.step
        );
        let names = (1..).map(|nth| {
            if nth == 1 {
                format!("{stem}.png")
            } else {
                format!("{stem}-{nth}.png")
            }
        });
        let path = names
            .map(std::path::PathBuf::from)
            .find(|path| !path.exists())
            .unwrap_or_default();
        render::save_png(
            &render::read_image(&session.gpu, view.texture(), false)?,
            &path,
        )?;
        Ok(format!(
            "saved {}",
            std::path::absolute(&path).unwrap_or(path).display()
        ))
    }

    /// Returns where the view is.
    pub fn show(
        &mut self,
        frame: &mut Frame<'_>,
        session: &mut Session,
        inspector: &Inspector,
        timers: Option<&mut Timers>,
        exact: bool,
    ) -> Option<Rect> {
        let ui = frame.ui;
        let _padding = ui.push_style_var(StyleVar::WindowPadding([0.0, 0.0]));
        ui.window("View")
            .scroll_bar(false)
            .scrollable(false)
            .no_nav()
            .bring_to_front_on_focus(false)
            .build(|| {
                let rect = Rect {
                    corner: ui.cursor_screen_pos().into(),
                    size: Vec2::from(ui.content_region_avail()).max(Vec2::ONE),
                };
                self.fill(frame, rect, session, inspector, timers, exact);
                rect
            })
    }

    fn fill(
        &mut self,
        frame: &mut Frame<'_>,
        rect: Rect,
        session: &mut Session,
        inspector: &Inspector,
        timers: Option<&mut Timers>,
        exact: bool,
    ) {
        let (ui, gpu) = (frame.ui, session.gpu.clone());
        // While a replay is on its way, the last picture stays, so that a drag does not flicker.
        let held = self.camera.filter(|_| session.is_catching_up());
        let Some(running) = &mut session.running else {
            return;
        };
        let followed = inspector.position().filter(|_| inspector.follows);
        let mut camera = held.unwrap_or_else(|| {
            self.aim(running, rect, followed, ui.io().delta_time.min(0.1), exact)
        });
        let scale = ui.io().display_framebuffer_scale[0];
        let pixels = (rect.size * scale)
            .round()
            .clamp(Vec2::ONE, Vec2::splat(render::MAX_SIDE as f32));
        let (target, texture) = self.picture(frame, &gpu, pixels.as_uvec2().into());
        // Align to whole pixels, so the image is not resampled.
        let corner = (rect.corner * scale).round() / scale;
        ui.get_window_draw_list()
            .add_image(
                texture,
                corner.to_array(),
                (corner + pixels / scale).to_array(),
            )
            .build();
        let is_released =
            ui.invisible_button_flags("view", rect.size.to_array(), imgui::ButtonFlags::all());
        self.placement
            .iter()
            .for_each(|placement| spawn_shapes::draw(ui, rect, &camera, running, placement));
        let has_mouse = self
            .placement
            .as_ref()
            .is_some_and(|placement| self.gizmo.show(ui, rect, &camera, placement, session));
        // A drag of the gizmo may just have started a replay.
        let is_held = held.is_some() || self.camera.is_some() && session.is_catching_up();
        let Some(running) = &mut session.running else {
            return;
        };
        self.moved_by_hand |= has_mouse;
        if !has_mouse {
            self.steer(ui, rect, &mut camera, running);
        }
        mark(ui, rect, &camera, inspector);
        if !is_held {
            running
                .scene_renderer
                .draw(&running.simulation, &camera, &target, scale, timers);
        }
        self.camera = Some(camera);
        if is_released
            && !has_mouse
            && ui.is_mouse_released(MouseButton::Left)
            && ui.mouse_drag_delta() == [0.0; 2]
        {
            let ray = camera.ray(Vec2::from(ui.io().mouse_pos) - rect.corner, rect.size);
            if ui.io().key_shift && !running.simulation.program().effects.is_empty() {
                return self.spawn(session, &camera, ray);
            }
            let picked = running.pick(
                camera.eye(),
                ray,
                GRAB_POINTS * camera.pixel(rect.size),
                Pickable::All,
            );
            session.select(picked.ok().flatten().map(
                |Grab {
                     emitter,
                     instance,
                     id,
                     ..
                 }| Selected {
                    emitter,
                    instance,
                    id,
                },
            ));
        }
    }

    /// Starts an instance where a ray meets the ground, or else at the depth of the camera's target.
    fn spawn(&self, session: &mut Session, camera: &Orbit, ray: Vec3) {
        let Some(program) = session
            .running
            .as_ref()
            .map(|running| running.simulation.program())
        else {
            return;
        };
        let Some(effect) = chosen_effect(program, self.spawned_effect.as_deref()).map(String::from)
        else {
            return;
        };
        let to_ground = (program.scenery.ground.height - camera.eye().y) / ray.y;
        let distance =
            Some(to_ground).filter(|distance| (0.0..4.0 * camera.distance).contains(distance));
        let position =
            camera.eye() + ray * distance.unwrap_or(camera.distance / ray.dot(camera.forward()));
        let spawned = session.spawn(
            &effect,
            InstanceSettings {
                transform: Transform {
                    position,
                    ..Transform::default()
                },
                ..InstanceSettings::default()
            },
        );
        let notice = (!session.playing).then(|| format!("`{effect}` starts in the next step"));
        session
            .events
            .extend(spawned.err().or(notice).map(crate::live::Event::Notice));
    }

    /// The camera before the mouse moves it: on the `followed` point, or else framing the particles
    /// if nothing else has placed it.
    fn aim(
        &mut self,
        Running {
            simulation,
            scene_renderer,
            ..
        }: &mut Running,
        rect: Rect,
        followed: Option<Vec3>,
        delta_time: f32,
        exact: bool,
    ) -> Orbit {
        let scene_camera = simulation.program().camera;
        if std::mem::replace(&mut self.scene_camera, scene_camera) != scene_camera {
            self.reset_camera();
        }
        let is_grabbing = self
            .viewpoint
            .as_ref()
            .is_some_and(|view| view.grab.is_some());
        let is_fixed =
            scene_camera.is_some() || self.moved_by_hand || self.is_still && self.has_framed;
        let frames = !is_fixed && !is_grabbing && followed.is_none();
        if frames || scene_renderer.needs_measuring(simulation) {
            // Ignore the error: a failed readback closes the window anyway.
            _ = scene_renderer.measure(simulation, exact || frames && self.is_still);
        }
        let mut camera = self
            .camera
            .unwrap_or_else(|| scene_camera.unwrap_or_default().into());
        let before = camera;
        if let Some(bounds) = scene_renderer.measurements().bounds().filter(|_| frames) {
            let jumps = self.is_still || exact || !std::mem::replace(&mut self.has_framed, true);
            camera.frame(
                bounds,
                rect.size.x / rect.size.y,
                if jumps {
                    1.0
                } else {
                    FOLLOWING_RATE * delta_time
                },
            );
        }
        self.has_framed |= self.is_still;
        camera.target = followed.map_or(camera.target, |point| {
            camera.target.lerp(point, 3.0 * FOLLOWING_RATE * delta_time)
        });
        self.is_gliding = camera.eye().distance(before.eye()) > 0.01 * camera.distance * delta_time;
        camera
    }

    fn steer(&mut self, ui: &Ui, rect: Rect, camera: &mut Orbit, running: &Running) {
        let (before, io) = (*camera, ui.io());
        let is_held = ui.is_item_active();
        let grab = self.grab(ui, rect, camera, running);
        if is_held && grab.is_none() && !ui.is_item_activated() && ui.is_current_mouse_pos_valid() {
            match ui.is_mouse_down(MouseButton::Left) && !io.key_shift {
                true => camera.turn(Vec2::from(io.mouse_delta) * RADIANS_PER_POINT),
                false => camera.pan(io.mouse_delta.into(), rect.size),
            }
        }
        if ui.is_item_hovered() && io.mouse_wheel != 0.0 {
            camera.zoom(0.88_f32.powf(io.mouse_wheel));
        }
        self.moved_by_hand |= *camera != before;

        // While the mouse is over a panel, modules see its last position in the viewport.
        let pointing = (is_held || ui.is_item_hovered())
            .then(|| camera.ray(Vec2::from(io.mouse_pos) - rect.corner, rect.size));
        self.viewpoint = Some(Viewpoint {
            camera_position: camera.eye(),
            camera_forward: camera.forward(),
            mouse_direction: pointing
                .or(self.viewpoint.as_ref().map(|last| last.mouse_direction))
                .unwrap_or(camera.forward()),
            mouse_down: is_held && ui.is_mouse_down(MouseButton::Left),
            grab,
        });
    }

    /// The particle that the mouse holds. It moves parallel to the screen, at the depth where it
    /// was grabbed.
    fn grab(&self, ui: &Ui, rect: Rect, camera: &Orbit, running: &Running) -> Option<Grab> {
        let io = ui.io();
        if !ui.is_item_active() || !ui.is_mouse_down(MouseButton::Left) {
            return None;
        }
        let ray = camera.ray(Vec2::from(io.mouse_pos) - rect.corner, rect.size);
        let grab = if ui.is_item_activated() && !io.key_shift {
            // In a cloud of particles every drag would grab one, and the camera could never orbit.
            running
                .pick(
                    camera.eye(),
                    ray,
                    GRAB_POINTS * camera.pixel(rect.size),
                    if io.key_ctrl {
                        Pickable::Free
                    } else {
                        Pickable::FreeInChains
                    },
                )
                .ok()??
        } else {
            self.viewpoint.as_ref()?.grab.clone()?
        };
        ui.get_window_draw_list()
            .add_circle(io.mouse_pos, GRAB_POINTS, theme::ACCENT)
            .thickness(2.0)
            .build();
        let depth = (grab.target - camera.eye()).dot(camera.forward());
        Some(Grab {
            target: camera.eye() + ray * depth / ray.dot(camera.forward()),
            ..grab
        })
    }

    /// The texture to draw the scene into, and its imgui id.
    fn picture(
        &mut self,
        frame: &mut Frame<'_>,
        gpu: &Gpu,
        size: [u32; 2],
    ) -> (wgpu::TextureView, TextureId) {
        if let Some((_, id)) = self
            .picture
            .take_if(|(view, _)| [view.texture().width(), view.texture().height()] != size)
        {
            frame.renderer.textures.remove(id);
        }
        let create = || {
            let texture = Arc::new(render::color_texture(gpu, size, render::FORMAT));
            let format = (!frame.is_linear).then(|| render::FORMAT.remove_srgb_suffix());
            let shown = Arc::new(texture.create_view(&wgpu::TextureViewDescriptor {
                format,
                ..Default::default()
            }));
            let config = imgui_wgpu::RawTextureConfig {
                label: None,
                sampler_desc: Default::default(),
            };
            let registered = imgui_wgpu::Texture::from_raw_parts(
                &gpu.device,
                frame.renderer,
                texture.clone(),
                shown,
                None,
                Some(&config),
                texture.size(),
            );
            (
                texture.create_view(&Default::default()),
                frame.renderer.textures.insert(registered),
            )
        };
        self.picture.get_or_insert_with(create).clone()
    }
}

/// Draws a ring around the selected particle, and its recent path.
fn mark(ui: &Ui, rect: Rect, camera: &Orbit, inspector: &Inspector) {
    let project = |point: Vec3| rect.project(camera, point);
    let list = ui.get_window_draw_list();
    list.add_polyline(
        inspector.path().filter_map(project).collect(),
        theme::WARNING,
    )
    .build();
    inspector.position().and_then(project).inspect(|point| {
        list.add_circle(*point, 8.0, theme::WARNING)
            .thickness(2.0)
            .build()
    });
}
