//! Decodes an audio file to one channel of samples.

use std::io::{Cursor, ErrorKind};

use symphonia::core::codecs::audio::AudioDecoderOptions;
use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;

const MAX_MINUTES: usize = 30;

/// Rewrites a WAV file with only its format and its samples, since the decoder knows neither RF64,
/// nor samples that are narrower than their bytes, nor many channels. Also returns how many samples
/// in a row are really one frame. `None` for another kind of file.
fn plain_wav(bytes: &[u8]) -> Option<(Vec<u8>, usize)> {
    /// Integers, floats, A-law and µ-law.
    const UNCOMPRESSED: [u16; 4] = [1, 3, 6, 7];
    const EXTENSIBLE: u16 = 0xfffe;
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
            b"fmt " => format = rest.get(..length as usize)?.to_vec(),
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
    let tag = number(if number(0)? == EXTENSIBLE { 24 } else { 0 })?;
    let (rate, frame, mut interleaved) = ([number(4)?, number(6)?], number(12)?.max(1), 1);
    if UNCOMPRESSED.contains(&tag) {
        interleaved = number(2)?.max(1);
        // Narrow samples fill the high bits, so they read rightly at the full width.
        let width = frame / interleaved;
        let fields = [
            tag,
            1,
            rate[0],
            rate[1],
            0,
            0,
            width,
            width.saturating_mul(8),
            0,
        ];
        format = fields.map(u16::to_le_bytes).concat();
    }
    // A file that was written to a pipe leaves its length open.
    let whole_frames = (samples.len() / usize::from(frame) * usize::from(frame)) as u32;
    let length = length.filter(|length| *length > 0).unwrap_or(whole_frames);
    let [format_length, length] = [format.len() as u32, length].map(u32::to_le_bytes);
    let parts = [
        b"RIFF\xff\xff\xff\xffWAVEfmt ",
        &format_length[..],
        &format,
        b"data",
        &length,
        samples,
    ];
    Some((parts.concat(), interleaved.into()))
}

fn explain(error: Error, length: usize) -> String {
    match error {
        Error::IoError(_) => format!("it is cut short at byte {length}"),
        Error::Unsupported(_) => {
            "its encoding is not one that Plunge reads; save it as PCM WAV, FLAC, MP3 or Ogg Vorbis"
                .into()
        }
        error => format!("it is damaged ({error})"),
    }
}

/// The mean of the channels, and the sample rate.
pub fn samples(bytes: &[u8]) -> Result<(Vec<f32>, u32), String> {
    let (plain, interleaved) = plain_wav(bytes).unwrap_or_else(|| (bytes.into(), 1));
    let stream = MediaSourceStream::new(Box::new(Cursor::new(plain)), Default::default());
    let reader = symphonia::default::get_probe().probe(
        &Default::default(),
        stream,
        Default::default(),
        Default::default(),
    );
    let mut reader = reader.map_err(|error| explain(error, bytes.len()))?;
    let mut sound = Mix {
        samples: Vec::new(),
        rate: 0,
        interleaved,
        file_length: bytes.len(),
    };
    while sound.add_stream(&mut *reader)? {}

    let Mix { samples, rate, .. } = sound;
    match samples
        .iter()
        .position(|sample| !(0.0..1e9).contains(&sample.abs()))
    {
        Some(at) => Err(format!(
            "sample {} of {} cannot be read",
            at + 1,
            samples.len()
        )),
        None if samples.is_empty() => Err("it has no samples".into()),
        None => Ok((samples, rate)),
    }
}

struct Mix {
    samples: Vec<f32>,
    rate: u32,
    /// As `plain_wav` returns it.
    interleaved: usize,
    file_length: usize,
}

impl Mix {
    /// Returns whether another stream follows, as in a chained Ogg file.
    fn add_stream(&mut self, reader: &mut dyn FormatReader) -> Result<bool, String> {
        let explain = |error: Error| explain(error, self.file_length);
        let track = reader
            .default_track(TrackType::Audio)
            .ok_or("it has no audio")?
            .clone();
        let parameters = track
            .codec_params
            .as_ref()
            .and_then(|parameters| parameters.audio())
            .ok_or("it has no audio")?;
        let rate = parameters
            .sample_rate
            .filter(|rate| *rate > 0)
            .ok_or("it has no sample rate")?;
        if ![0, rate].contains(&std::mem::replace(&mut self.rate, rate)) {
            return Err("its sample rate changes on the way; save it again at one rate".into());
        }
        // Without its encoder's header, an MP3's length is a guess, and must not be trimmed to.
        let knows_length = parameters.codec != CODEC_ID_MP3 || track.delay.is_some();
        let options = AudioDecoderOptions::default().gapless(knows_length);
        let mut decoder = symphonia::default::get_codecs()
            .make_audio_decoder(parameters, &options)
            .map_err(explain)?;

        let (mut block, mut unmixed, mut decoded_frames) = (Vec::<f32>::new(), Vec::new(), 0);
        loop {
            let packet = match reader.next_packet() {
                Ok(Some(packet)) if packet.track_id == track.id => packet,
                Ok(Some(_)) => continue,
                Ok(None) => break,
                Err(Error::ResetRequired) => return Ok(true),
                Err(error) => return Err(explain(error)),
            };
            let decoded = decoder.decode(&packet).map_err(explain)?;
            decoded.copy_to_vec_interleaved(&mut block);
            decoded_frames += decoded.frames();
            unmixed.append(&mut block);
            let channels = decoded.spec().channels().count().max(1) * self.interleaved;
            self.samples.extend(
                unmixed
                    .chunks_exact(channels)
                    .map(|frame| frame.iter().sum::<f32>() / channels as f32),
            );
            unmixed.drain(..unmixed.len() / channels * channels);
            if self.samples.len() > MAX_MINUTES * 60 * rate as usize {
                return Err(format!(
                    "it is longer than the limit of {MAX_MINUTES} minutes"
                ));
            }
        }
        // Encoders count their padding differently, so only a clear shortfall is refused.
        match track
            .num_frames
            .filter(|expected| knows_length && (decoded_frames as f64) < 0.9 * *expected as f64)
        {
            Some(_) => Err(explain(Error::IoError(ErrorKind::UnexpectedEof.into()))),
            None => Ok(false),
        }
    }
}
