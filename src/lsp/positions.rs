//! Converts between byte offsets and the protocol's positions, which count UTF-16 code units.
//!
//! `\r\n` must already be `\n`. A `\r` that remains ends a line too.

use gen_lsp_types::Position;

const LINE_ENDS: [char; 2] = ['\n', '\r'];

pub fn position(text: &str, offset: usize) -> Position {
    let before = &text[..offset];
    let line_start = before.rfind(LINE_ENDS).map_or(0, |end| end + 1);
    Position {
        line: before.matches(LINE_ENDS).count() as u32,
        character: before[line_start..].encode_utf16().count() as u32,
    }
}

/// A position past the end of its line, or of the text, means that end.
pub fn offset(text: &str, position: Position) -> usize {
    let lines = text.split_inclusive(LINE_ENDS);
    let line_start: usize = lines.take(position.line as usize).map(str::len).sum();
    let mut units = 0;
    let is_reached = |character: char| {
        units += character.len_utf16();
        units > position.character as usize || LINE_ENDS.contains(&character)
    };
    text[line_start..]
        .find(is_reached)
        .map_or(text.len(), |within| line_start + within)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_outside_the_basic_plane_counts_twice() {
        let text = "é🔥x\ry\n";
        for (at, line, character) in [(0, 0, 0), (2, 0, 1), (6, 0, 3), (8, 1, 0), (10, 2, 0)] {
            assert_eq!(position(text, at), Position { line, character });
            assert_eq!(offset(text, Position { line, character }), at);
        }
        let outside = [(0, 2), (0, 99), (99, 0)];
        assert_eq!(
            outside.map(|(line, character)| offset(text, Position { line, character })),
            [2, 7, 10]
        );
    }
}
