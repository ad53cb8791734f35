//! Takes user values from Open Sound Control messages.

use std::collections::VecDeque;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rosc::{OscMessage, OscPacket, OscType};

use super::{Event, Session};
use crate::color::srgb_to_linear;
use crate::compile::STACK_BYTES;
use crate::module::Scalar;
use crate::scene::Literal;

/// If more messages than this arrive between two frames, the oldest are dropped.
const MAX_WAITING: usize = 4096;

#[derive(Clone, Copy, serde::Serialize)]
pub struct OscCounts {
    pub address: SocketAddr,
    /// Messages that were read, packets that could not be, and messages that fit no user value.
    pub received: u64,
    pub malformed: u64,
    pub ignored: u64,
}

struct Inbox {
    counts: OscCounts,
    waiting: VecDeque<(String, Literal)>,
}

/// Listens for as long as the process lives.
#[derive(Clone)]
pub struct Osc(Arc<Mutex<Inbox>>);

/// `PORT` on the loopback interface, or `ADDRESS:PORT`.
pub fn osc_address(text: &str) -> Result<SocketAddr, String> {
    let on_loopback = |port: u16| SocketAddr::from((Ipv4Addr::LOCALHOST, port));
    text.parse()
        .map(on_loopback)
        .or_else(|_| text.parse())
        .map_err(|_| "expected a port, or an address and a port such as 0.0.0.0:9000".into())
}

fn literal(argument: &OscType) -> Option<Literal> {
    Some(match argument {
        OscType::Float(number) => Literal::Number((*number).into()),
        OscType::Double(number) => Literal::Number(*number),
        OscType::Int(number) => Literal::Number((*number).into()),
        OscType::Long(number) => Literal::Number(*number as f64),
        OscType::Bool(flag) => Literal::Bool(*flag),
        OscType::String(text) => Literal::from_hex(text)?,
        OscType::Array(array) => {
            Literal::Array(array.content.iter().map(literal).collect::<Option<_>>()?)
        }
        OscType::Color(color) => {
            let [red, green, blue] = [color.red, color.green, color.blue]
                .map(|byte| srgb_to_linear(f64::from(byte) / 255.0) as f32);
            Literal::Color([red, green, blue, f32::from(color.alpha) / 255.0])
        }
        _ => return None,
    })
}

impl Inbox {
    fn add(&mut self, packet: OscPacket) {
        let OscMessage { addr, args } = match packet {
            OscPacket::Message(message) => message,
            OscPacket::Bundle(bundle) => {
                return bundle
                    .content
                    .into_iter()
                    .for_each(|packet| self.add(packet));
            }
        };
        self.counts.received += 1;
        let value = if let [one] = &args[..] {
            literal(one)
        } else {
            args.iter()
                .map(literal)
                .collect::<Option<_>>()
                .map(Literal::Array)
        };
        let is_lost = value.is_none()
            || self.waiting.len() == MAX_WAITING && self.waiting.pop_front().is_some();
        self.counts.ignored += u64::from(is_lost);
        self.waiting.extend(value.map(|value| (addr, value)));
    }
}

impl Osc {
    /// `wake` is called, from another thread, after each packet.
    pub fn listen(address: SocketAddr, wake: impl Fn() + Send + 'static) -> Result<Self, String> {
        let failed = |error: std::io::Error| format!("cannot listen for OSC on {address}: {error}");
        let socket = UdpSocket::bind(address).map_err(failed)?;
        let counts = OscCounts {
            address: socket.local_addr().map_err(failed)?,
            received: 0,
            malformed: 0,
            ignored: 0,
        };
        let osc = Self(Arc::new(Mutex::new(Inbox {
            counts,
            waiting: VecDeque::new(),
        })));
        let (shared, mut packet) = (osc.clone(), vec![0; 1 << 16]);
        let receive = move || loop {
            // Windows reports errors about earlier packets here. They are not fatal.
            let Ok(length) = socket.recv(&mut packet) else {
                continue;
            };
            match std::panic::catch_unwind(|| rosc::decoder::decode_udp(&packet[..length])) {
                Ok(Ok(([], decoded))) => shared.inbox().add(decoded),
                _ => shared.inbox().counts.malformed += 1,
            }
            wake();
        };
        // Bundles nest, and the decoder recurses.
        std::thread::Builder::new()
            .name("osc".into())
            .stack_size(STACK_BYTES)
            .spawn(receive)
            .map_err(failed)?;
        super::say(&format!("listening for OSC on {}", counts.address));
        Ok(osc)
    }

    fn inbox(&self) -> MutexGuard<'_, Inbox> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn counts(&self) -> OscCounts {
        self.inbox().counts
    }
}

impl Session {
    /// Sets the user values that messages have asked for since the last call.
    pub(super) fn take_osc(&mut self) {
        let Some(osc) = self.osc.clone() else { return };
        let waiting = std::mem::take(&mut osc.inbox().waiting);
        for (address, literal) in waiting {
            let name = ["/User/", "/user/", "/User.", "/"]
                .iter()
                .find_map(|prefix| address.strip_prefix(prefix));
            let path = format!("User.{}", name.unwrap_or(&address));
            let values = self
                .running
                .as_ref()
                .map_or(&[][..], |running| &running.simulation.values().raw);
            let shape = values
                .iter()
                .find(|value| value.path == path)
                .and_then(|value| value.ty.shape());
            // Controllers send their switches as numbers.
            let literal = match (literal, shape) {
                (Literal::Number(number), Some((1, Scalar::Bool))) => Literal::Bool(number != 0.0),
                (Literal::Bool(flag), Some((1, Scalar::F32))) => Literal::Number(flag.into()),
                (literal, _) => literal,
            };
            if let Err(why) = self.set(&path, &literal) {
                let ignored = &mut osc.inbox().counts.ignored;
                self.events.extend((*ignored == 0).then(|| {
                    Event::Notice(format!(
                        "an OSC message was ignored: {why}. Later ones are only counted."
                    ))
                }));
                *ignored += 1;
            }
        }
    }
}
