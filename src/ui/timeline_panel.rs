//! A track for each emitter and each user value, and a playhead that can be dragged.

use imgui::Ui;

use super::theme::{self, Fonts};
use super::widgets;
use crate::live::Session;
use crate::program::{Loops, Program, Timing, Value};

const LABEL_WIDTH: f32 = 120.0;
const ROW_HEIGHT: f32 = 19.0;
/// More loops than this would be thinner than a pixel, and are drawn as one bar.
const MAX_BARS: u32 = 400;

/// The visible range of steps, and its position on screen.
struct Axis {
    left: f32,
    width: f32,
    steps: u32,
    step_rate: f32,
}

impl Axis {
    fn x(&self, step: f32) -> f32 {
        self.left + self.width * (step / self.steps as f32).clamp(0.0, 1.0)
    }
}

#[derive(Default)]
pub struct Timeline {
    /// The span only grows, so that it stays still under a drag.
    steps: u32,
}

impl Timeline {
    pub fn show(&mut self, ui: &Ui, fonts: Fonts, session: &mut Session) {
        let Some(running) = &session.running else {
            return;
        };
        let (program, step) = (running.simulation.program(), running.simulation.step);
        let (loop_index, now) = program.loops.place(running.simulation.timeline_step(step));
        self.steps = span(program, now, if step == 0 { 0 } else { self.steps });
        let [left, top] = ui.cursor_screen_pos();
        let width = (ui.content_region_avail()[0] - LABEL_WIDTH).max(1.0);
        let axis = Axis {
            left: left + LABEL_WIDTH,
            width,
            steps: self.steps,
            step_rate: program.step_rate as f32,
        };
        let values = &running.simulation.values().raw[..program.user_outline.len()];
        let row_top = |row: usize| top + row as f32 * ROW_HEIGHT;
        let bottom = row_top(1 + program.emitters.len() + values.len());
        ruler(ui, fonts, &axis, [top, bottom]);
        let label = |row: usize, color: [f32; 4], text: &str| {
            ui.get_window_draw_list().add_text(
                [left, row_top(row) + 1.0],
                color,
                widgets::fit(ui, text, LABEL_WIDTH - 8.0),
            );
        };
        if program.loops.count > 1 {
            label(0, theme::DIM, &format!("loop {}", loop_index + 1));
        }
        for (index, emitter) in program.emitters.iter().enumerate() {
            label(1 + index, theme::TEXT, &emitter.name);
            bars(ui, &axis, row_top(1 + index), emitter.timing, program.loops);
        }
        for (row, (value, outline)) in
            (1 + program.emitters.len()..).zip(values.iter().zip(&program.user_outline))
        {
            label(row, theme::DIM, &outline.name);
            value_track(
                ui,
                &axis,
                row_top(row),
                value,
                widgets::is_color(&outline.name),
            );
        }
        let (list, x) = (ui.get_window_draw_list(), axis.x(now as f32));
        // It is before step 0 after a save that raised the step rate.
        let loop_start = step as i64 - i64::from(now);
        for kept in session
            .rewind
            .steps()
            .map(|kept| kept as i64 - loop_start)
            .filter(|kept| (0..=axis.steps.into()).contains(kept))
        {
            list.add_circle(
                [axis.x(kept as f32), top + ROW_HEIGHT - 2.0],
                1.5,
                theme::GOOD,
            )
            .filled(true)
            .build();
        }
        list.add_line([x, top + 6.0], [x, bottom], theme::WARNING)
            .thickness(1.5)
            .build();
        list.add_triangle(
            [x - 5.0, top + 2.0],
            [x + 5.0, top + 2.0],
            [x, top + 10.0],
            theme::WARNING,
        )
        .filled(true)
        .build();
        drop(list);
        ui.set_cursor_screen_pos([axis.left, top]);
        ui.invisible_button("tracks", [width, bottom - top]);
        let pointed = (((ui.io().mouse_pos[0] - axis.left) / width).clamp(0.0, 1.0)
            * axis.steps as f32)
            .round() as u32;
        if ui.is_item_active() {
            let last_of_loop = if loop_index + 1 < program.loops.count {
                program.loops.period - 1
            } else {
                u32::MAX
            };
            session.scrub((loop_start + i64::from(pointed.min(last_of_loop))).max(0) as u64);
        } else {
            widgets::tooltip(
                ui,
                &format!(
                    "{:.2} s. Click or drag to go there.",
                    pointed as f32 / axis.step_rate
                ),
            );
        }
    }
}

