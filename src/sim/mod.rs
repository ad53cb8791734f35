//! Runs a compiled program on the GPU.

mod bake;
mod buffers;
mod checkpoint;
mod frame;
mod gpu;
mod inspect;
mod migrate;
mod pick;
mod pipelines;
mod readback;
mod report;
mod simulation;
mod snapshot;
mod status;
mod subscriptions;
mod timers;

pub use checkpoint::Checkpoint;
pub use frame::{Frame, Viewpoint};
pub use gpu::Gpu;
pub use inspect::{AttributeValue, Selected, Trace, TraceEntry, decode_inspected};
pub use migrate::Carry;
pub use pick::{Grab, Pickable};
pub use pipelines::{Executable, PipelineCache};
pub use readback::Readback;
pub use report::{Report, to_json};
pub use simulation::Simulation;
pub use snapshot::Snapshot;
pub use status::{Counts, Fault, Monitor, Status};
pub use timers::{Timers, Timing};
