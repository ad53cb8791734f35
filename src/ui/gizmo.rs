//! Moves, turns and scales the selected emitter or collider in the view.

use glam::{EulerRot, Mat4, Quat, Vec3};
use imgui::{Key, MouseButton, StyleColor, Ui, sys};
use transform_gizmo::math::{Pos2, Transform};
use transform_gizmo::{GizmoConfig, GizmoInteraction, GizmoMode, GizmoOrientation};

use super::placement::{Placement, Setting};
use super::viewport::Rect;
use super::{theme, widgets};
use crate::color::linear_to_srgb;
use crate::live::{Session, literal};
use crate::module::Type;
use crate::render::Orbit;
use crate::scene::Edit;

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Move,
    Turn,
    Scale,
}

const MODES: [(Mode, &str, Key, &str); 3] = [
    (Mode::Move, "Move", Key::W, "W"),
    (Mode::Turn, "Turn", Key::E, "E"),
    (Mode::Scale, "Scale", Key::S, "S"),
];

#[derive(Default)]
pub struct Gizmo {
    handles: transform_gizmo::Gizmo,
    mode: Mode,
    /// During a drag: the keys as they were before it, and the transform without rounding.
    drag: Option<(Vec<Setting>, Transform)>,
}

impl Mode {
    fn settings(self, placement: &Placement) -> &[Setting] {
        match self {
            Self::Move => std::slice::from_ref(&placement.position),
            Self::Turn => std::slice::from_ref(&placement.rotation),
            Self::Scale => &placement.sizes,
        }
    }

    fn is_possible(self, placement: &Placement) -> bool {
        let settings = self.settings(placement);
        !settings.is_empty() && settings.iter().all(|setting| setting.numbers.is_some())
    }
}

impl Gizmo {
    /// The buttons that choose what a drag does.
    pub fn buttons(&mut self, ui: &Ui, view: Rect, placement: &Placement) {
        view.card(ui, "gizmo", [0.0, 1.0], 184.0, || {
            for (mode, label, key, shortcut) in MODES {
                let _color = ui.push_style_color(
                    StyleColor::Button,
                    if mode == self.mode {
                        theme::FILL
                    } else {
                        theme::FIELD
                    },
                );
                if ui.button_with_size(label, [50.0, 0.0]) || widgets::is_pressed(ui, key) {
                    self.mode = mode;
                }
                widgets::tooltip(ui, &format!("{label} it ({shortcut}). Hold Ctrl to snap."));
                ui.same_line_with_spacing(0.0, 5.0);
            }
            if !self.mode.is_possible(placement) {
                ui.new_line();
                widgets::wrapped(ui, theme::DIM, "It has no plain value for this.");
            }
        });
    }

    /// Call it right after the view's button. Returns whether the gizmo has the mouse.
    pub fn show(
        &mut self,
        ui: &Ui,
        view: Rect,
        camera: &Orbit,
        placement: &Placement,
        session: &mut Session,
    ) -> bool {
        if !self.mode.is_possible(placement) {
            self.drag = None;
            return false;
        }
        self.configure(ui, view, camera, placement);
        let at_rest = Transform::from_scale_rotation_translation(
            [1.0; 3],
            placement.orientation.as_dquat().to_array(),
            placement.origin.as_dvec3().to_array(),
        );
        let is_held = ui.is_item_active() && ui.is_mouse_down(MouseButton::Left);
        let interaction = GizmoInteraction {
            cursor_pos: ui.io().mouse_pos.into(),
            hovered: ui.is_item_hovered() && (!ui.is_item_active() || ui.is_item_activated()),
            drag_started: is_held && ui.is_item_activated(),
            dragging: is_held,
        };
        let was_dragged = self.drag.is_some();
        let (before, transform) = self
            .drag
            .take()
            .unwrap_or((self.mode.settings(placement).into(), at_rest));
        match self.handles.update(interaction, &[transform]) {
            Some((_, moved)) => {
                if ui.io().mouse_delta != [0.0; 2] && was_dragged {
                    self.apply(&before, &moved[0], camera, placement, session);
                }
                self.drag = Some((before, moved[0]));
            }
            None if is_held && was_dragged => self.drag = Some((before, transform)),
            None => {}
        }
        self.draw(ui);
        was_dragged || self.drag.is_some()
    }

