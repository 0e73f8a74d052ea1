//! Tables of latest values. The package's docs/table-format.md has the format.

use super::format::Header;
use super::linux::Mapping;
use super::pulse::{open_pulses, OpenPulse};
use super::records::{Code, Error, Flat, Plain, Result};
use super::system::{create_whole, failed, find, open_file, remove_file, Rights};
use super::table_format::*;
use super::waiting::Waiting;
use std::fs::File;
use std::marker::PhantomData;
use std::ops::Deref;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{fence, AtomicU32, AtomicU64};
use std::time::Duration;
use std::{fmt, hint, io, slice, thread};

/// A table as its schema describes it.
#[derive(Debug)]
pub struct Region {
    pub label: &'static str,
    pub name: Option<&'static str>,
    pub path: Option<&'static str>,
    /// `None` for as many as the table has.
    pub count: Option<usize>,
    pub schema: &'static str,
}

impl fmt::Display for Region {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "region {}", self.label)
    }
}

/// Build these with `..Default::default()`, so that later versions can add more.
#[derive(Clone, Debug, Default)]
pub struct TableOptions {
    /// A POSIX shared-memory name, instead of the schema's place.
    pub name: Option<String>,
    /// A file, likewise.
    pub path: Option<PathBuf>,
    /// How many records it has, instead of the schema's `count`.
    pub count: Option<usize>,
    /// A new table's permissions; `0o600` by default.
    pub mode: Option<u32>,
    /// How long to wait for the table to appear.
    pub timeout: Duration,
    /// How long a read waits for an update to finish; a second by default.
    pub update_timeout: Option<Duration>,
}

pub trait Table: Sized {
    type Record: Flat;
    const REGION: &'static Region;

    fn open_reader(options: &TableOptions) -> Result<TableReader<Self>> {
        keep_trying(options, false)
    }

    /// Creates the table, or resumes one that exists and matches.
    fn open_writer(options: &TableOptions) -> Result<TableWriter<Self>> {
        keep_trying(options, true).map(|reader| TableWriter { reader })
    }

    /// Deletes the table, if it is there.
    fn remove(options: &TableOptions) -> Result<()> {
        remove_file(Self::REGION, &locate(Self::REGION, options)?)
    }
}

fn locate(region: &Region, options: &TableOptions) -> Result<PathBuf> {
    let given = (options.name.as_deref(), options.path.as_deref());
    find(region, given, (region.name, region.path))
}

fn create<T: Table>(path: &Path, count: usize, mode: u32) -> Result<()> {
    let region = T::REGION;
    let (header, size) =
        header_for(region.schema, T::Record::SIZE, count).ok_or_else(|| {
            error!(
                region,
                InvalidArgument, "to create it, give a `count` from 1 to 2^32, found {count}"
            )
        })?;
    create_whole(path, size, Rights::of(mode), &header.0, region.schema)
        .map_err(failed(region, "create", path))
}

/// Gives the count and the size of a file that holds all of this table.
fn check<T: Table>(
    path: &Path,
    file: &File,
    length: u64,
    asked: Option<usize>,
) -> Result<(usize, u64)> {
    let (region, place) = (T::REGION, path.display());
    let mismatch = |cause: fmt::Arguments<'_>| Err(error!(region, LayoutMismatch, "{cause}"));
    let read = |bytes: &mut [u8], at| match file.read_exact_at(bytes, at) {
        Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => Err(error!(
            region,
            RingNotFound, "{place} is too short to be a table"
        )),
        result => result.map_err(failed(region, "read", path)),
    };
    let mut found = Header(vec![0; LIMIT_FIXED as usize]);
    read(&mut found.0, 0)?;
    let (magic, version) = (found.get(MAGIC_FIELD), found.get(VERSION_FIELD));
    let count = found.get(COUNT_FIELD) as usize;
    if magic == 0 {
        return Err(error!(region, RingNotFound, "{place} holds no table yet"));
    }
    if magic != MAGIC {
        return mismatch(format_args!(
            "{place} is not a table in layoutgen's own format"
        ));
    }
    if version != VERSION {
        return mismatch(format_args!(
            "expected table format version {VERSION} in {place}, found {version}"
        ));
    }
    let mut stored = vec![0; region.schema.len()];
    if found.get(SCHEMA_LENGTH_FIELD) == stored.len() as u64 {
        read(&mut stored, SCHEMA_AT)?;
    }
    if stored != region.schema.as_bytes() {
        return mismatch(format_args!("{place} has another schema"));
    }
    let own = header_for(region.schema, T::Record::SIZE, count);
    match (own.filter(|(own, _)| own.0.starts_with(&found.0)), asked) {
        (None, _) => mismatch(format_args!(
            "the sizes in the header of {place} are damaged"
        )),
        (_, Some(asked)) if asked != count => mismatch(format_args!(
            "expected {asked} records in {place}, found {count}"
        )),
        (Some((_, size)), _) if size <= length => Ok((count, size)),
        _ => Err(error!(
            region,
            RingNotFound, "{place} is too short for its {count} records"
        )),
    }
}

