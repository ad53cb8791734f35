//! Takes user values from Open Sound Control messages.

mod packet;

use std::collections::VecDeque;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use rosc::address::{Matcher, OscAddress};

use self::packet::Message;
use super::{Event, Session};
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
    /// In the order in which they are due.
    waiting: VecDeque<Message>,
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

const PREFIXES: [&str; 4] = ["/User/", "/user/", "/User.", "/"];

/// The user values that an address names. Only a pattern, such as `/User/*`, can name several.
fn paths_of<'a>(address: &str, paths: impl Iterator<Item = &'a str>) -> Vec<String> {
    let matcher = address
        .contains(['*', '?', '[', '{'])
        .then(|| Matcher::new(address).ok())
        .flatten();
    let matches = |path: &&str| {
        let addresses = path
            .strip_prefix("User.")
            .into_iter()
            .flat_map(|name| PREFIXES.map(|prefix| format!("{prefix}{name}")));
        let mut addresses = addresses.filter_map(|address| OscAddress::new(address).ok());
        matcher
            .as_ref()
            .is_some_and(|matcher| addresses.any(|address| matcher.match_address(&address)))
    };
    let mut found: Vec<String> = paths.filter(matches).map(String::from).collect();
    let name = PREFIXES
        .iter()
        .find_map(|prefix| address.strip_prefix(prefix));
    found.extend(
        found
            .is_empty()
            .then(|| format!("User.{}", name.unwrap_or(address))),
    );
    found
}

impl Inbox {
    fn add(&mut self, message: Message) {
        self.counts.received += 1;
        if self.waiting.len() == MAX_WAITING {
            // A sender whose clock is far ahead must not crowd out the others.
            let has_future = self.until_next().is_some();
            _ = if has_future {
                self.waiting.pop_back()
            } else {
                self.waiting.pop_front()
            };
            self.counts.ignored += 1;
        }
        let place = self
            .waiting
            .partition_point(|earlier| earlier.due <= message.due);
        self.waiting.insert(place, message);
    }

    /// The time until the next message that is not yet due.
    fn until_next(&self) -> Option<Duration> {
        let now = SystemTime::now();
        self.waiting
            .get(self.waiting.partition_point(|message| message.due <= now))?
            .due
            .duration_since(now)
            .ok()
    }

    fn take_due(&mut self) -> Vec<Message> {
        let now = SystemTime::now();
        self.waiting
            .drain(..self.waiting.partition_point(|message| message.due <= now))
            .collect()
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
            _ = socket.set_read_timeout(shared.inbox().until_next());
            // An error is that timeout, or on Windows a report about an earlier packet.
            match socket
                .recv(&mut packet)
                .map(|length| packet::decode(&mut packet[..length]))
            {
                Ok(Some(messages)) => messages
                    .into_iter()
                    .for_each(|message| shared.inbox().add(message)),
                Ok(None) => shared.inbox().counts.malformed += 1,
                Err(_) => {}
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
    /// Sets the user values of the messages that are due.
    pub(super) fn take_osc(&mut self) {
        let Some(osc) = self.osc.clone() else { return };
        let due = osc.inbox().take_due();
        for Message { address, value, .. } in due {
            let values = self
                .running
                .iter()
                .flat_map(|running| running.simulation.values());
            let paths = paths_of(&address, values.map(|value| value.path.as_str()));
            let set = |path: &String| {
                self.set_from_osc(
                    path,
                    value
                        .clone()
                        .ok_or("its arguments are not numbers, bools or a colour")?,
                )
            };
            // A pattern may also match values of other types.
            let results: Vec<_> = paths.iter().map(set).collect();
            if let Some(Err(why)) = results.into_iter().reduce(Result::or) {
                let ignored = &mut osc.inbox().counts.ignored;
                let notice =
                    format!("an OSC message was ignored: {why}. Later ones are only counted.");
                self.events
                    .extend((*ignored == 0).then_some(Event::Notice(notice)));
                *ignored += 1;
            }
        }
    }

    fn set_from_osc(&mut self, path: &str, literal: Literal) -> Result<(), String> {
        let values = self.require_running()?.simulation.values();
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
        self.set(path, &literal)
    }
}
