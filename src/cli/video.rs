//! The outputs of `plunge render`: a PNG, numbered PNGs, a GIF or a video.

use std::io::Write;
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use image::DynamicImage;
use image::codecs::gif::{GifEncoder, Repeat};

use super::Failure;
use crate::export::Sequence;
use crate::render::write_png;
use crate::source::{AtomicFile, Vfs, lowercase_extension};

/// The speed of colour quantisation, from 1 (slowest, best quality) to 30.
const GIF_SPEED: i32 = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    Png,
    Gif,
    /// Holds ffmpeg's codec arguments.
    Video(&'static str),
}

impl Container {
    pub fn of(path: &Path, has_alpha: bool) -> Result<Self, Failure> {
        let extension = lowercase_extension(path);
        Ok(match (extension.as_str(), has_alpha) {
            ("png", _) => Self::Png,
            ("gif", false) => Self::Gif,
            ("mp4" | "mov" | "mkv", false) => Self::Video("-crf 17 -pix_fmt yuv420p"),
            ("mov", true) => Self::Video("-c:v prores_ks -profile:v 4444 -pix_fmt yuva444p10le"),
            ("webm", false) => Self::Video("-c:v libvpx-vp9 -crf 24 -b:v 0 -pix_fmt yuv420p"),
            ("webm", true) => Self::Video("-c:v libvpx-vp9 -crf 24 -b:v 0 -pix_fmt yuva420p"),
            ("gif" | "mp4" | "mkv", true) => {
                return Err(Failure::Usage(
                    "`--alpha` needs a .png, .mov or .webm file".into(),
                ));
            }
            _ => {
                return Err(Failure::Usage(format!(
                    "{} does not end in .png, .gif, .mp4, .mov, .mkv or .webm",
                    path.display()
                )));
            }
        })
    }
}

pub enum Video {
    Sequence(Sequence),
    /// Holds the elapsed time and the time per frame, in hundredths of a second.
    Gif {
        encoder: GifEncoder<std::fs::File>,
        output: AtomicFile,
        time: f64,
        frame_time: f64,
    },
    Ffmpeg {
        ffmpeg: Encoder,
        output: AtomicFile,
    },
}

/// Where a signal's handler can reach it. Left running, it could create its file again.
static FFMPEG: Mutex<Option<Child>> = Mutex::new(None);

fn ffmpeg_process() -> MutexGuard<'static, Option<Child>> {
    FFMPEG.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn stop_ffmpeg() {
    if let Some(mut child) = ffmpeg_process().take() {
        _ = child.kill();
        _ = child.wait();
    }
}

/// The input of an ffmpeg that does not outlive a failed run.
pub struct Encoder(Option<ChildStdin>);

impl Drop for Encoder {
    fn drop(&mut self) {
        stop_ffmpeg();
    }
}

impl Video {
    pub fn start(
        container: Container,
        path: &Path,
        [width, height]: [u32; 2],
        frame_rate: f64,
        inputs: Arc<Vfs>,
    ) -> Result<Self, Failure> {
        let codec = match container {
            Container::Png => return Ok(Self::Sequence(Sequence::new(path, inputs)?)),
            Container::Gif => {
                let output = AtomicFile::new(path)?;
                let mut encoder =
                    GifEncoder::new_with_speed(output.writer.get_ref().try_clone()?, GIF_SPEED);
                encoder
                    .set_repeat(Repeat::Infinite)
                    .map_err(|error| output.failure(error))?;
                return Ok(Self::Gif {
                    encoder,
                    output,
                    time: 0.0,
                    frame_time: 100.0 / frame_rate,
                });
            }
            Container::Video(codec) => codec,
        };
        let output = AtomicFile::new(path)?;
        let input = format!(
            "-y -loglevel error -f rawvideo -pix_fmt rgba -s {width}x{height} -r {frame_rate} -i -"
        );
        // Codecs need an even width and height, and players need colour space tags.
        let picture = "-vf scale=ceil(iw/2)*2:ceil(ih/2)*2:out_color_matrix=bt709,\
            setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 \
-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";
        let mut command = Command::new("ffmpeg");
        command
            .args([&input, picture, codec].join(" ").split(' '))
            .arg(std::path::absolute(output.path())?);
        let mut ffmpeg = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().map_err(|error| {
            Failure::Machine(format!("a video needs ffmpeg, which did not start ({error}). Install it, or write a .gif or numbered .png files."))
        })?;
        let input = Encoder(ffmpeg.stdin.take());
        *ffmpeg_process() = Some(ffmpeg);
        Ok(Self::Ffmpeg {
            ffmpeg: input,
            output,
        })
    }

    pub fn add(&mut self, picture: DynamicImage) -> Result<(), String> {
        match self {
            Self::Sequence(sequence) => sequence.add(|output| write_png(&picture, output)),
            Self::Gif {
                encoder,
                output,
                time,
                frame_time,
            } => {
                // GIF delays are whole hundredths of a second, so carry the rounding error forward.
                // Viewers slow down delays under two.
                let delay = ((*time + *frame_time).round() - time.round()).max(2.0);
                *time += *frame_time;
                let delay = image::Delay::from_numer_denom_ms(10 * delay as u32, 1);
                encoder
                    .encode_frame(image::Frame::from_parts(picture.into_rgba8(), 0, 0, delay))
                    .map_err(|error| output.failure(error))
            }
            Self::Ffmpeg { ffmpeg, output } => {
                let sent = ffmpeg
                    .0
                    .as_mut()
                    .is_some_and(|input| input.write_all(&picture.into_rgba8()).is_ok());
                if sent {
                    Ok(())
                } else {
                    Err(output.failure("ffmpeg has stopped"))
                }
            }
        }
    }

    /// Returns what to tell the user.
    pub fn finish(self) -> Result<Vec<String>, String> {
        let output = match self {
            Self::Sequence(sequence) => return sequence.finish(),
            Self::Gif {
                encoder, output, ..
            } => {
                drop(encoder);
                output
            }
            Self::Ffmpeg { mut ffmpeg, output } => {
                ffmpeg.0 = None;
                let child = ffmpeg_process().take();
                if !child.is_some_and(|mut child| child.wait().is_ok_and(|status| status.success()))
                {
                    return Err(output.failure("ffmpeg failed"));
                }
                output
            }
        };
        output.finish().map(|()| Vec::new())
    }
}