fn attach<T: Table>(
    path: &Path,
    options: &TableOptions,
    writes: bool,
) -> Result<TableReader<T>> {
    let region = T::REGION;
    let asked = options.count.or(region.count);
    let create = || create::<T>(path, asked.unwrap_or(0), options.mode.unwrap_or(0o600));
    let (file, about) = open_file(region, path, writes, writes.then_some(create))?;
    let (count, size) = check::<T>(path, &file, about.len(), asked)?;
    let mapping = Mapping::new(&file, size as usize, writes, false);
    let mapping = mapping.map_err(failed(region, "map", path))?;
    let pulse = OpenPulse::new(mapping, path, &about, writes.then_some(&file));
    let locked = pulse.lock_role(LOCK_WRITER);
    locked.map_err(|cause| pulse.refusal(region, "a writer", cause))?;
    pulse
        .start_thread()
        .map_err(failed(region, "watch", path))?;
    let patience = options.update_timeout.unwrap_or(Duration::from_secs(1));
    let reader = TableReader {
        pulse,
        count,
        patience_ms: patience.as_millis(),
        seen: Vec::new(),
        next: count,
        seen_updates: None,
        table: PhantomData,
    };
    reader.recover()?;
    Ok(reader)
}

fn keep_trying<T: Table>(options: &TableOptions, writes: bool) -> Result<TableReader<T>> {
    let path = locate(T::REGION, options)?;
    let mut waiting = Waiting::new(options.timeout);
    loop {
        match attach(&path, options, writes) {
            Err(error) if error.code == Code::RingNotFound && waiting.allowance().is_some() => {
                waiting.nap()
            }
            result => return result,
        }
    }
}

/// A record is copied as atomic words, since a reader races with the writer by design.
struct Slot<'a> {
    sequence: &'a AtomicU32,
    written: &'a AtomicU32,
    words: &'a [AtomicU64],
}

impl Slot<'_> {
    #[inline]
    fn copy_from(&self, other: &Self) {
        self.written.store(other.written.load(Relaxed), Relaxed);
        for (to, from) in self.words.iter().zip(other.words) {
            to.store(from.load(Relaxed), Relaxed);
        }
    }

    /// Gives the sequence that it saw: with the record, if the copy is whole.
    #[inline]
    fn try_copy<R: Flat>(&self) -> std::result::Result<(u32, Option<R>), u32> {
        let sequence = self.sequence.load(Acquire);
        if sequence & 1 == 1 {
            return Err(sequence);
        }
        let is_written = self.written.load(Relaxed) != 0;
        let mut record = R::zeroed();
        for (bytes, word) in record.as_bytes_mut().chunks_mut(8).zip(self.words) {
            bytes.copy_from_slice(&word.load(Relaxed).to_le_bytes()[..bytes.len()]);
        }
        fence(Acquire);
        if self.sequence.load(Relaxed) != sequence {
            return Err(sequence);
        }
        Ok((sequence, is_written.then_some(record)))
    }
}

