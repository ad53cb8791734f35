//! A profile as a trace that Perfetto opens.

use serde_json::{Value, json};

use super::measure::Measured;
use crate::gpu::PassTiming;

/// Uses the Trace Event Format. To align the GPU and CPU clocks, a step's last pass ends when the
/// CPU saw the step end.
pub fn perfetto(measured: &Measured) -> Value {
    let thread = |tid: u32, name: &str| json!({"ph": "M", "name": "thread_name", "pid": 1, "tid": tid, "args": {"name": name}});
    let slice = |tid: u32, name: &str, [start, end]: [f64; 2]| json!({"ph": "X", "name": name, "pid": 1, "tid": tid, "ts": start * 1e3, "dur": (end - start) * 1e3});
    let mut events = vec![thread(1, "wall time"), thread(2, "GPU")];
    for (wall, timings) in &measured.steps {
        events.push(slice(1, "step", *wall));
        let shift = wall[1]
            - timings
                .iter()
                .flat_map(|timing| &timing.spans)
                .map(|span| span[1])
                .fold(0.0, f64::max);
        for PassTiming { name, spans, .. } in timings {
            events.extend(
                spans
                    .iter()
                    .map(|span| slice(2, name, span.map(|time| (time + shift).max(0.0)))),
            );
        }
    }
    json!({"traceEvents": events, "displayTimeUnit": "ms"})
}
