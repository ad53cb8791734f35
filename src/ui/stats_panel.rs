//! Counts of particles, and GPU time for each stage.

use imgui::{TableColumnFlags, TableColumnSetup, Ui};

use super::profiler::Profiler;
use super::theme::{self, Fonts};
use super::widgets;
use crate::live::{Running, Session};
use crate::program::Emitter;
use crate::render::brief;

pub fn show(ui: &Ui, fonts: Fonts, session: &Session, profiler: &Profiler) {
    let Some(running) = &session.running else {
        return;
    };
    counts(ui, running);
    events(ui, fonts, running);
    if let Some(lights) = running.scene_renderer.light_counts(false) {
        section(ui, fonts, "Lights");
        widgets::row(ui, "in view", theme::TEXT, &widgets::thousands(lights.used));
        if lights.left_out > 0 {
            widgets::row(
                ui,
                "left out",
                theme::WARNING,
                &widgets::thousands(lights.left_out),
            );
        }
    }
    section(ui, fonts, "GPU time");
    if !session.gpu.has_timestamps() {
        widgets::wrapped(
            ui,
            theme::WARNING,
            "This adapter has no timestamps, so there is only the wall time.",
        );
    } else if profiler.steps.stages.is_empty() {
        widgets::wrapped(ui, theme::DIM, "Play to measure the stages.");
    }
    let total = profiler.steps.total.median();
    for stage in profiler
        .steps
        .stages
        .iter()
        .filter(|stage| stage.is_current && total.is_some())
    {
        let (time, (color, change)) = (stage.samples.median(), widgets::change(stage));
        let ([x, y], width) = (ui.cursor_screen_pos(), ui.content_region_avail()[0]);
        let share = time
            .zip(total)
            .map_or(0.0, |(part, total)| (part / total).min(1.0) as f32);
        let y = y + ui.text_line_height();
        ui.get_window_draw_list()
            .add_rect([x, y], [x + width * share, y + 2.0], theme::FILL)
            .filled(true)
            .build();
        widgets::row(
            ui,
            &stage.name,
            if change.is_empty() {
                theme::TEXT
            } else {
                color
            },
            &format!("{change} {}", widgets::milliseconds(time)),
        );
    }
    let bold = ui.push_font(fonts.bold);
    for (name, samples) in [
        ("step", &profiler.steps.total),
        ("draw", &profiler.drawing.total),
        ("frame, wall time", &profiler.wall_frames),
    ] {
        samples.median().inspect(|time| {
            widgets::row(ui, name, theme::TEXT, &widgets::milliseconds(Some(*time)))
        });
    }
    bold.pop();
    if let Some(counts) = session.osc.as_ref().map(crate::live::Osc::counts) {
        section(ui, fonts, &format!("OSC on {}", counts.address));
        for (name, count) in [
            ("received", counts.received),
            ("malformed", counts.malformed),
            ("ignored", counts.ignored),
        ] {
            widgets::row(ui, name, theme::TEXT, &count.to_string());
        }
    }
    ui.spacing();
    widgets::wrapped(ui, theme::DIM, &session.gpu.name());
}

fn section(ui: &Ui, fonts: Fonts, name: &str) {
    ui.dummy([0.0, 4.0]);
    ui.separator();
    widgets::heading(ui, fonts, theme::DIM, name);
}

fn counts(ui: &Ui, running: &Running) {
    let Some(_table) = ui.begin_table_with_flags("counts", 4, imgui::TableFlags::NO_CLIP) else {
        return;
    };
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
        widgets::right_aligned(ui, color, text);
    };
    ui.table_next_column();
    titles.iter().for_each(|title| cell(theme::DIM, title));
    let program = running.simulation.program();
    let status = running.monitor.latest.as_ref();
    let of_emitters =
        program
            .whole_emitters()
            .iter_enumerated()
            .map(|(id, Emitter { name, layout, .. })| {
                let counts = status
                    .map(|status| status.whole_counts(program, id))
                    .unwrap_or_default();
                let room = format!(
                    "{} particles of {} bytes",
                    widgets::thousands(layout.living_slots()),
                    layout.bytes_per_particle()
                );
                (
                    name,
                    room,
                    [counts.alive.into(), counts.spawned, counts.dropped.into()],
                )
            });
    let of_effects = program.effects.iter_enumerated().map(|(id, effect)| {
        let counts = status
            .map(|status| status.effect_counts(program, id))
            .unwrap_or_default();
        (
            &effect.name,
            format!("{} instances", widgets::thousands(effect.places)),
            [counts.alive.into(), counts.spawned, counts.dropped],
        )
    });
    for (name, room, [alive, spawned, dropped]) in of_effects.chain(of_emitters) {
        ui.table_next_column();
        let needs_own_row = ui.calc_text_size(name)[0] > ui.content_region_avail()[0];
        ui.text(name);
        widgets::tooltip(ui, &format!("{name}: room for {room}"));
        if needs_own_row {
            ui.table_next_row();
            ui.table_next_column();
        }
        let short = |count: u64| {
            if count < 1_000_000 {
                widgets::thousands(count)
            } else {
                format!("{}M", brief(count as f32 / 1e6))
            }
        };
        cell(theme::TEXT, &short(alive));
        cell(theme::TEXT, &short(spawned));
        cell(
            if dropped > 0 {
                theme::WARNING
            } else {
                theme::DIM
            },
            &short(dropped),
        );
    }
}

fn events(ui: &Ui, fonts: Fonts, running: &Running) {
    let emitters = &running.simulation.program().emitters;
    let Some(status) = running
        .monitor
        .latest
        .as_ref()
        .filter(|_| emitters.iter().any(|emitter| !emitter.events.is_empty()))
    else {
        return;
    };
    section(ui, fonts, "Events");
    for emitter in emitters {
        let raised = status
            .counters(running.simulation.program(), emitter, &emitter.events)
            .map(|(name, count)| (name, theme::TEXT, widgets::thousands(count)));
        let dropped = status
            .counters(running.simulation.program(), emitter, &emitter.handlers)
            .filter(|(_, count)| *count > 0);
        let dropped = dropped.map(|(name, count)| {
            (
                name,
                theme::WARNING,
                format!("{} over its limit", widgets::thousands(count)),
            )
        });
        raised.chain(dropped).for_each(|(name, color, count)| {
            widgets::row(ui, &format!("{}/{name}", emitter.name), color, &count)
        });
    }
}
