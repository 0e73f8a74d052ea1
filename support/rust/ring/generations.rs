//! Replacing a ring, and finding those that were replaced.

use super::consumers::find_consumer;
use super::end::{End, Request, Role};
use super::file::{create, draft_header};
use super::format::*;
use super::linux::wake_readers;
use super::records::{Code, Error, Result};
use super::system::failed;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::{Acquire, Release};

fn retired_path(path: &Path, generation: u64) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(format!(".replaced-{generation}"));
    name.into()
}

/// Whether a retired ring holds records that this consumer has not consumed.
fn is_unfinished(header: &Header, consumer: &str) -> bool {
    let end = match header.get(SEAT_COUNT_FIELD) {
        0 => header.get(PUBLISHED_FIELD),
        _ => header.get(CLAIMED_FIELD) & POSITION_MASK,
    };
    let consumed = header.find_consumer(consumer).map_or(end, |index| {
        header.get(ENTRY_CONSUMED_FIELD.of_consumer(index))
    });
    header.get(OVERFLOW_FIELD) == OVERFLOW_BACKPRESSURE && consumed != end
}

/// Deletes each retired ring that no consumer of the present one still needs.
pub(super) fn sweep(path: &Path) {
    let (count, names) = Header::peek(path).map_or((0, Vec::new()), |header| {
        (header.get(GENERATION_FIELD), header.names())
    });
    for file in (0..count).map(|generation| retired_path(path, generation)) {
        if matches!(Header::peek(&file), Some(retired) if !names.iter().any(|name| is_unfinished(&retired, name)))
        {
            let _ = fs::remove_file(file);
        }
    }
}

pub(super) fn remove_retired(path: &Path) {
    // Up to one past the present ring, which a writer that died while replacing it leaves behind.
    for generation in 0..Header::peek(path).map_or(0, |header| header.get(GENERATION_FIELD) + 2)
    {
        let _ = fs::remove_file(retired_path(path, generation));
    }
}

impl End {
    /// Whether a newer ring has taken this one's place, so that nothing more will be written here.
    pub(super) fn is_retired(&self) -> bool {
        self.header.u32(REPLACED_FIELD).load(Acquire) != 0 && self.pulse.has_lost_name()
    }

    /// Puts a ring of this topic in this one's place. This one keeps a name for as long as a consumer needs it.
    fn replace(&self) -> Result<()> {
        let (spec, path) = (self.spec, &self.pulse.path);
        let seats = (0..self.seat_count as u64).map(|seat| LOCK_SEAT + seat);
        [LOCK_WRITER]
            .into_iter()
            .chain(seats)
            .try_for_each(|at| self.take_lock(at, "a writer"))?;
        if self.pulse.has_lost_name() {
            return Ok(());
        } else if self.generation == u64::from(u16::MAX) {
            return Err(error!(
                spec,
                OutOfRange,
                "{} cannot be replaced again; remove it",
                path.display()
            ));
        }
        (0..self.seat_count).for_each(|seat| self.clear_seat(seat));
        let mut header = draft_header(spec, self.bus, &self.options, Some(self.capacity))?;
        header.set(GENERATION_FIELD, self.generation + 1);
        for (index, name) in self.names.iter().enumerate() {
            if let Some(heir) = header.find_consumer(name) {
                header.set(
                    ENTRY_EVICTED_FIELD.of_consumer(heir),
                    self.is_evicted(index).into(),
                );
            }
        }
        let (old, next) = (
            retired_path(path, self.generation),
            retired_path(path, self.generation + 1),
        );
        let _ = (fs::remove_file(&old), fs::remove_file(&next));
        create(spec, &next, &header, self.options.mode.unwrap_or(self.mode))?;
        self.header.u32(REPLACED_FIELD).store(1, Release);
        self.header.u32(SHUTDOWN_FIELD).store(0, Release);
        let result = fs::hard_link(path, old).and_then(|()| fs::rename(&next, path));
        if result.is_err() {
            let _ = fs::remove_file(next);
        }
        wake_readers(self.header.u32(WAITER_FIELD));
        result.map_err(failed(spec, "replace", path))
    }

    /// The key of the topic that the ring does not agree with.
    fn disagreement(&self) -> Option<&'static str> {
        let (ours, named) = (
            self.bus.consumers,
            if self.has_names() {
                self.names.len()
            } else {
                0
            },
        );
        let has_all = ours
            .iter()
            .all(|name| self.names.iter().any(|other| other == name));
        let keys = [
            ("payload", self.upgrade.is_none()),
            (
                "producers",
                self.bus.many_producers == (self.seat_count > 0),
            ),
            ("consumers", has_all && ours.len() == named),
        ];
        keys.into_iter()
            .find(|(_, agrees)| !agrees)
            .map(|(key, _)| key)
    }

    pub(super) fn lock_writer(&self) -> Result<()> {
        if self.seat_count == 0 {
            return self.take_lock(LOCK_WRITER, "a writer");
        }
        let mut seat = 0;
        loop {
            match self.take_lock(LOCK_SEAT + seat as u64, "as many producers as it can take") {
                Err(error) if error.code == Code::RingBusy && seat + 1 < self.seat_count => {
                    seat += 1
                }
                result => return result.map(|()| self.index.set(seat)),
            }
        }
    }

    /// Gives nothing if the name now leads to another ring than the one that was attached.
    pub(super) fn attach_writer(request: Request<'_>) -> Result<Option<Self>> {
        let end = Self::attach(request, request.path)?;
        match end.disagreement() {
            Some(_) if request.options.replace => end.replace().map(|()| None),
            Some(key) => {
                let place = request.path.display();
                Err(error!(
                    end.spec,
                    LayoutMismatch,
                    "{place} differs in its `{key}`; set `replace` to take over from it"
                ))
            }
            None => end
                .lock_writer()
                .map(|()| Some(end).filter(|end| !end.pulse.has_lost_name())),
        }
    }

    /// A consumer gets the oldest ring from generation `first` on that it has not finished, and others the present one.
    pub(super) fn attach_reader(request: Request<'_>, first: u64) -> Result<Option<Self>> {
        let Request {
            spec,
            role,
            options,
            path,
            ..
        } = request;
        let name = options.consumer.as_deref().unwrap_or_default();
        let present = Header::peek(path).map_or(0, |header| header.get(GENERATION_FIELD));
        if present < first {
            return Err(error!(
                spec,
                RingReset,
                "{} is now another ring",
                path.display()
            ));
        }
        let is_needed = |&generation: &u64| matches!(Header::peek(&retired_path(path, generation)), Some(header) if is_unfinished(&header, name));
        let retired = (first..present)
            .filter(|_| role == Role::Consumer)
            .find(is_needed);
        let file =
            retired.map_or_else(|| path.into(), |generation| retired_path(path, generation));
        let end = Self::attach(request, &file)?;
        let is_stale = end.generation != retired.unwrap_or(present);
        if retired.is_some() && (is_stale || !end.is_retired()) {
            return Err(error!(
                spec,
                CorruptRing,
                "{} is not a ring that was replaced",
                file.display()
            ));
        }
        if role == Role::Consumer && !is_stale {
            end.index.set(find_consumer(spec, path, &end.names, name)?);
            let holder = if name.is_empty() {
                "a consumer".into()
            } else {
                format!("the consumer {name}")
            };
            end.take_lock(LOCK_CONSUMER + end.index.get() as u64, &holder)?;
        }
        Ok(Some(end).filter(|_| !is_stale))
    }
}
