//! Typed access to one map of the metadata, in either spelling.

use super::outline::{Node, Token, siblings};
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
    /// What the map holds.
    nodes: &'a [Node<'a>],
    /// A bit for the length of each key. Most keys that are asked for are absent, and this shows it at once.
    key_lengths: u64,
    /// Where the map is in the file.
    pub offset: u64,
    pub is_version_2: bool,
}

impl<'a> View<'a> {
    pub fn new(nodes: &'a [Node<'a>], offset: u64, is_version_2: bool) -> Self {
        let key_lengths = siblings(nodes).fold(0, |bits, (node, _)| bits | length_bit(node.key));
        Self { nodes, key_lengths, offset, is_version_2 }
    }

    fn name(self, key: Key) -> &'static str {
        if self.is_version_2 { key.1 } else { key.0 }
    }

    #[inline(always)]
    fn find(self, name: &str) -> Option<(&'a Node<'a>, &'a [Node<'a>])> {
        if self.key_lengths & length_bit(name.as_bytes()) == 0 || name.is_empty() {
            return None;
        }
        siblings(self.nodes).find(|(node, _)| node.key == name.as_bytes())
    }

    /// An error at the key's value or, if it has none, at the map.
    #[cold]
    pub fn error(self, key: Key, problem: impl std::fmt::Display) -> Error {
        let name = self.name(key);
        Error::new(name, self.find(name).map_or(self.offset, |(node, _)| node.offset), problem)
    }

    #[inline(always)]
    fn get<T>(
        self,
        key: Key,
        wanted: &str,
        convert: impl FnOnce(Token<'a>, &'a [Node<'a>]) -> Option<T>,
    ) -> Result<Option<T>> {
        // Two calls, so that each compares with a constant.
        let found = if self.is_version_2 { self.find(key.1) } else { self.find(key.0) };
        let Some((node, held)) = found else { return Ok(None) };
        let wrong = || self.error(key, format_args!("must be {wanted}, but is {}", node.token.kind_name()));
        convert(node.token, held).map(Some).ok_or_else(wrong)
    }

    /// A list whose items must all convert.
    fn list<T>(
        self,
        key: Key,
        wanted: &str,
        convert: impl Fn(&'a Node<'a>, &'a [Node<'a>]) -> Option<T>,
    ) -> Result<Option<Vec<T>>> {
        self.get(key, wanted, |token, held| {
            let Token::List(length) = token else { return None };
            let mut items = Vec::with_capacity(length);
            for (node, held) in siblings(held) {
                items.push(convert(node, held)?);
            }
            Some(items)
        })
    }

    #[inline(always)]
    pub fn require<T>(self, key: Key, get: impl FnOnce(Self, Key) -> Result<Option<T>>) -> Result<T> {
        get(self, key)?.ok_or_else(|| self.error(key, "is missing"))
    }

    /// The map under which version 2 keeps keys that later versions keep in this one.
    pub fn group(self, name: &str) -> Self {
        if !self.is_version_2 {
            return self;
        }
        Self::new(self.find(name).map_or(&[], |(_, held)| held), self.offset, true)
    }

    #[inline(always)]
    pub fn str(self, key: Key) -> Result<Option<&'a str>> {
        self.get(key, "UTF-8 text", |token, _| token.as_str())
    }

    #[inline(always)]
    pub fn text(self, key: Key) -> Result<Option<String>> {
        Ok(self.str(key)?.map(str::to_owned))
    }

    fn to_number(self, token: Token<'_>) -> Option<u32> {
        match token {
            Token::Unsigned(number) => number.try_into().ok(),
            text if self.is_version_2 => text.as_str()?.parse().ok(),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn number(self, key: Key) -> Result<Option<u32>> {
        self.get(key, "a number of 32 bits", |token, _| self.to_number(token))
    }

    #[inline(always)]
    pub fn count(self, key: Key) -> Result<u32> {
        Ok(self.number(key)?.unwrap_or(0))
    }

    pub fn numbers<const N: usize>(self, key: Key) -> Result<Option<[u32; N]>> {
        self.get(
            key,
            if N == 2 { "a list of two numbers" } else { "a list of three numbers" },
            |token, held| {
                let items = <&[_; N]>::try_from(held).ok().filter(|_| matches!(token, Token::List(_)))?;
                let numbers = items.map(|item| self.to_number(item.token));
                numbers.iter().all(Option::is_some).then(|| numbers.map(Option::unwrap_or_default))
            },
        )
    }

    #[inline(always)]
    pub fn flag(self, key: Key) -> Result<bool> {
        let flag = self.get(key, "a truth value", |token, _| match token {
            Token::Bool(truth) => Some(truth),
            Token::Unsigned(number) => Some(number != 0),
            other => other.as_str()?.parse().ok(),
        });
        Ok(flag?.unwrap_or(false))
    }

    pub fn byte_strings(self, key: Key) -> Result<Vec<Vec<u8>>> {
        Ok(self
            .list(key, "a list of text", |node, _| node.token.as_bytes().map(Vec::from))?
            .unwrap_or_default())
    }

    pub fn maps<T>(self, key: Key, mut read: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        let view = |node: &Node<'_>, held| {
            matches!(node.token, Token::Map(_)).then(|| Self::new(held, node.offset, self.is_version_2))
        };
        let maps = self.list(key, "a list of maps", view)?.unwrap_or_default();
        let mut results = Vec::with_capacity(maps.len().min(256));
        for (index, map) in maps.into_iter().enumerate() {
            results
                .push(read(map).map_err(|error| error.within(format_args!("{}[{index}]", self.name(key))))?);
        }
        Ok(results)
    }
}

fn length_bit(key: &[u8]) -> u64 {
    1 << (key.len() % 64)
}
