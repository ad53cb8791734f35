//! The Profiler panel: detailed stage timings, each module's share, and memory use.

use imgui::{TableFlags, Ui};

use super::profiler::{HISTORY, Profiler};
use super::theme::{self, Fonts};
use super::widgets;
use crate::live::{METHOD, Phases, Running, Samples, Session, Share, StageTimes};
use crate::render::brief;

pub fn show(ui: &Ui, fonts: Fonts, session: &mut Session, profiler: &mut Profiler) {
    let [cpu, wall] = [&profiler.cpu_frames, &profiler.wall_frames]
        .map(|samples| widgets::milliseconds(samples.median()));
    let disabled = ui.begin_disabled(profiler.is_estimating());
    if ui.button(if profiler.is_estimating() {
        "Measuring…"
    } else {
        "Time each module"
    }) {
        profiler.start_estimate(session);
    }
    disabled.end();
    widgets::tooltip(ui, METHOD);
    ui.same_line();
    ui.text(format!("A frame takes {wall}, and {cpu} of CPU time."));
    if let Some(Phases {
        waiting,
        compiling,
        driver,
        swapping,
    }) = profiler.last_reload
    {
        ui.text_disabled(format!("Last reload, in ms: {waiting:.0} waiting, {compiling:.0} compiling, {driver:.0} in the driver, {swapping:.0} swapping."));
    }
    let shares = match &profiler.shares {
        Some(Ok(shares)) => &shares[..],
        other => {
            other
                .iter()
                .filter_map(|shares| shares.as_ref().err())
                .for_each(|why| widgets::wrapped(ui, theme::ERROR, why));
            &[]
        }
    };
    let Some(running) = &session.running else {
        return;
    };
    if let Some(_table) = ui.begin_table_with_flags(
        "stages",
        7,
        TableFlags::ROW_BG | TableFlags::SIZING_STRETCH_PROP,
    ) {
        let titles = [
            ("stage", 0.0),
            ("history", 1.6),
            ("median ms", 1.1),
            ("95th", 0.8),
            ("before save", 1.6),
            ("dispatches", 1.1),
            ("particles/s", 1.1),
        ];
        widgets::columns(ui, &titles);
        for stage in profiler
            .steps
            .stages
            .iter()
            .chain(&profiler.drawing.stages)
            .filter(|stage| stage.is_current)
        {
            stage_row(ui, stage, running);
            shares
                .iter()
                .filter(|share| share.stage == stage.name)
                .for_each(|share| share_row(ui, share));
        }
        let renderers = profiler
            .renderers
            .stages
            .iter()
            .filter(|renderer| renderer.is_current);
        for (index, renderer) in renderers.enumerate() {
            if index == 0 {
                ui.table_next_row();
                ui.table_next_column();
                ui.text_disabled("renderers in all");
                widgets::tooltip(ui, "With their culling, sorting and shadows.");
            }
            stage_row(ui, renderer, running);
        }
    }
    widgets::heading(ui, fonts, theme::DIM, "Memory");
    memory(ui, session, running);
}

fn stage_row(ui: &Ui, stage: &StageTimes, running: &Running) {
    let cell = |color: [f32; 4], text: String| {
        ui.table_next_column();
        ui.text_colored(color, text);
    };
    let number = |value: Option<f64>| value.map_or("-".into(), |value| brief(value as f32));
    ui.table_next_row();
    cell(theme::TEXT, stage.name.clone());
    ui.table_next_column();
    history(ui, &stage.samples);
    cell(theme::TEXT, number(stage.samples.median()));
    cell(theme::DIM, number(stage.samples.percentile(95.0)));
    let (color, change) = widgets::change(stage);
    cell(
        color,
        format!(
            "{} {change}",
            number(stage.before.map(|before| before.median))
        ),
    );
    let dispatches = Some(stage.dispatches).filter(|count| *count > 0);
    cell(
        theme::DIM,
        dispatches.map_or("-".into(), |count| count.to_string()),
    );
    let rate = running
        .monitor
        .latest
        .as_ref()
        .and_then(|status| stage.throughput(running.simulation.program(), status));
    cell(
        theme::DIM,
        rate.map_or("-".into(), |rate| format!("{}M", brief(rate as f32 / 1e6))),
    );
}

fn history(ui: &Ui, samples: &Samples) {
    let ([x, y], width, height) = (
        ui.cursor_screen_pos(),
        ui.content_region_avail()[0],
        ui.text_line_height(),
    );
    let top = 1.5 * samples.percentile(95.0).unwrap_or(0.0).max(1e-9);
    let point = |(age, sample): (usize, &f64)| {
        [
            x + width * (1.0 - age as f32 / HISTORY as f32),
            y + height * (1.0 - (sample / top).min(1.0) as f32),
        ]
    };
    ui.get_window_draw_list()
        .add_polyline(
            samples.0.iter().rev().enumerate().map(point).collect(),
            theme::ACCENT,
        )
        .build();
}

fn share_row(ui: &Ui, share: &Share) {
    ui.table_next_row();
    ui.table_next_column();
    ui.text_colored(theme::CODE, format!("    {}", share.module));
    ui.table_next_column();
    imgui::ProgressBar::new(share.share as f32)
        .size([-1.0, ui.text_line_height()])
        .build(ui);
    ui.table_next_column();
    ui.text_colored(theme::CODE, format!("about {}", brief(share.gpu_ms as f32)));
}

fn memory(ui: &Ui, session: &Session, running: &Running) {
    let size = |bytes: u64| {
        if bytes < 1 << 20 {
            format!("{} KiB", brief(bytes as f32 / 1024.0))
        } else {
            format!("{} MiB", brief(bytes as f32 / 1_048_576.0))
        }
    };
    for emitter in &running.simulation.program().emitters {
        let total = size(emitter.memory().map(|(_, bytes)| bytes).sum());
        if let Some(_node) = ui.tree_node(format!("{0}: {total}###{0}", emitter.name)) {
            emitter
                .memory()
                .for_each(|(name, bytes)| ui.text_disabled(format!("{name}: {}", size(bytes))));
        }
    }
    let (all, rewind) = (size(running.simulation.buffer_bytes()), &session.rewind);
    ui.text_disabled(format!(
        "{all} with the bookkeeping. Checkpoints take {} of {}.",
        size(rewind.bytes()),
        size(rewind.budget)
    ));
}
