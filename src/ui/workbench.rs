//! Connects the panels, and holds their state.

use imgui::Key;

use super::bake_panel::BakePanel;
use super::canvas::Frame;
use super::flow_panel::FlowPanel;
use super::gallery::Gallery;
use super::inspector_panel::Inspector;
use super::layout::{Layout, Panel};
use super::leaving::{Destination, Leaving};
use super::messages::Messages;
use super::placement::Placement;
use super::profiler::Profiler;
use super::sheet_panel::Sheet;
use super::stacks::StacksPanel;
use super::timeline::Timeline;
use super::trace_panel::TracePanel;
use super::viewport::Viewport;
use super::{help_panel, overlay_panel, profiler_panel, stats_panel, theme, toolbar, widgets};
use crate::gpu::Gpu;
use crate::live::{Event, Session};
use crate::sim::Selected;

const TOOLBAR_HEIGHT: f32 = 40.0;

pub struct Workbench {
    pub viewport: Viewport,
    pub layout: Layout,
    pub profiler: Profiler,
    pub gallery: Gallery,
    pub leaving: Leaving,
    messages: Messages,
    timeline: Timeline,
    inspector: Inspector,
    trace: TracePanel,
    sheet: Sheet,
    flow: FlowPanel,
    stacks: StacksPanel,
    bake: BakePanel,
}

impl Workbench {
    pub fn new(gpu: &Gpu, layout: Layout, gallery: Gallery) -> Self {
        let (viewport, messages, timeline, inspector, trace, sheet, flow, stacks) =
            Default::default();
        Self {
            leaving: Leaving::default(),
            bake: BakePanel::default(),
            viewport,
            layout,
            gallery,
            profiler: Profiler::new(gpu),
            messages,
            timeline,
            inspector,
            trace,
            sheet,
            flow,
            stacks,
        }
    }

    /// Starts afresh for another scene.
    pub fn forget_scene(&mut self, gpu: &Gpu) {
        self.viewport.reset_camera();
        (self.viewport.viewpoint, self.profiler) = (None, Profiler::new(gpu));
        (
            self.messages,
            self.timeline,
            self.inspector,
            self.trace,
            self.sheet,
            self.flow,
            self.stacks,
            self.bake,
        ) = Default::default();
    }

    /// Drops all that belongs to the old device and the old imgui.
    pub fn move_to(&mut self, gpu: &Gpu, layout: Layout) {
        self.viewport.picture = None;
        self.bake.preview.forget_texture();
        (self.layout, self.profiler) = (layout, Profiler::new(gpu));
        (self.inspector, self.trace, self.sheet) = Default::default();
    }

    pub fn note(&mut self, event: &Event) {
        self.messages.note(event);
        self.profiler.note(event);
    }

    /// Whether it needs frames even though nothing happens.
    pub fn is_animating(&self, session: &Session) -> bool {
        let waits = self.sheet.is_busy() && self.layout.is_visible(Panel::Spreadsheet)
            || self.profiler.is_estimating()
            || self.bake.is_busy()
            || self.bake.is_playing() && self.layout.is_visible(Panel::Bake);
        self.viewport.is_gliding
            || self.messages.has_notices()
            || waits
            || session.goal().is_some()
            || session.is_catching_up()
            || session.editing.is_busy()
    }

    /// Takes the steps that are due.
    pub fn advance(&mut self, session: &mut Session) {
        self.profiler.is_watched =
            self.layout.is_visible(Panel::Stats) || self.layout.is_visible(Panel::Profiler);
        session.set_tracing(self.layout.is_visible(Panel::Trace));
        session.poll();
        for _ in 0..session.steps_due(self.profiler.step_cost()) {
            self.step(session);
        }
        self.messages.notify_of(session.approach_goal());
        session.monitor();
        self.profiler.collect();
        self.bake.collect();
    }

    fn dialogs(&mut self, ui: &imgui::Ui, fonts: theme::Fonts, session: &mut Session) {
        self.gallery
            .picked
            .take()
            .into_iter()
            .for_each(|scene| self.leaving.ask_for(Destination::Scene(scene)));
        self.stacks
            .prompt
            .take_if(|prompt| !prompt.show(ui, fonts, session));
        if self.stacks.prompt.is_none() {
            session.announce_refusal();
            self.leaving.show(ui, session);
        }
    }

    fn step(&mut self, session: &mut Session) {
        session.set_viewpoint(self.viewport.viewpoint.as_ref());
        self.profiler.submit_step(session);
    }

