//! Counts of particles, and GPU time for each stage.

use std::time::Duration;

use imgui::{TableColumnFlags, TableColumnSetup, Ui};

use super::theme::{self, Fonts};
use crate::live::{Running, Session};
use crate::sim::{Gpu, Timers, Timing};

/// How much of each new measurement goes into the figure shown, so that it can be read.
const SMOOTHING: f64 = 0.2;

pub struct Profiler {
    pub steps: Timers,
    pub drawing: Timers,
    step_times: Vec<Timing>,
    draw_times: Vec<Timing>,
}

impl Profiler {
    pub fn new(gpu: &Gpu) -> Self {
        Self { steps: Timers::new(gpu), drawing: Timers::new(gpu), step_times: Vec::new(), draw_times: Vec::new() }
    }

    pub fn collect(&mut self) {
        for (timers, shown) in [(&mut self.steps, &mut self.step_times), (&mut self.drawing, &mut self.draw_times)] {
            let Some(mut measured) = timers.collect() else { continue };
            for timing in &mut measured {
                let before =
                    shown.iter().find(|before| before.name == timing.name).and_then(|before| before.milliseconds);
                // A pass that includes the driver's compile is no guide to the next.
                let smooth = |now: f64| {
                    before
                        .filter(|before| *before < 4.0 * now + 5.0)
                        .map_or(now, |before| before + (now - before) * SMOOTHING)
                };
                timing.milliseconds = timing.milliseconds.map(smooth);
            }
            *shown = measured;
        }
    }

    fn step_milliseconds(&self) -> Option<f64> {
        self.step_times.iter().map(|timing| timing.milliseconds).sum()
    }

    pub fn step_cost(&self) -> Duration {
        Duration::from_secs_f64(self.step_milliseconds().unwrap_or(0.0).clamp(1e-3, 1e6) / 1e3)
    }

    pub fn show(&self, ui: &Ui, fonts: Fonts, session: &Session) {
        let Some(running) = &session.running else { return };
        section(ui, fonts, "Particles");
        counts(ui, running);
        events(ui, fonts, running);
        section(ui, fonts, "GPU time");
        if self.step_times.is_empty() {
            theme::wrapped(ui, theme::DIM, "Play to measure the stages.");
        }
        let total = self.step_milliseconds().filter(|_| !self.step_times.is_empty());
        for timing in &self.step_times {
            time_row(
                ui,
                &timing.name,
                timing.milliseconds,
                timing.milliseconds.zip(total).map_or(0.0, |(part, total)| part / total),
            );
        }
        let bold = ui.push_font(fonts.bold);
        if !self.step_times.is_empty() {
            time_row(ui, "step", total, 0.0);
        }
        self.draw_times.iter().for_each(|timing| time_row(ui, &timing.name, timing.milliseconds, 0.0));
        bold.pop();
        ui.spacing();
        theme::wrapped(ui, theme::DIM, &session.gpu.name());
    }
}

fn section(ui: &Ui, fonts: Fonts, name: &str) {
    ui.dummy([0.0, 4.0]);
    ui.separator();
    theme::heading(ui, fonts, theme::DIM, name);
}

fn counts(ui: &Ui, running: &Running) {
    let Some(_table) = ui.begin_table("counts", 4) else { return };
    ui.table_setup_column_with(TableColumnSetup {
        flags: TableColumnFlags::WIDTH_STRETCH,
        ..TableColumnSetup::new("emitter")
    });
    let titles = ["alive", "spawned", "dropped"];
    titles.iter().for_each(|title| {
        ui.table_setup_column_with(TableColumnSetup {
            flags: TableColumnFlags::WIDTH_FIXED,
            init_width_or_weight: 57.0,
            ..TableColumnSetup::new(title)
        })
    });
    let cell = |color: [f32; 4], text: &str| {
        ui.table_next_column();
        theme::right_aligned(ui, color, text);
    };
    ui.table_next_column();
    titles.iter().for_each(|title| cell(theme::DIM, title));
    let program = running.simulation.program();
    for (index, emitter) in program.emitters.iter().enumerate() {
        let counts = running.monitor.latest.as_ref().map(|status| status.counts(program, index)).unwrap_or_default();
        ui.table_next_column();
        ui.text(theme::fit(ui, &emitter.name, ui.content_region_avail()[0]));
        let (capacity, bytes) = (theme::thousands(emitter.layout.capacity), emitter.layout.bytes_per_particle());
        theme::tooltip(ui, &format!("{}: room for {capacity} particles of {bytes} bytes", emitter.name));
        let short = |count: u32| {
            if count < 1_000_000 { theme::thousands(count) } else { format!("{}M", theme::brief(count as f32 / 1e6)) }
        };
        cell(theme::TEXT, &short(counts.alive));
        cell(theme::TEXT, &short(counts.spawned));
        cell(if counts.dropped > 0 { theme::WARNING } else { theme::DIM }, &short(counts.dropped));
    }
}

fn events(ui: &Ui, fonts: Fonts, running: &Running) {
    let emitters = &running.simulation.program().emitters;
    let Some(status) =
        running.monitor.latest.as_ref().filter(|_| emitters.iter().any(|emitter| !emitter.events.is_empty()))
    else {
        return;
    };
    section(ui, fonts, "Events");
    for emitter in emitters {
        let raised = status.tallies(&emitter.events).map(|(name, count)| (name, theme::TEXT, theme::thousands(count)));
        let dropped = status.tallies(&emitter.handlers).filter(|(_, count)| *count > 0);
        let dropped =
            dropped.map(|(name, count)| (name, theme::WARNING, format!("{} over its limit", theme::thousands(count))));
        raised
            .chain(dropped)
            .for_each(|(name, color, count)| theme::row(ui, &format!("{}/{name}", emitter.name), color, &count));
    }
}

fn time_row(ui: &Ui, name: &str, milliseconds: Option<f64>, share: f64) {
    let ([x, y], width) = (ui.cursor_screen_pos(), ui.content_region_avail()[0]);
    let bar_end = [x + width * share as f32, y + ui.text_line_height() + 2.0];
    ui.get_window_draw_list().add_rect([x, bar_end[1] - 2.0], bar_end, theme::FILL).filled(true).build();
    let time = milliseconds.map_or("unavailable".into(), |milliseconds| format!("{milliseconds:.2} ms"));
    theme::row(ui, name, theme::TEXT, &time);
}
