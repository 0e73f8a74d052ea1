//! Reading variable layouts, for generated code. A count or a size is an `i128`, which holds any that bytes can state.

use super::{
    check_size, load, Around, Array, Code, Encoding, Error, Integer, Plain, Result, Str,
};
use std::marker::PhantomData;
use std::mem::size_of;

/// The type of a field that borrows elements of one size.
pub trait Elements<'a> {
    const ELEMENT_SIZE: usize = 1;

    fn borrow(bytes: &'a [u8]) -> Self;
}

impl<'a> Elements<'a> for &'a [u8] {
    #[inline]
    fn borrow(bytes: &'a [u8]) -> Self {
        bytes
    }
}

impl<'a, T: Plain> Elements<'a> for Array<'a, T> {
    const ELEMENT_SIZE: usize = size_of::<T>();

    #[inline]
    fn borrow(bytes: &'a [u8]) -> Self {
        Self(bytes, PhantomData)
    }
}

/// The bytes not yet read.
pub struct Input<'a>(pub &'a [u8], pub Around);

impl<'a> Input<'a> {
    /// For an outermost record.
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        let (origin, outer) = (bytes.as_ptr() as usize, Default::default());
        Self(bytes, Around { origin, outer })
    }

    #[inline]
    pub fn peek(&self, field: &str, size: i128) -> Result<&'a [u8]> {
        match usize::try_from(size)
            .ok()
            .and_then(|size| self.0.get(..size))
        {
            Some(bytes) => Ok(bytes),
            None => Err(self.too_few(field, size)),
        }
    }

    #[cold]
    fn too_few(&self, field: &str, size: i128) -> Error {
        Error::new(
            Code::OutOfBounds,
            format_args!("{field} needs {size} bytes, found {}", self.0.len()),
        )
    }

    #[inline]
    pub fn take(&mut self, field: &str, size: i128) -> Result<&'a [u8]> {
        let bytes = self.peek(field, size)?;
        self.0 = &self.0[bytes.len()..];
        Ok(bytes)
    }

    /// The next bytes as an input of their own. This one goes on after them, however many of them are read.
    #[inline]
    pub fn enter(&mut self, field: &str, size: i128) -> Result<Self> {
        Ok(Self(self.take(field, size)?, self.1))
    }

    /// A fixed part of the length that the data states.
    #[inline]
    pub fn block(&mut self, record: &str, length: i128, least: usize) -> Result<&'a [u8]> {
        let bytes = self.take(record, length)?;
        check_size(record, least, bytes.len())?;
        Ok(bytes)
    }

    #[inline]
    pub fn take_rest(&mut self) -> &'a [u8] {
        let bytes = self.0;
        self.0 = &bytes[bytes.len()..];
        bytes
    }

    #[inline]
    pub fn prefix<T: Integer>(&mut self, field: &str) -> Result<i128> {
        self.value(field).map(T::widen)
    }

    /// A last element that is cut short counts, so that reading it fails.
    #[inline]
    pub fn count_to_end(&self, element_size: usize) -> i128 {
        self.0.chunks(element_size).len() as i128
    }

    /// The same as `enter`, for all the bytes before the last `size`.
    #[inline]
    pub fn all_but(&mut self, field: &str, size: i128) -> Result<Self> {
        self.peek(field, size)?;
        self.enter(field, self.0.len() as i128 - size)
    }

    /// How many elements of one size lie before the mark.
    #[inline]
    pub fn count_until(&self, field: &str, size: usize, mark: &[u8]) -> Result<i128> {
        let count = self
            .0
            .chunks(size)
            .position(|element| element.starts_with(mark));
        let needed = (self.0.len() + mark.len()) as i128;
        count
            .map(|count| count as i128)
            .ok_or_else(|| self.too_few(field, needed))
    }

    #[inline]
    pub fn value<T: Plain>(&mut self, field: &str) -> Result<T> {
        Ok(load(self.take(field, size_of::<T>() as i128)?, 0))
    }

    #[inline]
    pub fn cstring(&mut self, field: &str, encoding: Encoding) -> Result<Str<'a>> {
        let text = encoding.trim(self.0, 0);
        self.take(field, (text.len() + encoding.unit_size()) as i128)?;
        Ok(Str(text, encoding))
    }

    #[inline]
    pub fn counted<T: Elements<'a>>(&mut self, field: &str, count: i128) -> Result<T> {
        self.take(field, count.saturating_mul(T::ELEMENT_SIZE as i128))
            .map(T::borrow)
    }

    #[inline]
    pub fn text(&mut self, field: &str, count: i128, encoding: Encoding) -> Result<Str<'a>> {
        Ok(Str(
            self.take(field, count.saturating_mul(encoding.unit_size() as i128))?,
            encoding,
        ))
    }

    /// A mark from which to count an alignment.
    #[inline]
    pub fn position(&self) -> usize {
        self.0.as_ptr() as usize
    }

    #[inline]
    pub fn pass_gap(&mut self, field: &str, start: usize, align: usize) -> Result<()> {
        self.take(field, gap(self.position() - start, align) as i128)
            .map(drop)
    }

    /// The data may end before a record's last padding does.
    #[inline]
    pub fn pass_last_gap(&mut self, start: usize, align: usize) {
        self.0 = &self.0[gap(self.position() - start, align).min(self.0.len())..];
    }

    /// Refuses what took no bytes since `start`, or a small input could hold any number of it.
    #[inline]
    pub(super) fn check_progress(&self, field: &str, start: usize) -> Result<()> {
        if self.position() > start {
            return Ok(());
        }
        Err(Error::new(
            Code::OutOfBounds,
            format_args!("{field} has an element of no bytes"),
        ))
    }
}

#[inline]
pub(super) fn gap(offset: usize, align: usize) -> usize {
    (align - offset % align) % align
}

/// A field that a short block may lack.
#[inline]
pub fn load_optional<T: Plain>(block: &[u8], offset: usize) -> Option<T> {
    (offset + size_of::<T>() <= block.len()).then(|| load(block, offset))
}

/// A block may end before a field or after it, but not inside it.
#[inline]
pub fn check_unsplit(field: &str, block: &[u8], offset: usize, size: usize) -> Result<()> {
    if block.len() <= offset {
        return Ok(());
    }
    check_size(field, size, block.len() - offset)
}

#[inline]
pub fn load_if<T: Plain>(is_there: bool, block: &[u8], offset: usize) -> Option<T> {
    load_optional(block, offset).filter(|_| is_there)
}

#[inline]
pub fn load_or<T: Plain>(block: &[u8], offset: usize, absent: T) -> T {
    load_optional(block, offset).unwrap_or(absent)
}

/// Some bytes, with zeros for those that a short block lacks.
#[inline]
pub fn load_partly<const N: usize>(block: &[u8], offset: usize) -> [u8; N] {
    std::array::from_fn(|index| block.get(offset + index).copied().unwrap_or(0))
}
