//! What writers and readers share.

use super::file::{check_header, create, draft_header};
use super::format::*;
use super::linux::{wake_readers, Mapping};
use super::peers::{OldFeed, Sighting};
use super::pulse::OpenPulse;
use super::records::{Code, Error, Result};
use super::retired::sweep;
use super::system::{failed, open_file, Rights};
use super::upgrade::Upgrade;
use super::waiting::Waiting;
use super::{Bus, Options, Spec};
use std::cell::Cell;
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::thread;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Writer,
    Consumer,
    Reader,
    Observer,
}

/// Which ring to open, and as what.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub spec: &'static Spec,
    pub bus: &'static Bus,
    pub role: Role,
    pub options: &'a Options,
    pub path: &'a Path,
}

impl Request<'_> {
    /// Repeats an attempt that gives nothing, or that finds no ring within the time-out. It is told if it has waited.
    pub(super) fn keep_trying<R>(
        self,
        attempt: impl Fn(bool) -> Result<Option<R>>,
    ) -> Result<R> {
        let mut has_waited = false;
        let mut waiting = Waiting::new(self.options.timeout);
        // Those who clear a dead producer's claim, or replace the ring, hold other writers' locks for a moment.
        let may_pass =
            self.role == Role::Writer && (self.options.replace || self.bus.many_producers);
        loop {
            let error = match attempt(has_waited).transpose() {
                Some(Err(error)) => error,
                Some(result) => return result,
                None => continue,
            };
            let is_busy = error.code == Code::RingBusy && may_pass;
            if is_busy {
                waiting.timeout = waiting.timeout.max(Duration::from_millis(250));
            }
            if !(is_busy || error.code == Code::RingNotFound) || waiting.allowance().is_none() {
                return Err(self.advised(error));
            }
            has_waited = true;
            thread::sleep(Duration::from_millis(1));
        }
    }

    /// Adds what a reader that was turned away can do instead.
    fn advised(self, mut error: Error) -> Error {
        let purpose = match error.code {
            _ if matches!(self.role, Role::Writer | Role::Observer) => return error,
            Code::RingBusy if self.options.consumer.is_none() => {
                "read beside it, list the topic's consumers, or"
            }
            Code::PermissionDenied if File::open(self.path).is_ok() => "only read,",
            _ => return error,
        };
        error.message +=
            &format!("; to {purpose} set `observe`, though an observer can lose records");
        error
    }
}

/// One end of a ring. Writers and readers dereference to it.
pub struct End {
    pub(super) position: u64,
    /// For a reader: where the records start that it was lent last, and may still be handling.
    pub(super) handled: u64,
    // Positions from `window_start` to `limit` lie in one piece at `window`, and need no look at a shared cursor.
    pub(super) limit: Cell<u64>,
    pub(super) window_start: u64,
    pub(super) window: *mut u8,
    pub(super) header: Words,
    pub(super) pulse: OpenPulse,
    pub(super) capacity: u64,
    /// Bytes in one cursor unit of the ring, whose slots may be of another schema.
    pub(super) unit: u64,
    pub(super) data: *mut u8,
    pub(super) spec: &'static Spec,
    pub(super) bus: &'static Bus,
    pub(super) role: Role,
    pub(super) options: Options,
    pub(super) upgrade: Option<Upgrade>,
    /// Of the ring's consumers.
    pub(super) names: Vec<String>,
    pub(super) seat_count: usize,
    pub(super) generation: u64,
    /// No ring before this generation is left.
    pub(super) oldest_generation: Cell<u64>,
    pub(super) rights: Rights,
    /// Of this end's entry, or of its seat.
    pub(super) index: Cell<usize>,
    /// For one of many producers: how much this batch has claimed and not given up.
    pub(super) batched: Cell<u64>,
    pub(super) next_recovery: Cell<Instant>,
    pub(super) peer: Cell<Option<Sighting>>,
    pub(super) has_shut_down: Cell<bool>,
    pub(super) old_feed: Cell<Option<OldFeed>>,
    /// A consumer that has come before the ring which will list it. Until then it is an observer with nothing to read.
    pub(super) is_early: bool,
    has_joined: bool,
}

