//! Named byte strings in one block that is searched in place, with nothing to parse at start-up.
//!
//! The block is a count, then for each entry in name order the offsets of its name, its contents and its end,
//! then the names and contents. All numbers are little-endian `u32`.

const ROW: usize = 12;

#[derive(Clone, Copy)]
pub struct Pack<'a> {
    bytes: &'a [u8],
}

impl<'a> Pack<'a> {
    pub const fn new(bytes: &'a [u8]) -> Self {
        Self { bytes }
    }

    pub fn get(self, name: &str) -> Option<&'a [u8]> {
        self.entries_from(name).next().filter(|(found, _)| *found == name).map(|(_, contents)| contents)
    }

    #[allow(dead_code, reason = "only the build script lists a whole pack")]
    pub fn entries(self) -> impl Iterator<Item = (&'a str, &'a [u8])> {
        self.entries_from("")
    }

    /// The entries whose names do not sort before `name`.
    pub fn entries_from(self, name: &str) -> impl Iterator<Item = (&'a str, &'a [u8])> + use<'a> {
        let rows = self.bytes[4..4 + ROW * number(self.bytes, 0)].as_chunks::<ROW>().0;
        let name_of = move |row: &[u8; ROW]| &self.bytes[number(row, 0)..number(row, 1)];
        let first = rows.partition_point(|row| name_of(row) < name.as_bytes());
        rows[first..].iter().map(move |row| {
            (str::from_utf8(name_of(row)).unwrap_or_default(), &self.bytes[number(row, 1)..number(row, 2)])
        })
    }
}

fn number(bytes: &[u8], index: usize) -> usize {
    u32::from_le_bytes(bytes.as_chunks().0[index]) as usize
}

#[allow(dead_code, reason = "the build script writes packs; the crate only reads them")]
pub fn write(mut entries: Vec<(String, Vec<u8>)>) -> Vec<u8> {
    entries.sort();
    let start = 4 + ROW * entries.len();
    let mut table = (entries.len() as u32).to_le_bytes().to_vec();
    let mut body = Vec::new();
    for (name, contents) in &entries {
        for part in [&[], name.as_bytes(), contents] {
            body.extend(part);
            table.extend(((start + body.len()) as u32).to_le_bytes());
        }
    }
    [table, body].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_found_by_their_whole_names() {
        let bytes = write(vec![("b".into(), vec![1, 2]), ("ab".into(), Vec::new())]);
        let pack = Pack::new(&bytes);
        assert_eq!(
            ["a", "ab", "b", "c"].map(|name| pack.get(name)),
            [None, Some(&[][..]), Some(&[1, 2][..]), None]
        );
    }
}
