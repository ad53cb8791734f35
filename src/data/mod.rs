//! Files of data, read into plain values.

mod picture;

pub use picture::{Picture, encode};
