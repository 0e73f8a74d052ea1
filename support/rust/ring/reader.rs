//! Reading.

use super::buffer::Buffer;
use super::end::{End, Role};
use super::format::{frame_size, PAD, PREFIX_SIZE};
use super::records::{Code, Error, Flat, Result};
use super::waiting::Waiting;
use super::{Options, Payload, SlotTopic, Start, Topic};
use std::marker::PhantomData;
use std::sync::atomic::fence;
use std::sync::atomic::Ordering::Acquire;
use std::time::Duration;
use std::{ptr, slice};

/// The most bytes in a run, unless one record is larger.
const RUN_SIZE: u64 = 65536;

#[inline]
fn length_at(frame: *const u8) -> u64 {
    // SAFETY: callers pass a frame's start. It is read once, because the writer's memory may change after a check.
    unsafe { frame.cast::<u64>().read_volatile() }
}

/// Dropping it releases what was read.
pub struct Reader<T> {
    end: End,
    copy: Option<Buffer>,
    losses: u64,
    lost: u64,
    topic: PhantomData<T>,
}

impl<T> std::ops::Deref for Reader<T> {
    type Target = End;

    fn deref(&self) -> &End {
        &self.end
    }
}

impl<T: Topic> Reader<T> {
    pub(super) fn open(options: &Options) -> Result<Self> {
        let spec = T::SPEC;
        let role = match (options.observe, spec.overwrites()) {
            (true, _) => Role::Observer,
            (false, true) => Role::Reader,
            (false, false) => Role::Consumer,
        };
        let end = End::open(spec, role, options)?;
        let mut reader = Self { end, copy: None, losses: 0, lost: 0, topic: PhantomData };
        reader.end.position = reader.first_position()?;
        if role != Role::Consumer {
            // A frame may be as long as the ring, but pages that no copy reaches cost nothing.
            let size = if spec.has_slots() { spec.slot_size.max(RUN_SIZE) } else { reader.capacity };
            reader.copy =
                Some(Buffer::new(size).ok_or_else(|| error!(spec, SystemError, "cannot allocate {size} bytes"))?);
        }
        reader.release();
        reader.end.join()?;
        Ok(reader)
    }

    fn first_position(&self) -> Result<u64> {
        // In this order, `consumed` cannot have passed `published`.
        let consumed = self.header.consumed().load(Acquire);
        let published = self.load_position("published", self.header.published())?;
        match (T::SPEC.overwrites(), self.options.from) {
            (_, Some(Start::Latest)) | (true, None) => Ok(published),
            (true, Some(Start::Earliest)) => Ok(self.oldest_intact(published)),
            (false, _) if consumed <= published && T::SPEC.is_position(consumed) => Ok(consumed),
            (false, _) => Err(self.bad_cursor("consumed", consumed)),
        }
    }

    fn oldest_intact(&self, published: u64) -> u64 {
        let oldest = published.max(self.header.claimed().load(Acquire)).saturating_sub(self.capacity);
        // Of all the frames, only a lap's first can be found without reading those before it.
        let lap_start = published.saturating_sub(1) / self.capacity * self.capacity;
        let start = if T::SPEC.has_slots() || oldest == 0 { oldest } else { lap_start };
        if (oldest..=published).contains(&start) {
            start
        } else {
            published
        }
    }

