//! Lays the panels out, and keeps what they remember.

use imgui::Key;

use super::canvas::Frame;
use super::messages::Messages;
use super::stats_panel::Profiler;
use super::timeline_panel::{self, Timeline};
use super::viewport::{Rect, Viewport};
use super::{overlay_panel, stack_panel, theme, toolbar};
use crate::live::Session;
use crate::sim::Gpu;

const TOOLBAR_HEIGHT: f32 = 40.0;
const STACK_WIDTH: f32 = 304.0;
const STATS_WIDTH: f32 = 280.0;
/// A panel hides rather than squeeze the view below this.
const NARROWEST_VIEW: f32 = 240.0;

pub struct Workbench {
    pub viewport: Viewport,
    pub messages: Messages,
    profiler: Profiler,
    timeline: Timeline,
    panels_hidden: bool,
}

impl Workbench {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            viewport: Viewport::default(),
            messages: Messages::default(),
            profiler: Profiler::new(gpu),
            panels_hidden: false,
            timeline: Timeline::default(),
        }
    }

    /// Whether it needs frames even though nothing happens.
    pub fn is_animating(&self) -> bool {
        self.viewport.is_gliding || self.messages.has_notices()
    }

    /// Takes the steps that are due.
    pub fn advance(&mut self, session: &mut Session) {
        for _ in 0..session.steps_due(self.profiler.step_cost()) {
            session.look(self.viewport.viewpoint.as_ref());
            session.submit_step(self.profiler.steps.if_idle());
        }
        session.monitor();
        self.profiler.collect();
    }

    /// `exact` waits for the GPU, so that a screenshot shows the present and not a frame ago.
    pub fn show(&mut self, frame: &mut Frame<'_>, session: &mut Session, exact: bool) {
        let (ui, fonts) = (frame.ui, frame.fonts);
        if exact {
            session.gpu.wait();
            session.monitor();
        }
        self.panels_hidden ^= !ui.io().want_text_input && ui.is_key_pressed_no_repeat(Key::Tab);
        let [width, height] = ui.io().display_size.map(f32::ceil);
        let if_room = |panel: f32, taken: f32| {
            if !self.panels_hidden && width - taken - panel >= NARROWEST_VIEW { panel } else { 0.0 }
        };
        let left = if_room(STACK_WIDTH, 0.0);
        let right = if_room(STATS_WIDTH, left);
        let below = (height - TOOLBAR_HEIGHT).max(1.0);

        let actions = toolbar::show(ui, fonts, [width, TOOLBAR_HEIGHT], session, &mut self.messages);
        if actions.step {
            session.playing = false;
            session.look(self.viewport.viewpoint.as_ref());
            session.submit_step(self.profiler.steps.if_idle());
        }
        if actions.frame {
            self.viewport.reset_camera();
        }
        if left > 0.0 {
            theme::panel(ui, "stacks", [0.0, TOOLBAR_HEIGHT], [left, below])
                .build(|| stack_panel::show(ui, fonts, session));
        }
        if right > 0.0 {
            theme::panel(ui, "stats", [width - right, TOOLBAR_HEIGHT], [right, below]).build(|| {
                overlay_panel::show(ui, fonts, session);
                self.profiler.show(ui, fonts, session);
            });
        }
        let tracks = session.running.as_ref().filter(|_| !self.panels_hidden && below > NARROWEST_VIEW);
        let bottom =
            tracks.map_or(0.0, |running| timeline_panel::height(running.simulation.program()).min(below / 3.0).round());
        let view = Rect { corner: [left, TOOLBAR_HEIGHT].into(), size: [width - left - right, below - bottom].into() };
        if bottom > 0.0 {
            theme::panel(ui, "timeline", [left, height - bottom], [view.size.x, bottom])
                .build(|| self.timeline.show(ui, fonts, session));
        }
        self.viewport.show(frame, view, session, self.profiler.drawing.if_idle(), exact);
        overlay_panel::legend(ui, view, session);
        self.messages.show(ui, fonts, view, session);
    }
}
