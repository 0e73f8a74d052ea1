//! Heartbeats and peers.

use super::end::{End, Role};
use super::format::*;
use super::pulse::unix_milliseconds;
use super::records::Result;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Duration;

/// The other side's heartbeat at the last look, and by the monotonic clock, that look and the heartbeat's time.
#[derive(Clone, Copy)]
pub(super) struct Sighting {
    heartbeat: i64,
    looked_ms: i64,
    heard_ms: i64,
}

/// A feed that had ended with nothing for a reader to read: where, and its writer's last heartbeat if that had closed.
#[derive(Clone, Copy)]
pub(super) struct OldFeed {
    end: u64,
    heartbeat: Option<i64>,
}

impl End {
    /// For a reader that has just joined. Such a feed is not the one that it wants.
    pub(super) fn await_next_feed(&self) {
        let (is_open, heartbeat) = self.producers();
        let feed = OldFeed {
            end: self.position,
            heartbeat: Some(heartbeat).filter(|_| !is_open),
        };
        self.old_feed
            .set(Some(feed).filter(|_| self.is_flagged() && self.is_at_end()));
    }

    #[inline]
    pub(super) fn awaits_next_feed(&self) -> bool {
        let Some(old) = self.old_feed.get() else {
            return false;
        };
        // A writer that comes and goes between two looks, and writes nothing, leaves only its heartbeat.
        let (is_open, heartbeat) = self.producers();
        let has_been_back = !is_open && old.heartbeat.is_some_and(|old| old != heartbeat);
        let is_same = self.is_flagged() && self.feed_end() == old.end && !has_been_back;
        self.old_feed.set(Some(old).filter(|_| is_same));
        is_same
    }

    pub(super) fn heartbeat_field(&self) -> Option<Field> {
        match self.role {
            Role::Writer => Some(PRODUCER_HEARTBEAT_FIELD),
            Role::Consumer | Role::Reader => {
                Some(ENTRY_HEARTBEAT_FIELD.of_consumer(self.index.get()))
            }
            Role::Observer => None,
        }
    }

    /// Renews this side's heartbeat. With `manual_heartbeat`, call it about every 100 ms; waits do so themselves.
    pub fn heartbeat(&self) {
        if self.own().is_ok() {
            self.pulse.beat();
        }
    }

    /// Says that this end is open, or no longer. The readers of an overwriting ring share a status, and leave it set.
    pub(super) fn announce(&self, is_open: bool) {
        let status = u32::from(is_open);
        match self.role {
            Role::Writer if self.seat_count > 0 => self
                .seat(self.index.get())
                .u32(SEAT_PID_FIELD)
                .store(status * std::process::id(), Release),
            Role::Writer => self
                .header
                .u32(PRODUCER_STATUS_FIELD)
                .store(status, Release),
            Role::Observer => {}
            Role::Reader if !is_open => {}
            _ => self
                .header
                .u32(ENTRY_STATUS_FIELD.of_consumer(self.index.get()))
                .store(status, Release),
        }
    }

    /// Whether any producer is open, and their heartbeat.
    fn producers(&self) -> (bool, i64) {
        let is_seated = |index| self.seat(index).u32(SEAT_PID_FIELD).load(Acquire) != 0;
        let is_open = self.header.u32(PRODUCER_STATUS_FIELD).load(Acquire) == 1
            || (0..self.seats_used()).any(is_seated);
        (
            is_open,
            self.header.i64(PRODUCER_HEARTBEAT_FIELD).load(Acquire),
        )
    }

    /// Whether every consumer that is not evicted is open, and the oldest of their heartbeats.
    fn consumers(&self) -> (bool, i64) {
        let each = (0..self.names.len())
            .filter(|&index| !self.is_evicted(index))
            .map(|index| {
                let is_open = self
                    .header
                    .u32(ENTRY_STATUS_FIELD.of_consumer(index))
                    .load(Acquire)
                    == 1;
                (
                    is_open,
                    self.header
                        .i64(ENTRY_HEARTBEAT_FIELD.of_consumer(index))
                        .load(Acquire),
                )
            });
        each.min().unwrap_or_default()
    }

    /// Whether the other side is open, with a heartbeat that changed within `peer_timeout`.
    pub fn is_peer_alive(&self) -> bool {
        let (is_open, heartbeat) = if self.role == Role::Writer {
            self.consumers()
        } else {
            self.producers()
        };
        let now = self.pulse.now_ms() as i64;
        // The wall clock can jump, so it only says when the change came between the last look and this one.
        let by_wall_clock = now - (unix_milliseconds() - heartbeat.max(0)).max(0);
        let heard_ms = match self.peer.get() {
            Some(last) if last.heartbeat == heartbeat => last.heard_ms,
            Some(last) => by_wall_clock.max(last.looked_ms),
            None => by_wall_clock,
        };
        self.peer.set(Some(Sighting {
            heartbeat,
            looked_ms: now,
            heard_ms,
        }));
        is_open
            && (now - heard_ms) as u128
                <= self
                    .options
                    .peer_timeout
                    .map_or(5000, |timeout| timeout.as_millis())
    }

    pub fn wait_for_peer(&self, timeout: Duration) -> Result<()> {
        self.own()?;
        self.wait_until(timeout, "no peer came", || Ok(self.is_peer_alive()))
    }
}
