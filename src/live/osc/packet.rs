//! Decodes an OSC packet into messages, each with the time at which it is due.

use std::time::{Duration, SystemTime};

use rosc::{OscMessage, OscPacket, OscTime, OscType};

use crate::color::byte_to_linear;
use crate::scene::Literal;

/// OSC counts seconds from 1900.
const SECONDS_BEFORE_1970: u32 = 2_208_988_800;

pub struct Message {
    pub due: SystemTime,
    pub address: String,
    /// `None` if no user value could take it.
    pub value: Option<Literal>,
}

/// `None` if it is malformed.
pub fn decode(packet: &mut [u8]) -> Option<Vec<Message>> {
    symbols_to_strings(packet);
    let ([], decoded) = std::panic::catch_unwind(|| rosc::decoder::decode_udp(packet))
        .ok()?
        .ok()?
    else {
        return None;
    };
    let mut messages = Vec::new();
    flatten(decoded, SystemTime::now(), &mut messages);
    Some(messages)
}

/// The type `S` is laid out like `s`, but the decoder does not know it.
fn symbols_to_strings(packet: &mut [u8]) -> Option<()> {
    if packet.starts_with(b"#bundle\0") {
        let mut rest = packet.get_mut(16..)?;
        loop {
            let (length, after) = rest.split_first_chunk_mut()?;
            let element;
            (element, rest) = after.split_at_mut_checked(u32::from_be_bytes(*length) as usize)?;
            symbols_to_strings(element);
        }
    }
    let address = packet.iter().position(|byte| *byte == 0)?;
    let tags = packet
        .iter_mut()
        .skip(address / 4 * 4 + 4)
        .take_while(|tag| **tag != 0);
    tags.filter(|tag| **tag == b'S').for_each(|tag| *tag = b's');
    Some(())
}

fn flatten(packet: OscPacket, due: SystemTime, messages: &mut Vec<Message>) {
    match packet {
        OscPacket::Bundle(bundle) => {
            let due = due.max(time_of(bundle.timetag));
            bundle
                .content
                .into_iter()
                .for_each(|packet| flatten(packet, due, messages));
        }
        OscPacket::Message(OscMessage { addr, args }) => {
            let value = if let [one] = &args[..] {
                literal(one)
            } else {
                array(&args)
            };
            messages.push(Message {
                due,
                address: addr,
                value,
            });
        }
    }
}

/// The tag for "immediately" is in 1900, which is long past.
fn time_of(tag: OscTime) -> SystemTime {
    let nanoseconds = (u64::from(tag.fractional) * 1_000_000_000) >> 32;
    SystemTime::UNIX_EPOCH
        + Duration::new(
            tag.seconds.saturating_sub(SECONDS_BEFORE_1970).into(),
            nanoseconds as u32,
        )
}

fn array(arguments: &[OscType]) -> Option<Literal> {
    arguments
        .iter()
        .map(literal)
        .collect::<Option<_>>()
        .map(Literal::Array)
}

fn literal(argument: &OscType) -> Option<Literal> {
    Some(match argument {
        OscType::Float(number) => Literal::Number((*number).into()),
        OscType::Double(number) => Literal::Number(*number),
        OscType::Int(number) => Literal::Number((*number).into()),
        OscType::Long(number) => Literal::Number(*number as f64),
        OscType::Bool(flag) => Literal::Bool(*flag),
        OscType::String(text) => Literal::from_hex(text)?,
        OscType::Array(items) => array(&items.content)?,
        OscType::Color(color) => {
            let [red, green, blue] = [color.red, color.green, color.blue].map(byte_to_linear);
            Literal::Color([red, green, blue, f32::from(color.alpha) / 255.0])
        }
        _ => return None,
    })
}
