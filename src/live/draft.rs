//! The scene's text with its unsaved edits, and how that follows changes on the disk.

use std::sync::Arc;

use crate::source::SourceFile;

#[derive(Clone, PartialEq)]
pub struct Draft {
    /// The file on the disk that the edits were made to.
    pub base: Arc<SourceFile>,
    pub text: Arc<SourceFile>,
}

impl Draft {
    pub fn of(file: &Arc<SourceFile>) -> Self {
        Self {
            base: file.clone(),
            text: file.clone(),
        }
    }

    pub fn is_changed(&self) -> bool {
        self.base != self.text
    }

    /// The same edits, made to a newer file. `None` if both changed the same place.
    pub fn rebased(&self, disk: &Arc<SourceFile>) -> Option<Self> {
        let text = match *disk == self.base {
            true => self.text.clone(),
            false => disk.with_text(&merge(&self.base.text, &self.text.text, &disk.text)?),
        };
        Some(Self {
            base: disk.clone(),
            text,
        })
    }
}

/// A three-way merge by lines, or else by words, since one line of a scene holds several values.
fn merge(base: &str, ours: &str, theirs: &str) -> Option<String> {
    diffy::merge(base, ours, theirs).ok().or_else(|| {
        let [base, ours, theirs] = [base, ours, theirs].map(one_word_to_a_line);
        Some(
            diffy::merge(&base, &ours, &theirs)
                .ok()?
                .replace('\n', "")
                .replace('\0', "\n"),
        )
    })
}

/// The text's own line breaks become NUL, which TOML does not allow.
fn one_word_to_a_line(text: &str) -> String {
    let is_in_word = |c: char| c.is_alphanumeric() || "_.-+#".contains(c);
    let characters: Vec<char> = text
        .chars()
        .map(|c| if c == '\n' { '\0' } else { c })
        .collect();
    let words = characters.chunk_by(|a, b| is_in_word(*a) && is_in_word(*b));
    words.flat_map(|word| word.iter().chain(&['\n'])).collect()
}

#[cfg(test)]
mod tests {
    use super::merge;

    #[test]
    fn changes_merge_unless_they_are_to_the_same_value() {
        let base = "a = { x = 1.5, y = 2 }\nb = 3\n";
        let ours = "a = { x = 1.25, y = 2 }\nb = 3\n";
        assert_eq!(
            merge(base, ours, "a = { x = 1.5, y = 7 }\nb = 4\n").unwrap(),
            "a = { x = 1.25, y = 7 }\nb = 4\n"
        );
        assert_eq!(merge(base, ours, "a = { x = 2.5, y = 2 }\nb = 3\n"), None);
    }
}
