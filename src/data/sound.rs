//! Converts an audio file to a level and a spectrum per frame, in the layout of
//! `shaders/data/sound.wgsl`.

use std::f32::consts::TAU;

use super::kind::{DataKind, Format, Member, ReadOptions};

const FRAME_RATE: f64 = 60.0;
const WINDOW: usize = 4096;
/// As in `shaders/data/sound.wgsl`: the bands are a third of an octave each.
const LOWEST_HERTZ: f32 = 31.25;
const BANDS: usize = 28;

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

fn words(bytes: &[u8], read_options: &ReadOptions) -> Result<Vec<u32>, String> {
    let (samples, rate) = super::audio::samples(bytes)?;
    let duration = samples.len() as f64 / f64::from(rate);
    let frames = (duration * FRAME_RATE).ceil() as usize + 1;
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
        extensions: &["wav", "aif", "aiff", "flac", "mp3", "ogg", "oga"],
        keys: &["loop"],
        read: |file| {
            words(file.bytes, file.options)
                .map(Into::into)
                .map_err(|why| file.error(why))
        },
    }],
};
