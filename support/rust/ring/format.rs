//! The format.

use super::{Overflow, Spec};
use std::sync::atomic::{AtomicI64, AtomicU32, AtomicU64};

const MAGIC: u64 = 0x4C41_594F_5554_4731;
const VERSION: u64 = 1;
pub(super) const PAD: u64 = u64::MAX;
pub(super) const PREFIX_SIZE: u64 = 8;
pub(super) const PAGE: u64 = 4096;
pub(super) const SCHEMA_AT: u64 = 4096;
/// No ring gets this far, and below it no sum of a cursor and a capacity overflows.
const MAX_POSITION: u64 = 1 << 62;

/// A part of the header that never changes: its name, offset and size.
#[derive(Clone, Copy)]
pub(super) struct Field(pub &'static str, pub usize, pub usize);

pub(super) const MAGIC_FIELD: Field = Field("magic", 0, 8);
pub(super) const DATA_AT: Field = Field("data_at", 16, 8);
pub(super) const SCHEMA_LENGTH: Field = Field("schema_length", 52, 4);
pub(super) const IDENTITY: [(Field, u64); 4] = [
    (MAGIC_FIELD, MAGIC),
    (Field("version", 8, 4), VERSION),
    (Field("consumer_count", 14, 2), 1),
    (Field("schema_at", 48, 4), SCHEMA_AT),
];

#[inline]
pub(super) const fn frame_size(length: u64) -> u64 {
    PREFIX_SIZE + ((length + 7) & !7)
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

    #[inline]
    pub(super) fn largest_frame(&self, capacity: u64) -> u64 {
        if self.overwrites() {
            capacity / 16 * 8
        } else {
            capacity
        }
    }

    pub(super) fn is_capacity(&self, capacity: u64) -> bool {
        let holds_frames = capacity & 7 == 0 && frame_size(self.min_size) <= self.largest_frame(capacity);
        (1..=MAX_POSITION / self.unit()).contains(&capacity) && (self.has_slots() || holds_frames)
    }

    pub(super) fn is_position(&self, position: u64) -> bool {
        position <= MAX_POSITION && (self.has_slots() || position & 7 == 0)
    }

    pub(super) fn data_at(&self) -> u64 {
        (SCHEMA_AT + self.schema.len() as u64 + PAGE - 1) & !(PAGE - 1)
    }

    pub(super) fn capacity_field(&self) -> Field {
        if self.has_slots() {
            Field("slot_count", 32, 8)
        } else {
            Field("buffer_size", 24, 8)
        }
    }

    pub(super) fn protocol(&self) -> [(Field, u64); 3] {
        [
            (Field("framing", 12, 1), if self.has_slots() { 1 } else { 2 }),
            (Field("overflow", 13, 1), if self.overwrites() { 2 } else { 1 }),
            (Field("slot_size", 40, 8), self.slot_size),
        ]
    }
}

/// The header's shared words, each at its offset.
#[derive(Clone, Copy)]
pub(super) struct Header(pub *mut u8);

impl Header {
    #[inline]
    fn word<T>(&self, offset: usize) -> &T {
        // SAFETY: a header is held only beside its mapping, of a page or more, and these are aligned atomics in it.
        unsafe { &*self.0.add(offset).cast() }
    }

    #[inline]
    pub(super) fn published(&self) -> &AtomicU64 {
        self.word(128)
    }

    #[inline]
    pub(super) fn claimed(&self) -> &AtomicU64 {
        self.word(256)
    }

    #[inline]
    pub(super) fn consumed(&self) -> &AtomicU64 {
        self.word(1024)
    }

    #[inline]
    pub(super) fn waiter(&self) -> &AtomicU32 {
        self.word(512)
    }

    pub(super) fn shutdown(&self) -> &AtomicU32 {
        self.word(388)
    }

    pub(super) fn status(&self, producer: bool) -> &AtomicU32 {
        self.word(if producer { 384 } else { 1032 })
    }

    pub(super) fn heartbeat(&self, producer: bool) -> &AtomicI64 {
        self.word(if producer { 392 } else { 1040 })
    }
}
