//! Runs a compiled program on the GPU.

mod buffers;
mod gpu;
mod migrate;
mod pipelines;
mod readback;
mod report;
mod simulation;
mod status;
mod timers;

pub use gpu::Gpu;
pub use migrate::Carry;
pub use pipelines::{Executable, PipelineCache};
pub use readback::Readback;
pub use simulation::{Simulation, Viewpoint};
pub use status::{Counts, Fault, Monitor};
pub use timers::{Timers, Timing};
