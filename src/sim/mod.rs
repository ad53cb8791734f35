//! Runs a compiled program on the GPU.

mod assets;
mod blocks;
mod buffers;
mod checkpoint;
mod columns;
mod depth;
mod executable;
mod feedback;
mod frame;
mod sdf_baker;

mod gather;
mod idle;
mod inspect;
mod instances;
mod migrate;
mod pick;

mod report;
mod restart;
mod shrink;
mod simulation;
mod snapshot;
mod spaces;
mod status;
mod subscriptions;

pub use self::checkpoint::Checkpoint;
pub use self::depth::DepthBuffer;
pub use self::executable::Executable;
pub use self::feedback::{Arrival, Feedback};
pub use self::frame::{Budget, Viewpoint};
pub use self::gather::GATHERED_OFFSET;
pub use self::inspect::{AttributeValue, Selected, Trace, TraceEntry, decode_inspected};
pub use self::instances::InstanceRequest;
pub use self::migrate::Carry;
pub use self::pick::{Grab, Pickable};
pub use self::report::{Report, to_json};
pub use self::simulation::Simulation;
pub use self::snapshot::Snapshot;
pub use self::spaces::Space;
pub use self::status::{Counts, Fault, Monitor, Status};
pub use self::subscriptions::Payload;
