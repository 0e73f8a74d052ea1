//! An end's lock and its thread, and what a fork does to them.
//!
//! A child gets a copy of each end, but neither the lock nor the thread: the parent may go on, or die and be replaced.
//! The child takes an end over with its first call on it. A daemon may make no call for a long time, so a thread looks
//! on for a second after the fork, and takes the lock if the child starts a session and the parent exits.

use super::format::*;
use super::linux::{self, Lock, Mapping};
use super::records::{Code, Error};
use super::system::failed;
use std::cell::Cell;
use std::ffi::c_void;
use std::fmt::Display;
use std::fs::{self, File, Metadata};
use std::mem::ManuallyDrop;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::parent_id;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, Once, OnceLock, PoisonError};
use std::time::{Duration, Instant, UNIX_EPOCH};
use std::{io, process, ptr};

/// Another file has the name.
const ORPHANED: u32 = 1;
/// This process got the end through a fork, and has yet to take it over.
const INHERITED: u32 = 2;
/// No file had the name at the last look. Only a ring's writer is told.
const REMOVED: u32 = 4;
const NO_LOCK: u64 = u64::MAX;

pub(super) fn unix_milliseconds() -> i64 {
    UNIX_EPOCH
        .elapsed()
        .map_or(0, |time| time.as_millis() as i64)
}

/// It has no mutex, since a child would find one held by a thread that it does not have.
pub(super) struct Pulse {
    alerts: AtomicU32,
    pub mapping: Mapping,
    pub path: PathBuf,
    pub lock: Option<Lock>,
    /// The byte that this end's role locks.
    lock_at: AtomicU64,
    pub seat: AtomicPtr<u8>,
    pub heartbeat: OnceLock<Field>,
    pub minds_removal: AtomicBool,
    file_id: (u64, u64),
    started: Instant,
    next_look_ms: AtomicU64,
    wants_thread: AtomicBool,
    /// A `pthread_t`, or 0.
    thread: AtomicUsize,
    stop: AtomicU32,
    /// For a child: its parent, the session in which the end was last used, and how long it still waits.
    parent: AtomicU32,
    session: AtomicI32,
    naps_left: AtomicU32,
}

impl Pulse {
    #[inline]
    pub(super) fn has_alerts(&self) -> bool {
        self.alerts.load(Relaxed) != 0
    }

    #[inline]
    pub(super) fn is_orphaned(&self) -> bool {
        self.alerts.load(Relaxed) & ORPHANED != 0
    }

    #[inline]
    pub(super) fn is_inherited(&self) -> bool {
        self.alerts.load(Relaxed) & INHERITED != 0
    }

    /// For an inherited end.
    pub(super) fn is_in_daemon(&self) -> bool {
        linux::session() != self.session.load(Relaxed)
    }

    /// Whether another file has the name. While the name is free, the ring or table may still be in use.
    pub(super) fn has_lost_name(&self) -> bool {
        matches!(fs::metadata(&self.path), Ok(file) if (file.dev(), file.ino()) != self.file_id)
    }

    fn is_unnamed(&self) -> bool {
        matches!(self.path.try_exists(), Ok(false))
    }

    /// Whether the ring was removed, and is not in use all the same.
    pub(super) fn is_deserted(&self, is_in_use: impl FnOnce() -> bool) -> bool {
        if self.alerts.load(Relaxed) & REMOVED == 0 {
            return false;
        }
        let is_deserted = self.is_unnamed() && !is_in_use();
        if !is_deserted {
            self.alerts.fetch_and(!REMOVED, Relaxed);
        }
        is_deserted
    }

    pub(super) fn now_ms(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }

    pub(super) fn beat(&self) {
        if let Some(&field) = self.heartbeat.get() {
            self.mapping
                .header
                .i64(field)
                .store(unix_milliseconds(), Release);
        }
        let now = self.now_ms();
        if now >= self.next_look_ms.load(Relaxed) {
            self.next_look_ms.store(now + 400, Relaxed);
            if self.has_lost_name() {
                self.alerts.fetch_or(ORPHANED, Release);
            } else if self.minds_removal.load(Relaxed) && self.is_unnamed() {
                self.alerts.fetch_or(REMOVED, Release);
            }
        }
    }

