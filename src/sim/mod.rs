//! Runs a compiled program on the GPU.

mod bake;
mod buffers;
mod frame;
mod gpu;
mod migrate;
mod pick;
mod pipelines;
mod readback;
mod report;
mod simulation;
mod status;
mod timers;

pub use frame::Viewpoint;
pub use gpu::Gpu;
pub use migrate::Carry;
pub use pick::Grab;
pub use pipelines::{Executable, PipelineCache};
pub use readback::Readback;
pub use simulation::Simulation;
pub use status::{Counts, Fault, Monitor};
pub use timers::{Timers, Timing};