/// Dropping it closes it, and leaves the table in place.
pub struct TableReader<T> {
    pulse: OpenPulse,
    count: usize,
    patience_ms: u128,
    /// For following changes: each record's last sequence, the next record of this pass, and `updates` at its start.
    seen: Vec<u32>,
    next: usize,
    seen_updates: Option<u32>,
    table: PhantomData<fn() -> T>,
}

impl<T: Table> TableReader<T> {
    pub fn count(&self) -> usize {
        self.count
    }

    /// A whole copy of a record, or `None` if it has never been updated.
    #[inline]
    pub fn snapshot(&self, index: usize) -> Result<Option<T::Record>> {
        Ok(self.copy(index)?.1)
    }

    /// The index and latest value of a record that has changed, or `None` once the time is up.
    /// It begins with every record that has a value.
    pub fn next_change(&mut self, timeout: Duration) -> Result<Option<(usize, T::Record)>> {
        let mut waiting = Waiting::new(timeout);
        // No whole record has an odd sequence, so each is new.
        self.seen.resize(self.count, 1);
        loop {
            self.reach(0)?;
            if let Some(change) = self.find_change()? {
                return Ok(Some(change));
            }
            let updates = Some(self.updates().load(Acquire));
            if updates != self.seen_updates {
                (self.seen_updates, self.next) = (updates, 0);
                continue;
            }
            match waiting.allowance() {
                None => return Ok(None),
                Some(Duration::ZERO) => {}
                Some(_) => waiting.nap(),
            }
        }
    }

    /// Goes on with this pass over the records.
    fn find_change(&mut self) -> Result<Option<(usize, T::Record)>> {
        while self.next < self.count {
            let index = self.next;
            self.next += 1;
            let sequence = self.slot(index).sequence.load(Relaxed);
            if sequence & 1 == 1 || sequence != self.seen[index] {
                let (sequence, record) = self.copy(index)?;
                self.seen[index] = sequence;
                if let Some(record) = record {
                    return Ok(Some((index, record)));
                }
            }
        }
        Ok(None)
    }

    #[inline]
    fn updates(&self) -> &AtomicU32 {
        self.pulse.mapping.header.u32(UPDATES_FIELD)
    }