    /// Lends the next record, or gives `None` at once. After a loss, which is an error, the next call goes on.
    #[inline]
    pub fn poll(&mut self) -> Result<Option<<T as Payload<'_>>::View>> {
        match self.find()? {
            Some(length) => self.take(length).map(Some),
            None => Ok(None),
        }
    }

    /// Waits for the next record. `None` means that the ring is shut down, and all of it has been read.
    #[inline]
    pub fn read(&mut self, timeout: Duration) -> Result<Option<<T as Payload<'_>>::View>> {
        let length = match self.find()? {
            Some(length) => Some(length),
            None => self.await_record(timeout)?,
        };
        match length {
            Some(length) => self.take(length).map(Some),
            None => Ok(None),
        }
    }

    /// Waits until there is a record to poll, and gives false if the ring is finished instead.
    pub fn wait(&mut self, timeout: Duration) -> Result<bool> {
        Ok(self.find()?.is_some() || self.await_record(timeout)?.is_some())
    }

    /// Gives the room of all that has been read back to the writer. Polling and dropping do so too.
    pub fn release(&mut self) {
        self.end.release();
    }

    /// Whether the ring is shut down, and this reader has read all of it.
    pub fn is_finished(&self) -> bool {
        self.is_shutdown() && self.header.published().load(Acquire) == self.position
    }

    /// How many times this reader has skipped records.
    pub fn losses(&self) -> u64 {
        self.losses
    }

    /// How much it skipped in all, in the unit of `position`.
    pub fn lost(&self) -> u64 {
        self.lost
    }

    /// Makes sure that the window holds a whole record, and gives its payload's length.
    #[inline]
    fn find(&mut self) -> Result<Option<u64>> {
        loop {
            if self.position < self.limit {
                if T::SPEC.has_slots() {
                    return Ok(Some(T::SPEC.slot_size));
                }
                let length = length_at(self.at_position(T::SPEC));
                if length <= self.limit - self.position - PREFIX_SIZE {
                    return Ok(Some(length));
                }
            }
            if !self.next_run()? {
                return Ok(None);
            }
        }
    }

    #[inline]
    fn take(&mut self, length: u64) -> Result<<T as Payload<'_>>::View> {
        let (prefix, size) = if T::SPEC.has_slots() { (0, 1) } else { (PREFIX_SIZE, frame_size(length)) };
        // SAFETY: `find` saw the record inside the window, which nothing changes while the reader is borrowed.
        let payload = unsafe { slice::from_raw_parts(self.at_position(T::SPEC).add(prefix as usize), length as usize) };
        match T::lend(payload) {
            Ok(view) => {
                self.end.position += size;
                Ok(view)
            }
            Err(cause) => Err(self.skip(self.position + size, Code::CorruptRing, &cause.message)),
        }
    }

    #[cold]
    fn skip(&mut self, to: u64, code: Code, cause: &str) -> Error {
        let (from, unit) = (self.position, if T::SPEC.has_slots() { "slots" } else { "bytes" });
        self.losses += 1;
        self.lost += to - from;
        self.end.position = to;
        self.end.limit = to;
        Error { code, ..error!(T::SPEC, Lapped, "{cause}; skipped {} {unit} from position {from}", to - from) }
    }

    fn load_published(&self) -> Result<u64> {
        let (position, published) = (self.position, self.load_position("published", self.header.published())?);
        if published < position {
            return Err(error!(T::SPEC, RingReset, "`published` moved back from {position} to {published}"));
        }
        if self.role == Role::Consumer && published - position > self.capacity {
            return Err(self.bad_cursor("published", published));
        }
        Ok(published)
    }

    /// Moves the window to the next run of records: live for the consumer, and a checked copy for any other reader.
    #[inline(never)]
    fn next_run(&mut self) -> Result<bool> {
        let (spec, unit) = (T::SPEC, T::SPEC.unit());
        loop {
            self.end.limit = self.position;
            self.release();
            let published = self.load_published()?;
            if published == self.position {
                return Ok(false);
            }
            let index = self.position % self.capacity;
            let to_end = self.capacity - index;
            let available = to_end.min(published - self.position);
            // Short runs give the writer its room back early, and leave it little time to overtake a copy.
            let mut size = (self.capacity / 4).min(RUN_SIZE / unit).max(1);
            let mut run = self.data.wrapping_add((index * unit) as usize);
            let mut length = 0;
            if !spec.has_slots() {
                length = length_at(run);
                size = (size & !7).max(frame_size(if length < available { length } else { 0 }));
            }
            size = size.min(available);

            if let Some(copy) = self.copy.as_ref().map(|buffer| buffer.0) {
                // SAFETY: the run is inside the ring and fits the buffer. A copy that raced with the writer is never read.
                unsafe { ptr::copy_nonoverlapping(run, copy, (size * unit) as usize) };
                run = copy;
                fence(Acquire);
                if published.max(self.header.claimed().load(Acquire)) > self.position + self.capacity {
                    return Err(self.skip(self.load_published()?, Code::Lapped, "the writer lapped this reader"));
                }
            }
            if length == PAD && available == to_end {
                self.end.position += to_end;
                continue;
            }
            if !spec.has_slots() && length > available - PREFIX_SIZE {
                return Err(self.skip(published, Code::CorruptRing, "a frame is longer than what was published"));
            }
            self.end.window = run;
            self.end.window_start = self.position;
            self.end.limit = self.position + size;
            return Ok(true);
        }
    }

    #[inline(never)]
    fn await_record(&mut self, timeout: Duration) -> Result<Option<u64>> {
        let mut waiting = Waiting::new(timeout);
        loop {
            self.await_news(&mut waiting)?;
            let shut_down = self.is_shutdown();
            let length = self.find()?;
            if length.is_some() || shut_down {
                return Ok(length);
            }
        }
    }
}

impl<T: SlotTopic> Reader<T> {
    /// Lends up to `limit` records that lie side by side, or none at once.
    #[inline]
    pub fn poll_batch(&mut self, limit: usize) -> Result<&[T::Slot]> {
        assert_eq!(T::Slot::SIZE as u64, T::SPEC.slot_size);
        if limit == 0 || self.find()?.is_none() {
            return Ok(&[]);
        }
        let count = limit.min((self.limit - self.position) as usize);
        // SAFETY: these slots are inside the window, which nothing changes while the reader is borrowed.
        let bytes = unsafe { slice::from_raw_parts(self.at_position(T::SPEC), count * T::Slot::SIZE) };
        if let Err(cause) = T::Slot::view(bytes) {
            return Err(self.skip(self.position + 1, Code::CorruptRing, &cause.message));
        }
        let good = bytes.chunks_exact(T::Slot::SIZE).take_while(|slot| T::Slot::check_constants(slot).is_ok()).count();
        self.end.position += good as u64;
        // SAFETY: `view` checked the alignment, and any bytes are a valid record.
        Ok(unsafe { slice::from_raw_parts(bytes.as_ptr().cast(), good) })
    }
}
