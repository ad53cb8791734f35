//! Colours, fonts and spacing.

use imgui::{FontConfig, FontGlyphRanges, FontId, FontSource, StyleColor};

const fn rgb(hex: u32) -> [f32; 4] {
    [
        (hex >> 16) as f32 / 255.0,
        (hex >> 8 & 255) as f32 / 255.0,
        (hex & 255) as f32 / 255.0,
        1.0,
    ]
}

pub const TEXT: [f32; 4] = rgb(0xdde1e8);
pub const DIM: [f32; 4] = rgb(0x8d95a5);
pub const ACCENT: [f32; 4] = rgb(0x5ab4ff);
pub const GOOD: [f32; 4] = rgb(0x6fd08c);
pub const WARNING: [f32; 4] = rgb(0xf2c15c);
pub const ERROR: [f32; 4] = rgb(0xff7a76);
pub const CODE: [f32; 4] = rgb(0xc9a8f5);
pub const BAR: [f32; 4] = rgb(0x14161b);
pub const FILL: [f32; 4] = rgb(0x2f5f8a);
const PANEL: [f32; 4] = rgb(0x1c1f26);
pub const FIELD: [f32; 4] = rgb(0x2a2e38);
const HOVERED: [f32; 4] = rgb(0x373d4a);

/// Latin, Greek and Cyrillic, punctuation, arrows and shapes.
static GLYPHS: [u32; 11] = [
    0x20, 0x17f, 0x370, 0x45f, 0x2010, 0x209f, 0x2190, 0x2193, 0x25a0, 0x25cf, 0,
];

#[derive(Clone, Copy)]
pub struct Fonts {
    pub bold: FontId,
    pub small: FontId,
    pub code: FontId,
}

impl Fonts {
    /// Rasterises at the display's own resolution, so that text is sharp at any scale.
    pub fn load(imgui: &mut imgui::Context, scale: f32) -> Self {
        imgui.io_mut().font_global_scale = 1.0 / scale;
        let atlas = imgui.fonts();
        atlas.clear();
        let mut add = |data: &[u8], size: f32| {
            let config = FontConfig {
                glyph_ranges: FontGlyphRanges::from_slice(&GLYPHS),
                oversample_h: 2,
                ..FontConfig::default()
            };
            atlas.add_font(&[FontSource::TtfData {
                data,
                size_pixels: (size * scale).round(),
                config: Some(config),
            }])
        };
        add(dejavu::sans::regular(), 14.0);
        Self {
            bold: add(dejavu::sans::bold(), 14.0),
            small: add(dejavu::sans::bold(), 11.0),
            code: add(dejavu::sans_mono::regular(), 14.0),
        }
    }
}

pub fn apply(style: &mut imgui::Style) {
    (
        style.window_padding,
        style.frame_padding,
        style.item_spacing,
    ) = ([12.0, 10.0], [6.0, 3.0], [8.0, 4.0]);
    (
        style.window_border_size,
        style.frame_rounding,
        style.grab_rounding,
        style.popup_rounding,
    ) = (0.0, 3.0, 3.0, 4.0);
    (
        style.scrollbar_size,
        style.grab_min_size,
        style.cell_padding,
    ) = (10.0, 6.0, [3.0, 2.0]);
    (style.window_menu_button_position, style.tab_rounding) = (imgui::Direction::None, 3.0);
    use StyleColor::*;
    let groups: [(&[StyleColor], [f32; 4]); 10] = [
        (&[Text], TEXT),
        (&[ModalWindowDimBg], [0.0, 0.0, 0.0, 0.5]),
        (&[TextDisabled], DIM),
        (&[WindowBg, ScrollbarBg], PANEL),
        (
            &[
                PopupBg,
                Tab,
                TabUnfocused,
                TitleBg,
                TitleBgActive,
                DockingEmptyBg,
            ],
            BAR,
        ),
        (&[TableRowBgAlt], [1.0, 1.0, 1.0, 0.025]),
        (
            &[
                FrameBg,
                Button,
                Header,
                Separator,
                Border,
                TableHeaderBg,
                TableBorderLight,
                TableBorderStrong,
            ],
            FIELD,
        ),
        (
            &[
                FrameBgHovered,
                FrameBgActive,
                ButtonHovered,
                HeaderHovered,
                HeaderActive,
                ScrollbarGrab,
                TabHovered,
                TabActive,
                TabUnfocusedActive,
            ],
            HOVERED,
        ),
        (&[CheckMark], ACCENT),
        (
            &[
                SliderGrab,
                SliderGrabActive,
                ButtonActive,
                TextSelectedBg,
                DockingPreview,
                PlotHistogram,
            ],
            FILL,
        ),
    ];
    for (targets, color) in groups {
        targets.iter().for_each(|target| style[*target] = color);
    }
}
