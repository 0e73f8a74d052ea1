//! Writing.

use super::end::{End, Request, Role};
use super::file::locate;
use super::format::*;
use super::records::{self, Code, Encode, Error, Flat, Result};
use super::waiting::Waiting;
use super::{BytesTopic, Options, Overflow, Payload, SlotTopic, Topic, FOREVER};
use std::marker::PhantomData;
use std::slice;
use std::sync::atomic::fence;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::time::Duration;

struct Loan<'a> {
    end: &'a mut End,
    settles: bool,
}

impl Drop for Loan<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.settles && !self.end.pulse.is_inherited() {
            self.end.settle();
        }
    }
}

/// Dropping it leaves the ring in place.
pub struct Writer<T> {
    end: End,
    batching: bool,
    /// For one of many producers: the end of the room that it knows of, and how much its last batch wrote.
    room_end: u64,
    last_batch: u64,
    topic: PhantomData<T>,
}

impl<T> std::ops::Deref for Writer<T> {
    type Target = End;

    fn deref(&self) -> &End {
        &self.end
    }
}

impl<T: Topic> Writer<T> {
    pub(super) fn open(options: &Options) -> Result<Self> {
        let path = &locate(T::SPEC, options)?;
        let request = Request {
            spec: T::SPEC,
            bus: T::BUS,
            role: Role::Writer,
            options,
            path,
        };
        let mut end = request.keep_trying(|_| End::attach_writer(request))?;
        end.position = end.checked_frontier(0)?;
        end.window_start = end.position - end.position % end.capacity;
        if T::BUS.many_producers {
            end.sit_down();
        } else if end.claimed() > end.position + 2 * end.capacity {
            return Err(end.bad_cursor("claimed", end.claimed()));
        }
        // A writer may have died half way through replacing this ring.
        end.header.u32(REPLACED_FIELD).store(0, Release);
        end.header.u32(SHUTDOWN_FIELD).store(0, Release);
        end.join()?;
        Ok(Self {
            end,
            batching: false,
            room_end: 0,
            last_batch: 0,
            topic: PhantomData,
        })
    }

    /// When the ring is full, this waits, fails or overwrites, as the topic's `on_overflow` says.
    #[inline]
    pub fn publish(&mut self, record: &<T as Payload<'_>>::Record) -> Result<()> {
        self.put(record.encoded_size(), true, |bytes| {
            record.encode_into(bytes)
        })
        .map(drop)
    }

    /// Never waits, and gives false when the ring is full.
    #[inline]
    pub fn try_publish(&mut self, record: &<T as Payload<'_>>::Record) -> Result<bool> {
        self.put(record.encoded_size(), false, |bytes| {
            record.encode_into(bytes)
        })
    }

