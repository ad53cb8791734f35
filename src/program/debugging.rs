//! A program's support for debugging: the inspector, traces, debug lines and probes.

use std::collections::BTreeMap;

use super::ids::KernelId;
use crate::module::{PREFIX, Type};
use crate::source::Span;

/// The probe that hides particles.
pub const FILTER: &str = "pl_filter";

/// Whether an attribute belongs to the engine, and is not shown to the user.
pub fn is_hidden(attribute: &str) -> bool {
    attribute.starts_with(PREFIX)
}

/// Offsets are in the shared buffer unless they say otherwise.
#[derive(Clone, Debug, Default)]
pub struct Debugging {
    /// The ring buffer of the selected particle's recent steps.
    pub inspected: u32,
    pub trace: Option<u32>,
    pub trace_sites: Vec<TraceSite>,
    /// The offset of the debug line count in the atomics buffer, and the offset of the lines.
    pub lines: Option<[u32; 2]>,
    /// For a host that does not wait: the offset of the event log's counters in the atomics buffer,
    /// and the offset of the log.
    pub event_log: Option<[u32; 2]>,
    pub sdf_slice: Option<u32>,
    pub sdf_slice_kernel: Option<KernelId>,
    /// The error of each probe that cannot be used.
    pub probe_errors: BTreeMap<String, String>,
}

/// A module in a kernel. Its trace record holds these attributes before and after the module runs.
#[derive(Clone, Debug)]
pub struct TraceSite {
    pub stage: String,
    pub module: String,
    pub code_at: Span,
    pub attributes: Vec<(String, Type)>,
}
