//! A track for each emitter and each user value, the preview range, and the playhead.

mod bars;

use imgui::{MouseButton, MouseCursor, Ui};

use self::bars::{Grip, Track};
use super::theme::{self, Fonts};
use super::widgets;
use crate::live::{Running, Session};
use crate::program::{Timing, Value};

const MIN_LABEL_WIDTH: f32 = 120.0;
/// The length of a new preview range, in seconds.
const FIRST_PREVIEW: f32 = 1.5;
const ROW_HEIGHT: f32 = 19.0;
/// A handle at an end of the axis reaches this far beyond it.
const GRIP_MARGIN: f32 = 5.0;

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

    fn step_at(&self, x: f32) -> f32 {
        (x - self.left) / self.width * self.steps as f32
    }
}

/// What the mouse holds.
enum Held {
    Playhead,
    /// The start or the end of the preview range.
    Preview(usize),
    /// With the track as it was before the drag.
    Track(Track, Grip),
}

#[derive(Default)]
pub struct Timeline {
    /// The span stays still under a drag.
    steps: u32,
    held: Option<Held>,
}

/// The steps of the run that the timeline's steps stand for.
#[derive(Clone, Copy)]
struct Loop {
    /// The run's step at the timeline's 0. It is negative after a warm-up, and after a save that
    /// raised the step rate.
    start: i64,
    /// The timeline's last step, if another loop follows.
    last: u32,
}

impl Loop {
    fn run_step(self, step: f32) -> u64 {
        (self.start + i64::from((step.round() as u32).min(self.last))).max(0) as u64
    }

    fn x(self, axis: &Axis, run_step: u64) -> f32 {
        axis.x((run_step as i64 - self.start) as f32)
    }
}

impl Timeline {
    /// A click on an emitter's name or bar makes it the `selected` part.
    pub fn show(
        &mut self,
        ui: &Ui,
        fonts: Fonts,
        session: &mut Session,
        selected: &mut Option<String>,
    ) {
        let Some(running) = &session.running else {
            return;
        };
        let program = running.simulation.program();
        let step = session
            .goal()
            .filter(|_| session.is_catching_up())
            .unwrap_or(running.simulation.step);
        let (loop_index, now) = program
            .loops
            .place(running.simulation.timeline_step(step as i64));
        let last = if loop_index + 1 < program.loops.count {
            program.loops.period - 1
        } else {
            u32::MAX
        };
        let own_loop = Loop {
            start: step as i64 - i64::from(now),
            last,
        };
        let preview_end = session
            .preview
            .as_ref()
            .map(|range| (range.end as i64 - own_loop.start).clamp(1, u32::MAX.into()) as u32);
        if self.held.is_none() {
            self.steps = span(
                running,
                now,
                if step == 0 || preview_end.is_some() {
                    0
                } else {
                    self.steps
                },
                preview_end,
            );
        }
        let ([left, top], room) = (ui.cursor_screen_pos(), ui.content_region_avail()[0]);
        let names = program
            .own_emitters()
            .iter()
            .map(|emitter| &emitter.name)
            .chain(program.user_outline.iter().map(|input| &input.name));
        let widest = names
            .map(|name| ui.calc_text_size(name)[0] + 12.0)
            .fold(MIN_LABEL_WIDTH, f32::max)
            .min(room / 2.0);
        let axis = Axis {
            left: left + widest,
            width: (room - widest).max(1.0),
            steps: self.steps,
            step_rate: program.step_rate as f32,
        };
        let tracks: Vec<Track> = program
            .own_emitters()
            .indices()
            .map(|emitter| Track::of(running, emitter))
            .collect();
        let bottom = top + ROW_HEIGHT * (1 + tracks.len() + program.user_outline.len()) as f32;

        let preview = session
            .preview
            .as_ref()
            .map(|range| [range.start, range.end].map(|step| own_loop.x(&axis, step)));
        preview.inspect(|ends| preview_band(ui, *ends, [top, bottom]));
        ruler(ui, fonts, &axis, [top, bottom]);
        self.rows(
            ui,
            &axis,
            [left, top + ROW_HEIGHT],
            running,
            &tracks,
            selected.as_deref(),
        );
        playhead(
            ui,
            axis.x(now as f32),
            session
                .rewind
                .steps()
                .map(|kept| own_loop.x(&axis, kept))
                .filter(|x| *x > axis.left && *x < axis.left + axis.width),
            [top, bottom],
        );

        let loop_label = (program.loops.count > 1)
            .then(|| format!("This is loop {}.\n", u64::from(loop_index) + 1));
        let row = ((ui.io().mouse_pos[1] - top) / ROW_HEIGHT - 1.0).floor();
        let track = tracks.into_iter().nth(row as usize).filter(|_| row >= 0.0);
        let name = track
            .as_ref()
            .map(|track| program.emitters[track.emitter].name.clone());
        ui.set_cursor_screen_pos([left, top + ROW_HEIGHT]);
        if ui.invisible_button(
            "names",
            [
                (widest - GRIP_MARGIN).max(1.0),
                (bottom - top - ROW_HEIGHT).max(1.0),
            ],
        ) {
            *selected = name.clone().filter(|name| selected.as_ref() != Some(name));
        }
        ui.set_cursor_screen_pos([left, top - 2.0]);
        preview_switch(ui, session, own_loop.run_step(0.0), axis.step_rate);

        ui.set_cursor_screen_pos([axis.left - GRIP_MARGIN, top]);
        ui.invisible_button("tracks", [axis.width + 2.0 * GRIP_MARGIN, bottom - top]);
        let x = ui.io().mouse_pos[0];
        let end_of_preview = preview
            .filter(|_| row < 0.0)
            .and_then(|ends| ends.iter().rposition(|end| (x - end).abs() <= GRIP_MARGIN));
        let grip = track
            .and_then(|track| Some((track.grip_at(&axis, x)?, track)))
            .map(|(grip, track)| Held::Track(track, grip));
        let pointed = grip
            .or(end_of_preview.map(Held::Preview))
            .unwrap_or(Held::Playhead);
        if ui.is_item_activated() {
            *selected = name
                .filter(|_| matches!(pointed, Held::Track(..)))
                .or(selected.take());
            self.held = Some(pointed);
        } else if !ui.is_item_active() {
            self.held = None;
            hint(
                ui,
                &pointed,
                &format!(
                    "{}{:.2} s",
                    loop_label.unwrap_or_default(),
                    axis.step_at(x).max(0.0) / axis.step_rate
                ),
            );
        }
        self.drag(ui, &axis, own_loop, session);
    }

