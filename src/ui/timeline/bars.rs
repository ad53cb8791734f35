//! An emitter's track: bars for the times when it can spawn, and a diamond for each burst. Both can
//! be dragged.

use imgui::{MouseCursor, Ui};

use super::{Axis, ROW_HEIGHT};
use crate::live::{Running, Session};
use crate::program::{Control, Loops, Timing, ValueId};
use crate::scene::{Edit, EmitterId, Timeline, TimelineKey};
use crate::ui::theme;

/// More loops than this would be thinner than a pixel, and are drawn as one bar.
const MAX_BARS: u32 = 400;
/// How near to an end or a diamond the mouse must be.
const REACH: f32 = 5.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Grip {
    Whole,
    Start,
    End,
    /// With its time before the drag.
    Burst(ValueId, f64),
}

#[derive(Clone)]
pub struct Track {
    pub emitter: EmitterId,
    pub timeline: Timeline,
    /// The value that holds each burst's time, and that time.
    bursts: Vec<(ValueId, f64)>,
    system: Loops,
    is_enabled: bool,
}

fn tidy(seconds: f64) -> f64 {
    (seconds.max(0.0) * 100.0).round() / 100.0
}

impl Track {
    pub fn of(running: &Running, emitter: EmitterId) -> Self {
        let (program, values) = (running.simulation.program(), running.simulation.values());
        let items = program
            .outline
            .iter()
            .filter(|stack| stack.emitter == Some(emitter))
            .flat_map(|stack| &stack.items);
        let inputs = items
            .filter(|item| item.enabled_in_file)
            .flat_map(|item| &item.inputs);
        let bursts = inputs.filter_map(|input| match input.control {
            Control::Value(id) if input.hints.is_loop_time => {
                Some((id, f32::from_bits(values[id].words[0]).into()))
            }
            _ => None,
        });
        Self {
            emitter,
            timeline: program.timeline(emitter, values),
            bursts: bursts.collect(),
            system: program.loops,
            is_enabled: program.emitters[emitter].enabled,
        }
    }

    /// Each loop's first step, and the step after its last.
    fn bars(&self, axis: &Axis) -> Vec<[u32; 2]> {
        let Timing { start, stop, loops } = Timing::new(self.timeline, axis.step_rate.into());
        let end = stop.min(self.system.duration).min(axis.steps);
        let count = loops
            .count
            .min(end.saturating_sub(start).div_ceil(loops.period).max(1));
        let (count, length) = if count > MAX_BARS {
            (1, loops.period.saturating_mul(count))
        } else {
            (count, loops.duration)
        };
        let firsts = (0..count).map(|index| start + index * loops.period);
        firsts
            .map(|first| [first, first.saturating_add(length).min(end).max(first)])
            .collect()
    }

    fn burst_x(&self, axis: &Axis, first: u32, time: f64) -> f32 {
        axis.x(first as f32 + time as f32 * axis.step_rate)
    }

    pub fn draw(&self, ui: &Ui, axis: &Axis, top: f32, is_selected: bool) {
        let list = ui.get_window_draw_list();
        let color = if self.is_enabled {
            theme::FILL
        } else {
            theme::FIELD
        };
        for bar in self.bars(axis) {
            let [from, to] = bar.map(|step| axis.x(step as f32));
            let corners = [
                [from, top + 3.0],
                [(to - 1.0).max(from + 2.0), top + ROW_HEIGHT - 3.0],
            ];
            list.add_rect(corners[0], corners[1], color)
                .filled(true)
                .rounding(3.0)
                .build();
            if is_selected {
                list.add_rect(corners[0], corners[1], theme::ACCENT)
                    .rounding(3.0)
                    .build();
            }
            for (_, time) in &self.bursts {
                let middle = [self.burst_x(axis, bar[0], *time), top + ROW_HEIGHT / 2.0];
                list.add_circle(middle, 5.0, theme::TEXT)
                    .num_segments(4)
                    .filled(true)
                    .build();
            }
        }
    }

