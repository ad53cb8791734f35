//! Source files, spans in them, diagnostics, and the cache that makes builds incremental.

mod atomic_file;
mod diagnostic;
mod embedded;
mod encoding;
mod memo;
mod pasted;
mod span;
mod storage;
mod suggest;
mod vfs;

pub use self::atomic_file::{AtomicFile, PendingFile};
pub use self::diagnostic::{Cause, Diagnostic, Diagnostics, Severity, Suggestion};
pub use self::embedded::{is_shipped, is_standard, standard_texts};
pub use self::encoding::decode;
pub use self::memo::{Memo, Version};
pub use self::span::{Relocation, Snippet, SourceFile, Span, Spanned, hash_of};
pub use self::storage::lowercase_extension;
pub use self::suggest::{closest, did_you_mean, quoted_list};
pub use self::vfs::Vfs;
