//! Names the cause of an error that comes from pasting text out of a web page or a chat.

use super::Diagnostic;

fn invisible(character: char) -> Option<&'static str> {
    Some(match character {
        '\u{a0}' | '\u{202f}' | '\u{2007}' => "a no-break space",
        '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' => "a zero-width space",
        '\u{2000}'..='\u{200a}' | '\u{205f}' | '\u{3000}' => "a typographic space",
        '\u{ad}' => "a soft hyphen",
        _ => return None,
    })
}

/// What a character is, and the plain one that it resembles.
fn lookalike(character: char) -> Option<(&'static str, char)> {
    Some(match character {
        '\u{201c}'..='\u{201f}' => ("a curly quote", '"'),
        '\u{2018}'..='\u{201b}' => ("a curly quote", '\''),
        '\u{2010}'..='\u{2014}' | '\u{2212}' => ("a typographic dash", '-'),
        '\u{d7}' => ("a multiplication sign", '*'),
        _ => return None,
    })
}

/// The offsets in a line of TOML or WGSL that are in neither a string nor a comment.
fn unquoted_offsets(line: &str) -> Vec<usize> {
    let (mut offsets, mut quote) = (Vec::new(), None);
    for (offset, character) in line.char_indices() {
        match (quote, character) {
            (Some(open), _) => quote = Some(open).filter(|open| *open != character),
            (None, '"' | '\'') => quote = Some(character),
            (None, _) if character == '#' || line[offset..].starts_with("//") => break,
            (None, _) => offsets.push(offset),
        }
    }
    offsets
}

impl Diagnostic {
    /// If pasting caused this error, the message says so, and the parser's words become a note.
    pub(super) fn explain_pasting(&mut self) {
        let (text, at) = (&self.span.file.text, self.span.range.start);
        let (Some(before), Some(after)) = (text.get(..at), text.get(at..)) else {
            return;
        };
        let start = before.rfind('\n').map_or(0, |end| end + 1);
        let line = &text[start..at + after.find('\n').unwrap_or(after.len())];
        // Elsewhere in a string or a comment, such a character does no harm.
        let (plain, near) = (
            unquoted_offsets(line),
            at - start..=self.span.range.end - start,
        );
        let mut code = line
            .char_indices()
            .filter(|(offset, _)| near.contains(offset) || plain.binary_search(offset).is_ok());
        // A chat's sentence may come before the fence, and fail first.
        let mut offsets = text[start..]
            .split_inclusive('\n')
            .scan(start, |next, line| {
                Some((std::mem::replace(next, *next + line.len()), line))
            });
        let fence = offsets.find(|(_, line)| line.starts_with("```") || line.starts_with("~~~"));
        let number = |character: char| format!("U+{:04X}", u32::from(character));

        let (range, cause) = if let Some((first, fence)) = fence {
            (
                first..first + fence.trim_end().len(),
                "this line is a Markdown code fence; keep only the code between the fences".into(),
            )
        } else if let Some((offset, found, name)) =
            code.find_map(|(offset, found)| Some((offset, found, invisible(found)?)))
        {
            let remedy = if found.is_whitespace() {
                "type an ordinary space instead"
            } else {
                "delete it"
            };
            (
                start + offset..start + offset + found.len_utf8(),
                format!("this is {name} ({}); {remedy}", number(found)),
            )
        } else if let Some((found, (name, plain))) = after
            .chars()
            .next()
            .and_then(|found| Some((found, lookalike(found)?)))
        {
            (
                at..at + found.len_utf8(),
                format!(
                    "`{found}` is {name} ({}); type `{plain}` instead",
                    number(found)
                ),
            )
        } else {
            return;
        };
        if self.message != cause {
            self.span = self.span.file.span(range);
            self.suggestion = None;
            self.notes = vec![std::mem::replace(&mut self.message, cause)];
        }
    }
}