    /// The first loop's bar has the ends and the bursts that can be dragged.
    pub fn grip_at(&self, axis: &Axis, x: f32) -> Option<Grip> {
        let bars = self.bars(axis);
        let [from, to] = bars.first()?.map(|step| axis.x(step as f32));
        let is_near = |target: f32| (x - target).abs() <= REACH;
        let burst = self
            .bursts
            .iter()
            .find(|(_, time)| is_near(self.burst_x(axis, bars[0][0], *time)));
        let is_on_bar =
            |bar: &[u32; 2]| (axis.x(bar[0] as f32)..=axis.x(bar[1] as f32)).contains(&x);
        let ends = [(to, Grip::End), (from, Grip::Start)]
            .into_iter()
            .find(|(end, _)| is_near(*end));
        let grip = burst
            .map(|(id, time)| Grip::Burst(*id, *time))
            .or(ends.map(|(_, grip)| grip));
        grip.or(bars.iter().any(is_on_bar).then_some(Grip::Whole))
    }

    /// The keys that a drag changes. `shift` is its length and `pointed` its end, both in seconds.
    fn dragged_keys(&self, grip: Grip, shift: f64, pointed: f64) -> Vec<(TimelineKey, f64)> {
        const SHORTEST: f64 = 0.01;
        let Timeline {
            start,
            stop,
            looping,
        } = self.timeline;
        let (moved, end) = (
            tidy(start + shift),
            looping.duration.map(|duration| start + duration),
        );
        match (grip, end.filter(|end| stop.is_none_or(|stop| *end <= stop))) {
            (Grip::Whole, _) => [(TimelineKey::Start, moved)]
                .into_iter()
                .chain(stop.map(|stop| (TimelineKey::Stop, tidy(stop + moved - start))))
                .collect(),
            (Grip::Start, Some(end)) => {
                let start = moved.min(tidy(end - SHORTEST));
                vec![
                    (TimelineKey::Start, start),
                    (TimelineKey::Duration, tidy(end - start).max(SHORTEST)),
                ]
            }
            (Grip::Start, None) => vec![(
                TimelineKey::Start,
                stop.map_or(moved, |stop| moved.min(tidy(stop - SHORTEST))),
            )],
            (Grip::End, Some(_)) => {
                vec![(TimelineKey::Duration, tidy(pointed - start).max(SHORTEST))]
            }
            (Grip::End, None) => vec![(TimelineKey::Stop, tidy(pointed.max(start + SHORTEST)))],
            (Grip::Burst(..), _) => Vec::new(),
        }
    }

    /// The track after a drag.
    pub fn dragged(&self, grip: Grip, shift: f64, pointed: f64) -> Self {
        let keys = self.dragged_keys(grip, shift, pointed).into_iter();
        let burst = |(id, time): &(ValueId, f64)| {
            (
                *id,
                if grip == Grip::Burst(*id, *time) {
                    tidy(time + shift)
                } else {
                    *time
                },
            )
        };
        Self {
            timeline: keys.fold(self.timeline, |timeline, (key, seconds)| {
                timeline.with(key, seconds)
            }),
            bursts: self.bursts.iter().map(burst).collect(),
            ..*self
        }
    }

    /// Makes a drag's change. A key that names a user value changes that value.
    pub fn apply_drag(&self, grip: Grip, shift: f64, pointed: f64, session: &mut Session) {
        let Some(executable) = session
            .running
            .as_ref()
            .map(|running| running.simulation.executable.clone())
        else {
            return;
        };
        let Some(emitter) = executable.program.emitters.get(self.emitter) else {
            return;
        };
        let (mut values, mut edits) = (Vec::new(), Vec::new());
        if let Grip::Burst(id, time) = grip {
            values.push((id, tidy(time + shift)));
        }
        for (key, seconds) in self.dragged_keys(grip, shift, pointed) {
            match emitter.user_times.iter().find(|(bound, _)| *bound == key) {
                Some((_, id)) => values.push((*id, seconds)),
                None => edits.push(Edit::set(
                    &emitter.name,
                    key.name(),
                    Some(seconds.to_string()),
                )),
            }
        }
        for (value, seconds) in values
            .into_iter()
            .filter_map(|(id, seconds)| Some((executable.program.values.get(id)?, seconds)))
        {
            session.change_value(
                &value.path,
                Some(vec![(seconds as f32).to_bits()]),
                session.replays_changes(),
            );
        }
        if !edits.is_empty() {
            session.edit(edits);
        }
    }
}

impl Grip {
    pub fn cursor_and_hint(self) -> (MouseCursor, &'static str) {
        match self {
            Self::Whole => (MouseCursor::Hand, "Drag to move the emitter in time."),
            Self::Start | Self::End => (MouseCursor::ResizeEW, "Drag to trim."),
            Self::Burst(..) => (MouseCursor::ResizeEW, "Drag to change the burst's time."),
        }
    }
}
