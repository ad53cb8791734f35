//! Decodes the text of data files.

/// Text in UTF-8, UTF-16 or a Western code page, as programs save it.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let wide = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(
            &bytes
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(unit)
                .collect::<Vec<_>>(),
        )
    };
    let text = match bytes {
        [0xff, 0xfe, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8(bytes.into())
            .unwrap_or_else(|_| bytes.iter().copied().map(char::from).collect()),
    };
    match bytes
        .iter()
        .position(|byte| *byte == 0)
        .filter(|_| text.contains('\0'))
    {
        _ if bytes.starts_with(b"PK\x03\x04") => {
            Err("it is a workbook or an archive; save it as CSV".into())
        }
        Some(offset) => Err(format!("it is not text, from byte {offset}")),
        None => Ok(text
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .replace('\r', "\n")),
    }
}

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
