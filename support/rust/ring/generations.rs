//! Replacing a ring, and choosing among those that have had its name.

use super::consumers::find_consumer;
use super::end::{End, Request, Role};
use super::file::{create, draft_header};
use super::format::*;
use super::linux::wake_readers;
use super::records::{Code, Error, Result};
use super::retired::{is_held_by, retired_path};
use super::system::{failed, Rights};
use std::fs;
use std::sync::atomic::Ordering::{Acquire, Release};

impl End {
    /// Nobody could ever read the records of a consumer that the new ring, with this header, does not list.
    fn refuse_to_strand(&self, next: &Header) -> Result<()> {
        for (index, name) in self.names.iter().enumerate() {
            if self.spec.overwrites()
                || next.find_consumer(name).is_some()
                || self.is_evicted(index)
            {
                continue;
            }
            let consumed = self.consumed(index).load(Acquire);
            let unread = self.feed_end().saturating_sub(consumed) + self.unread_before(name);
            let (who, or_else) = match name.is_empty() {
                true => ("without a name", ""),
                false => (name.as_str(), ", or evict it"),
            };
            if unread > 0 {
                let (place, unit) = (self.pulse.path.display(), self.spec.unit_name());
                let cause = format!("{place} has {unread} {unit} unread by its consumer {who}");
                return Err(error!(
                    self.spec,
                    RingBusy, "{cause}, which this topic lacks; let that finish first{or_else}"
                ));
            }
        }
        Ok(())
    }

    /// What the header of the ring that follows this one takes from it.
    fn bequeath(&self, next: &mut Header) {
        let load = |field| self.header.u64(field).load(Acquire);
        next.set(GENERATION_FIELD, self.generation + 1);
        if load(CREATED_FIELD) != 0 {
            next.set(CREATED_FIELD, load(CREATED_FIELD));
            next.set(
                ORIGIN_FIELD,
                load(ORIGIN_FIELD).wrapping_add(self.feed_end()),
            );
        }
        for (index, name) in self.names.iter().enumerate() {
            let Some(heir) = next.find_consumer(name) else {
                continue;
            };
            next.set(
                ENTRY_EVICTED_FIELD.of_consumer(heir),
                self.is_evicted(index).into(),
            );
            for field in [ENTRY_LOSSES_FIELD, ENTRY_LOST_FIELD, ENTRY_EVICTIONS_FIELD] {
                next.set(field.of_consumer(heir), load(field.of_consumer(index)));
            }
        }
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
        self.refuse_to_strand(&header)?;
        self.bequeath(&mut header);
        let (old, next) = (
            retired_path(path, self.generation),
            retired_path(path, self.generation + 1),
        );
        let _ = (fs::remove_file(&old), fs::remove_file(&next));
        let mode = self.options.mode.unwrap_or(self.rights.mode);
        create(
            spec,
            &next,
            &header,
            Rights {
                mode,
                ..self.rights
            },
        )?;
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
        let holder = match name {
            "" => "a consumer".into(),
            _ => format!("the consumer {name}"),
        };
        let mut retired = None;
        for generation in (first..present).filter(|_| role == Role::Consumer) {
            let file = retired_path(path, generation);
            let Some(header) = Header::peek(&file) else {
                continue;
            };
            if header.unread_by(name) != 0 {
                retired = Some(generation);
                break;
            }
            // A consumer that goes on from an older ring keeps its lock there until it has the next.
            if first == 0 && is_held_by(&file, &header, name) {
                return Err(error!(
                    spec,
                    RingBusy,
                    "{} already has {holder}",
                    path.display()
                ));
            }
        }
        let file =
            retired.map_or_else(|| path.into(), |generation| retired_path(path, generation));
        let mut end = Self::attach(request, &file)?;
        let is_stale = end.generation != retired.unwrap_or(present);
        if retired.is_some() && (is_stale || !end.is_retired()) {
            return Err(error!(
                spec,
                CorruptRing,
                "{} is not a ring that was replaced",
                file.display()
            ));
        }
        let is_listed = end.names.iter().any(|other| other == name);
        end.is_early = first == 0 && !is_listed && request.bus.consumers.contains(&name);
        if end.is_early {
            end.role = Role::Observer;
        } else if role == Role::Consumer && !is_stale {
            end.index.set(find_consumer(spec, path, &end.names, name)?);
            end.take_lock(LOCK_CONSUMER + end.index.get() as u64, &holder)?;
        }
        Ok(Some(end).filter(|_| !is_stale))
    }
}
