//! The per-step uniform: time, the camera and the mouse.

use glam::Vec3;

use super::{Grab, Simulation};
use crate::program::{Frame, Program};
use crate::scene::Camera;

/// As in `shaders/kernel/runtime.wgsl`.
const TICKS_PER_SECOND: f64 = 65536.0;
/// The period of `Engine.wrapped_time`.
const WRAPPING_SECONDS: f64 = 3600.0;

/// What modules see of the camera and the mouse.
#[derive(Clone, PartialEq)]
pub struct Viewpoint {
    pub camera_position: Vec3,
    pub camera_forward: Vec3,
    /// From the camera through the mouse.
    pub mouse_direction: Vec3,
    pub mouse_down: bool,
    pub grab: Option<Grab>,
}

/// As `shaders/kernel/spawn_budget.wgsl` takes it.
#[derive(Clone, Copy)]
pub struct Budget {
    /// `None` for the camera.
    pub eye: Option<Vec3>,
    pub range: [f32; 2],
    pub least: f32,
}

/// With the mouse in the middle of the view.
impl From<Camera> for Viewpoint {
    fn from(
        Camera {
            position, target, ..
        }: Camera,
    ) -> Self {
        let forward = (target - position).normalize_or(Vec3::NEG_Z);
        Self {
            camera_position: position,
            camera_forward: forward,
            mouse_direction: forward,
            mouse_down: false,
            grab: None,
        }
    }
}

impl Simulation {
    /// The last step's uniform, but with another camera.
    pub fn last_frame(&self, camera_position: Vec3, camera_forward: Vec3) -> Frame {
        Frame {
            camera_position,
            camera_forward,
            ..self.frame(self.last_step())
        }
    }

    pub(super) fn frame(&self, step: i64) -> Frame {
        let Program {
            loops, step_rate, ..
        } = *self.program();
        let view = self
            .viewpoint
            .clone()
            .unwrap_or_else(|| self.program().camera.unwrap_or_default().into());
        let time_at = |step: i64| self.time_at(step) + self.warmed.seconds;
        let (time, (loop_index, timeline_step)) =
            (time_at(step), loops.place(self.timeline_step(step)));
        let timeline = if loops.is_endless() {
            time
        } else {
            f64::from(timeline_step.min(loops.duration)) / step_rate
        };
        let ticks = |seconds: f64| (seconds * TICKS_PER_SECOND).round() as u64;
        Frame {
            step: (step + self.warmed.steps as i64) as u32,
            wrapped_time: (time % WRAPPING_SECONDS) as f32,
            ticks: ticks(time) as u32,
            step_ticks: (ticks(time_at(step + 1)) - ticks(time)) as u32,
            exact_timeline: [timeline as u32, ticks(timeline.fract()) as u32],
            time: time as f32,
            step_rate: step_rate as f32,
            mouse_down: view.mouse_down.into(),
            camera_position: view.camera_position,
            timeline_step,
            camera_forward: view.camera_forward,
            timeline: timeline as f32,
            mouse_origin: view.camera_position,
            loop_index,
            mouse_direction: view.mouse_direction,
            active_steps: loops.duration.saturating_sub(timeline_step),
            grab_target: view.grab.as_ref().map_or(Vec3::ZERO, |grab| grab.target),
            selected_id: self
                .selected
                .as_ref()
                .map_or(u32::MAX, |selected| selected.id),
            selected_instance: self
                .selected
                .as_ref()
                .and_then(|selected| selected.instance)
                .unwrap_or(0),
            grabbed_instance: view
                .grab
                .as_ref()
                .and_then(|grab| grab.instance)
                .unwrap_or(0),
            sdf_slice: Default::default(),
            budget_eye: self
                .budget
                .and_then(|budget| budget.eye)
                .unwrap_or(view.camera_position),
            budget_least: self.budget.map_or(1.0, |budget| budget.least),
            budget_range: self.budget.map(|budget| budget.range).unwrap_or_default(),
            padding: [0; 2],
            grabbed_id: view.grab.map_or(0, |grab| grab.id),
        }
    }
}
