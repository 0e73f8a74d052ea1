//! The format.

use super::{Overflow, Spec};
use std::fs::{File, OpenOptions};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;
use std::sync::atomic::{AtomicI64, AtomicU32, AtomicU64};

/// A part of the header, of an entry or of a seat: its name, offset and size.
#[derive(Clone, Copy)]
pub(super) struct Field(pub &'static str, pub usize, pub usize);

// The generator puts the constants of schemas/own-format.yaml here.

pub(super) const PAGE: u64 = 4096;
/// A position, under the byte that holds a claim's seat or a gap's cause.
pub(super) const POSITION_MASK: u64 = (1 << LIMIT_POSITION_BITS) - 1;
/// No ring gets this far, and below it no sum of a cursor and a capacity overflows.
const MAX_POSITION: u64 = 1 << 62;

#[inline]
pub(super) const fn frame_size(length: u64) -> u64 {
    PREFIX_SIZE + ((length + 7) & !7)
}

pub(super) const fn data_at(schema_length: u64, seat_count: u64) -> u64 {
    (SCHEMA_AT + schema_length + seat_count * SEAT_SIZE).next_multiple_of(PAGE)
}

impl Field {
    /// For a field of an entry: where that is in the header.
    pub(super) const fn of_consumer(self, index: usize) -> Self {
        Self(
            self.0,
            ENTRIES_FIELD.1 + index * ENTRY_SIZE as usize + self.1,
            self.2,
        )
    }
}

impl Spec {
    #[inline]
    pub(super) const fn has_slots(&self) -> bool {
        self.slot_size != 0
    }

    #[inline]
    pub(super) const fn overwrites(&self) -> bool {
        matches!(self.on_overflow, Overflow::Drop)
    }

    /// Bytes in one cursor unit.
    #[inline]
    pub(super) fn unit(&self) -> u64 {
        self.slot_size.max(1)
    }

    pub(super) fn unit_name(&self) -> &'static str {
        ["bytes", "slots"][usize::from(self.has_slots())]
    }

    #[inline]
    pub(super) fn largest_frame(&self, capacity: u64) -> u64 {
        if self.overwrites() {
            capacity / 16 * 8
        } else {
            capacity
        }
    }

    pub(super) fn is_capacity(&self, capacity: u64) -> bool {
        let holds_frames =
            capacity & 7 == 0 && frame_size(self.min_size) <= self.largest_frame(capacity);
        (1..=MAX_POSITION / self.unit()).contains(&capacity)
            && (self.has_slots() || holds_frames)
    }

    pub(super) fn is_position(&self, position: u64) -> bool {
        position <= MAX_POSITION && (self.has_slots() || position & 7 == 0)
    }

    pub(super) fn capacity_field(&self) -> Field {
        if self.has_slots() {
            SLOT_COUNT_FIELD
        } else {
            BUFFER_SIZE_FIELD
        }
    }

    pub(super) fn protocol(&self) -> [(Field, u64); 2] {
        let framing = if self.has_slots() {
            FRAMING_SLOTS
        } else {
            FRAMING_BYTE_RECORDS
        };
        let overflow = if self.overwrites() {
            OVERFLOW_LAP_DETECT
        } else {
            OVERFLOW_BACKPRESSURE
        };
        [(FRAMING_FIELD, framing), (OVERFLOW_FIELD, overflow)]
    }
}

/// A private copy of a header, so that nothing changes between its check and its use.
pub(super) struct Header(pub Vec<u8>);

impl Header {
    pub(super) fn blank() -> Self {
        Self(vec![0; SCHEMA_AT as usize])
    }

    pub(super) fn read(file: &File) -> std::io::Result<Self> {
        let mut header = Self::blank();
        file.read_exact_at(&mut header.0, 0).map(|()| header)
    }

