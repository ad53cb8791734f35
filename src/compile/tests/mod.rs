//! Tests of the whole compiler. They need no GPU.

mod incremental;
mod snapshots;
