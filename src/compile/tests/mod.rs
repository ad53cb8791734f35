//! Tests of the whole compiler. They need no GPU.

mod snapshots;
