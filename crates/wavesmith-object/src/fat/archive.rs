//! Static libraries, with GNU's or BSD's long names.

use crate::reader::{Field, Reader};
use crate::{Error, Result, limits};

pub(super) const MAGIC: &[u8] = b"!<arch>\n";
pub(super) const THIN_MAGIC: &[u8] = b"!<thin>\n";

pub(super) struct Members<'a> {
    rest: Reader<'a>,
    long_names: Reader<'a>,
}

fn decimal(name: &'static str, text: Reader<'_>) -> Result<Field> {
    let value = text.text(name)?.trim_end().parse();
    let value = value.map_err(|_| Error::new(name, text.offset, "is not a decimal number"))?;
    Ok(Field { name, offset: text.offset, value })
}

impl<'a> Members<'a> {
    pub fn new(mut archive: Reader<'a>) -> Result<Self> {
        archive.magic(
            MAGIC,
            "an archive that holds its members: name the members of a thin archive themselves",
        )?;
        Ok(Self { rest: archive, long_names: Reader::default() })
    }

    /// The next member's name and contents. The archive's own tables are passed over.
    pub fn next(&mut self) -> Result<Option<(String, Reader<'a>)>> {
        while !self.rest.is_empty() {
            let mut header = self.rest.take("archive member's header", 60)?;
            let mut name = header.take("archive member's name", 16)?;
            header.skip(32);
            let size = decimal("archive member's size", header.take("archive member's size", 10)?)?;
            header.magic(b"`\n", "the end of an archive member's header")?;
            let mut contents = self.rest.take_sized(size)?;
            self.rest.skip(size.value % 2);
            match name.bytes {
                [b'/', b'/', ..] => {
                    self.long_names = contents;
                    continue;
                }
                [b'/', b'0'..=b'9', ..] => {
                    name.skip(1);
                    name = self.long_names.tail(decimal("offset of an archive member's name", name)?)?;
                }
                [b'/', ..] => continue,
                [b'#', b'1', b'/', ..] => {
                    name.skip(3);
                    name = contents.take_sized(decimal("length of an archive member's name", name)?)?;
                }
                _ => {}
            }
            let name = &name.bytes[..name.len().min(limits::LABEL_BYTES) as usize];
            let name = name.split(|byte| matches!(byte, b'\n' | 0)).next().unwrap_or_default();
            return Ok(Some((String::from_utf8_lossy(name).trim_end_matches([' ', '/']).into(), contents)));
        }
        Ok(None)
    }
}
