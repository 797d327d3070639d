//! Turns inputs into objects, checking everything that later phases rely on.

mod header;
mod tables;

use crate::error::{LinkError, text};
use crate::{Input, program::Object};
use object::{archive, read::archive::ArchiveFile};

pub fn is_archive(input: Input<'_>) -> bool {
    input.bytes.starts_with(&archive::MAGIC) || input.bytes.starts_with(&archive::THIN_MAGIC)
}

/// The input itself, or the members of an archive. An archive's index is not needed.
pub fn objects(input: Input<'_>) -> Result<Vec<Object<'_>>, LinkError> {
    if !is_archive(input) {
        return Ok(vec![tables::read(File { name: input.name, bytes: input.bytes })?]);
    }
    let file = File { name: input.name, bytes: input.bytes };
    let mut offset = archive::MAGIC.len() as u64;
    let damaged = |offset, error: object::Error| file.damaged(offset, error.to_string().to_lowercase());
    let archive = ArchiveFile::parse(input.bytes).map_err(|error| damaged(offset, error))?;
    if archive.is_thin() {
        return Err(file.unsupported("it is a thin archive, which holds only the names of its members"));
    }
    let mut objects = Vec::new();
    for member in archive.members() {
        let member = member.map_err(|error| damaged(offset, error))?;
        let (start, size) = member.file_range();
        let name = text(member.name());
        let bytes = file.slice(start, size, || format!("member {name}"))?;
        objects.push(tables::read(File { name: &format!("{}({name})", input.name), bytes })?);
        offset = start + size;
    }
    Ok(objects)
}

#[derive(Clone, Copy)]
struct File<'n, 'a> {
    name: &'n str,
    bytes: &'a [u8],
}

impl<'a> File<'_, 'a> {
    fn damaged(self, offset: u64, problem: impl Into<String>) -> LinkError {
        LinkError::Damaged { input: self.name.into(), offset, problem: problem.into() }
    }

    fn unsupported(self, reason: impl Into<String>) -> LinkError {
        LinkError::Unsupported { input: self.name.into(), reason: reason.into() }
    }

    /// Where `part`, which is borrowed from the file, lies in it.
    fn offset_of<T: ?Sized>(self, part: &T) -> u64 {
        (std::ptr::from_ref(part).addr() - self.bytes.as_ptr().addr()) as u64
    }

    fn slice(self, offset: u64, size: u64, what: impl Fn() -> String) -> Result<&'a [u8], LinkError> {
        let length = self.bytes.len() as u64;
        match offset.checked_add(size) {
            Some(end) if end <= length => Ok(&self.bytes[offset as usize..end as usize]),
            _ => Err(self.damaged(
                offset,
                format!("{} takes {size} bytes from here, but the file ends at {length:#x}", what()),
            )),
        }
    }

    /// Views `bytes`, a part of the file, as a table.
    fn table<T: object::Pod>(self, bytes: &'a [u8], what: &str) -> Result<&'a [T], LinkError> {
        object::slice_from_all_bytes(bytes).map_err(|()| {
            self.damaged(self.offset_of(bytes), format!("{what} ends in the middle of an entry"))
        })
    }
}
