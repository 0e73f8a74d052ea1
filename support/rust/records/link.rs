//! Counts, lengths, flags and tags, which writers work out.

use super::sink::out_of_range;
use super::{
    check_size, load, range, store, with_range, Encoding, Integer, Result, Sink, Union,
};
use std::marker::PhantomData;
use std::mem::size_of;

/// Some bits of a `T` that has been written to a sink, and may have to be written again.
pub struct Link<T> {
    name: &'static str,
    pub offset: usize,
    bits: (usize, usize, bool),
    /// At first, the one that the caller gave.
    pub value: i128,
    /// Once it is, further causes must agree with `value`.
    is_set: bool,
    whole: PhantomData<T>,
}

#[inline]
pub fn link<T: Integer>(name: &'static str, value: i128, offset: usize) -> Link<T> {
    link_bits(name, value, offset, 0, 8 * size_of::<T>() - 1, T::NEGATABLE)
}

/// A value that a record around this one holds, with which every cause must agree.
#[inline]
pub fn imposed(name: &'static str, value: i128) -> Link<i64> {
    Link {
        is_set: true,
        ..link(name, value, usize::MAX)
    }
}

#[inline]
pub fn link_bits<T: Integer>(
    name: &'static str,
    value: i128,
    offset: usize,
    low: usize,
    high: usize,
    signed: bool,
) -> Link<T> {
    Link {
        name,
        offset,
        bits: (low, high, signed),
        value,
        is_set: false,
        whole: PhantomData,
    }
}

impl<T: Integer> Link<T> {
    /// Takes the value from the case that a union has just written. With `is_set`, the case has worked it out too.
    #[inline]
    pub fn recall(&mut self, sink: &mut Sink<'_>, is_set: bool) -> Result<()> {
        check_size(self.name, self.offset + size_of::<T>(), sink.position())?;
        if let Some(stored) = sink.stored(self.offset, size_of::<T>()) {
            let (low, high, signed) = self.bits;
            self.value = range(load::<T>(stored, 0), low, high, signed);
            self.is_set = is_set;
        }
        Ok(())
    }
}

#[inline]
pub fn derive<T: Integer>(sink: &mut Sink<'_>, link: &mut Link<T>, value: i128) -> Result<()> {
    let (name, (low, high, signed), earlier) = (link.name, link.bits, link.value);
    if link.is_set && earlier != value {
        return Err(out_of_range(format_args!(
            "{name} would have to be both {earlier} and {value}"
        )));
    }
    (link.value, link.is_set) = (value, true);
    let mut unstored = [0; 16];
    let bytes = sink
        .stored(link.offset, size_of::<T>())
        .unwrap_or(&mut unstored);
    let whole = with_range(name, load::<T>(bytes, 0), low, high, signed, value)?;
    store(bytes, 0, &whole);
    Ok(())
}

/// Makes every later cause agree with the value that it has now.
#[inline]
pub fn pin<T>(link: &mut Link<T>) {
    link.is_set = true;
}

/// The value for which `scale * value + addend` is this amount.
#[inline]
pub fn derive_amount<T: Integer>(
    sink: &mut Sink<'_>,
    link: &mut Link<T>,
    amount: usize,
    scale: i128,
    addend: i128,
) -> Result<()> {
    let (name, scaled) = (link.name, amount as i128 - addend);
    if scaled % scale != 0 {
        return Err(out_of_range(format_args!("{name} cannot express {amount}")));
    }
    derive(sink, link, scaled / scale)
}

#[inline]
pub fn derive_flag<T: Integer, V>(
    sink: &mut Sink<'_>,
    link: &mut Link<T>,
    field: &Option<V>,
    when_present: bool,
) -> Result<()> {
    derive(sink, link, (field.is_some() == when_present).into())
}

/// The tag that the caller gave stays, if it is another of the same case.
#[inline]
pub fn derive_tag<T: Integer, U: Union>(
    sink: &mut Sink<'_>,
    link: &mut Link<T>,
    value: &U,
) -> Result<()> {
    let (given, own) = (link.value, value.tag_of());
    let stays = U::case_of(given) == Some(own);
    derive(sink, link, if stays { given } else { own })
}

/// Pads the text since `start` to what the link states, or else to the least that holds it and can be stated.
/// The link states `scale * value + addend` units of so many bytes.
#[inline]
pub fn pad_text<T>(
    sink: &mut Sink<'_>,
    start: usize,
    encoding: Encoding,
    pad: u8,
    link: &Link<T>,
    (scale, addend, unit): (i128, i128, usize),
) {
    let used = sink.since(start, unit) as i128;
    let wanted = match scale * link.value + addend {
        stated if stated >= used => stated,
        _ if scale > 0 && used < addend => addend,
        _ => used + (addend - used).rem_euclid(scale),
    };
    let missing = usize::try_from((wanted - used) * unit as i128).unwrap_or(usize::MAX);
    if let Some(bytes) = sink.write_zeros(missing) {
        encoding.fill(bytes, pad);
    }
}
