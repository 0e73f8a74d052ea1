//! Topics and options.

use super::consumers::evict;
use super::file::locate;
use super::records::{Encode, Flat, Result};
use super::retired::remove_retired;
use super::system::remove_file;
use super::{Reader, Writer};
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    Block,
    Fail,
    Drop,
}

/// A topic as its schema describes it.
#[derive(Debug)]
pub struct Spec {
    pub label: &'static str,
    pub name: Option<&'static str>,
    pub path: Option<&'static str>,
    pub on_overflow: Overflow,
    /// 0 for byte records.
    pub slot_size: u64,
    /// Of a payload.
    pub min_size: u64,
    /// Of a new ring.
    pub capacity: Option<u64>,
    pub schema: &'static str,
}

impl fmt::Display for Spec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "topic {}", self.label)
    }
}

/// What a field reads as in a payload that is too old to have it.
#[derive(Debug)]
pub struct Fallback {
    pub record: &'static str,
    pub field: &'static str,
    pub bytes: &'static [u8],
    /// Where it goes, `count` times. With a count of 0, it goes at the end, at a multiple of `stride`.
    pub at: usize,
    pub count: usize,
    pub stride: usize,
    /// Of the fixed part, if the field is in the payload's own record.
    pub size: usize,
    /// What the case of a union has at `tag_at`.
    pub tag: &'static [u8],
    pub tag_at: usize,
}

/// What a topic needs to share its ring with more ends, or with older ones.
#[derive(Debug)]
pub struct Bus {
    /// Empty for one consumer without a name.
    pub consumers: &'static [&'static str],
    pub many_producers: bool,
    pub fallbacks: &'static [Fallback],
}

/// The types that a topic's ends deal in, for as long as they borrow.
pub trait Payload<'a> {
    /// What a writer publishes.
    type Record: Encode + ?Sized;
    /// What a reader is lent.
    type View;

    fn lend(bytes: &'a [u8]) -> Result<Self::View>;

    /// Refuses bytes that are not one whole payload.
    #[inline]
    fn check(_bytes: &'a [u8]) -> Result<()> {
        Ok(())
    }
}

pub trait Topic: Sized + for<'a> Payload<'a> {
    const SPEC: &'static Spec;
    const BUS: &'static Bus = &Bus {
        consumers: &[],
        many_producers: false,
        fallbacks: &[],
    };

    /// Creates the ring, or resumes one that exists and matches.
    fn open_writer(options: &Options) -> Result<Writer<Self>> {
        Writer::open(options)
    }

    fn open_reader(options: &Options) -> Result<Reader<Self>> {
        Reader::open(options)
    }

    /// Stops a consumer from holding writers up. When it reads again, it is told what it lost.
    fn evict(consumer: &str, options: &Options) -> Result<()> {
        evict(Self::SPEC, &locate(Self::SPEC, options)?, consumer)
    }

    /// Deletes the ring, if it is there.
    fn remove(options: &Options) -> Result<()> {
        let path = locate(Self::SPEC, options)?;
        remove_retired(&path);
        remove_file(Self::SPEC, &path)
    }
}

/// A topic of one flat record, which can be written in place and read in slices.
pub trait SlotTopic: Topic {
    type Slot: Flat;
}

/// A topic of `bytes`, which can be written in place.
pub trait BytesTopic: Topic {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Earliest,
    Latest,
}

/// Build these with `..Default::default()`, so that later versions can add more.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A POSIX shared-memory name, instead of the schema's place.
    pub name: Option<String>,
    /// A file, likewise.
    pub path: Option<PathBuf>,
    /// Of a new ring of flat records.
    pub slot_count: Option<u64>,
    /// Of any other new ring.
    pub buffer_size: Option<u64>,
    /// A new ring's permissions; `0o600` by default.
    pub mode: Option<u32>,
    /// How long to wait for the ring to appear.
    pub timeout: Duration,
    /// How long `on_overflow: block` waits for room; for ever by default.
    pub block_timeout: Option<Duration>,
    /// How long a heartbeat may stand still; five seconds by default.
    pub peer_timeout: Option<Duration>,
    /// By default the earliest record under backpressure, else the latest.
    pub from: Option<Start>,
    /// Read without consuming, or writing a byte.
    pub observe: bool,
    /// Never sleep while waiting for records or room.
    pub spin: bool,
    /// Start no thread: the program calls `heartbeat`.
    pub manual_heartbeat: bool,
    /// Do not touch the ring's pages at open.
    pub no_prefault: bool,
    /// Which of the topic's `consumers` this reader is.
    pub consumer: Option<String>,
    /// A reader creates the ring if it is missing.
    pub create: bool,
    /// A writer takes over from a ring with an older schema.
    pub replace: bool,
}

/// A time-out that never passes.
pub const FOREVER: Duration = Duration::MAX;
