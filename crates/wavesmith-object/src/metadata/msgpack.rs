//! The metadata of code object versions 3 and later.

use super::Value;
use crate::reader::{Field, Reader};
use crate::{Error, Result, limits};
use rmp::Marker;
use std::borrow::Cow;

impl<'a> Value<'a> {
    /// Reads one MessagePack value from the start of `bytes`.
    pub fn from_msgpack(bytes: &'a [u8]) -> Result<Self> {
        decode(Reader::new(bytes, 0))
    }
}

pub(super) fn decode(input: Reader<'_>) -> Result<Value<'_>> {
    Decoder { input, size: input.len(), announced: 0 }.value(0)
}

struct Decoder<'a> {
    input: Reader<'a>,
    size: u64,
    /// The values that lists and maps have promised so far. Each needs at least a byte of input.
    announced: u64,
}

impl<'a> Decoder<'a> {
    fn value(&mut self, depth: u64) -> Result<Value<'a>> {
        let marker = self.input.field::<1>("type of a value")?;
        let short = |name, length: u8| Field { name, value: length.into(), ..marker };
        Ok(match Marker::from_u8(marker.value as u8) {
            Marker::Null => Value::Nil,
            Marker::False => Value::Bool(false),
            Marker::True => Value::Bool(true),
            Marker::FixPos(number) => Value::Unsigned(number.into()),
            Marker::U8 => Value::Unsigned(self.big_endian("number", 1)?.value),
            Marker::U16 => Value::Unsigned(self.big_endian("number", 2)?.value),
            Marker::U32 => Value::Unsigned(self.big_endian("number", 4)?.value),
            Marker::U64 => Value::Unsigned(self.big_endian("number", 8)?.value),
            Marker::FixNeg(number) => Value::Negative(number.into()),
            Marker::I8 => self.signed(1)?,
            Marker::I16 => self.signed(2)?,
            Marker::I32 => self.signed(4)?,
            Marker::I64 => self.signed(8)?,
            Marker::F32 => Value::Float(f32::from_bits(self.big_endian("number", 4)?.value as u32).into()),
            Marker::F64 => Value::Float(f64::from_bits(self.big_endian("number", 8)?.value)),
            Marker::FixStr(length) => self.text(short(TEXT, length))?,
            Marker::Str8 | Marker::Bin8 => self.big_endian(TEXT, 1).and_then(|length| self.text(length))?,
            Marker::Str16 | Marker::Bin16 => self.big_endian(TEXT, 2).and_then(|length| self.text(length))?,
            Marker::Str32 | Marker::Bin32 => self.big_endian(TEXT, 4).and_then(|length| self.text(length))?,
            Marker::FixArray(length) => self.list(short(LIST, length), depth)?,
            Marker::Array16 => self.big_endian(LIST, 2).and_then(|length| self.list(length, depth))?,
            Marker::Array32 => self.big_endian(LIST, 4).and_then(|length| self.list(length, depth))?,
            Marker::FixMap(length) => self.map(short(MAP, length), depth)?,
            Marker::Map16 => self.big_endian(MAP, 2).and_then(|length| self.map(length, depth))?,
            Marker::Map32 => self.big_endian(MAP, 4).and_then(|length| self.map(length, depth))?,
            _ => {
                return Err(
                    marker.error(format_args!("{:#x} is not a type that metadata uses", marker.value))
                );
            }
        })
    }

    fn big_endian(&mut self, name: &'static str, width: u64) -> Result<Field> {
        let taken = self.input.take(name, width)?;
        let value = taken.bytes.iter().fold(0, |value, byte| value << 8 | u64::from(*byte));
        Ok(Field { name, offset: taken.offset, value })
    }

    fn signed(&mut self, width: u64) -> Result<Value<'a>> {
        let unused_bits = 64 - 8 * width;
        let number = (self.big_endian("number", width)?.value << unused_bits) as i64 >> unused_bits;
        Ok(u64::try_from(number).map_or(Value::Negative(number), Value::Unsigned))
    }

    fn text(&mut self, length: Field) -> Result<Value<'a>> {
        Ok(Value::Text(self.input.take_sized(length)?.bytes.into()))
    }

    fn announce(&mut self, length: Field, values: u64, depth: u64) -> Result<usize> {
        Field { name: "depth of nesting", value: depth + 1, ..length }.at_most(limits::METADATA_DEPTH)?;
        self.announced += values;
        if self.announced > self.size {
            return Err(
                length.error(format_args!("{} items cannot fit in the rest of the note", length.value))
            );
        }
        Field { name: "number of values", value: self.announced, ..length }
            .at_most(limits::METADATA_VALUES)?;
        Ok(length.value as usize)
    }

    fn list(&mut self, length: Field, depth: u64) -> Result<Value<'a>> {
        let mut items = Vec::with_capacity(self.announce(length, length.value, depth)?);
        for _ in 0..length.value {
            items.push(self.value(depth + 1)?);
        }
        Ok(Value::List(items))
    }

    fn map(&mut self, length: Field, depth: u64) -> Result<Value<'a>> {
        let mut entries = Vec::with_capacity(self.announce(length, 2 * length.value, depth)?);
        for _ in 0..length.value {
            entries.push((self.key(depth + 1)?, self.value(depth + 1)?));
        }
        Ok(Value::Map(entries))
    }

    fn key(&mut self, depth: u64) -> Result<Cow<'a, str>> {
        let offset = self.input.offset;
        match self.value(depth)? {
            Value::Text(Cow::Borrowed(text)) => {
                str::from_utf8(text).map(Cow::from).map_err(|_| Error::new("key", offset, "is not UTF-8"))
            }
            // Graphics metadata keys its registers by number.
            Value::Unsigned(number) => Ok(number.to_string().into()),
            other => Err(Error::new("key", offset, format_args!("is {}, not text", other.kind_name()))),
        }
    }
}

const TEXT: &str = "length of text";
const LIST: &str = "length of a list";
const MAP: &str = "length of a map";
