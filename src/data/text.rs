//! Text from data files, in messages and as names.

/// A short excerpt of bad input, for an error message.
pub fn excerpt(text: &str) -> String {
    text.chars().take(40).flat_map(char::escape_debug).collect()
}

/// Converts a name from a file to a WGSL identifier: `Mass (kg)` becomes `mass_kg`.
pub fn identifier(name: &str) -> String {
    let lower = name.to_lowercase();
    let words = lower
        .split(|c: char| c == '_' || !unicode_ident::is_xid_continue(c))
        .filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("_");
    if joined.starts_with(unicode_ident::is_xid_start) || joined.is_empty() {
        joined
    } else {
        format!("n{joined}")
    }
}
