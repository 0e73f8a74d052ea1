//! Checksums, for generated code. Each is of the bytes before its own place.

use super::{count, load, store, Code, Error, Integer, Result, Sink};

pub type Checksum = fn(&[u8]) -> u32;

/// What each byte does to the remainder.
const fn reflected_table(polynomial: u32) -> [u32; 256] {
    let (mut table, mut step) = ([0; 256], 0);
    while step < 8 * 256 {
        let (byte, is_first) = (step / 8, step % 8 == 0);
        let remainder = if is_first { byte as u32 } else { table[byte] };
        table[byte] = (remainder >> 1) ^ (polynomial * (remainder & 1));
        step += 1;
    }
    table
}

#[inline]
fn reflected_crc(table: &[u32; 256], bytes: &[u8]) -> u32 {
    !bytes.iter().fold(!0, |crc: u32, &byte| {
        (crc >> 8) ^ table[usize::from(crc as u8 ^ byte)]
    })
}

pub fn crc32(bytes: &[u8]) -> u32 {
    static TABLE: [u32; 256] = reflected_table(0xedb8_8320);
    reflected_crc(&TABLE, bytes)
}

pub fn crc32c(bytes: &[u8]) -> u32 {
    static TABLE: [u32; 256] = reflected_table(0x82f6_3b78);
    reflected_crc(&TABLE, bytes)
}

/// This polynomial has so few terms that a whole byte needs no table.
pub fn crc16_ccitt(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0xffff, |crc, &byte| {
        let top = (crc >> 8) ^ u32::from(byte);
        let top = top ^ (top >> 4);
        ((crc << 8) ^ (top << 12) ^ (top << 5) ^ top) & 0xffff
    })
}

#[inline]
pub fn check_checksum<T: Integer>(
    field: &str,
    bytes: &[u8],
    offset: usize,
    sum: Checksum,
) -> Result<()> {
    let (stored, found) = (load::<T>(bytes, offset).widen(), sum(&bytes[..offset]));
    if stored == found.into() {
        return Ok(());
    }
    Err(Error::new(
        Code::LayoutMismatch,
        format_args!("{field} is {stored:#x}, but the bytes before it give {found:#x}"),
    ))
}

#[inline]
pub fn store_checksum<T: Integer>(bytes: &mut [u8], offset: usize, sum: Checksum) {
    if let Ok(value) = count::<T>("a checksum", sum(&bytes[..offset]) as usize) {
        store(bytes, offset, &value);
    }
}

impl Sink<'_> {
    /// Stores the one at `checksum_at`, in the record that starts at `start`.
    #[inline]
    pub fn fill_checksum<T: Integer>(&mut self, start: usize, sum: Checksum) {
        if let (Some(at), Some(bytes)) = (self.checksum_at, self.written(start)) {
            store_checksum::<T>(bytes, at - start, sum);
        }
    }
}
