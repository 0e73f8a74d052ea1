//! What writers and readers share.

use super::file::{check_header, create, failed, locate, new_capacity, take_lock};
use super::format::Header;
use super::linux::{self, wake_readers, Mapping};
use super::pulse::{unix_milliseconds, Pulse};
use super::records::{Code, Error, Result};
use super::waiting::Waiting;
use super::{Options, Spec};
use std::fs::{File, OpenOptions};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Writer,
    Consumer,
    Reader,
    Observer,
}

/// One end of a ring. Writers and readers dereference to it.
pub struct End {
    pub(super) position: u64,
    // Positions from `window_start` to `limit` lie in one piece at `window`, and need no look at a shared cursor.
    pub(super) limit: u64,
    pub(super) window_start: u64,
    pub(super) window: *mut u8,
    pub(super) header: Header,
    pub(super) capacity: u64,
    pub(super) data: *mut u8,
    pub(super) spec: &'static Spec,
    pub(super) role: Role,
    pub(super) options: Options,
    pub(super) path: PathBuf,
    pub(super) file_id: (u64, u64),
    joined: bool,
    pub(super) pulse: Option<Pulse>,
    mapping: Arc<Mapping>,
    lock: Option<File>,
}

// SAFETY: its pointers lead only into memory that it owns.
unsafe impl Send for End {}

impl End {
    pub(super) fn open(spec: &'static Spec, role: Role, options: &Options) -> Result<Self> {
        let path = locate(spec, options)?;
        let mut waiting = Waiting::new(options.timeout);
        loop {
            match Self::attach(spec, role, options, &path) {
                Err(error) if error.code == Code::RingNotFound && waiting.allowance().is_some() => {
                    thread::sleep(Duration::from_millis(1))
                }
                result => return result,
            }
        }
    }

    fn attach(spec: &'static Spec, role: Role, options: &Options, path: &Path) -> Result<Self> {
        let writable = role != Role::Observer;
        let open = || OpenOptions::new().read(true).write(writable).custom_flags(linux::O_NONBLOCK).open(path);
        let file = match open() {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && role == Role::Writer => {
                let mode = options.mode.unwrap_or(0o600);
                create(spec, path, new_capacity(spec, options)?, mode).map_err(failed(spec, "create", path))?;
                open()
            }
            result => result,
        };
        let file = file.map_err(failed(spec, "open", path))?;
        let about = file.metadata().map_err(failed(spec, "examine", path))?;
        if !about.is_file() {
            return Err(error!(spec, InvalidArgument, "{} is not a file", path.display()));
        }
        let capacity = check_header(spec, path, &file, about.len())?;
        let lock = match role {
            Role::Writer | Role::Consumer => Some(take_lock(spec, path, &file, role == Role::Writer)?),
            Role::Reader | Role::Observer => None,
        };
        let size = (spec.data_at() + capacity * spec.unit()) as usize;
        let mapping = Mapping::new(&file, size, writable, !options.no_prefault).map_err(failed(spec, "map", path))?;
        let data = mapping.header.0.wrapping_add(spec.data_at() as usize);
        Ok(Self {
            position: 0,
            limit: 0,
            window_start: 0,
            window: data,
            header: mapping.header,
            capacity,
            data,
            spec,
            role,
            options: options.clone(),
            path: path.into(),
            file_id: (about.dev(), about.ino()),
            joined: false,
            pulse: None,
            mapping: Arc::new(mapping),
            lock,
        })
    }

    /// Tells the other side that this one is here.
    pub(super) fn join(&mut self) -> Result<()> {
        if self.role == Role::Observer {
            return Ok(());
        }
        let writes = self.role == Role::Writer;
        if !self.options.manual_heartbeat {
            let pulse = Pulse::start(self.mapping.clone(), writes);
            self.pulse = Some(pulse.map_err(failed(self.spec, "start a heartbeat for", &self.path))?);
        }
        self.heartbeat();
        self.header.status(writes).store(1, Release);
        self.joined = true;
        Ok(())
    }

    /// Where the next record starts. Like `capacity` and `lag`, it counts slots for flat records, else bytes.
    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn capacity(&self) -> u64 {
        self.capacity
    }

