//! Files in memory, places in them, and messages about those places.

mod assets;
mod diagnostic;
mod files;
mod span;
mod suggest;

pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use files::{Files, beside, normalize};
pub use span::{Snippet, SourceFile, Span, Spanned};
pub use suggest::{closest, did_you_mean, quoted_list};
