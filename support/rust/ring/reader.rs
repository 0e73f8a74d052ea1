//! Reading.

use super::buffer::Buffer;
use super::end::{End, Request, Role};
use super::file::locate;
use super::format::*;
use super::records::{Code, Error, Flat, Result};
use super::waiting::Waiting;
use super::{Options, Payload, SlotTopic, Start, Topic};
use std::marker::PhantomData;
use std::sync::atomic::fence;
use std::sync::atomic::Ordering::Acquire;
use std::time::{Duration, Instant};
use std::{ptr, slice};

/// The most bytes in a run, unless one record is larger.
const RUN_SIZE: u64 = 65536;

#[inline]
fn length_at(frame: *const u8) -> u64 {
    // SAFETY: callers pass a frame's start. It is read once, because the writer's memory may change after a check.
    unsafe { frame.cast::<u64>().read_volatile() }
}

/// What lies at a reader's position, and how many units it takes.
enum Stretch {
    Records { size: u64, has_several: bool },
    Gap { size: u64, cause: u64 },
    Damage,
}

/// Dropping it releases all but what it lent last, since a `?` or a panic may have cut the handling of that short.
pub struct Reader<T> {
    end: End,
    /// For runs that a writer could overwrite, and for slots of another schema.
    copy: Option<Buffer>,
    /// For a byte record that the ring lacks a field of.
    upgraded: Option<Buffer>,
    /// Whether the last run held more than one record.
    is_streaming: bool,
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
        if options.consumer.is_some() && role != Role::Consumer {
            return Err(error!(
                spec,
                InvalidArgument,
                "an observer, or a reader that can be lapped, is no `consumer`"
            ));
        }
        let request = Request {
            spec,
            bus: T::BUS,
            role,
            options,
            path: &locate(spec, options)?,
        };
        request.keep_trying(|has_waited| {
            // `from: Latest` passes over all of a retired ring.
            let is_spent = |reader: &Self| {
                reader.role == Role::Consumer && reader.is_retired() && reader.is_at_end()
            };
            Ok(Self::enter(request, 0, has_waited)?.filter(|reader| !is_spent(reader)))
        })
    }

    /// One attempt to join the ring. If the reader `follows`, it was there before the ring, and must see all of it.
    fn enter(request: Request<'_>, first: u64, follows: bool) -> Result<Option<Self>> {
        End::attach_reader(request, first)?
            .map(|end| Self::join(end, follows))
            .transpose()
    }

    fn join(end: End, follows: bool) -> Result<Self> {
        let spec = T::SPEC;
        let growth = end.upgrade.as_ref().map_or(0, |upgrade| upgrade.growth());
        let longest_run = if spec.has_slots() {
            spec.slot_size.max(RUN_SIZE)
        } else {
            end.capacity
        };
        let copies = end.can_be_lapped() || (end.upgrade.is_some() && spec.has_slots());
        let mut reader = Self {
            copy: copies.then(|| Buffer::new(longest_run)),
            upgraded: (growth > 0 && !spec.has_slots())
                .then(|| Buffer::new(end.capacity + growth)),
            end,
            is_streaming: false,
            losses: 0,
            lost: 0,
            topic: PhantomData,
        };
        reader.end.position = reader.first_position(follows)?;
        reader.release();
        reader.come_back();
        reader.come_back_to_later_rings();
        if !follows {
            reader.await_next_feed();
        }
        reader.end.join()?;
        Ok(reader)
    }

    fn first_position(&self, follows: bool) -> Result<u64> {
        // In this order, `consumed` cannot have passed `published`.
        let consumed = match self.role {
            Role::Consumer => Some(self.consumed(self.index.get()).load(Acquire)),
            _ if follows => return Ok(0),
            _ => self.slowest().map(|(consumed, _)| consumed),
        };
        let published = self.checked_frontier(consumed.unwrap_or(0))?;
        let consumed = consumed.unwrap_or(published);
        match (T::SPEC.overwrites(), self.options.from.filter(|_| !follows)) {
            (_, Some(Start::Latest)) | (true, None) => Ok(published),
            (true, Some(Start::Earliest)) => Ok(self.oldest_intact(published)),
            (false, _) if consumed <= published && T::SPEC.is_position(consumed) => {
                Ok(consumed)
            }
            (false, _) => Err(self.bad_cursor("consumed", consumed)),
        }
    }

    /// Goes from a retired ring that it has finished to the next one. If that fails, it stays where it is.
    #[cold]
    fn move_on(&mut self) -> Result<()> {
        let options = &Options {
            create: false,
            timeout: Duration::ZERO,
            ..self.options.clone()
        };
        let (role, first) = match self.is_early {
            true => (Role::Consumer, 0),
            false => (self.role, self.generation + 1),
        };
        let request = Request {
            spec: T::SPEC,
            bus: T::BUS,
            role,
            options,
            path: &self.pulse.path,
        };
        let mut next = request.keep_trying(|_| Self::enter(request, first, true))?;
        let created =
            [&self.end, &next.end].map(|end| end.header.u64(CREATED_FIELD).load(Acquire));
        if !self.is_early && !created.contains(&0) && created[0] != created[1] {
            let place = self.pulse.path.display();
            return Err(error!(T::SPEC, RingReset, "{place} is now another ring"));
        }
        (next.losses, next.lost) = (self.losses, self.lost);
        self.carry_losses(&next.end);
        *self = next;
        if role == Role::Consumer || self.generation == first {
            return Ok(());
        }
        self.count_loss(0);
        Err(error!(
            T::SPEC,
            Lapped, "the ring was replaced twice before this reader followed it"
        ))
    }

    fn oldest_intact(&self, published: u64) -> u64 {
        let oldest = published.max(self.claimed()).saturating_sub(self.capacity);
        // Of all the frames, only a lap's first can be found without reading those before it.
        let lap_start = published.saturating_sub(1) / self.capacity * self.capacity;
        let start = if T::SPEC.has_slots() || oldest == 0 {
            oldest
        } else {
            lap_start
        };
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

    /// Says that all which has been read is handled, the last record too. Polling, reading and waiting do so as well.
    pub fn release(&mut self) {
        self.end.handled = self.position;
        self.release_to(self.position);
    }

    /// Whether the ring is shut down, and this reader has read all of it.
    pub fn is_finished(&self) -> bool {
        self.is_shutdown() && self.is_at_end() && !self.is_retired()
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
        self.end.handled = self.position;
        loop {
            // After a fork, the parent may give the run's memory back to the writer.
            if self.position < self.limit.get() && !self.pulse.is_inherited() {
                if T::SPEC.has_slots() {
                    return Ok(Some(T::SPEC.slot_size));
                }
                let length = length_at(self.at_position(T::SPEC));
                if length <= self.limit.get() - self.position - PREFIX_SIZE {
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
        let (prefix, size) = if T::SPEC.has_slots() {
            (0, 1)
        } else {
            (PREFIX_SIZE, frame_size(length))
        };
        // SAFETY: `find` saw the record inside the window, which nothing changes while the reader is borrowed.
        let mut payload = unsafe {
            slice::from_raw_parts(
                self.at_position(T::SPEC).add(prefix as usize),
                length as usize,
            )
        };
        let may_upgrade = !T::SPEC.has_slots() && !T::BUS.fallbacks.is_empty();
        let upgrade = self.end.upgrade.as_ref().filter(|_| may_upgrade);
        if let Some((upgrade, buffer)) = upgrade.zip(self.upgraded.as_mut()) {
            let copy = buffer.bytes();
            copy[..payload.len()].copy_from_slice(payload);
            let length = upgrade.fill_in(copy, payload.len());
            // SAFETY: nothing changes the buffer either while the reader is borrowed.
            payload = unsafe { slice::from_raw_parts(copy.as_ptr(), length) };
        }
        match T::lend(payload) {
            Ok(view) => {
                self.end.position += size;
                Ok(view)
            }
            Err(cause) => {
                Err(self.skip(self.position + size, Code::CorruptRing, &cause.message))
            }
        }
    }

    fn count_loss(&mut self, amount: u64) {
        self.losses += 1;
        self.lost += amount;
        self.share_loss(amount);
    }

    #[cold]
    fn skip(&mut self, to: u64, code: Code, cause: &str) -> Error {
        let (from, unit) = (self.position, T::SPEC.unit_name());
        self.count_loss(to - from);
        (self.end.position, self.end.handled) = (to, to);
        self.limit.set(to);
        Error {
            code,
            ..error!(
                T::SPEC,
                Lapped,
                "{cause}; skipped {} {unit} from position {from}",
                to - from
            )
        }
    }

    fn load_frontier(&self) -> Result<u64> {
        let (position, frontier, name) = (
            self.position,
            self.checked_frontier(self.position)?,
            self.frontier_name(),
        );
        if frontier < position {
            return Err(error!(
                T::SPEC,
                RingReset, "`{name}` moved back from {position} to {frontier}"
            ));
        }
        if !self.can_be_lapped() && frontier - position > self.capacity {
            return Err(self.bad_cursor(name, frontier));
        }
        Ok(frontier)
    }

    /// A reader that is right behind a busy writer keeps taking the cursor's cache line from it. This lets it get ahead.
    fn pace(&mut self) {
        let is_streaming = std::mem::take(&mut self.is_streaming);
        if is_streaming
            && !self.options.spin
            && (self.limit.get() - self.window_start) * self.unit <= 4096
        {
            let start = Instant::now();
            while start.elapsed() < Duration::from_nanos(1500) {}
        }
    }

    /// With nothing to read: gives whether it is worth looking again at once.
    fn look_further(&mut self) -> Result<bool> {
        if !self.is_at_end() {
            return Ok(self.seat_count == 0 || self.recover_claims());
        }
        if self.is_finished() || !(self.is_orphaned() || self.is_retired()) {
            return Ok(false);
        }
        // The old ring's last records come first.
        match (self.is_retired(), self.is_at_end()) {
            (true, true) => self.move_on().map(|()| true),
            (false, true) => Err(self.reset()),
            (_, false) => Ok(true),
        }
    }

    fn measure(&self, index: u64, available: u64) -> Stretch {
        // Short runs give the writer its room back early, and leave it little time to overtake a copy.
        let most = (self.capacity / 4).min(RUN_SIZE / self.unit.max(T::SPEC.slot_size));
        let size = most.clamp(1, available);
        if T::SPEC.has_slots() {
            if self.seat_count == 0 {
                return Stretch::Records {
                    size,
                    has_several: size > 1,
                };
            }
            // SAFETY: there is a mark for each slot, and `available` ends within the lap.
            let mark = |offset| unsafe { self.marks(index + offset).read_volatile() };
            let cause = mark(0);
            let most = if cause == 0 { size } else { available };
            let size = (1..most)
                .find(|&offset| mark(offset) != cause)
                .unwrap_or(most);
            return match cause {
                0 => Stretch::Records {
                    size,
                    has_several: size > 1,
                },
                _ => Stretch::Gap {
                    size,
                    cause: cause.into(),
                },
            };
        }
        let length = length_at(self.data.wrapping_add(index as usize));
        let (cause, gap) = (length >> LIMIT_POSITION_BITS, length & POSITION_MASK);
        if length <= available - PREFIX_SIZE {
            let size = (size & !7).max(frame_size(length));
            Stretch::Records {
                size,
                has_several: size > frame_size(length),
            }
        } else if length == PAD && available == self.capacity - index {
            Stretch::Gap {
                size: available,
                cause: GAP_UNUSED,
            }
        } else if self.seat_count > 0
            && cause != 0
            && (1..=available).contains(&gap)
            && gap & 7 == 0
        {
            Stretch::Gap { size: gap, cause }
        } else {
            Stretch::Damage
        }
    }

    /// Gives where to read a run: in the ring, or in a copy, where slots of another schema have become this one's.
    fn fetch(&mut self, index: u64, size: u64) -> *mut u8 {
        let (unit, slot_size) = (self.unit as usize, T::SPEC.slot_size as usize);
        let run = self.data.wrapping_add(index as usize * unit);
        let copy = match &mut self.copy {
            Some(buffer) => buffer.bytes(),
            None => return run,
        };
        // SAFETY: the run is inside the ring. A copy that raced with the writer is never read.
        let fetch = |from: usize, to: &mut [u8]| unsafe {
            ptr::copy_nonoverlapping(run.add(from), to.as_mut_ptr(), to.len())
        };
        match &self.end.upgrade {
            Some(upgrade) if T::SPEC.has_slots() => {
                for (index, slot) in copy
                    .chunks_exact_mut(slot_size)
                    .take(size as usize)
                    .enumerate()
                {
                    fetch(index * unit, &mut slot[..unit.min(slot_size)]);
                    upgrade.fill_in(slot, unit);
                }
            }
            _ => fetch(0, &mut copy[..size as usize * unit]),
        }
        copy.as_mut_ptr()
    }

    /// Moves the window to the next run of records: live if nothing can overwrite them, and otherwise a checked copy.
    #[inline(never)]
    fn next_run(&mut self) -> Result<bool> {
        self.own()?;
        self.pace();
        loop {
            self.limit.set(self.position);
            self.release();
            self.come_back();
            let (position, frontier) = (self.position, self.load_frontier()?);
            if frontier == position || self.is_early {
                if self.look_further()? {
                    continue;
                }
                return Ok(false);
            }
            let index = position % self.capacity;
            let stretch = self.measure(index, (frontier - position).min(self.capacity - index));
            if let Stretch::Records { size, .. } = stretch {
                self.end.window = self.fetch(index, size);
                self.end.window_start = position;
            }
            fence(Acquire);
            if self.can_be_lapped() && frontier.max(self.claimed()) > position + self.capacity {
                let (code, cause) = match self.role {
                    Role::Consumer => (Code::Evicted, "this consumer was evicted"),
                    _ => (Code::Lapped, "the writer lapped this reader"),
                };
                return Err(self.skip(self.load_frontier()?, code, cause));
            }
            let (to, code, cause) = match stretch {
                Stretch::Records { size, has_several } => {
                    self.limit.set(position + size);
                    self.is_streaming = has_several;
                    return Ok(true);
                }
                Stretch::Gap {
                    size,
                    cause: GAP_UNUSED,
                } => {
                    self.end.position += size;
                    continue;
                }
                Stretch::Gap {
                    size,
                    cause: GAP_ABANDONED,
                } => (
                    position + size,
                    Code::Abandoned,
                    "a producer died before it committed its claim",
                ),
                Stretch::Gap { size, .. } => (
                    position + size,
                    Code::CorruptRing,
                    "a gap has no known cause",
                ),
                Stretch::Damage => (
                    frontier,
                    Code::CorruptRing,
                    "a frame is longer than what was published",
                ),
            };
            return Err(self.skip(to, code, cause));
        }
    }

    #[inline(never)]
    fn await_record(&mut self, timeout: Duration) -> Result<Option<u64>> {
        let mut waiting = Waiting::new(timeout);
        loop {
            self.await_news(&mut waiting)?;
            let length = self.find()?;
            if length.is_some() || self.is_finished() {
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
        let count = limit.min((self.limit.get() - self.position) as usize);
        // SAFETY: these slots are inside the window, which nothing changes while the reader is borrowed.
        let bytes =
            unsafe { slice::from_raw_parts(self.at_position(T::SPEC), count * T::Slot::SIZE) };
        if let Err(cause) = T::Slot::view(bytes) {
            return Err(self.skip(self.position + 1, Code::CorruptRing, &cause.message));
        }
        let good = bytes
            .chunks_exact(T::Slot::SIZE)
            .take_while(|slot| T::Slot::check_constants(slot).is_ok())
            .count();
        self.end.position += good as u64;
        // SAFETY: `view` checked the alignment, and any bytes are a valid record.
        Ok(unsafe { slice::from_raw_parts(bytes.as_ptr().cast(), good) })
    }
}