    /// Takes the lock of this end's role.
    pub(super) fn lock_role(&self, at: u64) -> io::Result<()> {
        if let Some(lock) = self.lock.as_ref().filter(|_| at != NO_LOCK) {
            lock.set(at, true)?;
            self.lock_at.store(at, Relaxed);
        }
        Ok(())
    }

    pub(super) fn unlock(&self) {
        self.lock.iter().for_each(Lock::clear);
    }

    /// For a lock that could not be taken.
    pub(super) fn refusal(
        &self,
        subject: &impl Display,
        holder: &str,
        cause: io::Error,
    ) -> Error {
        if cause.kind() != io::ErrorKind::WouldBlock {
            return failed(subject, "lock", &self.path)(cause);
        }
        let advice = match self.is_inherited() {
            true => "; after a fork, the parent must close the end or exit",
            false => "",
        };
        let place = self.path.display();
        error!(subject, RingBusy, "{place} already has {holder}{advice}")
    }

    /// A moment of the second for which a child waits for its parent to go. It gives false once that is over.
    fn await_parent(&self) -> bool {
        let Some(left) = self.naps_left.load(Relaxed).checked_sub(1) else {
            return false;
        };
        self.naps_left.store(left, Relaxed);
        linux::sleep_on(&self.stop, 0, Duration::from_millis(2));
        true
    }

    fn succeed_parent(&self) -> bool {
        let is_due = || self.is_in_daemon() && parent_id() != self.parent.load(Relaxed);
        while !(is_due() && self.lock_role(self.lock_at.load(Relaxed)).is_ok()) {
            if self.stop.load(Acquire) != 0 || !self.await_parent() {
                return false;
            }
        }
        let seat = Words(self.seat.load(Relaxed));
        if seat.0.is_null() {
            return true;
        }
        // Others can clear the parent's open claim only while its lock is free.
        if seat.u64(SEAT_FROM_FIELD).load(Acquire) < seat.u64(SEAT_TO_FIELD).load(Acquire) {
            self.unlock();
            return false;
        }
        seat.u32(SEAT_PID_FIELD).store(process::id(), Release);
        true
    }

    /// A thread keeps the clock off the hot path, and keeps a side alive while it waits for something else.
    pub(super) fn start_thread(&self) -> io::Result<()> {
        unsafe extern "C" fn keep_beating(pulse: *mut c_void) -> *mut c_void {
            // SAFETY: an `OpenPulse` joins the thread before it lets go.
            let pulse = unsafe { &*pulse.cast::<Pulse>() };
            let is_ours = !pulse.is_inherited() || pulse.succeed_parent();
            while is_ours && pulse.stop.load(Acquire) == 0 {
                pulse.beat();
                linux::sleep_on(&pulse.stop, 0, Duration::from_millis(100));
            }
            ptr::null_mut()
        }

        self.wants_thread.store(true, Relaxed);
        // SAFETY: as above.
        let thread =
            unsafe { linux::start_thread(keep_beating, ptr::from_ref(self).cast_mut().cast()) };
        thread.map(|thread| self.thread.store(thread, Relaxed))
    }

    pub(super) fn has_thread(&self) -> bool {
        self.thread.load(Relaxed) != 0
    }

    fn stop_thread(&self) {
        let thread = self.thread.swap(0, Relaxed);
        if thread != 0 {
            self.stop.store(1, Release);
            linux::wake_all(&self.stop);
            // SAFETY: it was started in this process, and nothing else joins it.
            unsafe { linux::join_thread(thread) };
            self.stop.store(0, Relaxed);
        }
    }

    /// The first step in taking an end over.
    pub(super) fn regain_lock(&self, may_wait: bool) -> io::Result<()> {
        self.stop_thread();
        loop {
            match self.lock_role(self.lock_at.load(Relaxed)) {
                Err(cause)
                    if cause.kind() == io::ErrorKind::WouldBlock
                        && may_wait
                        && self.await_parent() => {}
                result => return result,
            }
        }
    }

