//! The selected particle: its attributes, and plots of them over time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;
use imgui::Ui;

use super::theme::{self, Fonts};
use super::widgets;
use crate::gpu::Readback;
use crate::live::{Event, Session};
use crate::module::Type;
use crate::render::brief;
use crate::sim::{AttributeValue, Executable, Selected, decode_inspected};

const MAX_STEPS: u32 = 600;
const PLOT_HEIGHT: f32 = 64.0;

#[derive(Default)]
pub struct Inspector {
    /// Whether the camera keeps it in the middle.
    pub follows: bool,
    selected: Option<Selected>,
    readback: Option<Readback>,
    /// The version and the step of the copy that is on its way.
    awaited: Option<(Arc<Executable>, u32)>,
    /// The step of the last copy, and the particle at the steps up to it. The GPU keeps only
    /// the low half of a step's number.
    step: u32,
    /// The GPU's step numbers count the warm-up, and those that are shown do not.
    warmup: u32,
    history: BTreeMap<u32, Vec<AttributeValue>>,
    plotted: BTreeSet<String>,
}

fn named<'a>(readings: &'a [AttributeValue], name: &str) -> Option<&'a AttributeValue> {
    readings.iter().find(|reading| reading.name == name)
}

fn position_in(readings: &[AttributeValue]) -> Option<Vec3> {
    let is_vector = |position: &&AttributeValue| position.ty == Type::VEC3;
    let position = ["world_position", "position"]
        .iter()
        .find_map(|name| named(readings, name).filter(is_vector))?;
    Some(Vec3::from_slice(bytemuck::cast_slice(&position.words)))
        .filter(|position| position.is_finite())
}

impl Inspector {
    pub fn update(&mut self, session: &mut Session) {
        let is_local = session
            .selected()
            .zip(session.running.as_ref())
            .is_some_and(|(selected, running)| {
                let program = running.simulation.program();
                program
                    .emitter_named(&selected.emitter)
                    .is_some_and(|id| program.emitters[id].space.is_some())
            });
        session.watch("inspector", is_local.then(|| "world_position".into()));
        if self.selected.as_ref() != session.selected() {
            let plotted = std::mem::take(&mut self.plotted);
            *self = Self {
                follows: self.follows,
                selected: session.selected().cloned(),
                plotted,
                ..Self::default()
            };
        }
        let (Some(selected), Some(running)) = (&self.selected, &session.running) else {
            return;
        };
        let (simulation, range) = (&running.simulation, running.simulation.inspected());
        let readback = self
            .readback
            .get_or_insert_with(|| Readback::new(&session.gpu, range.2));
        if let Some((words, (executable, step))) = readback
            .take()
            .and_then(|words| Some((words, self.awaited.take()?)))
        {
            self.history.remove(&step);
            self.history
                .extend(decode_inspected(&executable.program, selected, &words));
            self.history
                .retain(|at, _| *at <= step && step - at < MAX_STEPS);
            self.step = step;
        }
        if self.awaited.is_none() {
            readback.request(&session.gpu, &[range]);
            self.awaited = Some((
                simulation.executable.clone(),
                simulation.steps_with_warmup() as u32,
            ));
            self.warmup = simulation.warmed.steps as u32;
        }
    }

    /// Where it is, if it is alive.
    pub fn position(&self) -> Option<Vec3> {
        position_in(self.history.get(&self.step)?)
    }

    pub fn path(&self) -> impl Iterator<Item = Vec3> {
        self.history
            .values()
            .filter_map(|readings| position_in(readings))
    }