    /// `exact` waits for the GPU, so a screenshot shows the current state and not the previous
    /// frame's.
    pub fn show(&mut self, frame: &mut Frame<'_>, session: &mut Session, exact: bool) {
        let (ui, fonts) = (frame.ui, frame.fonts);
        if exact {
            session.gpu.wait();
            session.monitor();
        }
        if !ui.is_any_item_active()
            && !ui.is_any_mouse_down()
            && !ui.is_mouse_released(imgui::MouseButton::Left)
        {
            session.editing.end_gesture();
        }
        if widgets::is_shortcut(ui, Key::Q, false) {
            self.leaving.ask_for(Destination::Exit);
        }
        let [width, height] = ui.io().display_size.map(f32::ceil);
        let actions = toolbar::show(
            ui,
            fonts,
            [width, TOOLBAR_HEIGHT],
            session,
            &mut self.messages,
            &mut self.layout,
        );
        if actions.step {
            session.playing = false;
            self.step(session);
        }
        if actions.frame {
            self.viewport.reset_camera();
        }
        if actions.keep_camera {
            session.edit(self.viewport.camera_edits());
        }
        self.viewport.is_still = session.preview.is_some() || session.editing.can_undo();
        self.gallery.is_open ^= actions.gallery;
        if widgets::is_pressed(ui, Key::P) {
            self.messages
                .notify(self.viewport.save_image(session).unwrap_or_else(|why| why));
        }
        if widgets::is_pressed(ui, Key::Escape) {
            (self.gallery.is_open, self.stacks.selected) = (false, None);
            session.select(None);
        }
        self.inspector.follows ^= widgets::is_pressed(ui, Key::G);
        self.inspector.update(session);
        self.layout.dock_space(
            ui,
            [0.0, TOOLBAR_HEIGHT],
            [width, (height - TOOLBAR_HEIGHT).max(1.0)],
        );
        let part = self.stacks.selected.as_ref().zip(session.running.as_ref());
        self.viewport.placement = part.and_then(|(part, running)| Placement::of(running, part));
        self.viewport
            .spawned_effect
            .clone_from(&self.stacks.spawned_effect);
        let selected = session.selected().cloned();
        let view = self.viewport.show(
            frame,
            session,
            &self.inspector,
            self.profiler.draw_timers(),
            exact,
        );
        if session
            .selected()
            .is_some_and(|now| selected.as_ref() != Some(now))
            && !self.layout.is_bare
        {
            self.layout.raise(Panel::Inspector);
        }
        self.layout.show(ui, |panel| match panel {
            Panel::Help => help_panel::show(ui, fonts),
            Panel::Stacks => self.stacks.show(ui, fonts, session),
            _ if session.running.is_none() => {
                widgets::wrapped(ui, theme::DIM, "Waiting for the scene to compile.")
            }
            Panel::Overlay => overlay_panel::show(ui, session),
            Panel::Inspector => self.inspector.show(ui, fonts, session),
            Panel::Stats => stats_panel::show(ui, fonts, session, &self.profiler),
            Panel::Timeline => self
                .timeline
                .show(ui, fonts, session, &mut self.stacks.selected),
            Panel::Spreadsheet => self.sheet.show(ui, fonts, session),
            Panel::Trace => self.trace.show(ui, fonts, session),
            Panel::Flow => self.flow.show(ui, fonts, session),
            Panel::Profiler => profiler_panel::show(ui, fonts, session, &mut self.profiler),
            Panel::Bake => self.bake.show(ui, session, self.viewport.camera),
        });
        self.bake.preview.upload(frame, &session.gpu);
        if !self.layout.is_visible(Panel::Spreadsheet) {
            self.sheet.release(session);
        }
        view.inspect(|view| self.gallery.show(ui, *view, session));
        if let Some((view, placement)) = view
            .zip(self.viewport.placement.as_ref())
            .filter(|_| !self.gallery.is_open)
        {
            self.viewport.gizmo.buttons(ui, view, placement);
        }
        self.dialogs(ui, fonts, session);
        if view.is_some_and(|view| self.messages.show(ui, fonts, view, session)) {
            let at_fault = session.fault().and_then(|fault| {
                Some(Selected {
                    emitter: fault.emitter.clone()?,
                    instance: fault.instance,
                    id: fault.particle?,
                })
            });
            session.select(at_fault);
            [Panel::Trace, Panel::Inspector]
                .into_iter()
                .for_each(|panel| self.layout.raise(panel));
        }
    }
}
