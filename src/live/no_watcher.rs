//! Stands in for `watcher.rs` without the feature `watch`. It reports nothing, so files are only
//! polled.

use crate::source::Vfs;

pub const SEES_CLOSES: bool = false;

pub enum FileEvent {}

pub struct Watcher;

impl Watcher {
    pub fn new(_: impl Fn(FileEvent) + Send + 'static) -> Self {
        Self
    }

    pub fn follow(&mut self, _: &Vfs) {}

    pub fn note(&mut self, event: &FileEvent) -> bool {
        match *event {}
    }

    pub fn is_being_written(&self) -> bool {
        false
    }

    pub fn has_endless_writer(&self) -> bool {
        false
    }
}
