//! The table format.

use super::format::{Field, Header};

// The generator puts the constants of schemas/own-table.yaml here.

#[inline]
pub(super) const fn data_at(schema: &str) -> u64 {
    (SCHEMA_AT + schema.len() as u64).next_multiple_of(ALIGN_DATA)
}

#[inline]
pub(super) const fn slot_size(record_size: usize) -> u64 {
    (HEAD_SIZE + record_size as u64).next_multiple_of(ALIGN_SLOT)
}

/// A new table's header, and the size of its file with the undo slot, if a table can have that count.
pub(super) fn header_for(
    schema: &str,
    record_size: usize,
    count: usize,
) -> Option<(Header, u64)> {
    let (start, count, slot_size) = (data_at(schema), count as u64, slot_size(record_size));
    let slots = (1..=LIMIT_COUNT).contains(&count).then(|| count + 1)?;
    let size = slots.checked_mul(slot_size)?.checked_add(start)?;
    let fields = [
        (MAGIC_FIELD, MAGIC),
        (VERSION_FIELD, VERSION),
        (DATA_AT_FIELD, start),
        (RECORD_SIZE_FIELD, record_size as u64),
        (COUNT_FIELD, count),
        (SLOT_SIZE_FIELD, slot_size),
        (SCHEMA_AT_FIELD, SCHEMA_AT),
        (SCHEMA_LENGTH_FIELD, schema.len() as u64),
    ];
    let mut header = Header(vec![0; SCHEMA_AT as usize]);
    for (field, value) in fields {
        header.set(field, value);
    }
    Some((header, size))
}
