//! Finding, creating and checking a ring's file.

use super::compare::{compare, Pair};
use super::format::*;
use super::json::Json;
use super::records::{Code, Error, Result};
use super::system::{create_whole, failed, find, Rights};
use super::upgrade::Upgrade;
use super::{Bus, Options, Spec};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

pub(super) fn locate(spec: &Spec, options: &Options) -> Result<PathBuf> {
    let given = (options.name.as_deref(), options.path.as_deref());
    find(spec, given, (spec.name, spec.path))
}

/// The header of a new ring. `inherited` is the capacity of the ring that it replaces.
pub(super) fn draft_header(
    spec: &Spec,
    bus: &Bus,
    options: &Options,
    inherited: Option<u64>,
) -> Result<Header> {
    let (given, default, expected) = if spec.has_slots() {
        (
            options.slot_count,
            1024,
            "a `slot_count` that a file can hold",
        )
    } else {
        (
            options.buffer_size,
            1 << 20,
            "a `buffer_size` that is a multiple of 8 and holds a record",
        )
    };
    let capacity = given.or(spec.capacity).or(inherited).unwrap_or(default);
    if !spec.is_capacity(capacity) {
        return Err(error!(
            spec,
            InvalidArgument, "expected {expected}, found {capacity}"
        ));
    }
    let is_bus = !bus.consumers.is_empty() || bus.many_producers || inherited.is_some();
    let seat_count = if bus.many_producers { LIMIT_SEATS } else { 0 };
    let fields = [
        (MAGIC_FIELD, MAGIC),
        (VERSION_FIELD, if is_bus { LIMIT_VERSION } else { VERSION }),
        (CONSUMER_COUNT_FIELD, bus.consumers.len().max(1) as u64),
        (DATA_AT_FIELD, data_at(spec.schema.len() as u64, seat_count)),
        (spec.capacity_field(), capacity),
        (SLOT_SIZE_FIELD, spec.slot_size),
        (SCHEMA_AT_FIELD, SCHEMA_AT),
        (SCHEMA_LENGTH_FIELD, spec.schema.len() as u64),
        (SEAT_COUNT_FIELD, seat_count),
        (
            CREATED_FIELD,
            UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64,
        ),
    ];
    let mut header = Header::blank();
    for (field, value) in fields.into_iter().chain(spec.protocol()) {
        header.set(field, value);
    }
    for (index, name) in bus.consumers.iter().enumerate() {
        header.0[ENTRY_NAME_FIELD.of_consumer(index).1..][..name.len()]
            .copy_from_slice(name.as_bytes());
    }
    Ok(header)
}

pub(super) fn create(spec: &Spec, path: &Path, header: &Header, rights: Rights) -> Result<()> {
    create_whole(path, header.file_size(), rights, &header.0, spec.schema)
        .map_err(failed(spec, "create", path))
}

/// Gives the header if the file holds all of a ring for this topic, and an upgrade if its schema is another.
/// A writer has no need of `bus`, since it never reads what the ring lacks.
pub(super) fn check_header(
    spec: &Spec,
    bus: Option<&Bus>,
    path: &Path,
    file: &File,
    size: u64,
) -> Result<(Header, Option<Upgrade>)> {
    let place = path.display();
    if size < SCHEMA_AT {
        return Err(error!(
            spec,
            RingNotFound, "{place} is too short to be a ring"
        ));
    }
    let header = Header::read(file).map_err(failed(spec, "read", path))?;
    let expect = |(field, expected): (Field, u64)| match header.get(field) {
        found if found == expected => Ok(()),
        found => Err(error!(
            spec,
            LayoutMismatch, "expected `{}` {expected:#X} in {place}, found {found:#X}", field.0
        )),
    };
    if header.get(MAGIC_FIELD) == 0 {
        return Err(error!(spec, RingNotFound, "{place} holds no ring yet"));
    }
    let is_bus = header.get(VERSION_FIELD) == LIMIT_VERSION;
    let (version, consumers, seats) = if is_bus {
        (LIMIT_VERSION, LIMIT_CONSUMERS, LIMIT_SEATS)
    } else {
        (VERSION, 1, 0)
    };
    let identity = [
        (MAGIC_FIELD, MAGIC),
        (VERSION_FIELD, version),
        (
            CONSUMER_COUNT_FIELD,
            header.get(CONSUMER_COUNT_FIELD).clamp(1, consumers),
        ),
        (SEAT_COUNT_FIELD, header.get(SEAT_COUNT_FIELD).min(seats)),
        (SCHEMA_AT_FIELD, SCHEMA_AT),
    ];
    identity.into_iter().try_for_each(expect)?;
    let schema_length = header.get(SCHEMA_LENGTH_FIELD);
    if schema_length > size - SCHEMA_AT {
        return Err(error!(spec, CorruptRing, "{place} ends inside its schema"));
    }
    let mut schema = vec![0; schema_length as usize];
    file.read_exact_at(&mut schema, SCHEMA_AT)
        .map_err(failed(spec, "read", path))?;
    let schemas = Pair {
        own: Json(spec.schema.as_bytes()),
        stored: Json(&schema),
    };
    let (mut upgrade, mut slot_size) = (None, spec.slot_size);
    if schemas.own != schemas.stored {
        let records = schemas.get("records");
        let plan = |()| {
            bus.map_or(Ok(Upgrade::default()), |bus| {
                Upgrade::plan(records, bus.fallbacks)
            })
        };
        let refuse =
            |cause| error!(spec, LayoutMismatch, "{place} has another schema: {cause}");
        upgrade = Some(compare(schemas).and_then(plan).map_err(refuse)?);
        if spec.has_slots() {
            slot_size = records
                .stored
                .find(schemas.own.get("x-payload").unquoted())
                .size()
                .max(1);
        }
    }
    spec.protocol()
        .into_iter()
        .chain([(SLOT_SIZE_FIELD, slot_size)])
        .try_for_each(expect)?;
    let (start, capacity) = (header.get(DATA_AT_FIELD), header.get(spec.capacity_field()));
    let is_sound = start == data_at(schema_length, header.get(SEAT_COUNT_FIELD))
        && (1..=size / slot_size.max(1)).contains(&capacity)
        && spec.is_position(capacity)
        && (upgrade.is_some() || spec.is_capacity(capacity))
        && header.file_size() <= size;
    if !is_sound {
        return Err(error!(
            spec,
            CorruptRing,
            "{place}, of {size} bytes, cannot hold a ring of {capacity} at offset {start}"
        ));
    }
    Ok((header, upgrade))
}
