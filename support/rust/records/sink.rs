//! Writing variable layouts, for generated code.

use super::input::gap;
use super::{
    check_no_nul, load, seal_each, store, with_range, Code, Encoding, Error, Flat, Holder,
    Integer, Outer, Result, Str,
};
use std::mem::size_of;

/// Counts all that is written, and stores what it has room for, so one with no room measures.
pub struct Sink<'a> {
    bytes: &'a mut [u8],
    size: usize,
    pub(super) outer: Outer,
    /// Of the record that was written last, in its tail.
    pub checksum_at: Option<usize>,
}

impl<'a> Sink<'a> {
    #[inline]
    pub(super) fn new(bytes: &'a mut [u8]) -> Self {
        Self {
            bytes,
            size: 0,
            outer: Outer::default(),
            checksum_at: None,
        }
    }

    #[inline]
    pub fn position(&self) -> usize {
        self.size
    }

    /// How many units were written since `start`.
    #[inline]
    pub fn since(&self, start: usize, unit_size: usize) -> usize {
        (self.size - start) / unit_size
    }

    /// `None` if there is no room for them.
    #[inline]
    pub(super) fn stored(&mut self, offset: usize, size: usize) -> Option<&mut [u8]> {
        self.bytes.get_mut(offset..offset.checked_add(size)?)
    }

    /// All since `start`, if there was room for it.
    #[inline]
    pub fn written(&mut self, start: usize) -> Option<&mut [u8]> {
        self.stored(start, self.size - start)
    }

    #[inline]
    pub fn rewind(&mut self, start: usize) {
        self.size = start;
    }

    /// Readers would end an array at an element that starts with its mark. Those since `start` have that size.
    #[inline]
    pub fn check_unmarked(
        &mut self,
        field: &str,
        start: usize,
        size: usize,
        mark: &[u8],
    ) -> Result<()> {
        let elements = self.written(start).unwrap_or_default();
        let is_marked = elements
            .chunks(size)
            .any(|element| element.starts_with(mark));
        require(
            field,
            !is_marked,
            "has an element that starts with the value that ends it",
        )
    }

    /// Gives the offset of bytes that are filled in later.
    #[inline]
    pub fn reserve(&mut self, size: usize) -> usize {
        let offset = self.size;
        self.size = offset.saturating_add(size);
        offset
    }

    #[inline]
    pub(super) fn fill(&mut self, offset: usize, bytes: &[u8]) -> Option<&mut [u8]> {
        let stored = self.stored(offset, bytes.len())?;
        stored.copy_from_slice(bytes);
        Some(stored)
    }

    /// Gives what it stored.
    #[inline]
    pub fn write(&mut self, value: &(impl Holder + ?Sized)) -> Option<&mut [u8]> {
        let offset = self.reserve(value.held().len());
        self.fill(offset, value.held())
    }

    /// The same for what is made of records with constants or padding.
    #[inline]
    pub fn write_sealed<T: Flat>(&mut self, records: &impl Holder) {
        if let Some(stored) = self.write(records) {
            seal_each::<T>(stored);
        }
    }

    #[inline]
    pub fn write_zeros(&mut self, size: usize) -> Option<&mut [u8]> {
        let offset = self.reserve(size);
        let stored = self.stored(offset, size)?;
        stored.fill(0);
        Some(stored)
    }

    #[inline]
    pub fn write_gap(&mut self, start: usize, align: usize) {
        self.write_zeros(gap(self.size - start, align));
    }

    /// Fills what was written since `start` out to exactly `size`.
    #[inline]
    pub fn fill_out(&mut self, field: &str, start: usize, size: usize) -> Result<()> {
        let used = self.size - start;
        if used > size {
            return Err(out_of_range(format_args!(
                "{field} holds at most {size} bytes, found {used}"
            )));
        }
        self.write_zeros(size - used);
        Ok(())
    }

    #[inline]
    pub fn write_text(&mut self, field: &str, text: Str<'_>, encoding: Encoding) -> Result<()> {
        if text.1 == encoding {
            self.write(text.0);
            return Ok(());
        }
        encoding.encode(field, &text.get(), |bytes| _ = self.write(bytes))
    }

    #[inline]
    pub fn write_cstring(
        &mut self,
        field: &str,
        text: Str<'_>,
        encoding: Encoding,
    ) -> Result<()> {
        check_no_nul(field, text)?;
        self.write_text(field, text, encoding)?;
        self.write_zeros(encoding.unit_size());
        Ok(())
    }

    #[inline]
    pub fn fill_count<T: Integer>(
        &mut self,
        field: &str,
        offset: usize,
        length: usize,
    ) -> Result<()> {
        self.fill(offset, count::<T>(field, length)?.as_bytes());
        Ok(())
    }

    /// Readers refuse an element that took no bytes since `start`.
    #[inline]
    pub fn check_progress(&self, field: &str, start: usize) -> Result<()> {
        require(field, self.size > start, "has an element of no bytes")
    }
}

#[cold]
pub(super) fn out_of_range(message: std::fmt::Arguments<'_>) -> Error {
    Error::new(Code::OutOfRange, message)
}

/// `problem` says what is wrong with the field otherwise.
#[inline]
pub(super) fn require(field: &str, holds: bool, problem: &str) -> Result<()> {
    if holds {
        return Ok(());
    }
    Err(out_of_range(format_args!("{field} {problem}")))
}

#[inline]
pub fn check_presence<T>(field: &str, value: &Option<T>, is_due: bool) -> Result<()> {
    let problem = match value {
        Some(_) => "is given, but its `if` does not hold",
        None => "must be given",
    };
    require(field, value.is_some() == is_due, problem)
}

#[inline]
pub fn check_same_length(field: &str, expected: usize, found: usize) -> Result<()> {
    if expected == found {
        return Ok(());
    }
    Err(out_of_range(format_args!(
        "{field}: expected a length of {expected}, found {found}"
    )))
}

/// How many code units a text takes in that encoding.
#[inline]
pub fn count_units(field: &str, text: Str<'_>, encoding: Encoding) -> Result<usize> {
    let mut measure = Sink::new(&mut []);
    measure.write_text(field, text, encoding)?;
    Ok(measure.since(0, encoding.unit_size()))
}

/// Lowers the integer at `offset` to `most`, if it is more.
#[inline]
pub fn cap<T: Integer>(bytes: &mut [u8], offset: usize, most: T) {
    if load::<T>(bytes, offset).widen() > most.widen() {
        store(bytes, offset, &most);
    }
}

/// A length as the field or prefix that holds it.
#[inline]
pub fn count<T: Integer>(field: &str, length: usize) -> Result<T> {
    let high = 8 * size_of::<T>() - 1;
    with_range(field, T::zeroed(), 0, high, T::NEGATABLE, length as i128)
}