    /// Slot `count` is the undo slot.
    #[inline]
    fn slot(&self, index: usize) -> Slot<'_> {
        assert!(index <= self.count);
        let at =
            data_at(T::REGION.schema) as usize + index * slot_size(T::Record::SIZE) as usize;
        let words = T::Record::SIZE.div_ceil(8);
        // SAFETY: the mapping holds `count` + 1 slots, each aligned to 64 and padded to a multiple of that.
        unsafe {
            let start = self.pulse.mapping.header.0.add(at);
            Slot {
                sequence: &*start.add(HEAD_SEQUENCE_FIELD.1).cast(),
                written: &*start.add(HEAD_WRITTEN_FIELD.1).cast(),
                words: slice::from_raw_parts(start.add(HEAD_SIZE as usize).cast(), words),
            }
        }
    }

    #[inline]
    fn reach(&self, index: usize) -> Result<Slot<'_>> {
        let (region, count) = (T::REGION, self.count);
        if index >= count {
            return Err(error!(
                region,
                OutOfBounds, "there is no record {index} among {count}"
            ));
        }
        if self.pulse.has_alerts() {
            self.heed_alerts()?;
        }
        Ok(self.slot(index))
    }

    /// Takes over an end that came through a fork, and refuses one that was replaced.
    #[cold]
    fn heed_alerts(&self) -> Result<()> {
        let (region, pulse) = (T::REGION, &self.pulse);
        // Several threads may share a table, and only one of them may take it over.
        let _turn = open_pulses();
        if pulse.is_inherited() {
            let locked = pulse.regain_lock(true);
            locked.map_err(|cause| pulse.refusal(region, "a writer", cause))?;
            self.recover()?;
            pulse
                .resume()
                .map_err(failed(region, "watch", &pulse.path))?;
        }
        if !pulse.is_orphaned() {
            return Ok(());
        }
        let place = pulse.path.display();
        Err(error!(
            region,
            RingReset, "{place} was replaced; open it again"
        ))
    }

    /// For a writer that has just got the lock: gives the record that a dead one was changing its last whole value again.
    fn recover(&self) -> Result<()> {
        if self.pulse.lock.is_none() {
            return Ok(());
        }
        let slots = (0..self.count).map(|index| self.slot(index));
        let mut unfinished = slots.filter(|slot| slot.sequence.load(Acquire) & 1 == 1);
        let Some(slot) = unfinished.next() else {
            return Ok(());
        };
        if unfinished.next().is_some() {
            let place = self.pulse.path.display();
            return Err(error!(
                T::REGION,
                CorruptRing, "{place} has more than one unfinished update; remove it"
            ));
        }
        slot.copy_from(&self.slot(self.count));
        self.end_update(&slot);
        Ok(())
    }

    #[inline]
    fn end_update(&self, slot: &Slot<'_>) {
        for counter in [slot.sequence, self.updates()] {
            counter.store(counter.load(Relaxed).wrapping_add(1), Release);
        }
    }

    #[inline]
    fn copy(&self, index: usize) -> Result<(u32, Option<T::Record>)> {
        self.reach(index)?
            .try_copy()
            .or_else(|sequence| self.keep_copying(index, sequence))
    }

    /// It counts its own naps and not the clock, which also runs while the whole machine stands still.
    #[cold]
    fn keep_copying(
        &self,
        index: usize,
        mut sequence: u32,
    ) -> Result<(u32, Option<T::Record>)> {
        let (region, patience) = (T::REGION, self.patience_ms);
        let (mut stuck_ms, mut busy_ms) = (0, 0);
        while stuck_ms <= patience && busy_ms <= patience {
            let before = sequence;
            for _ in 0..1000 {
                match self.slot(index).try_copy() {
                    Ok(copy) => return Ok(copy),
                    Err(found) => sequence = found,
                }
                hint::spin_loop();
            }
            stuck_ms = if sequence == before { stuck_ms + 1 } else { 0 };
            busy_ms += u128::from(sequence != before);
            thread::sleep(Duration::from_millis(1));
        }
        if busy_ms > patience {
            return Err(error!(
                region,
                Timeout, "record {index} changes faster than it can be copied"
            ));
        }
        Err(error!(
            region,
            UpdateUnfinished,
            "record {index} has been in the middle of one update for over {patience} ms, \
             so its writer has died or is stopped"
        ))
    }
}

/// A table's one writer, which can also take snapshots.
pub struct TableWriter<T> {
    reader: TableReader<T>,
}

impl<T: Table> TableWriter<T> {
    /// Replaces a record.
    #[inline]
    pub fn store(&mut self, index: usize, record: &T::Record) -> Result<()> {
        let slot = self.reach(index)?;
        let mut sealed = *record;
        T::Record::seal(sealed.as_bytes_mut());
        self.slot(self.count).copy_from(&slot);
        slot.sequence
            .store(slot.sequence.load(Relaxed) | 1, Release);
        fence(Release);
        slot.written.store(1, Relaxed);
        for (word, bytes) in slot.words.iter().zip(sealed.as_bytes().chunks(8)) {
            let mut whole = [0; 8];
            whole[..bytes.len()].copy_from_slice(bytes);
            word.store(u64::from_le_bytes(whole), Relaxed);
        }
        self.end_update(&slot);
        Ok(())
    }

    /// Lets `change` edit a copy of a record, and stores that. A record without a value starts as its `default()`.
    #[inline]
    pub fn update(&mut self, index: usize, change: impl FnOnce(&mut T::Record)) -> Result<()> {
        let mut record = self.snapshot(index)?.unwrap_or_else(Flat::blank);
        change(&mut record);
        self.store(index, &record)
    }
}

impl<T> Deref for TableWriter<T> {
    type Target = TableReader<T>;

    fn deref(&self) -> &Self::Target {
        &self.reader
    }
}
