//! Runs a compiled program on the GPU.

mod assets;
mod buffers;
mod checkpoint;
mod executable;
mod frame;
mod sdf_baker;

mod gather;
mod inspect;
mod migrate;
mod pick;

mod report;
mod restart;
mod shrink;
mod simulation;
mod snapshot;
mod status;
mod subscriptions;

pub use self::checkpoint::Checkpoint;
pub use self::executable::Executable;
pub use self::frame::Viewpoint;
pub use self::gather::GATHERED_OFFSET;
pub use self::inspect::{AttributeValue, Selected, Trace, TraceEntry, decode_inspected};
pub use self::migrate::Carry;
pub use self::pick::{Grab, Pickable};
pub use self::report::{Report, to_json};
pub use self::simulation::Simulation;
pub use self::snapshot::Snapshot;
pub use self::status::{Counts, Fault, Monitor, Status};
