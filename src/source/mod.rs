//! Files in memory, places in them, and messages about those places.

mod assets;
mod diagnostic;
mod draft;
mod files;
mod span;
mod store;
mod suggest;

pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use draft::{Draft, Hidden};
pub use files::{Files, beside, folder_behind_link, normalize};
pub use span::{Snippet, SourceFile, Span, Spanned};
pub use store::Store;
pub use suggest::{closest, did_you_mean, quoted_list};
