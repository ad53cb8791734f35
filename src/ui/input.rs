//! What imgui's winit backend lacks: trackpads, and the system's clipboard.

use winit::event::{MouseScrollDelta, TouchPhase, WindowEvent};

/// The logical pixels of scrolling, and the growth of a pinch, that count as one notch of a wheel.
const PIXELS_PER_NOTCH: f64 = 50.0;
const PINCH_PER_NOTCH: f64 = 0.12;

/// Turns a trackpad's gestures into notches. The backend takes each event for a whole notch, and a
/// trackpad sends a hundred a second.
pub fn as_wheel(event: WindowEvent, scale: f64) -> WindowEvent {
    let (device_id, [x, y]) = match event {
        WindowEvent::MouseWheel {
            device_id,
            delta: MouseScrollDelta::PixelDelta(pixels),
            ..
        } => (
            device_id,
            [pixels.x, pixels.y].map(|pixels| pixels / scale / PIXELS_PER_NOTCH),
        ),
        WindowEvent::PinchGesture {
            device_id, delta, ..
        } if delta.is_finite() => (device_id, [0.0, delta / PINCH_PER_NOTCH]),
        other => return other,
    };
    WindowEvent::MouseWheel {
        device_id,
        delta: MouseScrollDelta::LineDelta(x as f32, y as f32),
        phase: TouchPhase::Moved,
    }
}

pub struct Clipboard(pub arboard::Clipboard);

impl imgui::ClipboardBackend for Clipboard {
    fn get(&mut self) -> Option<String> {
        // imgui's strings end at a zero.
        self.0.get_text().ok().map(|text| text.replace('\0', ""))
    }

    fn set(&mut self, text: &str) {
        _ = self.0.set_text(text);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trackpad_scrolls_by_its_distance_whatever_the_scale() {
        let delta = MouseScrollDelta::PixelDelta((0.0, 10.0).into());
        let event = WindowEvent::MouseWheel {
            device_id: winit::event::DeviceId::dummy(),
            delta,
            phase: TouchPhase::Moved,
        };
        let WindowEvent::MouseWheel { delta, .. } = as_wheel(event, 2.0) else {
            panic!("it is no longer a wheel")
        };
        assert_eq!(delta, MouseScrollDelta::LineDelta(0.0, 0.1));
    }
}
