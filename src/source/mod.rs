//! Files in memory, places in them, and messages about those places.

mod atomic_file;
mod diagnostic;
mod embedded;
mod span;
mod store;
mod suggest;
mod vfs;

pub use atomic_file::{AtomicFile, PendingFile};
pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use span::{Snippet, SourceFile, Span, Spanned};
pub use store::Store;
pub use suggest::{closest, did_you_mean, quoted_list};
pub use vfs::{Vfs, beside, folder_behind_link, normalize};
