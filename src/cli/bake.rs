//! `plunge bake`.

use std::cell::Cell;
use std::path::PathBuf;
use std::time::Instant;

use super::Failure;
use super::batch::Setup;
use crate::bake::{Baked, BakedMap, Format, Settings, bake_vertices};
use crate::compile::Options;
use crate::live::say;

/// Between two lines of progress, where there is no terminal for a bar.
const SECONDS_PER_LINE: u64 = 5;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    setup: Setup,
    /// The columns and rows of frames. For vertex animation, one number is enough.
    #[arg(long, default_value = "8x8", value_name = "CxR", value_parser = grid)]
    frames: [u32; 2],
    /// The size of the atlas in pixels. By default a frame is a square of 256, or less if the atlas would exceed 4096.
    #[arg(long, value_name = "WxH", value_parser = pair)]
    size: Option<[u32; 2]>,
    /// How many steps to take before those of the first frame.
    #[arg(long, value_name = "STEP", default_value_t = 0)]
    from: u32,
    /// The steps in a frame, or `auto` to spread the frames over the effect's life.
    #[arg(long, value_name = "K", default_value = "1", value_parser = every)]
    every: Every,
    /// Look along the camera's direction without perspective, with this many metres over a frame's height.
    #[arg(long, value_name = "HEIGHT", allow_negative_numbers = true)]
    ortho: Option<f32>,
    /// Like `--ortho`, but centred and sized to hold all frames. A scene without a camera always is.
    #[arg(long)]
    fit: bool,
    /// Draw only these effects, emitters or renderers, and no colliders. All are still simulated.
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    emitters: Vec<String>,
    /// The maps to write. The default is `color`.
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    maps: Vec<BakedMap>,
    /// Make a seamless cycle, by fading what follows the last frame into the first half.
    #[arg(long = "loop")]
    loops: bool,
    /// The ground and the colliders hide what is behind them, and are not drawn.
    #[arg(long)]
    holdout: bool,
    /// The samples along each side of a pixel. The default is 2 to 4, and more for smaller frames.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=8))]
    supersample: Option<u32>,
    /// A .png or .exr file for a flipbook's colour, or a .glb file for vertex animation. The other files go
    /// beside it.
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

#[derive(Clone, Copy)]
struct Every(Option<u32>);

fn every(text: &str) -> Result<Every, &'static str> {
    let steps = text.parse().ok().filter(|steps| *steps > 0);
    (steps.is_some() || text == "auto")
        .then_some(Every(steps))
        .ok_or("expected a whole number above 0, or `auto`")
}

fn pair(text: &str) -> Result<[u32; 2], &'static str> {
    let sides = text
        .split_once(['x', 'X'])
        .and_then(|(first, second)| Some([first.parse().ok()?, second.parse().ok()?]));
    sides.ok_or("expected two whole numbers, such as 8x8 or 2048x2048")
}

fn grid(text: &str) -> Result<[u32; 2], &'static str> {
    let grid = text
        .parse()
        .map_or_else(|_| pair(text), |count| Ok([count, 1]))?;
    grid[0]
        .checked_mul(grid[1])
        .filter(|count| *count > 0)
        .map(|_| grid)
        .ok_or("expected at least one frame, such as 8x8")
}

impl Arguments {
    fn settings(&self) -> Settings {
        Settings {
            grid: self.frames,
            size: self.size.unwrap_or(
                self.frames
                    .map(|count| count * (4096 / self.frames[0].max(self.frames[1])).min(256)),
            ),
            from: self.from,
            every: self.every.0,
            camera: None,
            ortho: self.ortho,
            fits: self.fit,
            maps: if self.maps.is_empty() {
                vec![BakedMap::Color]
            } else {
                self.maps.clone()
            },
            loops: self.loops,
            has_holdout: self.holdout,
            samples: self.supersample,
        }
    }

    fn check_vertex_animation(&self) -> Result<(), String> {
        let flags = [
            ("size", self.size.is_some()),
            ("ortho", self.ortho.is_some()),
            ("fit", self.fit),
            ("maps", !self.maps.is_empty()),
            ("loop", self.loops),
            ("holdout", self.holdout),
            ("supersample", self.supersample.is_some()),
        ];
        flags
            .iter()
            .find(|(_, is_given)| *is_given)
            .map_or(Ok(()), |(name, _)| {
                Err(format!(
                    "`--{name}` is for a flipbook, and a .glb file gets vertex animation"
                ))
            })
    }
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let (path, settings) = (&arguments.output, arguments.settings());
    let format = Format::of(path).map_err(Failure::Usage)?;
    (if format == Format::Glb {
        arguments.check_vertex_animation()
    } else {
        settings.check()
    })
    .map_err(Failure::Usage)?;
    let replica = {
        let mut session = arguments.setup.open(Options::default())?;
        arguments
            .emitters
            .iter()
            .try_for_each(|name| session.solo(name, true))
            .map_err(Failure::Usage)?;
        session.replica()?
    };

    let style = indicatif::ProgressStyle::with_template("{msg} {wide_bar} {percent}%")
        .unwrap_or_else(|_| indicatif::ProgressStyle::default_bar());
    let bar = indicatif::ProgressBar::new(1000)
        .with_style(style)
        .with_finish(indicatif::ProgressFinish::AndClear);
    let last_line = Cell::new(Instant::now());
    let progress = |stage: &'static str, share: f32| {
        bar.set_message(stage);
        bar.set_position((1000.0 * share) as u64);
        if bar.is_hidden() && last_line.get().elapsed().as_secs() >= SECONDS_PER_LINE {
            last_line.set(Instant::now());
            say(&format!("{stage}: {:.0}%", 100.0 * share));
        }
        Ok(())
    };
    let (paths, warnings) = if format == Format::Glb {
        (
            bake_vertices(&replica, settings.frames(), path, &progress)?,
            Vec::new(),
        )
    } else {
        settings.check_files(path, &replica.inputs())?;
        let baked = Baked::new(&replica, &settings, &progress)?;
        (baked.write(path, format, &progress)?, baked.warnings)
    };
    drop(bar);
    warnings
        .iter()
        .for_each(|warning| say(&format!("warning: {warning}")));
    say(&format!(
        "wrote {}",
        Vec::from_iter(paths.iter().map(|path| path.display().to_string())).join(", ")
    ));
    Ok(())
}
