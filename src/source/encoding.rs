//! Decodes the text of data files.

/// UTF-8, UTF-16 with a byte-order mark, or else Windows-1252. Lines end in `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let unmarked = if str::from_utf8(bytes).is_ok() {
        encoding_rs::UTF_8
    } else {
        encoding_rs::WINDOWS_1252
    };
    let (text, ..) = unmarked.decode(bytes);
    match bytes
        .iter()
        .position(|byte| *byte == 0)
        .filter(|_| text.contains('\0'))
    {
        Some(offset) => Err(format!("it is not text, from byte {offset}")),
        None => Ok(text
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .replace('\r', "\n")),
    }
}
