//! Decodes an audio file to one channel of samples.

use std::io::Cursor;

use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

const MAX_MINUTES: usize = 30;

/// Rewrites a WAV file with only its format and its samples, since the decoder knows neither RF64
/// nor samples that are narrower than their bytes. `None` for another kind of file.
fn plain_wav(bytes: &[u8]) -> Option<Vec<u8>> {
    const PCM: [u8; 2] = [1, 0];
    const EXTENSIBLE: [u8; 2] = [0xfe, 0xff];
    let (b"RIFF" | b"RF64" | b"BW64", b"WAVE") = (bytes.get(..4)?, bytes.get(8..12)?) else {
        return None;
    };
    let (mut rest, mut format, mut long_length) = (&bytes[12..], Vec::new(), None);
    let (samples, length) = loop {
        let (name, length) = (
            rest.get(..4)?,
            u32::from_le_bytes(*rest[4..].first_chunk()?),
        );
        rest = &rest[8..];
        match name {
            b"ds64" => long_length = Some(u32::from_le_bytes(*rest.get(8..)?.first_chunk()?)),
            b"fmt " => {
                format = rest
                    .get(..length as usize)
                    .filter(|format| format.len() >= 16)?
                    .to_vec()
            }
            b"data" => {
                break (
                    rest,
                    if length == u32::MAX {
                        long_length
                    } else {
                        Some(length)
                    },
                );
            }
            _ => {}
        }
        rest = rest.get(length as usize..)?;
        // Not every writer adds the byte that should pad an odd chunk.
        rest = rest
            .strip_prefix(&[0])
            .filter(|_| length % 2 == 1)
            .unwrap_or(rest);
    };
    let number = |at: usize| Some(u16::from_le_bytes(*format.get(at..)?.first_chunk()?));
    let (tag, channels, frame) = (
        *format.first_chunk()?,
        number(2)?.max(1),
        number(12)?.max(1),
    );
    // Narrow samples fill the high bits, so they read rightly at the full width.
    let bits = (frame / channels).saturating_mul(8).to_le_bytes();
    if tag == PCM {
        format[14..16].copy_from_slice(&bits);
        format.truncate(16);
    } else if tag == EXTENSIBLE && format.len() >= 40 {
        format[14..16].copy_from_slice(&bits);
        format[18..20].copy_from_slice(&bits);
    }
    // A file that was written to a pipe leaves its length open.
    let whole_frames = (samples.len() / usize::from(frame) * usize::from(frame)) as u32;
    let length = length.filter(|length| *length > 0).unwrap_or(whole_frames);
    let [format_length, length] = [format.len() as u32, length].map(u32::to_le_bytes);
    Some(
        [
            b"RIFF\xff\xff\xff\xffWAVEfmt ",
            &format_length[..],
            &format,
            b"data",
            &length,
            samples,
        ]
        .concat(),
    )
}

/// The mean of the channels, and the sample rate.
pub fn samples(bytes: &[u8]) -> Result<(Vec<f32>, u32), String> {
    let cut_short = || format!("it is cut short at byte {}", bytes.len());
    let explain = |error: Error| match error {
        Error::IoError(_) => cut_short(),
        Error::Unsupported(_) => {
            "its encoding is not one that Plunge reads; save it as PCM WAV, FLAC, MP3 or Ogg Vorbis"
                .into()
        }
        error => format!("it is damaged ({error})"),
    };
    let source = Cursor::new(plain_wav(bytes).unwrap_or_else(|| bytes.into()));
    let stream = MediaSourceStream::new(Box::new(source), Default::default());
    let reader = symphonia::default::get_probe().probe(
        &Default::default(),
        stream,
        Default::default(),
        Default::default(),
    );
    let mut reader = reader.map_err(explain)?;
    let track = reader
        .default_track(TrackType::Audio)
        .ok_or("it has no audio")?
        .clone();
    let parameters = track
        .codec_params
        .as_ref()
        .and_then(|parameters| parameters.audio())
        .ok_or("it has no audio")?;
    let mut decoder = symphonia::default::get_codecs()
        .make_audio_decoder(parameters, &Default::default())
        .map_err(explain)?;
    let rate = parameters
        .sample_rate
        .filter(|rate| *rate > 0)
        .ok_or("it has no sample rate")?;

    let (mut mixed, mut block) = (Vec::new(), Vec::<f32>::new());
    while let Some(packet) = reader.next_packet().map_err(explain)? {
        if packet.track_id != track.id {
            continue;
        }
        let decoded = decoder.decode(&packet).map_err(explain)?;
        decoded.copy_to_vec_interleaved(&mut block);
        let channels = decoded.spec().channels().count().max(1);
        mixed.extend(
            block
                .chunks(channels)
                .map(|frame| frame.iter().sum::<f32>() / channels as f32),
        );
        if mixed.len() > MAX_MINUTES * 60 * rate as usize {
            return Err(format!(
                "it is longer than the limit of {MAX_MINUTES} minutes"
            ));
        }
    }
    if let Some(at) = mixed
        .iter()
        .position(|sample| !(0.0..1e9).contains(&sample.abs()))
    {
        return Err(format!(
            "sample {} of {} cannot be read",
            at + 1,
            mixed.len()
        ));
    }
    // An MP3's length may be an estimate, so only a file that is clearly too short is refused.
    match track
        .num_frames
        .is_some_and(|expected| (mixed.len() as f64) < 0.9 * expected as f64)
    {
        true => Err(cut_short()),
        false if mixed.is_empty() => Err("it has no samples".into()),
        false => Ok((mixed, rate)),
    }
}
