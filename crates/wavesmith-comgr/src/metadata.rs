//! Metadata as comgr shows it: a tree in which every scalar is a string.

use crate::{
    boundary::{Failure, Result},
    state::{Handle, state},
};
use std::sync::Arc;
use wavesmith_object::Value;

/// Children are shared, since their handles outlive their parent's.
pub enum Node {
    Null,
    Text(Vec<u8>),
    /// In the order of the keys.
    Map(Vec<(Vec<u8>, Arc<Node>)>),
    List(Vec<Arc<Node>>),
}

impl Node {
    pub fn text(value: impl ToString) -> Self {
        Self::Text(value.to_string().into())
    }

    pub fn map<K: AsRef<str>>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        let mut entries: Vec<(Vec<u8>, _)> =
            entries.into_iter().map(|(key, value)| (key.as_ref().into(), Arc::new(value))).collect();
        entries.sort_by(|left, right| left.0.cmp(&right.0));
        Self::Map(entries)
    }

    fn new(value: &Value<'_>) -> Self {
        match value {
            Value::Nil => Self::Null,
            // AMD's runtimes compare with "1".
            Value::Bool(truth) => Self::text(u8::from(*truth)),
            Value::Unsigned(number) => Self::text(number),
            Value::Negative(number) => Self::text(number),
            Value::Float(number) => Self::text(number),
            Value::Text(text) => Self::Text(text.to_vec()),
            Value::List(items) => Self::List(items.iter().map(|item| Arc::new(Self::new(item))).collect()),
            Value::Map(entries) => Self::map(entries.iter().map(|(key, value)| (key, Self::new(value)))),
        }
    }

    pub fn into_handle(self) -> Handle {
        handle_for(&Arc::new(self))
    }

    fn entries(&self) -> Result<&[(Vec<u8>, Arc<Self>)]> {
        if let Self::Map(entries) = self { Ok(entries) } else { Err(Failure::Invalid) }
    }

    fn items(&self) -> Result<&[Arc<Self>]> {
        if let Self::List(items) = self { Ok(items) } else { Err(Failure::Invalid) }
    }
}

fn handle_for(node: &Arc<Node>) -> Handle {
    state().nodes.add(Arc::clone(node))
}

fn node(handle: Handle) -> Result<Arc<Node>> {
    state().nodes.get(handle).cloned()
}

pub mod entry {
    use super::*;
    use crate::{
        boundary::{Out, Status, Text, UserData, guard},
        data::Item,
    };
    use wavesmith_object::elf::Elf;

    pub extern "C" fn get_data_metadata(data: Handle, metadata: Out<Handle>) -> Status {
        guard(|| {
            let item = Item::of(data)?;
            let tree = Value::from_elf(&Elf::parse(item.bytes()?)?)?.ok_or(Failure::Invalid)?;
            metadata.put_with(|| Ok(Node::new(&tree).into_handle()))
        })
    }

    /// Clients destroy the null handle when a lookup has failed, as they would free a null pointer.
    pub extern "C" fn destroy_metadata(metadata: Handle) -> Status {
        guard(|| if metadata == 0 { Ok(()) } else { state().nodes.remove(metadata).map(drop) })
    }

    pub extern "C" fn get_metadata_kind(metadata: Handle, kind: Out<u32>) -> Status {
        guard(|| {
            kind.put(match *node(metadata)? {
                Node::Null => 0,
                Node::Text(_) => 1,
                Node::Map(_) => 2,
                Node::List(_) => 3,
            })
        })
    }

    pub extern "C" fn get_metadata_string(metadata: Handle, size: Out<usize>, string: Out<u8>) -> Status {
        guard(|| match &*node(metadata)? {
            Node::Text(text) => size.give_text(&string, text),
            _ => Err(Failure::Invalid),
        })
    }

    pub extern "C" fn get_metadata_map_size(metadata: Handle, size: Out<usize>) -> Status {
        guard(|| size.put(node(metadata)?.entries()?.len()))
    }

    /// The callback's status counts for nothing. AMD's runtimes return an error for each key that they do not
    /// know, and rely on seeing the rest.
    pub extern "C" fn iterate_map_metadata(
        metadata: Handle,
        callback: Option<extern "C" fn(Handle, Handle, UserData) -> Status>,
        user_data: UserData,
    ) -> Status {
        guard(|| {
            let callback = callback.ok_or(Failure::Invalid)?;
            for (key, value) in node(metadata)?.entries()? {
                let pair = [Node::Text(key.clone()).into_handle(), handle_for(value)];
                callback(pair[0], pair[1], user_data);
                // The callback may have destroyed them itself.
                pair.into_iter().for_each(|handle| drop(state().nodes.remove(handle)));
            }
            Ok(())
        })
    }

    pub extern "C" fn metadata_lookup(metadata: Handle, key: Text, value: Out<Handle>) -> Status {
        guard(|| {
            let (map, key) = (node(metadata)?, key.get()?);
            let found = map.entries()?.iter().find(|(known, _)| known == key);
            value.put_with(|| Ok(handle_for(&found.ok_or(Failure::Error)?.1)))
        })
    }

    pub extern "C" fn get_metadata_list_size(metadata: Handle, size: Out<usize>) -> Status {
        guard(|| size.put(node(metadata)?.items()?.len()))
    }

    pub extern "C" fn index_list_metadata(metadata: Handle, index: usize, value: Out<Handle>) -> Status {
        guard(|| {
            value.put_with(|| Ok(handle_for(node(metadata)?.items()?.get(index).ok_or(Failure::Invalid)?)))
        })
    }
}