    /// That of the ring at this path, if there is one.
    pub(super) fn peek(path: &Path) -> Option<Self> {
        let file = OpenOptions::new()
            .read(true)
            .custom_flags(super::linux::O_NONBLOCK)
            .open(path)
            .ok()?;
        Self::read(&file).ok().filter(Self::is_ring)
    }

    pub(super) fn is_ring(&self) -> bool {
        self.get(MAGIC_FIELD) == MAGIC && self.get(VERSION_FIELD) <= LIMIT_VERSION
    }

    pub(super) fn get(&self, Field(_, at, size): Field) -> u64 {
        self.0[at..at + size]
            .iter()
            .rfold(0, |value, &byte| (value << 8) | u64::from(byte))
    }

    pub(super) fn set(&mut self, Field(_, at, size): Field, value: u64) {
        self.0[at..at + size].copy_from_slice(&value.to_le_bytes()[..size]);
    }

    /// The one consumer of a ring that names none has an empty name.
    pub(super) fn names(&self) -> Vec<String> {
        let name = |index| {
            let Field(_, at, size) = ENTRY_NAME_FIELD.of_consumer(index);
            printable(
                self.0[at..at + size]
                    .split(|&byte| byte == 0)
                    .next()
                    .unwrap_or_default(),
            )
        };
        (0..self.get(CONSUMER_COUNT_FIELD).min(LIMIT_CONSUMERS) as usize)
            .map(name)
            .collect()
    }

    pub(super) fn find_consumer(&self, name: &str) -> Option<usize> {
        self.names().iter().position(|other| other == name)
    }

    /// Of what has been written, or with many producers, claimed.
    pub(super) fn end(&self) -> u64 {
        match self.get(SEAT_COUNT_FIELD) {
            0 => self.get(PUBLISHED_FIELD),
            _ => self.get(CLAIMED_FIELD) & POSITION_MASK,
        }
    }

    /// How much this consumer has yet to consume. It is 0 for one that the ring does not list.
    pub(super) fn unread_by(&self, consumer: &str) -> u64 {
        let is_lossless = self.get(OVERFLOW_FIELD) == OVERFLOW_BACKPRESSURE;
        let index = self.find_consumer(consumer).filter(|_| is_lossless);
        index.map_or(0, |index| {
            self.end()
                .abs_diff(self.get(ENTRY_CONSUMED_FIELD.of_consumer(index)))
        })
    }

    /// Slots of many producers each have a mark after the data.
    pub(super) fn file_size(&self) -> u64 {
        let mark_size = u64::from(self.get(SEAT_COUNT_FIELD) > 0);
        self.get(DATA_AT_FIELD)
            + match self.get(SLOT_SIZE_FIELD) {
                0 => self.get(BUFFER_SIZE_FIELD),
                slot_size => self.get(SLOT_COUNT_FIELD) * (slot_size + mark_size),
            }
    }
}

/// For text from a ring, which may hold any bytes.
pub(super) fn printable(text: &[u8]) -> String {
    let character = |&byte: &u8| {
        if matches!(byte, b' '..=b'~') {
            byte as char
        } else {
            '?'
        }
    };
    text.iter().take(120).map(character).collect()
}

/// The shared words of a header or of a seat.
#[derive(Clone, Copy)]
pub(super) struct Words(pub *mut u8);

impl Words {
    #[inline]
    fn word<T>(&self, Field(_, at, size): Field) -> &T {
        debug_assert_eq!(size, std::mem::size_of::<T>());
        // SAFETY: words are held only beside their mapping, and the fields are aligned atomics in it.
        unsafe { &*self.0.add(at).cast() }
    }

    #[inline]
    pub(super) fn u32(&self, field: Field) -> &AtomicU32 {
        self.word(field)
    }

    #[inline]
    pub(super) fn u64(&self, field: Field) -> &AtomicU64 {
        self.word(field)
    }

    pub(super) fn i64(&self, field: Field) -> &AtomicI64 {
        self.word(field)
    }
}
