//! What generated code would otherwise repeat for each type.

/// Fails the build unless a struct has this size and alignment, and its fields these offsets. Its fields must all be
/// `Plain` or `Padding`, and leave no hole.
macro_rules! flat_record {
    ($record:ty, size $size:literal, align $align:literal, $($field:ident @ $offset:literal,)*) => {
        const _: () = {
            assert!(std::mem::size_of::<$record>() == $size && std::mem::align_of::<$record>() == $align);
            $(assert!(std::mem::offset_of!($record, $field) == $offset);)*
        };

        // SAFETY: every byte belongs to a field that any bytes are valid for.
        unsafe impl records::Plain for $record {}

        impl Default for $record {
            #[inline]
            fn default() -> Self {
                records::Flat::blank()
            }
        }
    };
}

/// For a transparent struct of one integer, `value`. `$name` is its method that gives a listed value's name.
macro_rules! enum_impls {
    ($enum:ty, $name:ident, signed $signed:literal) => {
        // SAFETY: it is an integer.
        unsafe impl records::Plain for $enum {}

        impl records::Scalar for $enum {
            const SIGNED: bool = $signed;
        }

        impl std::fmt::Debug for $enum {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match Self::$name(*self) {
                    Some(name) => formatter.write_str(name),
                    None => std::fmt::Debug::fmt(&self.value, formatter),
                }
            }
        }
    };
}

/// `Encode`, and with a lifetime `Decode` too, for a variable record or a union.
macro_rules! codec_impls {
    ($compound:ty $(, decode $life:lifetime)?) => {
        impl<'a> records::Encode for $compound {
            #[inline]
            fn encoded_size(&self) -> usize {
                records::encoded_size(self)
            }

            #[inline]
            fn encode_into(&self, bytes: &mut [u8]) -> records::Result<usize> {
                records::encode_into(self, bytes)
            }
        }

        $(impl<$life> records::Decode<$life> for $compound {
            #[inline]
            fn decode(bytes: &$life [u8]) -> records::Result<Self> {
                records::decode(bytes)
            }
        })?
    };
}

pub(crate) use {codec_impls, enum_impls, flat_record};
