//! Heartbeats.

use super::linux::{without_signals, Mapping};
use std::sync::atomic::Ordering::Release;
use std::sync::{mpsc, Arc};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{io, thread};

pub(super) fn unix_milliseconds() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as i64)
}

/// A thread keeps the clock off the hot path, and keeps a side alive while it waits for something else.
pub(super) struct Pulse {
    stop: mpsc::SyncSender<()>,
    thread: thread::JoinHandle<()>,
}

impl Pulse {
    pub(super) fn start(mapping: Arc<Mapping>, producer: bool) -> io::Result<Self> {
        let (stop, stopped) = mpsc::sync_channel(1);
        let beat = move || {
            while stopped.recv_timeout(Duration::from_millis(100)) == Err(mpsc::RecvTimeoutError::Timeout) {
                mapping.header.heartbeat(producer).store(unix_milliseconds(), Release);
            }
        };
        // The program's signals must not land on this thread.
        let thread = without_signals(|| thread::Builder::new().name("layoutgen-pulse".into()).spawn(beat))?;
        Ok(Self { stop, thread })
    }

    pub(super) fn stop(self) {
        drop(self.stop);
        let _ = self.thread.join();
    }
}
