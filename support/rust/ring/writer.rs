//! Writing.

use super::end::{End, Role};
use super::format::{frame_size, PAD, PREFIX_SIZE};
use super::records::{self, Code, Encode, Error, Flat, Result};
use super::waiting::Waiting;
use super::{BytesTopic, Options, Overflow, Payload, SlotTopic, Topic, FOREVER};
use std::marker::PhantomData;
use std::slice;
use std::sync::atomic::fence;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

/// Dropping it leaves the ring in place.
pub struct Writer<T> {
    end: End,
    batching: bool,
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
        let mut end = End::open(T::SPEC, Role::Writer, options)?;
        end.position = end.load_position("published", end.header.published())?;
        end.window_start = end.position - end.position % end.capacity;
        let claimed = end.header.claimed().load(Acquire);
        if claimed > end.position + 2 * end.capacity {
            return Err(end.bad_cursor("claimed", claimed));
        }
        end.header.shutdown().store(0, Release);
        end.join()?;
        Ok(Self { end, batching: false, topic: PhantomData })
    }

    /// When the ring is full, this waits, fails or overwrites, as the topic's `on_overflow` says.
    #[inline]
    pub fn publish(&mut self, record: &<T as Payload<'_>>::Record) -> Result<()> {
        self.put(record.encoded_size(), true, |bytes| record.encode_into(bytes)).map(drop)
    }

    /// Never waits, and gives false when the ring is full.
    #[inline]
    pub fn try_publish(&mut self, record: &<T as Payload<'_>>::Record) -> Result<bool> {
        self.put(record.encoded_size(), false, |bytes| record.encode_into(bytes))
    }

    /// Holds the body's records back until it ends, or until they fill an eighth of the ring or a lap ends.
    pub fn batch<R>(&mut self, body: impl FnOnce(&mut Self) -> R) -> R {
        struct Batch<'a, T>(&'a mut Writer<T>, bool);

        impl<T> Drop for Batch<'_, T> {
            fn drop(&mut self) {
                self.0.batching = self.1;
                if !self.0.batching {
                    self.0.end.flush();
                }
            }
        }

        let nested = std::mem::replace(&mut self.batching, true);
        let batch = Batch(self, nested);
        body(batch.0)
    }

    /// Waits until the consumer is done with all that was written. On an overwriting ring there is no wait.
    pub fn wait_until_drained(&self, timeout: Duration) -> Result<()> {
        self.flush();
        self.wait_until(timeout, "the ring was not drained", || self.lag() == 0)
    }

    /// Lends `fill` room for `length` bytes, and publishes as many as it says it used.
    #[inline]
    fn put(&mut self, length: usize, may_wait: bool, fill: impl FnOnce(&mut [u8]) -> Result<usize>) -> Result<bool> {
        let (spec, length) = (T::SPEC, length as u64);
        let (prefix, largest) = if spec.has_slots() {
            (0, spec.slot_size)
        } else {
            (PREFIX_SIZE, spec.largest_frame(self.capacity) - PREFIX_SIZE)
        };
        if length > largest {
            return Err(error!(spec, OutOfRange, "a payload takes at most {largest} bytes, found {length}"));
        }
        let units = |length| if spec.has_slots() { 1 } else { frame_size(length) };
        if self.position + units(length) > self.limit && !self.make_room(units(length), may_wait)? {
            return Ok(false);
        }
        if spec.overwrites() {
            self.claim_to(self.position + units(length));
        }
        let frame = self.at_position(spec);
        // SAFETY: the frame is inside the window, which is the writer's until it publishes.
        let frame = unsafe { slice::from_raw_parts_mut(frame, (prefix + length) as usize) };
        let used = fill(&mut frame[prefix as usize..])? as u64;
        if used > length {
            return Err(error!(spec, OutOfRange, "cannot publish {used} bytes of the {length} that were lent"));
        }
        if !spec.has_slots() {
            records::store(frame, 0, &used);
        }
        self.end.position += units(used);
        if !self.batching {
            self.flush();
        }
        Ok(true)
    }

    #[inline]
    fn claim_to(&self, end: u64) {
        if end > self.header.claimed().load(Relaxed) {
            self.header.claimed().store(end, Relaxed);
            fence(Release);
        }
    }

    /// Moves the window so that `size` units fit at the position, after a pad if need be.
    #[inline(never)]
    fn make_room(&mut self, size: u64, may_wait: bool) -> Result<bool> {
        if self.batching {
            self.flush();
        }
        loop {
            if self.position - self.window_start >= self.capacity {
                self.end.window_start += self.capacity;
            }
            let lap_end = self.window_start + self.capacity;
            let mut limit = lap_end.min(self.position + size.max(self.capacity / 8));
            if !T::SPEC.overwrites() {
                match self.await_room(lap_end.min(self.position + size), may_wait)? {
                    Some(room_end) => limit = limit.min(room_end),
                    None => return Ok(false),
                }
                // Only observers read `claimed` here, so one store covers the whole window.
                self.claim_to(limit);
            }
            if self.position + size <= lap_end {
                self.end.limit = limit;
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

    /// Waits until the consumer leaves room up to `end`, and gives the end of that room.
    fn await_room(&self, end: u64, may_wait: bool) -> Result<Option<u64>> {
        let mut waiting = Waiting::new(self.options.block_timeout.unwrap_or(FOREVER));
        loop {
            let consumed = self.header.consumed().load(Acquire);
            if consumed > self.position || self.position - consumed > self.capacity {
                return Err(self.bad_cursor("consumed", consumed));
            } else if end <= consumed + self.capacity {
                return Ok(Some(consumed + self.capacity));
            } else if !may_wait {
                return Ok(None);
            } else if T::SPEC.on_overflow == Overflow::Fail {
                return Err(error!(T::SPEC, RingFull, "the ring is full"));
            } else if self.is_shutdown() {
                return Err(error!(T::SPEC, Closed, "the ring is full and shut down"));
            } else if !self.back_off(&mut waiting, self.options.spin) {
                return Err(error!(T::SPEC, RingFull, "the ring stayed full for {:?}", waiting.timeout));
            }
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
            fill(T::Slot::edit(bytes)?);
            T::Slot::seal(bytes);
            Ok(bytes.len())
        })
    }
}

impl<T: BytesTopic> Writer<T> {
    /// Lends `fill` that many bytes of the ring, as they are, and publishes as many as it says it used.
    #[inline]
    pub fn write_bytes(&mut self, max_length: usize, fill: impl FnOnce(&mut [u8]) -> usize) -> Result<()> {
        self.put(max_length, true, |bytes| Ok(fill(bytes))).map(drop)
    }

    /// Never waits, and gives false when the ring is full.
    #[inline]
    pub fn try_write_bytes(&mut self, max_length: usize, fill: impl FnOnce(&mut [u8]) -> usize) -> Result<bool> {
        self.put(max_length, false, |bytes| Ok(fill(bytes)))
    }
}