// SAFETY: its pointers lead only into memory that it owns.
unsafe impl Send for End {}

// A panic in a fill publishes nothing, and leaves the cells as they were.
impl std::panic::RefUnwindSafe for End {}

impl End {
    /// Maps and checks the ring in this file.
    pub(super) fn attach(request: Request<'_>, path: &Path) -> Result<Self> {
        let Request {
            spec,
            bus,
            role,
            options,
            ..
        } = request;
        let (writable, writes) = (role != Role::Observer, role == Role::Writer);
        let may_create = path == request.path && (writes || options.create);
        let rights = Rights::of(options.mode.unwrap_or(0o600));
        let create = || create(spec, path, &draft_header(spec, bus, options, None)?, rights);
        let (file, about) = open_file(spec, path, writable, may_create.then_some(create))?;
        let (header, upgrade) = check_header(
            spec,
            Some(bus).filter(|_| !writes),
            path,
            &file,
            about.len(),
        )?;
        let lockable = (writes || role == Role::Consumer).then_some(&file);
        let mapping = Mapping::new(
            &file,
            header.file_size() as usize,
            writable,
            !options.no_prefault,
        );
        let mapping = mapping.map_err(failed(spec, "map", path))?;
        let data = mapping
            .header
            .0
            .wrapping_add(header.get(DATA_AT_FIELD) as usize);
        Ok(Self {
            position: 0,
            handled: 0,
            limit: Cell::new(0),
            window_start: 0,
            window: data,
            header: mapping.header,
            pulse: OpenPulse::new(mapping, request.path, &about, lockable),
            capacity: header.get(spec.capacity_field()),
            unit: header.get(SLOT_SIZE_FIELD).max(1),
            data,
            spec,
            bus,
            role,
            options: options.clone(),
            upgrade,
            names: header.names(),
            seat_count: header.get(SEAT_COUNT_FIELD) as usize,
            generation: header.get(GENERATION_FIELD),
            oldest_generation: Cell::new(0),
            rights: Rights {
                mode: about.mode() & 0o777,
                owner: Some((about.uid(), about.gid())),
            },
            index: Cell::new(0),
            batched: Cell::new(0),
            next_recovery: Cell::new(Instant::now()),
            peer: Cell::new(None),
            has_shut_down: Cell::new(false),
            old_feed: Cell::new(None),
            is_early: false,
            has_joined: false,
        })
    }

    pub(super) fn take_lock(&self, at: u64, holder: &str) -> Result<()> {
        let locked = self.pulse.lock_role(at);
        locked.map_err(|cause| self.pulse.refusal(self.spec, holder, cause))
    }

    /// Tells the other side that this one is here.
    pub(super) fn join(&mut self) -> Result<()> {
        let Some(field) = self.heartbeat_field() else {
            return Ok(());
        };
        self.pulse.heartbeat.get_or_init(|| field);
        self.pulse
            .minds_removal
            .store(self.role == Role::Writer, Relaxed);
        if !self.options.manual_heartbeat {
            let started = self.pulse.start_thread();
            started.map_err(failed(self.spec, "start a heartbeat for", &self.pulse.path))?;
        }
        self.heartbeat();
        self.announce(true);
        self.has_joined = true;
        if self.generation > 0 {
            sweep(&self.pulse.path);
        }
        Ok(())
    }

    /// Where the next record starts. Like `capacity` and `lag`, it counts slots for flat records, else bytes.
    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn capacity(&self) -> u64 {
        self.capacity
    }

    /// Tells readers that nothing more will come, and refuses further writes. Either side may call it.
    pub fn shutdown(&self) -> Result<()> {
        self.own()?;
        match self.role {
            Role::Observer => {
                return Err(error!(
                    self.spec,
                    InvalidArgument, "an observer cannot shut the ring down"
                ))
            }
            Role::Writer => {
                self.flush();
                self.limit.set(0);
                self.has_shut_down.set(true);
            }
            Role::Consumer | Role::Reader => self.old_feed.set(None),
        }
        self.header.u32(SHUTDOWN_FIELD).store(1, SeqCst);
        wake_readers(self.header.u32(WAITER_FIELD));
        Ok(())
    }