/// The visible length: one loop of the system, or else all timed events, with room for the
/// playhead.
fn span(program: &Program, now: u32, so_far: u32) -> u32 {
    if program.loops.count > 1 && now < program.loops.period {
        return program.loops.period;
    }
    let seconds = |seconds: f32| (f64::from(seconds) * program.step_rate) as u32;
    let emitters = program.emitters.iter().flat_map(|emitter| {
        let Timing { start, stop, loops } = emitter.timing;
        [
            start,
            stop,
            start.saturating_add(loops.period.saturating_mul(loops.count)),
        ]
    });
    let keys = program
        .values
        .iter()
        .filter_map(|value| Some(seconds(value.curve.as_ref()?.time_range()[1])));
    let last = emitters
        .chain(keys)
        .chain([program.loops.duration])
        .filter(|step| *step != u32::MAX)
        .max()
        .unwrap_or(0);
    let mut steps = last
        .saturating_add(last / 8)
        .max(seconds(5.0))
        .max(so_far)
        .max(1);
    while steps < now {
        steps = steps.saturating_mul(2);
    }
    steps
}

fn ruler(ui: &Ui, fonts: Fonts, axis: &Axis, [top, bottom]: [f32; 2]) {
    let (_font, list) = (ui.push_font(fonts.small), ui.get_window_draw_list());
    let seconds = axis.steps as f32 / axis.step_rate;
    let least = seconds * 60.0 / axis.width.max(60.0);
    let decade = 10.0_f32.powf(least.log10().floor());
    let spacing = [1.0, 2.0, 5.0]
        .map(|round| round * decade)
        .into_iter()
        .find(|spacing| *spacing >= least)
        .unwrap_or(10.0 * decade);
    for time in (0..=(seconds / spacing) as u32).map(|tick| tick as f32 * spacing) {
        let x = axis.x(time * axis.step_rate).round();
        list.add_line([x, top + 2.0], [x, bottom], theme::FIELD)
            .build();
        list.add_text(
            [x + 4.0, top + 2.0],
            theme::DIM,
            format!("{} s", crate::render::brief(time)),
        );
    }
}

/// Draws bars for the times when the emitter can spawn.
fn bars(ui: &Ui, axis: &Axis, top: f32, Timing { start, stop, loops }: Timing, system: Loops) {
    let (list, end) = (
        ui.get_window_draw_list(),
        stop.min(system.duration).min(axis.steps),
    );
    let count = loops
        .count
        .min(end.saturating_sub(start).div_ceil(loops.period));
    let (count, length) = if count > MAX_BARS {
        (1, loops.period.saturating_mul(count))
    } else {
        (count, loops.duration)
    };
    for first in (0..count).map(|index| start + index * loops.period) {
        let [from, to] =
            [first, first.saturating_add(length).min(end)].map(|step| axis.x(step as f32));
        list.add_rect(
            [from, top + 3.0],
            [(to - 1.0).max(from + 1.0), top + ROW_HEIGHT - 3.0],
            theme::FILL,
        )
        .filled(true)
        .rounding(3.0)
        .build();
    }
}

fn value_track(ui: &Ui, axis: &Axis, top: f32, value: &Value, is_color: bool) {
    let middle = top + ROW_HEIGHT / 2.0;
    let Some(curve) = &value.curve else {
        return ui
            .get_window_draw_list()
            .add_line(
                [axis.left, middle],
                [axis.left + axis.width, middle],
                theme::DIM,
            )
            .build();
    };
    let seconds = axis.steps as f32 / axis.step_rate;
    widgets::curve(
        ui,
        curve,
        [0.0, seconds],
        is_color,
        [axis.left, top + 1.0],
        [axis.width, ROW_HEIGHT - 2.0],
    );
    let list = ui.get_window_draw_list();
    for x in curve
        .keys
        .iter()
        .map(|key| axis.x(key.time * axis.step_rate))
    {
        list.add_circle([x, middle], 3.5, theme::TEXT)
            .num_segments(4)
            .filled(true)
            .build();
    }
}
