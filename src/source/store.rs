//! What one build has made, kept for the next.

use std::collections::HashMap;
use std::convert::Infallible;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// Each entry has a flag for whether this build has used it.
pub struct Store<T>(HashMap<u64, (Arc<T>, bool)>);

impl<T> Default for Store<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T> Store<T> {
    /// `make` gets a hash of the contents, and runs only if they are new.
    pub fn get<E>(&mut self, contents: impl Hash, make: impl FnOnce(u64) -> Result<T, E>) -> Result<Arc<T>, E> {
        let mut hasher = DefaultHasher::new();
        contents.hash(&mut hasher);
        let key = hasher.finish();
        let made = self.0.remove(&key).map_or_else(|| make(key).map(Arc::new), |(known, _)| Ok(known))?;
        self.0.insert(key, (made.clone(), true));
        Ok(made)
    }

    pub fn get_or_make(&mut self, contents: impl Hash, make: impl FnOnce() -> T) -> Arc<T> {
        let Ok(made) = self.get::<Infallible>(contents, |_| Ok(make()));
        made
    }

    /// Ends a build: keeps only what it asked for.
    pub fn forget_unused(&mut self) {
        self.0.retain(|_, (_, used)| std::mem::take(used));
    }
}
