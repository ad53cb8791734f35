//! The build's only cache: parsed files, compiled emitters, GPU pipelines and so on.
//!
//! A result is stored under its type and a hash of its inputs. It keeps alive the results that it
//! was made from, so they are still cached when it must be rebuilt.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::convert::Infallible;
use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::span::hash_of;
use super::vfs::{Dependency, Vfs};

/// Identifies one computed result, so that a later step can use it as a key instead of hashing the
/// result.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Version(u64);

impl Version {
    pub fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

struct Entry {
    value: Arc<dyn Any + Send + Sync>,
    /// What it read through the `Vfs`.
    dependencies: Vec<Dependency>,
    _children: Vec<Arc<Entry>>,
}

#[derive(Default)]
struct State {
    entries: HashMap<(TypeId, u64), Weak<Entry>>,
    /// The entries used since the last `forget_unused`, and those used before it. Only these two
    /// own entries.
    used: Vec<Arc<Entry>>,
    kept: Vec<Arc<Entry>>,
}

/// Use it from one thread at a time.
#[derive(Default)]
pub struct Memo(Mutex<State>);

impl Memo {
    /// Calls `make` unless there is a result for the key. The key must cover all that `make`
    /// depends on.
    pub fn get<T: Any + Send + Sync>(&self, key: impl Hash, make: impl FnOnce() -> T) -> Arc<T> {
        let Ok(value) = self.try_get::<T, Infallible>(key, |_| Ok(make()));
        value
    }

    /// Like `get`, but errors are not stored. `make` receives the hash of the key.
    pub fn try_get<T: Any + Send + Sync, E>(
        &self,
        key: impl Hash,
        make: impl FnOnce(u64) -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        let hash = hash_of(key);
        self.get_or_insert(hash, |_| true, || Ok((make(hash)?, Vec::new())))
    }

    /// Like `get`, for a `make` that reads files. The result is made again when one of those has
    /// changed.
    pub fn get_reading<T: Any + Send + Sync>(
        &self,
        vfs: &Vfs,
        key: impl Hash,
        make: impl FnOnce() -> T,
    ) -> Arc<T> {
        let Ok(value) = self.try_get_reading::<T, Infallible>(vfs, key, || Ok(make()));
        value
    }

    pub fn try_get_reading<T: Any + Send + Sync, E>(
        &self,
        vfs: &Vfs,
        key: impl Hash,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        let make = || {
            let (value, dependencies) = vfs.record(make);
            Ok((value?, dependencies))
        };
        self.get_or_insert(
            hash_of(key),
            |dependencies| vfs.still_holds(dependencies),
            make,
        )
    }

    /// Drops the entries that no build has used since the last call. Call it only after a
    /// successful build: a failed one stops early, and the next build needs the entries that it did
    /// not reach.
    pub fn forget_unused(&self) {
        let mut state = self.state();
        state.kept = std::mem::take(&mut state.used);
        state.entries.retain(|_, entry| entry.strong_count() > 0);
    }

    /// Whether `get` would find a result.
    pub fn has<T: Any>(&self, key: impl Hash) -> bool {
        let key = (TypeId::of::<T>(), hash_of(key));
        self.state()
            .entries
            .get(&key)
            .is_some_and(|entry| entry.strong_count() > 0)
    }

    /// Whether a build has succeeded yet.
    pub fn has_built(&self) -> bool {
        !self.state().kept.is_empty()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get_or_insert<T: Any + Send + Sync, E>(
        &self,
        hash: u64,
        is_current: impl FnOnce(&[Dependency]) -> bool,
        make: impl FnOnce() -> Result<(T, Vec<Dependency>), E>,
    ) -> Result<Arc<T>, E> {
        let key = (TypeId::of::<T>(), hash);
        let known = self.state().entries.get(&key).and_then(Weak::upgrade);
        if let Some(entry) = known.filter(|entry| is_current(&entry.dependencies))
            && let Ok(value) = entry.value.clone().downcast()
        {
            self.state().used.push(entry);
            return Ok(value);
        }
        let first_child = self.state().used.len();
        let (value, dependencies) = make()?;
        let (value, mut state) = (Arc::new(value), self.state());
        let entry = Arc::new(Entry {
            value: value.clone(),
            dependencies,
            _children: state.used.split_off(first_child),
        });
        state.entries.insert(key, Arc::downgrade(&entry));
        state.used.push(entry);
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn a_result_keeps_what_it_was_made_from_and_the_rest_is_dropped() {
        let memo = Memo::default();
        memo.get("outer", || *memo.get("inner", || 1) + 1);
        memo.get("other", || 3);
        memo.forget_unused();
        assert_eq!(*memo.get("outer", || 0), 2);
        memo.forget_unused();
        assert_eq!([*memo.get("inner", || 0), *memo.get("other", || 0)], [1, 0]);
    }

    #[test]
    fn a_result_is_made_again_when_a_file_behind_a_cached_part_changes() {
        let memo = Memo::default();
        let build = |key: u32, text: &str, label: &'static str| {
            let vfs = Vfs::in_memory().with_file(Path::new("a.txt"), text);
            let inner =
                || memo.get_reading(&vfs, (), || vfs.bytes(Path::new("a.txt")).unwrap().len());
            *memo.get_reading(&vfs, key, || (*inner(), label))
        };
        build(0, "one", "first");
        assert_eq!(build(1, "one", "second"), (3, "second"));
        assert_eq!(build(1, "one", "third"), (3, "second"));
        assert_eq!(build(1, "three", "fourth"), (5, "fourth"));
    }
}