    fn rows(
        &self,
        ui: &Ui,
        axis: &Axis,
        [left, top]: [f32; 2],
        running: &Running,
        tracks: &[Track],
        selected: Option<&str>,
    ) {
        let (program, row_top) = (running.simulation.program(), |row: usize| {
            top + row as f32 * ROW_HEIGHT
        });
        let label = |row: usize, color: [f32; 4], text: &str| {
            ui.get_window_draw_list().add_text(
                [left, row_top(row) + 1.0],
                color,
                widgets::fit(ui, text, axis.left - left - 8.0),
            );
        };
        for (row, track) in tracks.iter().enumerate() {
            let name = &program.emitters[track.emitter].name;
            let is_selected = selected == Some(name);
            label(
                row,
                if is_selected {
                    theme::ACCENT
                } else {
                    theme::TEXT
                },
                name,
            );
            // The scene lags behind a drag by a build.
            let dragged = match (&self.held, drag_in_seconds(ui, axis)) {
                (Some(Held::Track(before, grip)), Some([shift, pointed]))
                    if before.emitter == track.emitter =>
                {
                    Some(before.dragged(*grip, shift, pointed))
                }
                _ => None,
            };
            dragged
                .as_ref()
                .unwrap_or(track)
                .draw(ui, axis, row_top(row), is_selected);
        }
        for (row, (outline, value)) in
            (tracks.len()..).zip(program.user_outline.iter().zip(running.simulation.values()))
        {
            label(row, theme::DIM, &outline.name);
            value_track(ui, axis, row_top(row), value, outline.is_color());
        }
    }

