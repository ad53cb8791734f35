//! The GPU device, with pipelines, readback and timers. No other folder waits for the GPU except
//! through this one.

mod device;
mod encoder;
mod pipelines;
mod prune;
mod readback;
mod timers;

pub use self::device::Gpu;
pub use self::encoder::Encoder;
pub use self::pipelines::{DEPTH_FORMAT, Lazy, Output, PipelineCache, SAMPLES};
pub use self::readback::{BufferRange, Readback};
pub use self::timers::{PassTiming, Timers};
