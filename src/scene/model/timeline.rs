//! When an emitter, or the system, is active. Times are in seconds.

#[derive(Clone, Copy, Debug)]
pub struct Looping {
    /// `None` means infinite.
    pub duration: Option<f64>,
    /// `u32::MAX` means forever.
    pub loops: u32,
    /// The pause after each loop.
    pub delay: f64,
}

impl Default for Looping {
    fn default() -> Self {
        Self {
            duration: None,
            loops: 1,
            delay: 0.0,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Timeline {
    pub start: f64,
    pub stop: Option<f64>,
    pub looping: Looping,
}

/// The keys of an emitter that can name a user value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TimelineKey {
    Start,
    Stop,
    Duration,
    LoopDelay,
}

impl TimelineKey {
    pub fn name(self) -> &'static str {
        ["start", "stop", "duration", "loop_delay"][self as usize]
    }
}

impl Timeline {
    pub fn with(mut self, key: TimelineKey, seconds: f64) -> Self {
        match key {
            TimelineKey::Start => self.start = seconds,
            TimelineKey::Stop => self.stop = Some(seconds),
            TimelineKey::Duration => self.looping.duration = Some(seconds),
            TimelineKey::LoopDelay => self.looping.delay = seconds,
        }
        self
    }

    /// A user value is an `f32`. Its shortest decimal form gives the same steps as the literal
    /// would: 10.1 as an `f32` lies just past step 606.
    pub fn with_user_value(self, key: TimelineKey, word: u32) -> Self {
        let seconds = f32::from_bits(word).max(0.0).to_string();
        self.with(key, seconds.parse().unwrap_or(0.0))
    }
}
