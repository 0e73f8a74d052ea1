//! Text encodings.

use super::sink::out_of_range;
use super::Result;
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Latin1,
    Utf16Le,
    Utf16Be,
    Utf32Le,
    Utf32Be,
}

// A const parameter cannot be an enum, so `Text` takes one of these.
pub const UTF8: u8 = 0;
pub const LATIN1: u8 = 1;
pub const UTF16LE: u8 = 2;
pub const UTF16BE: u8 = 3;
pub const UTF32LE: u8 = 4;
pub const UTF32BE: u8 = 5;

impl Encoding {
    pub(super) const ALL: [Self; 6] = [
        Self::Utf8,
        Self::Latin1,
        Self::Utf16Le,
        Self::Utf16Be,
        Self::Utf32Le,
        Self::Utf32Be,
    ];

    #[inline]
    pub const fn unit_size(self) -> usize {
        1 << (self as usize / 2)
    }

    #[inline]
    fn is_big_endian(self) -> bool {
        matches!(self, Self::Utf16Be | Self::Utf32Be)
    }

    #[inline]
    fn units(
        self,
        bytes: &[u8],
    ) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + '_ {
        let append = |unit: u32, byte: &u8| (unit << 8) | u32::from(*byte);
        bytes.chunks_exact(self.unit_size()).map(move |unit| {
            if self.is_big_endian() {
                unit.iter().fold(0, append)
            } else {
                unit.iter().rfold(0, append)
            }
        })
    }

    #[inline]
    fn put_unit(self, unit: u32, put: &mut impl FnMut(&[u8])) {
        if self.is_big_endian() {
            put(&unit.to_be_bytes()[4 - self.unit_size()..]);
        } else {
            put(&unit.to_le_bytes()[..self.unit_size()]);
        }
    }

    /// The bytes before the padding: up to the first NUL, or without the filler at their end.
    #[inline]
    pub(super) fn trim(self, bytes: &[u8], pad: u8) -> &[u8] {
        let mut units = self.units(bytes);
        let length = if pad == 0 {
            units.take_while(|&unit| unit != 0).count()
        } else {
            units
                .rposition(|unit| unit != u32::from(filler(pad)))
                .map_or(0, |last| last + 1)
        };
        &bytes[..length * self.unit_size()]
    }

    #[inline]
    pub(super) fn fill(self, bytes: &mut [u8], pad: u8) {
        for unit in bytes.chunks_exact_mut(self.unit_size()) {
            self.put_unit(filler(pad).into(), &mut |stored| {
                unit.copy_from_slice(stored)
            });
        }
    }

    /// Whatever is not well formed is U+FFFD.
    #[inline]
    pub(super) fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        const BAD: char = char::REPLACEMENT_CHARACTER;
        let units = self.units(bytes);
        match self {
            Self::Utf8 => String::from_utf8_lossy(bytes),
            Self::Utf16Le | Self::Utf16Be => {
                let characters = char::decode_utf16(units.map(|unit| unit as u16));
                characters.map(|found| found.unwrap_or(BAD)).collect()
            }
            _ => units
                .map(|unit| char::from_u32(unit).unwrap_or(BAD))
                .collect(),
        }
    }

    /// Hands the text's bytes to `put`, a few at a time.
    #[inline]
    pub(super) fn encode(
        self,
        field: &str,
        text: &str,
        mut put: impl FnMut(&[u8]),
    ) -> Result<()> {
        match self {
            Self::Utf8 => put(text.as_bytes()),
            Self::Utf16Le | Self::Utf16Be => text
                .encode_utf16()
                .for_each(|unit| self.put_unit(unit.into(), &mut put)),
            Self::Latin1 if text.chars().any(|character| character > '\u{FF}') => {
                return Err(out_of_range(format_args!(
                    "{field}: Latin-1 cannot hold {text:?}"
                )));
            }
            _ => text
                .chars()
                .for_each(|character| self.put_unit(character.into(), &mut put)),
        }
        Ok(())
    }
}

/// As a `pad`: NULs, of which only those at the end are not text. With 0, the text ends at the first.
pub const ZEROS: u8 = 1;

#[inline]
fn filler(pad: u8) -> u8 {
    if pad == ZEROS {
        0
    } else {
        pad
    }
}
