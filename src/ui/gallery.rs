//! A list of the gallery's scenes to pick from.

use std::path::{Path, PathBuf};

use imgui::{Key, Ui};

use super::viewport::Rect;
use super::{theme, widgets};
use crate::live::Session;
use crate::source::Vfs;

struct Entry {
    path: PathBuf,
    name: String,
    /// The comment that its file starts with.
    about: String,
}

pub struct Gallery {
    pub is_open: bool,
    /// The scene that the user has picked, until it is opened.
    pub picked: Option<PathBuf>,
    entries: Vec<Entry>,
}

impl Gallery {
    /// The user's own `scene` is listed first, so they can return to it.
    pub fn new(scene: &Path) -> Self {
        let files = Vfs::on_disk();
        let mut paths = files.gallery();
        if !paths.iter().any(|path| path == scene) {
            paths.insert(0, scene.into());
        }
        let entry = |path: PathBuf| {
            let text = files
                .text(&path)
                .map(|file| file.text.clone())
                .unwrap_or_default();
            let about: Vec<&str> = text
                .lines()
                .map_while(|line| Some(line.strip_prefix("# ")?.trim()))
                .collect();
            Entry {
                name: path
                    .file_stem()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into(),
                about: about.join(" "),
                path,
            }
        };
        Self {
            is_open: false,
            picked: None,
            entries: paths.into_iter().map(entry).collect(),
        }
    }

    pub fn show(&mut self, ui: &Ui, view: Rect, session: &Session) {
        let current = self
            .entries
            .iter()
            .position(|entry| entry.path == session.scene)
            .unwrap_or(0);
        for (key, step) in [(Key::PageDown, 1), (Key::PageUp, self.entries.len() - 1)] {
            if widgets::is_pressed(ui, key) {
                self.picked = Some(
                    self.entries[(current + step) % self.entries.len()]
                        .path
                        .clone(),
                );
            }
        }
        if !self.is_open {
            return;
        }
        view.card(ui, "gallery", [0.5, 1.0], 660.0, || {
            let (mut described, columns) = (
                current,
                (ui.content_region_avail()[0] / 88.0).max(1.0) as usize,
            );
            for (index, entry) in self.entries.iter().enumerate() {
                if index % columns > 0 {
                    ui.same_line();
                }
                let _id = ui.push_id_usize(index);
                if ui
                    .selectable_config(&entry.name)
                    .selected(index == current)
                    .size([80.0, 0.0])
                    .build()
                {
                    self.picked = Some(entry.path.clone());
                }
                described = if ui.is_item_hovered() {
                    index
                } else {
                    described
                };
            }
            ui.separator();
            // A fixed height, so the list does not move under the mouse.
            ui.child_window("about")
                .size([0.0, 2.0 * ui.text_line_height() + 2.0])
                .scroll_bar(false)
                .build(|| widgets::wrapped(ui, theme::DIM, &self.entries[described].about));
        });
    }
}
