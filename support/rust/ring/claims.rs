//! The claims of many producers.

use super::end::{End, Role};
use super::format::*;
use std::sync::atomic::fence;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::time::{Duration, Instant};

impl End {
    pub(super) fn seat(&self, index: usize) -> Words {
        Words(
            self.data
                .wrapping_sub((self.seat_count - index) * SEAT_SIZE as usize),
        )
    }

    pub(super) fn seats_used(&self) -> usize {
        self.seat_count
            .min(self.header.u32(SEATS_USED_FIELD).load(Acquire) as usize)
    }

    pub(super) fn marks(&self, index: u64) -> *mut u8 {
        self.data
            .wrapping_add((self.capacity * self.unit + index) as usize)
    }

    pub(super) fn claimed(&self) -> u64 {
        let mask = if self.seat_count > 0 {
            POSITION_MASK
        } else {
            u64::MAX
        };
        self.header.u64(CLAIMED_FIELD).load(Acquire) & mask
    }

    /// The end of what can be read. A seat that starts before `floor` holds only an attempt that came too late.
    pub(super) fn frontier(&self, floor: u64) -> u64 {
        if self.seat_count == 0 {
            return self.header.u64(PUBLISHED_FIELD).load(Acquire);
        }
        let mut frontier = self.claimed();
        let floor = floor.max(frontier.saturating_sub(self.capacity));
        for seat in (0..self.seats_used()).map(|index| self.seat(index)) {
            let from = seat.u64(SEAT_FROM_FIELD).load(Acquire);
            if (floor..frontier).contains(&from) && from < seat.u64(SEAT_TO_FIELD).load(Acquire)
            {
                frontier = from;
            }
        }
        frontier
    }

    /// Only `claimed` says who won the newest claim, so whoever is about to overwrite that tells the winner's seat.
    fn confirm(&self, claimed: u64) {
        let seat = self.seat((claimed >> LIMIT_POSITION_BITS) as usize % self.seat_count);
        let (won, end) = (seat.u64(SEAT_WON_FIELD), claimed & POSITION_MASK);
        let noted = won.load(Acquire);
        if noted < end {
            let _ = won.compare_exchange(noted, end, SeqCst, SeqCst);
        }
    }

    /// Claims from the position in `claimed` up to `to`, unless another producer has moved it.
    pub(super) fn try_claim(&self, claimed: u64, to: u64) -> bool {
        let (seat, from) = (self.seat(self.index.get()), claimed & POSITION_MASK);
        let ours = ((self.index.get() as u64) << LIMIT_POSITION_BITS) | to;
        self.confirm(claimed);
        seat.u64(SEAT_FROM_FIELD).store(from, Release);
        seat.u64(SEAT_TO_FIELD).store(to, Release);
        if self
            .header
            .u64(CLAIMED_FIELD)
            .compare_exchange(claimed, ours, SeqCst, SeqCst)
            .is_err()
        {
            seat.u64(SEAT_TO_FIELD).store(from, Release);
            self.wake_sleepers();
            return false;
        }
        seat.u64(SEAT_WON_FIELD).store(to, Release);
        fence(Release);
        true
    }

    /// Marks part of a claim as holding no records.
    fn mark_gap(&self, from: u64, to: u64, cause: u64) {
        let index = from % self.capacity;
        let size = (to - from).min(self.capacity - index);
        if self.spec.has_slots() {
            // SAFETY: there is a mark for each slot, and these are the claim's.
            unsafe { self.marks(index).write_bytes(cause as u8, size as usize) };
        } else if index & 7 == 0 {
            let gap = (cause << LIMIT_POSITION_BITS) | size;
            // SAFETY: the capacity is a multiple of 8 too, so a length fits before the lap's end.
            unsafe { self.data.add(index as usize).cast::<u64>().write(gap) };
        }
    }

    /// For one of many producers: gives up what is left of its claim, so that readers can pass it.
    pub(super) fn settle(&self) {
        let end = self.limit.replace(0);
        if end == 0 {
            return;
        }
        if self.position < end {
            self.mark_gap(self.position, end, GAP_UNUSED);
        }
        self.batched
            .set(self.batched.get().saturating_sub(end - self.position));
        self.seat(self.index.get())
            .u64(SEAT_FROM_FIELD)
            .store(end, Release);
        self.wake_sleepers();
    }

    /// Ends whatever the seat's last producer left open. The caller holds the seat's lock, so that one is dead.
    pub(super) fn clear_seat(&self, index: usize) {
        let seat = self.seat(index);
        let (from, to) = (
            seat.u64(SEAT_FROM_FIELD).load(Acquire),
            seat.u64(SEAT_TO_FIELD).load(Acquire),
        );
        seat.u32(SEAT_PID_FIELD).store(0, Release);
        if from >= to {
            return;
        }
        self.confirm(self.header.u64(CLAIMED_FIELD).load(Acquire));
        if seat.u64(SEAT_WON_FIELD).load(Acquire) == to {
            self.mark_gap(from, to, GAP_ABANDONED);
        }
        seat.u64(SEAT_TO_FIELD).store(from, Release);
        self.wake_sleepers();
    }

    /// For an end that an open claim may be holding up. A producer that is only stopped still has its lock.
    #[cold]
    pub(super) fn recover_claims(&self) -> bool {
        let lock = match &self.pulse.lock {
            Some(lock) if self.seat_count > 0 && Instant::now() >= self.next_recovery.get() => {
                lock
            }
            _ => return false,
        };
        self.next_recovery
            .set(Instant::now() + Duration::from_millis(10));
        let mut has_recovered = false;
        for index in (0..self.seats_used())
            .filter(|&index| self.role != Role::Writer || index != self.index.get())
        {
            let (seat, at) = (self.seat(index), LOCK_SEAT + index as u64);
            let is_open =
                seat.u64(SEAT_FROM_FIELD).load(Relaxed) < seat.u64(SEAT_TO_FIELD).load(Relaxed);
            if is_open && lock.set(at, true).is_ok() {
                self.clear_seat(index);
                has_recovered |= lock.set(at, false).is_ok();
            }
        }
        has_recovered
    }

    /// Takes the seat whose lock this producer has just got.
    pub(super) fn sit_down(&self) {
        self.header
            .u32(SEATS_USED_FIELD)
            .fetch_max(self.index.get() as u32 + 1, SeqCst);
        self.clear_seat(self.index.get());
        self.pulse
            .seat
            .store(self.seat(self.index.get()).0, Relaxed);
    }
}