    pub fn show(&mut self, ui: &Ui, fonts: Fonts, session: &mut Session) {
        let Some(selected) = &self.selected else {
            return widgets::wrapped(
                ui,
                theme::DIM,
                "Click a particle in the view, or a row of the spreadsheet.",
            );
        };
        let bold = ui.push_font(fonts.bold);
        ui.align_text_to_frame_padding();
        ui.text(selected.to_string());
        bold.pop();
        ui.same_line();
        ui.checkbox("Follow", &mut self.follows);
        let Some((last_step, readings)) = self.history.last_key_value() else {
            return ui.text_disabled("It is not alive in this step.");
        };
        ui.same_line();
        if ui.button("Replay") {
            let rate = session.running.as_ref().map_or(60.0, |running| {
                running.simulation.program().step_rate as f32
            });
            let lived = named(readings, "age").map_or(MAX_STEPS, |age| {
                (f32::from_bits(age.words[0]) * rate).ceil() as u32 + 1
            });
            let back = self.step.saturating_sub(*last_step) + lived.min(MAX_STEPS);
            let replayed = session.replay_from(session.steps_taken().saturating_sub(back.into()));
            session.events.extend(replayed.err().map(Event::Notice));
        }
        widgets::tooltip(ui, "Simulate its life again, to fill in the plots.");
        if *last_step < self.step {
            ui.text_colored(
                theme::WARNING,
                format!(
                    "It died in step {}.",
                    (last_step + 1).saturating_sub(self.warmup)
                ),
            );
        }
        for reading in readings.iter().filter(|reading| reading.name != "id") {
            let is_plotted = self.plotted.contains(&reading.name);
            if ui
                .selectable_config(&reading.name)
                .selected(is_plotted)
                .build()
                && !self.plotted.remove(&reading.name)
            {
                self.plotted.insert(reading.name.clone());
            }
            widgets::tooltip(ui, &format!("{}\nClick to plot it.", reading.to_json()));
            widgets::value_after(
                ui,
                &reading.name,
                widgets::color_of(reading),
                &widgets::text_of(reading),
            );
            if is_plotted {
                self.plot(ui, fonts, &reading.name);
            }
        }
    }

    fn plot(&self, ui: &Ui, fonts: Fonts, name: &str) {
        let samples = self
            .history
            .iter()
            .filter_map(|(step, readings)| Some((*step, named(readings, name)?)));
        let numbers = |reading: &AttributeValue| {
            reading
                .scalars()
                .take(4)
                .map(|(scalar, word)| scalar.number(word) as f32)
                .collect()
        };
        let samples: Vec<(u32, Vec<f32>)> = samples
            .map(|(step, reading)| (step, numbers(reading)))
            .collect();
        let finite = samples
            .iter()
            .flat_map(|(_, values)| values)
            .filter(|value| value.is_finite());
        let (low, high) = finite.fold((f32::MAX, f32::MIN), |(low, high), value| {
            (value.min(low), value.max(high))
        });
        let ([x, y], width) = (
            ui.cursor_screen_pos(),
            ui.content_region_avail()[0].max(1.0),
        );
        ui.dummy([width, PLOT_HEIGHT]);
        let (Some((first, values)), list) = (samples.first(), ui.get_window_draw_list()) else {
            return;
        };
        list.add_rect([x, y], [x + width, y + PLOT_HEIGHT], theme::BAR)
            .filled(true)
            .rounding(3.0)
            .build();
        for component in 0..values.len() {
            let points = samples.iter().filter_map(|(step, values)| {
                let share = (f64::from(high)
                    - f64::from(*values.get(component).filter(|value| value.is_finite())?))
                    / (f64::from(high) - f64::from(low)).max(1e-30);
                Some([
                    x + width * (step - first) as f32 / (self.step - first).max(1) as f32,
                    y + 3.0 + (PLOT_HEIGHT - 6.0) * share as f32,
                ])
            });
            list.add_polyline(
                points.collect(),
                widgets::component_color(component, values.len()),
            )
            .build();
        }
        let _font = ui.push_font(fonts.small);
        list.add_text([x + 4.0, y + 2.0], theme::DIM, brief(high));
        list.add_text(
            [x + 4.0, y + PLOT_HEIGHT - 14.0],
            theme::DIM,
            format!(
                "{}   steps {} to {}",
                brief(low),
                first.saturating_sub(self.warmup),
                self.step.saturating_sub(self.warmup)
            ),
        );
    }
}
