//! Which panels are open and where they are docked, kept from one run to the next.

use std::path::PathBuf;

use imgui::{StyleVar, Ui, sys};

use super::widgets;
use crate::source::Vfs;

/// Has the same id as the root of `layout.ini`.
const DOCK_SPACE: u32 = 0x1000;
const DEFAULT: &str = include_str!("layout.ini");

#[derive(Clone, Copy, PartialEq)]
pub enum Panel {
    Stacks,
    Overlay,
    Inspector,
    Stats,
    Timeline,
    Spreadsheet,
    Trace,
    Flow,
    Profiler,
    Help,
    Bake,
}

/// They start closed, so that the effect has most of a small window.
const DEBUGGING: [Panel; 3] = [Panel::Inspector, Panel::Overlay, Panel::Stats];

/// Stored layouts know panels by these titles.
pub const PANELS: [(Panel, &str); 11] = [
    (Panel::Stacks, "Stacks"),
    (Panel::Overlay, "Overlay"),
    (Panel::Inspector, "Inspector"),
    (Panel::Stats, "Stats"),
    (Panel::Timeline, "Timeline"),
    (Panel::Spreadsheet, "Spreadsheet"),
    (Panel::Trace, "Trace"),
    (Panel::Flow, "Data flow"),
    (Panel::Profiler, "Profiler"),
    (Panel::Help, "Help"),
    (Panel::Bake, "Bake"),
];

pub struct Layout {
    /// Hides every panel for the moment.
    pub is_bare: bool,
    closed: Vec<Panel>,
    /// The panels that were in front when last shown.
    visible: Vec<Panel>,
    /// Panels to bring to the front, one in each frame.
    raising: Vec<Panel>,
    /// imgui's settings, to be loaded before the next frame.
    pending: Option<String>,
    saved: String,
}

fn file() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("plunge").join("layout.ini"))
}

/// Detects a damaged layout, on which imgui would abort. It is FNV-1a, which must stay the same in
/// every release.
fn checksum(text: &str) -> String {
    let hash = text
        .bytes()
        .filter(|byte| *byte != b'\r')
        .fold(0x811c_9dc5_u32, |hash, byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        });
    format!("; checksum {hash:08x}")
}

impl Layout {
    pub fn load() -> Self {
        let stored = file()
            .and_then(|path| Vfs::on_disk().text(&path).ok())
            .map(|file| file.text.clone())
            .unwrap_or_default();
        let mut layout = Self::initial();
        if let Some((_, rest)) = stored
            .split_once('\n')
            .filter(|(first, rest)| first.trim_end() == checksum(rest))
        {
            let closed: Vec<&str> = rest
                .lines()
                .filter_map(|line| line.strip_prefix("; closed "))
                .collect();
            layout.closed = PANELS
                .iter()
                // A layout from before the Bake panel does not know it.
                .filter(|(panel, title)| {
                    closed.contains(title)
                        || *panel == Panel::Bake && !rest.contains("[Window][Bake]")
                })
                .map(|(panel, _)| *panel)
                .collect();
            (layout.pending, layout.saved) = (Some(rest.into()), rest.into());
            layout.raising.clear();
        }
        layout
    }

    pub fn initial() -> Self {
        let raising = vec![Panel::Timeline];
        Self {
            is_bare: false,
            closed: [&DEBUGGING[..], &[Panel::Help, Panel::Bake]].concat(),
            visible: Vec::new(),
            raising,
            pending: Some(DEFAULT.into()),
            saved: String::new(),
        }
    }

    /// Call it between frames.
    pub fn exchange(&mut self, imgui: &mut imgui::Context, is_last: bool) {
        if let Some(settings) = self.pending.take() {
            return imgui.load_ini_settings(&settings);
        }
        if !std::mem::take(&mut imgui.io_mut().want_save_ini_settings) && !is_last {
            return;
        }
        let mut text: String = self
            .closed
            .iter()
            .map(|panel| format!("; closed {}\n", PANELS[*panel as usize].1))
            .collect();
        imgui.save_ini_settings(&mut text);
        if let Some(path) = file().filter(|_| text != self.saved) {
            // Failing to save the layout is not worth an error message.
            _ = path.parent().map(std::fs::create_dir_all);
            _ = std::fs::write(path, format!("{}\n{text}", checksum(&text)));
            self.saved = text;
        }
    }

    pub fn is_open(&self, panel: Panel) -> bool {
        !self.closed.contains(&panel)
    }

    pub fn is_visible(&self, panel: Panel) -> bool {
        self.visible.contains(&panel)
    }

    pub fn raise(&mut self, panel: Panel) {
        self.is_bare = false;
        self.closed.retain(|closed| *closed != panel);
        self.raising.push(panel);
    }

    pub fn close(&mut self, panel: Panel) {
        self.closed.extend(self.is_open(panel).then_some(panel));
    }

    /// Closes a panel that is in view, and brings any other into view.
    pub fn toggle(&mut self, panel: Panel) {
        if self.is_visible(panel) {
            self.close(panel)
        } else {
            self.raise(panel)
        }
    }

    pub fn is_debugging(&self) -> bool {
        !self.is_bare && DEBUGGING.iter().any(|panel| self.is_open(*panel))
    }

    pub fn toggle_debugging(&mut self) {
        if self.is_debugging() {
            return DEBUGGING.into_iter().for_each(|panel| self.close(panel));
        }
        self.closed.retain(|closed| !DEBUGGING.contains(closed));
        self.raise(Panel::Overlay);
    }

    /// The area that panels dock into.
    pub fn dock_space(&mut self, ui: &Ui, corner: [f32; 2], size: [f32; 2]) {
        let _padding = ui.push_style_var(StyleVar::WindowPadding([0.0; 2]));
        let flags = imgui::WindowFlags::NO_DECORATION
            | imgui::WindowFlags::NO_DOCKING
            | imgui::WindowFlags::NO_MOVE
            | imgui::WindowFlags::NO_SAVED_SETTINGS;
        widgets::panel(ui, "docks", corner, size)
            .flags(flags)
            .bring_to_front_on_focus(false)
            .no_nav()
            .build(|| {
                // SAFETY: it is called inside a window of a frame, and a null class is allowed.
                // imgui-rs has no wrapper for it.
                unsafe { sys::igDockSpace(DOCK_SPACE, sys::ImVec2::zero(), 0, std::ptr::null()) }
            });
    }

    /// Calls `contents` for each panel that is in view. The others cost nothing.
    pub fn show(&mut self, ui: &Ui, mut contents: impl FnMut(Panel)) {
        // A tab can be raised only once its panel has docked.
        let raised = self
            .raising
            .pop_if(|_| !self.visible.is_empty() || self.closed.len() + 1 >= PANELS.len());
        self.visible.clear();
        let is_bare = self.is_bare;
        for (panel, title) in PANELS.into_iter().filter(|_| !is_bare) {
            let mut is_open = self.is_open(panel);
            if is_open {
                let window = ui
                    .window(title)
                    .opened(&mut is_open)
                    .focused(raised == Some(panel))
                    .no_nav()
                    .collapsible(false);
                // Otherwise each dock would open on its last tab, not on the stored one.
                let window = window.focus_on_appearing(false);
                let window = window
                    .size(
                        if panel == Panel::Bake {
                            [660.0, 400.0]
                        } else {
                            [420.0, 320.0]
                        },
                        imgui::Condition::FirstUseEver,
                    )
                    .horizontal_scrollbar(panel == Panel::Flow);
                self.visible
                    .extend(window.build(|| contents(panel)).map(|()| panel));
            }
            if !is_open {
                self.close(panel);
            }
        }
    }
}
