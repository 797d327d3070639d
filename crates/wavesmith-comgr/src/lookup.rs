//! Finds each GPU's code in a fat binary, from its table alone.

use crate::{
    boundary::{Result, Text},
    numbering::Kind,
};
use wavesmith_object::{
    CodeObject,
    bundle::{self, EntryId},
};
use wavesmith_target::TRIPLE;

#[repr(C)]
pub struct Query {
    isa: Text,
    size: usize,
    offset: u64,
}

/// Whether code for one target ID runs on a GPU of another: the same processor, and each feature that the
/// code fixes fixed in the same way. It goes by the text, since a runtime may know GPUs that LLVM does not.
pub fn fits(code: &str, gpu: &str) -> bool {
    let (mut needed, mut offered) = (code.split(':'), gpu.split(':'));
    needed.next() == offered.next() && needed.all(|feature| offered.clone().any(|offer| offer == feature))
}

/// Whether an entry of a bundle is one that `wanted` asks for, whoever made the two.
pub fn serves(entry: EntryId<'_>, wanted: EntryId<'_>) -> bool {
    let [have, want] = [entry, wanted].map(|id| id.triple.trim_end_matches("-unknown"));
    have == want && fits(entry.target_id, wanted.target_id)
}

/// Each entry's ID, offset and size. HIP passes only the first 4096 bytes, so the ranges cannot be checked.
fn entries(kind: Kind, bytes: &[u8]) -> Result<Vec<(String, u64, u64)>> {
    if kind == Kind::EXECUTABLE || (kind == Kind::BYTES && !bytes.starts_with(bundle::MAGIC.as_bytes())) {
        let id = format!("hip-{TRIPLE}--{}", CodeObject::parse(bytes)?.target_id()?);
        return Ok(vec![(id, 0, bytes.len() as u64)]);
    }
    Ok(bundle::entry_table(bytes)?
        .iter()
        .map(|entry| (entry.id.into(), entry.start(), entry.size()))
        .collect())
}

pub mod entry {
    use super::*;
    use crate::{
        boundary::{Array, Status, guard},
        data::Item,
        state::Handle,
    };

    pub extern "C" fn lookup_code_object(data: Handle, mut queries: Array<Query>, count: usize) -> Status {
        guard(|| {
            let item = Item::of_kind(data, &[Kind::FAT_BINARY, Kind::EXECUTABLE, Kind::BYTES])?;
            let (queries, entries) = (queries.get_mut(count)?, entries(item.kind, item.bytes()?)?);
            let mut open = Vec::new();
            for query in queries {
                (query.size, query.offset) = (0, 0);
                open.push((format!("hip-{}", query.isa.utf8()?), query));
            }
            for (id, offset, size) in entries {
                let entry = EntryId::parse(&id);
                let is_hips = matches!(entry.offload_kind, "hip" | "hipv4" | "hcc") && size > 0;
                let served =
                    open.iter().position(|(wanted, _)| is_hips && serves(entry, EntryId::parse(wanted)));
                if let Some((_, query)) = served.map(|index| open.remove(index)) {
                    (query.size, query.offset) = (size as usize, offset);
                }
            }
            Ok(())
        })
    }
}