    /// How far the consumer is behind this writer, or this reader behind the writer.
    pub fn lag(&self) -> u64 {
        match self.role {
            Role::Writer if self.spec.overwrites() => 0,
            Role::Writer => self.position.saturating_sub(self.header.consumed().load(Acquire)),
            _ => self.header.published().load(Acquire).saturating_sub(self.position),
        }
    }

    /// Renews this side's heartbeat. With `manual_heartbeat`, call it about every 100 ms; waits do so themselves.
    pub fn heartbeat(&self) {
        if self.role != Role::Observer {
            self.header.heartbeat(self.role == Role::Writer).store(unix_milliseconds(), Release);
        }
    }

    /// Whether the other side is open, with a heartbeat younger than `peer_timeout`.
    pub fn is_peer_alive(&self) -> bool {
        let producer = self.role != Role::Writer;
        let timeout = self.options.peer_timeout.map_or(5000, |timeout| timeout.as_millis() as i128);
        self.header.status(producer).load(Acquire) == 1
            && i128::from(unix_milliseconds()) - i128::from(self.header.heartbeat(producer).load(Acquire)) <= timeout
    }

    pub fn wait_for_peer(&self, timeout: Duration) -> Result<()> {
        self.wait_until(timeout, "no peer came", || self.is_peer_alive())
    }

    /// Tells readers that nothing more will come. Either side may call it.
    pub fn shutdown(&self) -> Result<()> {
        match self.role {
            Role::Observer => return Err(error!(self.spec, InvalidArgument, "an observer cannot shut the ring down")),
            Role::Writer => self.flush(),
            Role::Consumer | Role::Reader => {}
        }
        self.header.shutdown().store(1, Release);
        wake_readers(self.header.waiter());
        Ok(())
    }

    pub fn is_shutdown(&self) -> bool {
        self.header.shutdown().load(Acquire) != 0
    }

    pub(super) fn wait_until(&self, timeout: Duration, failure: &str, is_done: impl Fn() -> bool) -> Result<()> {
        let mut waiting = Waiting::new(timeout);
        while !is_done() {
            if !self.back_off(&mut waiting, false) {
                return Err(error!(self.spec, Timeout, "{failure} within {timeout:?}"));
            }
        }
        Ok(())
    }

    /// Gives false once the time is up.
    pub(super) fn back_off(&self, waiting: &mut Waiting, spin: bool) -> bool {
        let allowance = waiting.allowance();
        if allowance > Some(Duration::ZERO) {
            if self.pulse.is_none() {
                self.heartbeat();
            }
            if !spin {
                waiting.nap();
            }
        }
        allowance.is_some()
    }

    pub(super) fn bad_cursor(&self, cursor: &str, value: u64) -> Error {
        let (position, capacity) = (self.position, self.capacity);
        error!(self.spec, CorruptRing, "`{cursor}` cannot be {value} at position {position} of a ring of {capacity}")
    }

    pub(super) fn load_position(&self, name: &str, cursor: &AtomicU64) -> Result<u64> {
        match cursor.load(Acquire) {
            position if self.spec.is_position(position) => Ok(position),
            position => Err(self.bad_cursor(name, position)),
        }
    }

    /// The hot paths pass their topic's constant, so that every test of it folds away.
    #[inline]
    pub(super) fn at_position(&self, spec: &Spec) -> *mut u8 {
        self.window.wrapping_add(((self.position - self.window_start) * spec.unit()) as usize)
    }

    #[inline]
    pub(super) fn flush(&self) {
        let header = self.header;
        header.published().store(self.position, Release);
        if header.waiter().load(Relaxed) != 0 {
            wake_readers(header.waiter());
        }
    }

    pub(super) fn release(&self) {
        // An idle consumer must not keep taking the cache line from the writer.
        if self.role == Role::Consumer && self.header.consumed().load(Acquire) != self.position {
            self.header.consumed().store(self.position, Release);
        }
    }
}

impl Drop for End {
    fn drop(&mut self) {
        if let Some(pulse) = self.pulse.take() {
            pulse.stop();
        }
        // The readers of an overwriting ring share one status.
        match self.role {
            Role::Writer if self.joined => self.flush(),
            Role::Consumer if self.joined => self.release(),
            _ => return,
        }
        self.header.status(self.role == Role::Writer).store(0, Release);
    }
}
