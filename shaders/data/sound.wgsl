// A sound in `assets`: frame count, duration, loop flag, then each frame's level and bands.

import asset_words;

const SOUND_RATE = 60.0;
const SOUND_BANDS = 28u;
const LOWEST_HERTZ = 31.25;

fn sound_duration(start: u32) -> f32 {
    return data_float(start + 1u);
}

// One number (the level or a band) at the current time. It is 0 after the sound ends.
fn sound_number(start: u32, which: u32) -> f32 {
    let time = data_time(sound_duration(start), assets[start + 2u] != 0u);
    let place = min(time * SOUND_RATE, f32(assets[start]) - 1.001);
    let at = start + 3u + u32(place) * (1u + SOUND_BANDS) + which;
    return mix(data_float(at), data_float(at + 1u + SOUND_BANDS), fract(place)) * f32(time <= sound_duration(start));
}

fn sound_level(start: u32) -> f32 {
    return sound_number(start, 0u);
}

fn sound_spectrum(start: u32, fraction: f32) -> f32 {
    let band = min(saturate(fraction) * f32(SOUND_BANDS - 1u), f32(SOUND_BANDS) - 1.0001);
    return mix(sound_number(start, 1u + u32(band)), sound_number(start, 2u + u32(band)), fract(band));
}

fn sound_band(start: u32, hertz: f32) -> f32 {
    return sound_number(start, 1u + min(u32(round(3.0 * log2(max(hertz / LOWEST_HERTZ, 1.0)))), SOUND_BANDS - 1u));
}
