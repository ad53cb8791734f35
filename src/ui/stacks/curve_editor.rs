//! A popup for dragging a curve's keys or a gradient's stops.

use glam::{Vec2, Vec4};
use imgui::{Drag, MouseButton, Ui};

use super::value_controls;
use crate::program::{Curve, Key};
use crate::scene::INTERPOLATIONS;
use crate::ui::{theme, widgets};

const SIZE: Vec2 = Vec2::new(380.0, 150.0);
const GRADIENT_HEIGHT: f32 = 44.0;
const REACH: f32 = 9.0;

#[derive(Default)]
pub struct CurveEditor {
    /// The curve as it was in the last frame.
    pub edited: Option<Curve>,
    key: usize,
    /// During a drag: the key's component, and the plot's bounds, which stay fixed until it ends.
    drag: Option<(usize, [Vec2; 2])>,
}

/// The bounding box of the keys, with a margin.
fn frame(curve: &Curve) -> [Vec2; 2] {
    let [start, end] = curve.time_range();
    let values = curve
        .keys
        .iter()
        .flat_map(|key| key.value.to_array().into_iter().take(curve.size));
    let (low, high) = values.fold((0.0, 0.0), |(low, high): (f32, f32), value| {
        (value.min(low), value.max(high))
    });
    let (low, high) = (
        Vec2::new(start.min(0.0), low),
        Vec2::new(end.max(1.0), if high > low { high } else { 1.0 }),
    );
    let room = (high - low) * Vec2::new(0.03, 0.15);
    [low - room, high + room]
}

impl CurveEditor {
    /// Returns whether the curve changed.
    pub fn show(&mut self, ui: &Ui, curve: &mut Curve, is_color: bool) -> bool {
        let before = curve.keys.clone();
        self.key = self.key.min(curve.keys.len() - 1);
        self.canvas(ui, curve, is_color);
        self.fields(ui, curve, is_color);
        ui.text_disabled("Drag a key. Double-click to add one.");
        curve.keys != before
    }

    fn canvas(&mut self, ui: &Ui, curve: &mut Curve, is_color: bool) {
        let (corner, size) = (
            Vec2::from(ui.cursor_screen_pos()),
            if is_color {
                SIZE.with_y(GRADIENT_HEIGHT)
            } else {
                SIZE
            },
        );
        let [low, high] = self.drag.map_or_else(|| frame(curve), |(_, frame)| frame);
        let to_screen = |time: f32, value: f32| {
            let share = (Vec2::new(time, value) - low) / (high - low);
            corner + size * Vec2::new(share.x, if is_color { 0.5 } else { 1.0 - share.y })
        };
        ui.invisible_button("canvas", size.to_array());
        let (mouse, components) = (
            Vec2::from(ui.io().mouse_pos),
            if is_color { 1 } else { curve.size },
        );
        let share = (mouse - corner) / size;
        // Round to three digits of the visible range, which keeps the saved file tidy.
        let grain = (high - low).map(|span| 10.0_f32.powf(2.0 - span.log10().floor()));
        let pointed =
            ((low + (high - low) * Vec2::new(share.x, 1.0 - share.y)) * grain).round() / grain;
        if ui.is_item_activated() {
            let handles = (0..curve.keys.len())
                .flat_map(|key| (0..components).map(move |component| (key, component)));
            let distance = |(key, component): &(usize, usize)| {
                to_screen(curve.keys[*key].time, curve.keys[*key].value[*component]).distance(mouse)
            };
            if let Some((key, component)) = handles
                .filter(|handle| distance(handle) < REACH)
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            {
                (self.key, self.drag) = (key, Some((component, [low, high])));
            } else if ui.is_mouse_double_clicked(MouseButton::Left) {
                self.key = curve.keys.partition_point(|key| key.time <= pointed.x);
                curve.keys.insert(
                    self.key,
                    Key {
                        time: pointed.x,
                        value: curve.sample(pointed.x),
                        interpolation: curve.default_interpolation,
                    },
                );
            }
        }
        self.drag.take_if(|_| !ui.is_item_active());
        if let Some((component, _)) = self
            .drag
            .filter(|_| ui.is_mouse_dragging(MouseButton::Left))
        {
            self.set_time(curve, pointed.x);
            if !is_color {
                curve.keys[self.key].value[component] = pointed.y;
            }
        }
        if is_color {
            widgets::curve(ui, curve, [low.x, high.x], true, corner.into(), size.into());
        }
        let list = ui.get_window_draw_list();
        list.add_rect(corner.to_array(), (corner + size).to_array(), theme::FIELD)
            .build();
        for component in 0..components {
            let color = widgets::component_color(component, components);
            if !is_color {
                let times =
                    (0..=SIZE.x as u16).map(|x| low.x + (high.x - low.x) * f32::from(x) / SIZE.x);
                list.add_line(
                    to_screen(low.x, 0.0).to_array(),
                    to_screen(high.x, 0.0).to_array(),
                    theme::FIELD,
                )
                .build();
                list.add_polyline(
                    times
                        .map(|time| to_screen(time, curve.sample(time)[component]).to_array())
                        .collect(),
                    color,
                )
                .build();
            }
            for (index, key) in curve.keys.iter().enumerate() {
                let point = to_screen(key.time, key.value[component]).to_array();
                list.add_circle(point, 6.5, theme::BAR).filled(true).build();
                list.add_circle(
                    point,
                    4.5,
                    if index == self.key {
                        theme::WARNING
                    } else {
                        color
                    },
                )
                .filled(true)
                .build();
            }
        }
    }

    /// A key cannot pass its neighbours.
    fn set_time(&self, curve: &mut Curve, time: f32) {
        let earliest = self
            .key
            .checked_sub(1)
            .map_or(f32::MIN, |before| curve.keys[before].time);
        curve.keys[self.key].time = time.max(earliest).min(
            curve
                .keys
                .get(self.key + 1)
                .map_or(f32::MAX, |after| after.time),
        );
    }

    fn fields(&mut self, ui: &Ui, curve: &mut Curve, is_color: bool) {
        let Key {
            mut time,
            value,
            interpolation,
        } = curve.keys[self.key];
        ui.set_next_item_width(80.0);
        Drag::new("##time")
            .speed(0.005)
            .display_format("at %.3f")
            .build(ui, &mut time);
        self.set_time(curve, time);
        ui.same_line();
        let mut words = value.to_array().map(f32::to_bits);
        if is_color {
            value_controls::color(ui, &mut words[..curve.size]);
        } else {
            ui.set_next_item_width(140.0);
            Drag::new("##value")
                .speed(0.01)
                .display_format("%.3g")
                .build_array(
                    ui,
                    bytemuck::cast_slice_mut::<u32, f32>(&mut words[..curve.size]),
                );
        }
        curve.keys[self.key].value = Some(Vec4::from(words.map(f32::from_bits)))
            .filter(|value| value.is_finite())
            .unwrap_or(value);
        ui.same_line();
        ui.set_next_item_width(86.0);
        let mut choice = interpolation as usize;
        ui.combo_simple_string(
            "##onward",
            &mut choice,
            &INTERPOLATIONS.map(|(name, _)| name),
        );
        curve.keys[self.key].interpolation = INTERPOLATIONS[choice].1;
        ui.same_line();
        let _disabled = ui.begin_disabled(curve.keys.len() == 1);
        if ui.button("Delete") {
            curve.keys.remove(self.key);
        }
    }
}
