//! The thread that builds each save beside the running version.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use super::builder::{Builder, Outcome, Trigger};
use super::draft::Draft;
use super::watcher::{FileEvent, SEES_CLOSES, Watcher};
use crate::compile::{Options, STACK_BYTES};
use crate::gpu::Gpu;
use crate::source::Vfs;

/// A save is complete after this long without a file event. The build runs meanwhile.
const DEBOUNCE: Duration = Duration::from_millis(if SEES_CLOSES { 4 } else { 40 });
/// A longer delay before accepting a build that fails or drops stored attributes, because a
/// half-written file causes both.
const ERROR_DELAY: Duration = Duration::from_millis(200);
/// On a busy disk, a file can be empty for this long before the system reports that its writer has
/// truncated it.
const EMPTY_FILE_DELAY: Duration = Duration::from_secs(5);
/// Contents are compared this often anyway, for file systems that report nothing.
const POLL: Duration = Duration::from_millis(500);

enum Message {
    File(FileEvent),
    Build(Options, Option<Draft>, Trigger),
    Device(Gpu),
    /// A file in memory, in place of any other at its path.
    Contents(std::path::PathBuf, Vec<u8>),
    Quit,
}

pub struct Background {
    messages: Sender<Message>,
    outcomes: Receiver<Outcome>,
    /// The number of requests that were sent and not yet answered.
    pending_options: usize,
    thread: Option<std::thread::JoinHandle<()>>,
}

impl Background {
    /// Starts with a first build. `wake` is called after each outcome.
    pub fn start(builder: Builder, wake: impl Fn() + Send + 'static) -> std::io::Result<Self> {
        let (messages, inbox) = channel();
        let (results, outcomes) = channel();
        let events = messages.clone();
        let watcher = builder
            .watches
            .then(|| Watcher::new(move |event| _ = events.send(Message::File(event))));
        let deliver = Box::new(move |outcome| {
            _ = results.send(outcome);
            wake();
        });
        let mut worker = Worker {
            builder,
            watcher,
            inbox,
            deliver,
        };
        let thread = std::thread::Builder::new()
            .name("builder".into())
            .stack_size(STACK_BYTES)
            .spawn(move || _ = worker.run())?;
        Ok(Self {
            messages,
            outcomes,
            pending_options: 0,
            thread: Some(thread),
        })
    }

    pub fn request(&mut self, options: Options, draft: Option<Draft>, trigger: Trigger) {
        self.pending_options += 1;
        _ = self.messages.send(Message::Build(options, draft, trigger));
    }

    pub fn replace_file(&self, path: &std::path::Path, contents: Vec<u8>) {
        _ = self.messages.send(Message::Contents(path.into(), contents));
    }

    /// Rebuilds on another device and waits. Also returns the outcomes that were still pending.
    pub fn move_to(&mut self, gpu: &Gpu) -> Option<(Outcome, Vec<Outcome>)> {
        self.pending_options += 1;
        self.messages.send(Message::Device(gpu.clone())).ok()?;
        let mut outcomes = Vec::new();
        while self.has_pending_options() {
            outcomes.push(self.next(true)?);
        }
        Some((outcomes.pop()?, outcomes))
    }

    /// The next outcome, if one is ready or `wait` is set.
    pub fn next(&mut self, wait: bool) -> Option<Outcome> {
        let outcome = if wait {
            self.outcomes.recv().ok()
        } else {
            self.outcomes.try_recv().ok()
        }?;
        self.pending_options -= usize::from(outcome.trigger != Trigger::Watcher);
        Some(outcome)
    }

    pub fn has_pending_options(&self) -> bool {
        self.pending_options > 0
    }
}

impl Drop for Background {
    /// Waits for the thread, because unloading a driver during a compile is unsafe.
    fn drop(&mut self) {
        _ = self.messages.send(Message::Quit);
        self.thread.take().map(std::thread::JoinHandle::join);
    }
}

struct Worker {
    builder: Builder,
    /// `None` if files are not followed.
    watcher: Option<Watcher>,
    inbox: Receiver<Message>,
    deliver: Box<dyn Fn(Outcome) + Send>,
}