    /// Publishes a record that is encoded already, byte for byte. It refuses anything but one whole record.
    #[inline]
    pub fn publish_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        T::check(bytes)?;
        self.put(bytes.len(), true, |room| bytes.encode_into(room))
            .map(drop)
    }

    /// Never waits, and gives false when the ring is full.
    #[inline]
    pub fn try_publish_bytes(&mut self, bytes: &[u8]) -> Result<bool> {
        T::check(bytes)?;
        self.put(bytes.len(), false, |room| bytes.encode_into(room))
    }

    /// Holds the body's records back until it ends, or until they fill an eighth of the ring or a lap ends.
    pub fn batch<R>(&mut self, body: impl FnOnce(&mut Self) -> R) -> R {
        struct Batch<'a, T>(&'a mut Writer<T>, bool);

        impl<T> Drop for Batch<'_, T> {
            fn drop(&mut self) {
                self.0.batching = self.1;
                if !self.0.batching {
                    self.0.end.flush();
                    self.0.last_batch = self.0.batched.get();
                }
            }
        }

        let nested = std::mem::replace(&mut self.batching, true);
        if !nested {
            self.batched.set(0);
        }
        let batch = Batch(self, nested);
        body(batch.0)
    }

    /// Waits until the consumers are done with all that this writer wrote. On an overwriting ring there is no wait.
    pub fn wait_until_drained(&self, timeout: Duration) -> Result<()> {
        self.own()?;
        self.flush();
        self.wait_until(timeout, "the ring was not drained", || {
            let was_left =
                !self.has_shut_down.get() && self.is_shutdown() && !self.is_peer_alive();
            // In this order, since a reader that has finished may remove the ring.
            let verdict = self.check_writable(was_left);
            match self.lag() {
                0 => Ok(true),
                _ => verdict.map(|()| false),
            }
        })
    }

    /// Lends `fill` room for `length` bytes, and publishes as many as it says it used.
    #[inline]
    fn put(
        &mut self,
        length: usize,
        may_wait: bool,
        fill: impl FnOnce(&mut [u8]) -> Result<usize>,
    ) -> Result<bool> {
        let (spec, length) = (T::SPEC, length as u64);
        let (prefix, largest) = if spec.has_slots() {
            (0, spec.slot_size)
        } else {
            (PREFIX_SIZE, spec.largest_frame(self.capacity) - PREFIX_SIZE)
        };
        if length > largest {
            return Err(error!(
                spec,
                OutOfRange, "a payload takes at most {largest} bytes, found {length}"
            ));
        }
        let units = |length| {
            if spec.has_slots() {
                1
            } else {
                frame_size(length)
            }
        };
        if (self.position + units(length) > self.limit.get() || self.pulse.has_alerts())
            && !self.make_room(units(length), may_wait)?
        {
            return Ok(false);
        }
        if spec.overwrites() {
            self.claim_to(self.position + units(length));
        }
        let frame = self.at_position(spec);
        // SAFETY: the frame is inside the window, which is the writer's until it publishes.
        let frame = unsafe { slice::from_raw_parts_mut(frame, (prefix + length) as usize) };
        // Whatever ends the call settles the claim, so that a fill which fails holds up no other producer's records.
        let loan = Loan {
            end: &mut self.end,
            settles: T::BUS.many_producers && !self.batching,
        };
        let used = fill(&mut frame[prefix as usize..])? as u64;
        if loan.end.pulse.is_inherited() {
            return Err(error!(
                spec,
                InvalidArgument,
                "a record that was begun before a fork is the parent's to publish"
            ));
        }
        if used > length {
            return Err(error!(
                spec,
                OutOfRange, "cannot publish {used} bytes of the {length} that were lent"
            ));
        }
        if !spec.has_slots() {
            records::store(frame, 0, &used);
        }
        loan.end.position += units(used);
        if !T::BUS.many_producers && !self.batching {
            loan.end.publish_position();
        }
        Ok(true)
    }

    #[inline]
    fn claim_to(&self, end: u64) {
        if end > self.header.u64(CLAIMED_FIELD).load(Relaxed) {
            self.header.u64(CLAIMED_FIELD).store(end, Relaxed);
            fence(Release);
        }
    }

    /// Refuses a record that nobody would read.
    fn check_writable(&self, is_shut_down: bool) -> Result<()> {
        if self.is_orphaned() {
            Err(self.reset())
        } else if self.pulse.is_deserted(|| self.is_peer_alive()) {
            let place = self.pulse.path.display();
            Err(error!(
                T::SPEC,
                RingReset, "{place} was removed and lacks a consumer"
            ))
        } else if is_shut_down {
            Err(error!(T::SPEC, Closed, "the ring is shut down"))
        } else {
            Ok(())
        }
    }

    #[inline(never)]
    fn make_room(&mut self, size: u64, may_wait: bool) -> Result<bool> {
        self.own()?;
        if self.batching {
            self.flush();
        }
        self.check_writable(self.has_shut_down.get())?;
        if T::BUS.many_producers {
            self.claim_window(size, may_wait)
        } else {
            self.move_window(size, may_wait)
        }
    }

    /// One turn of a wait for room. It gives false if the caller may not wait.
    fn await_room(&self, waiting: &mut Waiting, may_wait: bool) -> Result<bool> {
        self.check_writable(self.is_shutdown())?;
        let has_recovered = self.recover_claims();
        if has_recovered || !may_wait {
            return Ok(has_recovered);
        }
        let fails = T::SPEC.on_overflow == Overflow::Fail;
        if !fails && self.back_off(waiting, self.options.spin) {
            return Ok(true);
        }
        let state = if fails {
            "is full".into()
        } else {
            format!("stayed full for {:?}", waiting.timeout)
        };
        let slowest = self.slowest().filter(|_| self.has_names());
        let blame = slowest
            .map(|(_, index)| format!("; the slowest consumer is {}", self.names[index]));
        Err(error!(
            T::SPEC,
            RingFull,
            "the ring {state}{}",
            blame.unwrap_or_default()
        ))
    }

    /// For the only producer: moves the window so that `size` units fit at the position, after a pad if need be.
    fn move_window(&mut self, size: u64, may_wait: bool) -> Result<bool> {
        let mut waiting = Waiting::new(self.options.block_timeout.unwrap_or(FOREVER));
        loop {
            if self.position - self.window_start >= self.capacity {
                self.end.window_start += self.capacity;
            }
            let lap_end = self.window_start + self.capacity;
            let mut limit = lap_end.min(self.position + size.max(self.capacity / 8));
            if !T::SPEC.overwrites() {
                let tail = self.tail();
                // Only a consumer that comes back from an eviction can be more than a lap behind.
                if tail > self.position
                    || (self.position - tail > self.capacity && !self.has_names())
                {
                    return Err(self.bad_cursor("consumed", tail));
                }
                if lap_end.min(self.position + size) > tail + self.capacity {
                    if self.await_room(&mut waiting, may_wait)? {
                        continue;
                    }
                    return Ok(false);
                }
                limit = limit.min(tail + self.capacity);
                // No consumer that the writer waits for is in the way, so one store covers the whole window.
                self.claim_to(limit);
            }
            if self.position + size <= lap_end {
                self.limit.set(limit);
                return Ok(true);
            }
            if T::SPEC.overwrites() {
                self.claim_to(lap_end + size);
            }
            // SAFETY: positions and the capacity are multiples of 8, so a length fits before the lap's end.
            unsafe { self.at_position(T::SPEC).cast::<u64>().write(PAD) };
            self.end.position = lap_end;
            if !T::SPEC.overwrites() {
                self.flush();
            }
        }
    }

    /// A batch claims ahead: as much as the last one wrote, and past that, as much again as it has written itself.
    fn claim_size(&self, size: u64) -> u64 {
        if !self.batching {
            return size;
        }
        let batched = self.batched.get();
        let guess = if batched < self.last_batch {
            self.last_batch - batched
        } else {
            batched
        };
        let guess = guess.min(self.capacity / 8).min(65536 / self.unit);
        size.max(if T::SPEC.has_slots() {
            guess
        } else {
            guess & !7
        })
    }

    /// For one of many producers: makes the window a new claim of at least `size` units.
    fn claim_window(&mut self, size: u64, may_wait: bool) -> Result<bool> {
        let mut waiting = Waiting::new(self.options.block_timeout.unwrap_or(FOREVER));
        loop {
            let claimed = self.header.u64(CLAIMED_FIELD).load(Acquire);
            let from = claimed & POSITION_MASK;
            if !T::SPEC.is_position(from) || from < self.position {
                return Err(self.bad_cursor("claimed", from));
            }
            if from - self.window_start >= self.capacity {
                self.end.window_start = from - from % self.capacity;
            }
            let lap_end = self.window_start + self.capacity;
            let mut to = lap_end.min(from + self.claim_size(size));
            if to > self.room_end {
                let tail = self.tail();
                if tail > self.claimed() {
                    return Err(self.bad_cursor("consumed", tail));
                }
                self.room_end = tail + self.capacity;
                to = to.min(self.room_end);
            }
            if to < lap_end.min(from + size) {
                if self.await_room(&mut waiting, may_wait)? {
                    continue;
                }
                return Ok(false);
            }
            if !self.try_claim(claimed, to) {
                continue;
            }
            self.end.position = from;
            self.limit.set(to);
            self.batched.set(self.batched.get() + (to - from));
            // After the claim: a reader that saw the shutdown before it may have finished.
            let verdict =
                self.check_writable(self.header.u32(SHUTDOWN_FIELD).load(SeqCst) != 0);
            if verdict.is_err() || to - from < size {
                self.settle();
                verdict?;
                continue;
            }
            if T::SPEC.has_slots() {
                // SAFETY: there is a mark for each slot, and these are the claim's.
                let marks = unsafe {
                    slice::from_raw_parts_mut(
                        self.marks(from - self.window_start),
                        (to - from) as usize,
                    )
                };
                // Marks are rare, and a store would take their cache line from the readers.
                if marks.iter().fold(0, |any, mark| any | mark) != 0 {
                    marks.fill(0);
                }
            }
            return Ok(true);
        }
    }
}