    /// The last step.
    pub(super) fn resume(&self) -> io::Result<()> {
        self.alerts.fetch_and(!INHERITED, Relaxed);
        self.next_look_ms.store(0, Relaxed);
        self.beat();
        match self.wants_thread.load(Relaxed) {
            true => self.start_thread(),
            false => Ok(()),
        }
    }

    fn inherit(&self) {
        self.alerts.fetch_or(INHERITED, Relaxed);
        self.stop.store(0, Relaxed);
        self.thread.store(0, Relaxed);
        self.parent.store(FORKER.load(Relaxed), Relaxed);
        self.naps_left.store(500, Relaxed);
        // A lock lasts while any copy of its descriptor does. The child needs another now, before it gives up its rights.
        self.lock.iter().for_each(Lock::renew);
        if self.wants_thread.load(Relaxed)
            && (self.heartbeat.get().is_some() || self.lock.is_some())
        {
            let _ = self.start_thread();
        }
    }
}

type Pulses = MutexGuard<'static, Vec<Arc<Pulse>>>;

pub(super) fn open_pulses() -> Pulses {
    static OPEN: Mutex<Vec<Arc<Pulse>>> = Mutex::new(Vec::new());
    OPEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A child cannot ask for its parent, which may be gone already.
static FORKER: AtomicU32 = AtomicU32::new(0);

thread_local! {
    static HELD_OVER_FORK: Cell<Option<ManuallyDrop<Pulses>>> = const { Cell::new(None) };
}

extern "C" fn before_fork() {
    let pulses = open_pulses();
    FORKER.store(process::id(), Relaxed);
    for pulse in pulses.iter() {
        if !pulse.is_inherited() {
            pulse.session.store(linux::session(), Relaxed);
        }
    }
    HELD_OVER_FORK.set(Some(ManuallyDrop::new(pulses)));
}

extern "C" fn in_parent() {
    drop(HELD_OVER_FORK.take().map(ManuallyDrop::into_inner));
}

extern "C" fn in_child() {
    if let Some(pulses) = HELD_OVER_FORK.take().map(ManuallyDrop::into_inner) {
        pulses.iter().for_each(|pulse| pulse.inherit());
    }
}

/// Dropping it stops the thread, and gives the lock and the mapping up.
pub(super) struct OpenPulse(Arc<Pulse>);

impl OpenPulse {
    /// If the end is to take locks, `lockable` is its file.
    pub(super) fn new(
        mapping: Mapping,
        path: &Path,
        about: &Metadata,
        lockable: Option<&File>,
    ) -> Self {
        static WATCH: Once = Once::new();
        WATCH.call_once(|| linux::watch_forks(before_fork, in_parent, in_child));
        let mut pulses = open_pulses();
        let pulse = Arc::new(Pulse {
            alerts: 0.into(),
            mapping,
            path: path.into(),
            lock: lockable.map(Lock::on),
            lock_at: NO_LOCK.into(),
            seat: AtomicPtr::default(),
            heartbeat: OnceLock::new(),
            minds_removal: false.into(),
            file_id: (about.dev(), about.ino()),
            started: Instant::now(),
            next_look_ms: 0.into(),
            wants_thread: false.into(),
            thread: 0.into(),
            stop: 0.into(),
            parent: 0.into(),
            session: 0.into(),
            naps_left: 0.into(),
        });
        pulses.push(pulse.clone());
        Self(pulse)
    }
}

impl std::ops::Deref for OpenPulse {
    type Target = Pulse;

    #[inline]
    fn deref(&self) -> &Pulse {
        &self.0
    }
}

impl Drop for OpenPulse {
    fn drop(&mut self) {
        self.stop_thread();
        let mut pulses = open_pulses();
        pulses.retain(|pulse| !Arc::ptr_eq(pulse, &self.0));
        // A child that has only just been made still has a copy of the descriptor.
        self.unlock();
    }
}
