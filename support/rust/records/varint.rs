//! LEB128 integers, for generated code.

use super::sink::require;
use super::{load, Code, Error, Input, Integer, Result, Sink};
use std::mem::size_of;

impl Input<'_> {
    #[inline]
    pub fn varint_value<T: Integer>(&mut self, field: &str) -> Result<T> {
        let value = self.varint(field, 8 * size_of::<T>() as u32, T::NEGATABLE)?;
        Ok(load(&value.to_le_bytes(), 0))
    }

    #[inline]
    pub fn varint(&mut self, field: &str, bits: u32, signed: bool) -> Result<i128> {
        let mut value = 0;
        for shift in (0..bits).step_by(7) {
            let byte = self.take(field, 1)?[0];
            value |= i128::from(byte & 0x7f) << shift;
            if byte >= 0x80 {
                continue;
            }
            if signed && byte >= 0x40 {
                value -= 1 << (shift + 7);
            }
            if fits(value, bits, signed) {
                return Ok(value);
            }
            break;
        }
        Err(Error::new(
            Code::LayoutMismatch,
            format_args!("{field} is a varint of more than {bits} bits"),
        ))
    }
}

#[inline]
fn fits(value: i128, bits: u32, signed: bool) -> bool {
    matches!(value >> (bits - u32::from(signed)), 0 | -1)
}

/// The shortest form, and its size.
#[inline]
fn encode_varint(mut value: i128, signed: bool) -> ([u8; 10], usize) {
    let (mut bytes, mut size) = ([0; 10], 0);
    while !fits(value, 7, signed) {
        bytes[size] = value as u8 | 0x80;
        (value, size) = (value >> 7, size + 1);
    }
    bytes[size] = value as u8 & 0x7f;
    (bytes, size + 1)
}

/// The place of a varint that is worked out from what follows it.
#[derive(Default)]
pub struct Room {
    offset: Option<usize>,
    size: usize,
}

impl Sink<'_> {
    #[inline]
    pub fn write_varint(&mut self, value: impl Into<i128>, signed: bool) {
        let (bytes, size) = encode_varint(value.into(), signed);
        self.write(&bytes[..size]);
    }

    #[inline]
    pub fn write_varint_count(
        &mut self,
        field: &str,
        count: usize,
        bits: u32,
        signed: bool,
    ) -> Result<()> {
        require(
            field,
            fits(count as i128, bits, signed),
            "is too long for its varint",
        )?;
        self.write_varint(count as i128, signed);
        Ok(())
    }

    #[inline]
    pub fn reserve_varint(&mut self, room: &mut Room) {
        room.size = room.size.max(1);
        room.offset = Some(self.reserve(room.size));
    }

    /// If it needs another size, the record must be written `again`.
    #[inline]
    pub fn fill_varint(
        &mut self,
        room: &mut Room,
        value: i128,
        signed: bool,
        again: &mut bool,
    ) {
        let (bytes, size) = encode_varint(value, signed);
        let Some(offset) = room.offset.take() else {
            return;
        };
        if size == room.size {
            self.fill(offset, &bytes[..size]);
        }
        *again |= size != room.size;
        room.size = size;
    }
}