impl<T: SlotTopic> Writer<T> {
    /// Fills a blank record in place. If `fill` panics, nothing is published.
    #[inline]
    pub fn write(&mut self, fill: impl FnOnce(&mut T::Slot)) -> Result<()> {
        self.put_slot(true, fill).map(drop)
    }

    /// Never waits, and gives false when the ring is full.
    #[inline]
    pub fn try_write(&mut self, fill: impl FnOnce(&mut T::Slot)) -> Result<bool> {
        self.put_slot(false, fill)
    }

    #[inline]
    fn put_slot(&mut self, may_wait: bool, fill: impl FnOnce(&mut T::Slot)) -> Result<bool> {
        self.put(T::Slot::SIZE, may_wait, |bytes| {
            bytes.fill(0);
            T::Slot::store_defaults(bytes);
            fill(T::Slot::edit(bytes)?);
            T::Slot::seal(bytes);
            Ok(bytes.len())
        })
    }
}

impl<T: BytesTopic> Writer<T> {
    /// Lends `fill` that many bytes of the ring, as they are, and publishes as many as it says it used.
    #[inline]
    pub fn write_bytes(
        &mut self,
        max_length: usize,
        fill: impl FnOnce(&mut [u8]) -> usize,
    ) -> Result<()> {
        self.put(max_length, true, |bytes| Ok(fill(bytes)))
            .map(drop)
    }

    /// Never waits, and gives false when the ring is full.
    #[inline]
    pub fn try_write_bytes(
        &mut self,
        max_length: usize,
        fill: impl FnOnce(&mut [u8]) -> usize,
    ) -> Result<bool> {
        self.put(max_length, false, |bytes| Ok(fill(bytes)))
    }
}
