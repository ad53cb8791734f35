//! Converts a WAV file to a level and a spectrum per frame, in the layout of
//! `shaders/data/sound.wgsl`.

use std::borrow::Cow;
use std::f32::consts::TAU;
use std::io::Cursor;

use super::kind::{DataKind, Format, Member, ReadOptions};

const FRAME_RATE: f64 = 60.0;
const MAX_MINUTES: f64 = 30.0;
const WINDOW: usize = 4096;
/// As in `shaders/data/sound.wgsl`: the bands are a third of an octave each.
const LOWEST_HERTZ: f32 = 31.25;
const BANDS: usize = 28;

/// The samples mixed down to mono, and the sample rate.
fn samples(bytes: &[u8]) -> Result<(Vec<f32>, u32), String> {
    let mut reader = hound::WavReader::new(Cursor::new(bytes)).map_err(|error| match error {
        hound::Error::IoError(_) => {
            format!("it is cut short in its header, at byte {}", bytes.len())
        }
        hound::Error::Unsupported => "it is compressed; save it as PCM or as floats".into(),
        error => format!("it is not a WAV file, from byte 0 ({error})"),
    })?;
    let (spec, length) = (reader.spec(), reader.duration());
    let scale = 2_f32.powi(1 - i32::from(spec.bits_per_sample));
    let all: Box<dyn Iterator<Item = hound::Result<f32>>> = match spec.sample_format {
        hound::SampleFormat::Float => Box::new(reader.samples()),
        hound::SampleFormat::Int => Box::new(
            reader
                .samples::<i32>()
                .map(|sample| Ok(sample? as f32 * scale)),
        ),
    };
    let (channels, mut mixed, mut sum) = (usize::from(spec.channels).max(1), Vec::new(), 0.0);
    for (index, sample) in all.enumerate() {
        let place = || format!("sample {} of {length}", index / channels + 1);
        sum += match sample {
            Ok(sample) if sample.abs() < 1e9 => sample,
            Err(hound::Error::IoError(_)) => {
                return Err(format!(
                    "it is cut short at byte {}, in {}",
                    bytes.len(),
                    place()
                ));
            }
            _ => return Err(format!("{} cannot be read", place())),
        };
        mixed.extend(
            ((index + 1) % channels == 0).then(|| std::mem::take(&mut sum) / channels as f32),
        );
    }
    if mixed.is_empty() || spec.sample_rate == 0 {
        Err("it has no samples".into())
    } else {
        Ok((mixed, spec.sample_rate))
    }
}

/// Each overlap of an FFT bin with a band, and the fraction of the bin in it. The lowest bands are
/// narrower than a bin.
fn overlaps(rate: u32) -> Vec<(usize, usize, f32)> {
    let edge = |band: usize| match band {
        0 => 0.0,
        BANDS => f32::MAX,
        _ => LOWEST_HERTZ * ((band as f32 - 0.5) / 3.0).exp2() * WINDOW as f32 / rate as f32,
    };
    let share = |bin: f32, band: usize| edge(band + 1).min(bin + 0.5) - edge(band).max(bin - 0.5);
    let pairs = (1..WINDOW / 2)
        .flat_map(|bin| (0..BANDS).map(move |band| (bin, band, share(bin as f32, band))));
    pairs.filter(|(.., share)| *share > 0.0).collect()
}

/// A WAV file that was written to a pipe has no valid length in its header.
fn with_length(bytes: &[u8]) -> Cow<'_, [u8]> {
    let find = |name: &[u8]| {
        bytes
            .windows(name.len())
            .take(4096)
            .position(|found| found == name)
    };
    let frame = find(b"fmt ").and_then(|at| {
        bytes
            .get(at + 20..)?
            .first_chunk()
            .copied()
            .map(u16::from_le_bytes)
    });
    let Some((at, frame)) = find(b"data\xff\xff\xff\xff").zip(frame) else {
        return bytes.into();
    };
    let (samples, frame) = (&bytes[at + 8..], usize::from(frame.max(1)));
    [
        &bytes[..at + 4],
        &((samples.len() / frame * frame) as u32).to_le_bytes(),
        samples,
    ]
    .concat()
    .into()
}

fn words(bytes: &[u8], read_options: &ReadOptions) -> Result<Vec<u32>, String> {
    let (samples, rate) = samples(&with_length(bytes))?;
    let duration = samples.len() as f64 / f64::from(rate);
    let frames = (duration * FRAME_RATE).ceil() as usize + 1;
    if duration > 60.0 * MAX_MINUTES {
        return Err(format!(
            "it is longer than the limit of {MAX_MINUTES} minutes"
        ));
    }
    // A window of about a twentieth of a second, whatever the rate.
    let length = (rate as usize / 20).clamp(16, WINDOW);
    let window: Vec<f32> = (0..length)
        .map(|at| 0.5 - 0.5 * (TAU * (at as f32 + 0.5) / length as f32).cos())
        .collect();
    let weight: f32 = window.iter().map(|share| share * share).sum();
    let overlaps = overlaps(rate);
    let mut words = vec![
        frames as u32,
        (duration as f32).to_bits(),
        read_options.loops.into(),
    ];
    for frame in 0..frames {
        let first = (frame as f64 / FRAME_RATE * f64::from(rate)) as isize - length as isize / 2;
        let mut signal = [0.0; WINDOW];
        for ((value, share), at) in signal.iter_mut().zip(&window).zip(first..) {
            let at = if read_options.loops {
                at.rem_euclid(samples.len() as isize)
            } else {
                at
            };
            *value = share * samples.get(at as usize).unwrap_or(&0.0);
        }
        let level = (signal.iter().map(|value| value * value).sum::<f32>() / weight).sqrt();
        let mut powers = [0.0; BANDS];
        let spectrum = microfft::real::rfft_4096(&mut signal);
        for (bin, band, share) in &overlaps {
            powers[*band] += share * spectrum[*bin].norm_sqr();
        }
        // By Parseval's theorem, a sine then gives its amplitude.
        let amplitudes = powers.map(|power| (4.0 * power / (WINDOW as f32 * weight)).sqrt());
        words.extend([level].into_iter().chain(amplitudes).map(f32::to_bits));
    }
    Ok(words)
}

pub static KIND: DataKind = DataKind {
    name: "Sound",
    shader: "sound",
    members: &[
        Member::value("duration", "f32"),
        Member::value("level", "f32"),
        Member::function("band", ("hertz", "f32"), "f32"),
        Member::function("spectrum", ("share", "f32"), "f32"),
    ],
    part_kind: None,
    formats: &[Format {
        extensions: &["wav"],
        keys: &["loop"],
        read: |file| {
            words(file.bytes, file.options)
                .map(Into::into)
                .map_err(|why| file.error(why))
        },
    }],
};