impl Worker {
    /// Returns `None` when it is told to quit, as do the functions below.
    fn run(&mut self) -> Option<()> {
        let (outcome, vfs) = self.builder.attempt(Instant::now());
        follow(&mut self.watcher, &vfs);
        self.builder.accept(&outcome, vfs);
        (self.deliver)(outcome);
        loop {
            let was_reported = self.await_change(POLL)?;
            let saved_at = Instant::now();
            while self.watcher.as_ref().is_some_and(Watcher::is_being_written) {
                self.await_change(DEBOUNCE)?;
            }
            // After a report, a build from the cache is as quick as comparing the files.
            let must_build = was_reported
                || self.watcher.is_some() && {
                    follow(&mut self.watcher, &self.builder.vfs);
                    self.builder.vfs.is_stale()
                };
            if must_build {
                self.reload(saved_at, was_reported)?;
            }
        }
    }

    fn reload(&mut self, saved_at: Instant, was_reported: bool) -> Option<()> {
        for attempt in 1.. {
            let started = Instant::now();
            let (outcome, vfs) = self.builder.attempt(saved_at);
            let (options, draft, moves) = (
                self.builder.options.clone(),
                self.builder.draft.clone(),
                self.builder.moves,
            );
            follow(&mut self.watcher, &vfs);
            let loses_something = outcome
                .build
                .as_ref()
                .is_none_or(|build| !options.stored.is_subset(&build.stored()));
            let grace = if vfs.has_empty_file() && !was_reported {
                EMPTY_FILE_DELAY
            } else {
                ERROR_DELAY
            };
            let mut silence = if loses_something {
                grace
            } else {
                DEBOUNCE.saturating_sub(started.elapsed())
            };
            while self.await_change(silence)?
                || self.watcher.as_ref().is_some_and(Watcher::is_being_written)
            {
                silence = DEBOUNCE;
            }
            // A save that lost the device must not be tried on the next one.
            let suits_device = moves == self.builder.moves || outcome.build.is_none();
            let has_endless_writer = self
                .watcher
                .as_ref()
                .is_some_and(Watcher::has_endless_writer);
            let is_current = (!vfs.is_stale() || attempt > 2 && has_endless_writer)
                && vfs.has_same_memory(&self.builder.storage);
            if is_current
                && options == self.builder.options
                && draft == self.builder.draft
                && suits_device
            {
                let is_news = !vfs.same_contents(&self.builder.vfs);
                self.builder.accept(&outcome, vfs);
                if is_news {
                    (self.deliver)(outcome);
                }
                break;
            }
        }
        Some(())
    }

    /// Returns whether a relevant file changed within `time`. Option changes are handled meanwhile.
    fn await_change(&mut self, time: Duration) -> Option<bool> {
        let deadline = Instant::now() + time;
        loop {
            match self
                .inbox
                .recv_timeout(deadline.saturating_duration_since(Instant::now()))
            {
                Ok(Message::File(event))
                    if self
                        .watcher
                        .as_mut()
                        .is_some_and(|watcher| watcher.note(&event)) =>
                {
                    return Some(true);
                }
                Ok(Message::Contents(path, contents)) => {
                    self.builder.storage =
                        self.builder.storage.refreshed().with_file(&path, contents);
                    return Some(true);
                }
                Ok(Message::File(_)) => {}
                Ok(Message::Build(options, draft, trigger)) => {
                    let outcome = self.builder.apply(options, draft, trigger);
                    if trigger != Trigger::Options {
                        follow(&mut self.watcher, &self.builder.vfs);
                    }
                    (self.deliver)(outcome);
                }
                Ok(Message::Device(gpu)) => {
                    let outcome = self.builder.move_to(&gpu);
                    (self.deliver)(outcome);
                }
                Err(RecvTimeoutError::Timeout) => return Some(false),
                Ok(Message::Quit) | Err(RecvTimeoutError::Disconnected) => return None,
            }
        }
    }
}

fn follow(watcher: &mut Option<Watcher>, vfs: &Vfs) {
    watcher.iter_mut().for_each(|watcher| watcher.follow(vfs));
}
