//! Typed access to one map of the metadata, in either spelling.

use super::Value;
use crate::{Error, Result};

/// A key's name from code object version 3 on, and in version 2.
#[derive(Clone, Copy)]
pub(super) struct Key(pub &'static str, pub &'static str);

impl Key {
    pub fn is(self, name: &str) -> bool {
        name == self.0 || name == self.1
    }
}

#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    map: &'a Value<'a>,
    /// The start of the note. The tree does not remember where each value was.
    pub offset: u64,
    pub is_version_2: bool,
}

impl<'a> View<'a> {
    pub fn root(map: &'a Value<'a>, offset: u64, is_version_2: bool) -> Self {
        Self { map, offset, is_version_2 }
    }

    fn name(self, key: Key) -> &'static str {
        if self.is_version_2 { key.1 } else { key.0 }
    }

    pub fn error(self, key: Key, problem: impl std::fmt::Display) -> Error {
        Error::new(format_args!("{} in the note", self.name(key)), self.offset, problem)
    }

    fn get<T>(
        self,
        key: Key,
        wanted: &str,
        convert: impl FnOnce(&'a Value<'a>) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(value) = self.map.get(self.name(key)) else { return Ok(None) };
        let converted = convert(value).map(Some);
        converted
            .ok_or_else(|| self.error(key, format_args!("must be {wanted}, but is {}", value.kind_name())))
    }

    pub fn require<T>(self, key: Key, get: impl FnOnce(Self, Key) -> Result<Option<T>>) -> Result<T> {
        get(self, key)?.ok_or_else(|| self.error(key, "is missing"))
    }

    /// The map under which version 2 keeps keys that later versions keep in this one.
    pub fn group(self, name: &str) -> Self {
        if self.is_version_2 { Self { map: self.map.get(name).unwrap_or(&Value::Nil), ..self } } else { self }
    }

    pub fn str(self, key: Key) -> Result<Option<&'a str>> {
        self.get(key, "UTF-8 text", Value::as_str)
    }

    pub fn text(self, key: Key) -> Result<Option<String>> {
        Ok(self.str(key)?.map(str::to_owned))
    }

    fn to_number(self, value: &Value<'_>) -> Option<u32> {
        if self.is_version_2 { value.as_str()?.parse().ok() } else { value.as_u64()?.try_into().ok() }
    }

    pub fn number(self, key: Key) -> Result<Option<u32>> {
        self.get(key, "a number of 32 bits", |value| self.to_number(value))
    }

    pub fn count(self, key: Key) -> Result<u32> {
        Ok(self.number(key)?.unwrap_or(0))
    }

    pub fn numbers<const N: usize>(self, key: Key) -> Result<Option<[u32; N]>> {
        self.get(key, if N == 2 { "a list of two numbers" } else { "a list of three numbers" }, |value| {
            let numbers: Option<Vec<_>> = value.as_list()?.iter().map(|item| self.to_number(item)).collect();
            numbers?.try_into().ok()
        })
    }

    pub fn flag(self, key: Key) -> Result<bool> {
        let flag = self.get(key, "a truth value", |value| match value {
            Value::Bool(truth) => Some(*truth),
            Value::Unsigned(number) => Some(*number != 0),
            other => other.as_str()?.parse().ok(),
        });
        Ok(flag?.unwrap_or(false))
    }

    pub fn byte_strings(self, key: Key) -> Result<Vec<Vec<u8>>> {
        let copy =
            |value: &Value<'_>| value.as_list()?.iter().map(|item| item.as_bytes().map(Vec::from)).collect();
        Ok(self.get(key, "a list of text", copy)?.unwrap_or_default())
    }

    pub fn maps<T>(self, key: Key, mut read: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        let only_maps = |value: &'a Value<'a>| {
            value.as_list().filter(|items| items.iter().all(|item| item.as_map().is_some()))
        };
        let maps = self.get(key, "a list of maps", only_maps)?.unwrap_or_default();
        let mut results = Vec::with_capacity(maps.len().min(64));
        for (index, map) in maps.iter().enumerate() {
            let result = read(Self { map, ..self });
            results.push(result.map_err(|error| error.within(format_args!("{}[{index}]", self.name(key))))?);
        }
        Ok(results)
    }
}