    /// For a reader that found the feed ended with nothing to read, it is false until the next writer shuts down.
    #[inline]
    pub fn is_shutdown(&self) -> bool {
        !self.is_early && !self.awaits_next_feed() && self.is_flagged()
    }

    #[inline]
    pub(super) fn is_flagged(&self) -> bool {
        self.header.u32(SHUTDOWN_FIELD).load(Acquire) != 0
    }

    #[inline]
    pub(super) fn is_orphaned(&self) -> bool {
        self.pulse.is_orphaned()
    }

    pub(super) fn reset(&self) -> Error {
        error!(
            self.spec,
            RingReset,
            "{} is now another ring",
            self.pulse.path.display()
        )
    }

    pub(super) fn wait_until(
        &self,
        timeout: Duration,
        failure: &str,
        is_done: impl Fn() -> Result<bool>,
    ) -> Result<()> {
        let mut waiting = Waiting::new(timeout);
        while !is_done()? {
            if !self.back_off(&mut waiting, false) {
                return Err(error!(self.spec, Timeout, "{failure} within {timeout:?}"));
            }
        }
        Ok(())
    }

    pub(super) fn beat_unless_threaded(&self) {
        if !self.pulse.has_thread() {
            self.heartbeat();
        }
    }

    /// Gives false once the time is up.
    pub(super) fn back_off(&self, waiting: &mut Waiting, spin: bool) -> bool {
        let allowance = waiting.allowance();
        if allowance > Some(Duration::ZERO) {
            self.beat_unless_threaded();
            if !spin {
                waiting.nap();
            }
        }
        allowance.is_some()
    }

    pub(super) fn bad_cursor(&self, cursor: &str, value: u64) -> Error {
        let (position, capacity) = (self.position, self.capacity);
        error!(
            self.spec,
            CorruptRing,
            "`{cursor}` cannot be {value} at position {position} of a ring of {capacity}"
        )
    }

    pub(super) fn frontier_name(&self) -> &'static str {
        [PUBLISHED_FIELD, CLAIMED_FIELD][usize::from(self.seat_count > 0)].0
    }

    pub(super) fn checked_frontier(&self, floor: u64) -> Result<u64> {
        match self.frontier(floor) {
            position if self.spec.is_position(position) => Ok(position),
            position => Err(self.bad_cursor(self.frontier_name(), position)),
        }
    }

    /// The hot paths pass their topic's constant, so that every test of it folds away.
    #[inline]
    pub(super) fn at_position(&self, spec: &Spec) -> *mut u8 {
        self.window
            .wrapping_add(((self.position - self.window_start) * spec.unit()) as usize)
    }

    #[inline]
    pub(super) fn wake_sleepers(&self) {
        if self.header.u32(WAITER_FIELD).load(Relaxed) != 0 {
            wake_readers(self.header.u32(WAITER_FIELD));
        }
    }

    /// For the only producer.
    #[inline]
    pub(super) fn publish_position(&self) {
        self.header
            .u64(PUBLISHED_FIELD)
            .store(self.position, Release);
        self.wake_sleepers();
    }

    pub(super) fn flush(&self) {
        if self.own().is_err() {
            return;
        }
        if self.seat_count > 0 {
            self.settle();
        } else {
            self.publish_position();
        }
    }
}

impl Drop for End {
    fn drop(&mut self) {
        // A child that has not used the end has no say in it, unless it is a daemon.
        if self.has_joined && self.pulse.is_inherited() && self.pulse.is_in_daemon() {
            let _ = self.own();
        }
        if self.has_joined && !self.pulse.is_inherited() {
            if self.role == Role::Writer {
                self.flush();
            }
            // A reader that is dropped may have failed on its last record.
            self.release_to(self.handled);
            self.announce(false);
            if self.role == Role::Consumer && self.is_being_replaced() {
                self.pulse.unlock();
                sweep(&self.pulse.path);
            }
        }
    }
}