    fn configure(&mut self, ui: &Ui, view: Rect, camera: &Orbit, placement: &Placement) {
        let rows = |matrix: Mat4| matrix.as_dmat4().transpose().to_cols_array_2d().into();
        let [view_matrix, projection_matrix] = camera.view_and_projection(view.size).map(rows);
        let (modes, orientation) = match self.mode {
            Mode::Move => (GizmoMode::all_translate(), GizmoOrientation::Global),
            Mode::Turn => (
                GizmoMode::RotateX | GizmoMode::RotateY | GizmoMode::RotateZ,
                GizmoOrientation::Global,
            ),
            Mode::Scale if placement.scales_by_axis => (
                GizmoMode::ScaleX | GizmoMode::ScaleY | GizmoMode::ScaleZ | GizmoMode::ScaleUniform,
                GizmoOrientation::Local,
            ),
            Mode::Scale => (GizmoMode::ScaleUniform.into(), GizmoOrientation::Local),
        };
        let [min, max] =
            [view.corner, view.corner + view.size].map(|corner| Pos2::new(corner.x, corner.y));
        self.handles.update_config(GizmoConfig {
            view_matrix,
            projection_matrix,
            viewport: transform_gizmo::Rect { min, max },
            modes,
            orientation,
            snapping: ui.io().key_ctrl,
            snap_angle: 15_f32.to_radians(),
            pixels_per_point: ui.io().display_framebuffer_scale[0],
            ..GizmoConfig::default()
        });
    }

    fn apply(
        &self,
        before: &[Setting],
        moved: &Transform,
        camera: &Orbit,
        placement: &Placement,
        session: &mut Session,
    ) {
        let vector = |vector: transform_gizmo::mint::Vector3<f64>| {
            glam::DVec3::from(<[f64; 3]>::from(vector)).as_vec3()
        };
        let per_metre = camera.steps_per_metre();
        for setting in before {
            let old = setting.numbers.clone().unwrap_or_default();
            let numbers = match self.mode {
                Mode::Move => rounded(vector(moved.translation), per_metre),
                Mode::Turn => {
                    let turn: Quat = glam::DQuat::from_array(moved.rotation.into()).as_quat();
                    let (z, y, x) = turn.to_euler(EulerRot::ZYX);
                    rounded(Vec3::new(x, y, z).map(f32::to_degrees), 1.0)
                }
                Mode::Scale => rounded(
                    Vec3::from([0, 1, 2].map(|axis| old[axis % old.len()])) * vector(moved.scale),
                    per_metre.max(100.0),
                ),
            };
            if numbers.iter().all(|number| number.is_finite()) {
                set(session, placement, setting, &numbers[..old.len()]);
            }
        }
    }

    fn draw(&self, ui: &Ui) {
        let (mesh, _list) = (self.handles.draw(), ui.get_window_draw_list());
        // SAFETY: the window's list is valid in this frame, and gets as many vertices as are reserved.
        // imgui-rs has no wrapper for coloured vertices.
        unsafe {
            let (list, mut white) = (sys::igGetWindowDrawList(), sys::ImVec2::zero());
            sys::igGetFontTexUvWhitePixel(&mut white);
            sys::ImDrawList_PrimReserve(list, mesh.indices.len() as i32, mesh.indices.len() as i32);
            for index in mesh.indices.iter().map(|index| *index as usize) {
                let [red, green, blue, alpha] = mesh.colors[index];
                let [red, green, blue] = [red, green, blue].map(|premultiplied| {
                    (linear_to_srgb(premultiplied) / alpha.max(1e-3)).min(1.0)
                });
                let color = imgui::ImColor32::from_rgba_f32s(red, green, blue, alpha);
                sys::ImDrawList_PrimVtx(list, mesh.vertices[index].into(), white, color.to_bits());
            }
        }
    }
}

/// A key that the scene does not have yet needs an edit. After that it is a value like any other.
fn set(session: &mut Session, placement: &Placement, setting: &Setting, numbers: &[f32]) {
    let words: Vec<u32> = numbers.iter().map(|number| number.to_bits()).collect();
    match setting
        .value_path
        .as_ref()
        .filter(|_| !session.editing.is_busy())
    {
        Some(path) => session.change_value(path, Some(words), session.replays_changes()),
        None => {
            let ty = if words.len() == 1 {
                Type::F32
            } else {
                Type::VEC3
            };
            session.edit(vec![Edit::set(
                &placement.part,
                setting.key,
                Some(literal(&ty, &words, "")),
            )]);
        }
    }
}

/// Rounding keeps the saved file tidy.
pub fn rounded(numbers: Vec3, steps_per_unit: f32) -> [f32; 3] {
    // Adding zero turns -0 into 0.
    ((numbers * steps_per_unit).round() / steps_per_unit + 0.0).to_array()
}