    fn drag(&self, ui: &Ui, axis: &Axis, own_loop: Loop, session: &mut Session) {
        let pointed = axis.step_at(ui.io().mouse_pos[0]);
        match (&self.held, &mut session.preview) {
            (Some(Held::Playhead), _) => {
                session.scrub(own_loop.run_step(pointed.min(axis.steps as f32)))
            }
            (Some(Held::Preview(0)), Some(range)) => {
                range.start = own_loop.run_step(pointed).min(range.end - 1)
            }
            (Some(Held::Preview(_)), Some(range)) => {
                range.end = own_loop.run_step(pointed).max(range.start + 1)
            }
            (Some(Held::Track(track, grip)), _) if ui.io().mouse_delta[0] != 0.0 => {
                drag_in_seconds(ui, axis)
                    .inspect(|[shift, pointed]| track.apply_drag(*grip, *shift, *pointed, session));
            }
            _ => {}
        }
    }
}

/// The length of the drag and its end, once the mouse has moved far enough to count as one.
fn drag_in_seconds(ui: &Ui, axis: &Axis) -> Option<[f64; 2]> {
    let (x, shift) = (
        ui.io().mouse_pos[0],
        ui.mouse_drag_delta_with_threshold(MouseButton::Left, 2.0)[0],
    );
    let [from, to] = [x - shift, x].map(|x| f64::from(axis.step_at(x) / axis.step_rate));
    ui.is_mouse_dragging_with_threshold(MouseButton::Left, 2.0)
        .then_some([to - from, to])
}

fn hint(ui: &Ui, pointed: &Held, time: &str) {
    let (cursor, hint) = match pointed {
        Held::Playhead => (MouseCursor::Arrow, "Click or drag to go there."),
        Held::Preview(_) => (MouseCursor::ResizeEW, "Drag to change the preview range."),
        Held::Track(_, grip) => grip.cursor_and_hint(),
    };
    if ui.is_item_hovered() {
        ui.set_mouse_cursor(Some(cursor));
        widgets::tooltip(ui, &format!("{time}. {hint}"));
    }
}

fn preview_switch(ui: &Ui, session: &mut Session, start: u64, step_rate: f32) {
    let _padding = ui.push_style_var(imgui::StyleVar::FramePadding([4.0, 2.0]));
    if ui.checkbox("Preview", &mut session.preview.is_some()) {
        let new = start..start + (FIRST_PREVIEW * step_rate).ceil() as u64;
        session.preview = session.preview.is_none().then_some(new);
    }
    widgets::tooltip(
        ui,
        "Loop over a range of time. Each loop shows your changes as a fresh run would.",
    );
}

fn preview_band(ui: &Ui, [from, to]: [f32; 2], [top, bottom]: [f32; 2]) {
    let list = ui.get_window_draw_list();
    list.add_rect([from, top], [to, bottom], [0.44, 0.82, 0.55, 0.08])
        .filled(true)
        .build();
    for x in [from, to] {
        list.add_rect(
            [x - 2.0, top],
            [x + 2.0, top + ROW_HEIGHT - 2.0],
            theme::GOOD,
        )
        .filled(true)
        .rounding(2.0)
        .build();
    }
}

fn playhead(ui: &Ui, x: f32, checkpoints: impl Iterator<Item = f32>, [top, bottom]: [f32; 2]) {
    let list = ui.get_window_draw_list();
    checkpoints.for_each(|x| {
        list.add_circle([x, top + ROW_HEIGHT - 2.0], 1.5, theme::GOOD)
            .filled(true)
            .build()
    });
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
}

/// The visible length: a little more than the preview range, or one loop of the system, or else all
/// timed events. There is always room for the playhead.
fn span(running: &Running, now: u32, so_far: u32, preview_end: Option<u32>) -> u32 {
    let program = running.simulation.program();
    let seconds = |seconds: f32| (f64::from(seconds) * program.step_rate) as u32;
    let emitters = program.own_emitters().indices().flat_map(|emitter| {
        let Timing { start, stop, loops } = running.simulation.timing(emitter);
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
    let mut steps = match preview_end {
        Some(end) => end.saturating_add(end / 3),
        None if program.loops.count > 1 && now < program.loops.period => program.loops.period,
        None => last
            .saturating_add(last / 8)
            .max(seconds(5.0))
            .max(so_far)
            .max(1),
    };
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
        let label = format!("{} s", crate::render::brief(time));
        if x + 4.0 + ui.calc_text_size(&label)[0] <= axis.left + axis.width {
            list.add_text([x + 4.0, top + 2.0], theme::DIM, label);
        }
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
