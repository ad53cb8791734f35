//! What to bake.

use crate::render::{MAX_SIDE, Orbit};

/// As many as a renderer's `frames` takes along a side.
const MAX_CELLS: u32 = 256;

/// Which states become frames.
#[derive(Clone, Copy, PartialEq)]
pub struct Frames {
    pub count: u32,
    /// The steps before the first frame's.
    pub from: u32,
    /// The steps in a frame. `None` spreads the frames over the effect's life.
    pub every: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum BakedMap {
    Color,
    Normal,
    Motion,
    SixWay,
    Emission,
    Albedo,
}

#[derive(Clone, PartialEq)]
pub struct Settings {
    /// Columns and rows.
    pub grid: [u32; 2],
    /// Of the atlas, in pixels.
    pub size: [u32; 2],
    pub from: u32,
    pub every: Option<u32>,
    /// In place of the scene's.
    pub camera: Option<Orbit>,
    /// The metres over a frame's height, for an orthographic view.
    pub ortho: Option<f32>,
    /// Whether to choose an orthographic view that holds all frames.
    pub fits: bool,
    pub maps: Vec<BakedMap>,
    pub loops: bool,
    pub has_holdout: bool,
    /// Along each side of a pixel. `None` takes more for smaller frames.
    pub samples: Option<u32>,
}

impl Settings {
    pub fn frames(&self) -> Frames {
        Frames {
            count: self.grid[0] * self.grid[1],
            from: self.from,
            every: self.every,
        }
    }

    pub fn frame_size(&self) -> [u32; 2] {
        [0, 1].map(|axis| self.size[axis] / self.grid[axis])
    }

    /// As many as asked for, as far as a frame still fits a texture with room to spare.
    pub fn samples(&self) -> u32 {
        let side = self.frame_size().into_iter().max().unwrap_or(1);
        self.samples
            .unwrap_or((512 / side).clamp(2, 4))
            .min(MAX_SIDE / 2 / side)
            .max(1)
    }

    /// The error says what would work.
    pub fn check(&self) -> Result<(), String> {
        let ([columns, rows], [width, height]) = (self.grid, self.size);
        if self
            .grid
            .iter()
            .any(|count| !(1..=MAX_CELLS).contains(count))
        {
            return Err(format!(
                "an atlas has 1 to {MAX_CELLS} columns and rows, such as 8x8"
            ));
        }
        let fitting = |round: fn(f64) -> f64| {
            let [width, height] = [0, 1].map(|axis| {
                let count = self.grid[axis];
                (round(f64::from(self.size[axis]) / f64::from(count)) as u32)
                    .clamp(1, MAX_SIDE / count)
                    * count
            });
            format!("{width}x{height}")
        };
        let [smaller, larger] = [f64::floor, f64::ceil].map(fitting);
        if width.max(height) > MAX_SIDE {
            return Err(format!(
                "an atlas of {width}x{height} pixels is too large: a side has at most {MAX_SIDE}, so {smaller} would work"
            ));
        }
        if width < columns || height < rows || width % columns != 0 || height % rows != 0 {
            let others = if smaller == larger {
                smaller
            } else {
                format!("{smaller} or {larger}")
            };
            return Err(format!(
                "{columns}x{rows} frames do not divide {width}x{height} pixels; {others} would work"
            ));
        }
        match self.ortho {
            Some(height) if !(1e-4..=1e6).contains(&height) => {
                Err("an orthographic view is from 0.0001 to 1,000,000 metres high".into())
            }
            _ if self.maps.is_empty() => Err("choose at least one map".into()),
            _ => Ok(()),
        }
    }
}
