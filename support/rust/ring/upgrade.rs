//! Reading records of another schema.

use super::compare::Pair;
use super::Fallback;

/// How to read a ring whose schema is another.
#[derive(Default)]
pub(super) struct Upgrade {
    /// What the ring lacks, each with the length below which a payload is damaged and is left as it is.
    fills: Vec<(&'static Fallback, usize)>,
}

impl Upgrade {
    /// An error is a clause that names the field.
    pub(super) fn plan(
        records: Pair<'_>,
        fallbacks: &'static [Fallback],
    ) -> Result<Self, String> {
        let mut lacking = Vec::new();
        for (name, own) in records.own.members() {
            let stored = records.stored.find(name);
            if !stored.is_present() || stored == own {
                continue;
            }
            for (key, field) in own.get("fields").members() {
                if stored.get("fields").find(key).is_present() || field.has("const") {
                    continue;
                }
                if !fallbacks
                    .iter()
                    .any(|fallback| name.is(fallback.record) && key.is(fallback.field))
                {
                    return Err(format!("it lacks {name}.{key}, which has no default that could stand in for it"));
                }
                lacking.push((name, key, stored.size() as usize));
            }
        }
        let fill = |fallback: &'static Fallback| {
            let Fallback {
                record,
                field,
                bytes,
                at,
                count,
                stride,
                size,
                ..
            } = *fallback;
            let stored_size = lacking
                .iter()
                .find(|(name, key, _)| name.is(record) && key.is(field))?
                .2;
            let is_nested = size == 0 && count > 0;
            Some((
                fallback,
                if is_nested {
                    at + (count - 1) * stride + bytes.len()
                } else {
                    stored_size
                },
            ))
        };
        Ok(Self {
            fills: fallbacks.iter().filter_map(fill).collect(),
        })
    }

    /// The most that a payload grows.
    pub(super) fn growth(&self) -> u64 {
        self.fills
            .iter()
            .map(|(each, _)| (each.size + each.stride + each.bytes.len()) as u64)
            .sum()
    }

    /// Fills in a copy of a payload that has room to grow, and gives its new length.
    pub(super) fn fill_in(&self, payload: &mut [u8], length: usize) -> usize {
        let mut end = length;
        for &(
            &Fallback {
                bytes,
                at,
                count,
                stride,
                size,
                tag,
                tag_at,
                ..
            },
            least,
        ) in &self.fills
        {
            if length < least.max(tag_at + tag.len()) || !payload[tag_at..].starts_with(tag) {
                continue;
            }
            if end < size {
                payload[end..size].fill(0);
                end = size;
            }
            for index in 0..count {
                payload[at + index * stride..][..bytes.len()].copy_from_slice(bytes);
            }
            if count == 0 {
                let start = end.next_multiple_of(stride.max(1));
                payload[end..start].fill(0);
                payload[start..][..bytes.len()].copy_from_slice(bytes);
                end = start + bytes.len();
            }
        }
        end
    }
}
