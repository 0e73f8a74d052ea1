//! What lets records and unions be parts of one another.

use super::sink::out_of_range;
use super::{check_size, Code, Decode, Error, Flat, Input, Result, Sink};

/// A record or union, read from an input and written to a sink. `Decode` and `Encode` build on it.
pub trait Compound<'a>: Sized {
    const LABEL: &'static str;
    /// What `read` is given when no other record holds this one.
    const ALONE: i128 = 0;

    /// `given` is the block length or the tag, where another record holds that.
    fn read(input: &mut Input<'a>, given: i128) -> Result<Self>;

    fn write(&self, sink: &mut Sink<'_>) -> Result<()>;

    /// Refuses a value that took the rest of its input only because nothing says where it ends.
    #[inline]
    fn check_end(&self) -> Result<()> {
        Ok(())
    }
}

impl<'a, T: Flat> Compound<'a> for T {
    const LABEL: &'static str = T::NAME;

    #[inline]
    fn read(input: &mut Input<'a>, _given: i128) -> Result<Self> {
        T::decode(input.take(T::NAME, T::SIZE as i128)?)
    }

    #[inline]
    fn write(&self, sink: &mut Sink<'_>) -> Result<()> {
        if let Some(stored) = sink.write(self) {
            T::seal(stored);
        }
        Ok(())
    }
}

#[inline]
pub fn read<'a, T: Compound<'a>>(input: &mut Input<'a>, given: i128) -> Result<T> {
    T::read(input, given)
}

#[inline]
pub fn write<'a>(value: &impl Compound<'a>, sink: &mut Sink<'_>) -> Result<()> {
    value.write(sink)
}

#[inline]
pub fn decode<'a, T: Compound<'a>>(bytes: &'a [u8]) -> Result<T> {
    T::read(&mut Input::new(bytes), T::ALONE)
}

/// Refuses bytes that are not exactly one `T`.
#[inline]
pub fn check_whole<'a, T: Compound<'a>>(bytes: &'a [u8]) -> Result<()> {
    let mut input = Input::new(bytes);
    T::read(&mut input, T::ALONE)?;
    if input.0.is_empty() {
        return Ok(());
    }
    let (name, found, size) = (T::LABEL, bytes.len(), bytes.len() - input.0.len());
    Err(Error::new(
        Code::InvalidArgument,
        format_args!("expected one {name}, which ends after {size} bytes, found {found}"),
    ))
}

/// Of a value that cannot be encoded, the bytes before its fault, which `encode_into` names.
#[inline]
pub fn encoded_size<'a>(value: &impl Compound<'a>) -> usize {
    let mut sink = Sink::new(&mut []);
    _ = value.write(&mut sink);
    sink.position()
}

#[inline]
pub fn encode_into<'a, T: Compound<'a>>(value: &T, bytes: &mut [u8]) -> Result<usize> {
    let mut measure = Sink::new(&mut []);
    value.write(&mut measure)?;
    check_size(T::LABEL, measure.position(), bytes.len())?;
    value.write(&mut Sink::new(bytes))?;
    Ok(measure.position())
}

/// Reads records that lie back to back. An error says where the bad one starts, and is the last item.
pub fn scan<'a, T: Compound<'a> + Decode<'a> + 'a>(
    bytes: &'a [u8],
) -> impl Iterator<Item = Result<T>> + 'a {
    let mut input = Input::new(bytes);
    std::iter::from_fn(move || {
        input.0.first()?;
        input = Input::new(input.0);
        let (start, offset) = (input.position(), bytes.len() - input.0.len());
        let record = T::read(&mut input, T::ALONE).and_then(|record| {
            record.check_end()?;
            input.check_progress(T::LABEL, start).map(|()| record)
        });
        Some(record.map_err(|Error { code, message }| {
            input.take_rest();
            Error::new(
                code,
                format_args!("{message}, in the record at offset {offset}"),
            )
        }))
    })
}

/// What a union knows of its tags.
pub trait Union {
    /// The lowest tag of the case that a tag chooses.
    fn case_of(tag: i128) -> Option<i128>;

    fn tag_of(&self) -> i128;
}

#[inline]
pub fn case_of<T: Union>(tag: i128) -> Option<i128> {
    T::case_of(tag)
}

#[inline]
pub fn check_listed<'a, T: Union + Compound<'a>>(value: &T, code: Code) -> Result<()> {
    let (union, tag) = (T::LABEL, value.tag_of());
    match T::case_of(tag) {
        Some(_) => Ok(()),
        None => Err(Error::new(
            code,
            format_args!("{union} lists no tag {tag}, and nothing says where such a case ends"),
        )),
    }
}

#[inline]
pub fn read_listed<'a, T: Union + Compound<'a>>(
    input: &mut Input<'a>,
    given: i128,
) -> Result<T> {
    let value = T::read(input, given)?;
    check_listed(&value, Code::LayoutMismatch).map(|()| value)
}

#[inline]
pub fn write_listed<'a>(
    value: &(impl Union + Compound<'a>),
    sink: &mut Sink<'_>,
) -> Result<()> {
    check_listed(value, Code::OutOfRange)?;
    value.write(sink)
}

#[inline]
pub fn write_unknown<'a, T: Union + Compound<'a>>(
    value: &T,
    bytes: &[u8],
    sink: &mut Sink<'_>,
) -> Result<()> {
    sink.write(bytes);
    T::case_of(value.tag_of()).map_or(Ok(()), |_| Err(listed_tag(T::LABEL)))
}

#[cold]
pub fn listed_tag(union: &str) -> Error {
    out_of_range(format_args!(
        "{union}: an unknown case cannot have a tag that the schema lists"
    ))
}
