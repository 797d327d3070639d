use crate::reader::{Field, Reader};
use crate::{Error, Result, limits};
use std::io::Read;

/// A way to compress a bundle or a debug section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Method {
    Zlib,
    Zstd,
}

impl Method {
    /// The name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Zlib => "zlib",
            Self::Zstd => "zstd",
        }
    }

    fn error(self, input: Reader<'_>, problem: impl std::fmt::Display) -> Error {
        Error::new(format_args!("{} data", self.name()), input.offset, problem)
    }

    /// Replaces `output` with exactly as many bytes as `size` says.
    pub(crate) fn decompress(self, input: Reader<'_>, size: Field, output: &mut Vec<u8>) -> Result<()> {
        let wanted = size.at_most(limits::decompressed_bytes(input.len()))?.value as usize;
        output.clear();
        // One byte more shows a stream that is longer than it says.
        output
            .try_reserve_exact(wanted + 1)
            .map_err(|_| size.error(format_args!("there is no memory for {wanted} bytes")))?;
        let outcome = match self {
            Self::Zlib => {
                flate2::bufread::ZlibDecoder::new(input.bytes).take(size.value + 1).read_to_end(output)
            }
            Self::Zstd => zstd::bulk::Decompressor::new()
                .and_then(|mut zstd| zstd.decompress_to_buffer(input.bytes, output)),
        };
        outcome.map_err(|error| {
            self.error(input, format_args!("does not decompress to the stated {wanted} bytes: {error}"))
        })?;
        if output.len() != wanted {
            return Err(
                size.error(format_args!("is {wanted}, but the {} data has another size", self.name()))
            );
        }
        Ok(())
    }

    /// The length of the stream at the start of `input`, for formats that do not record it.
    pub(crate) fn stream_length(self, input: Reader<'_>, size: Field) -> Result<u64> {
        match self {
            Self::Zlib => {
                let most = size.at_most(limits::decompressed_bytes(input.len()))?.value + 1;
                let mut zlib = flate2::bufread::ZlibDecoder::new(input.bytes);
                std::io::copy(&mut zlib.by_ref().take(most), &mut std::io::sink())
                    .map_err(|error| self.error(input, error))?;
                Ok(zlib.total_in())
            }
            Self::Zstd => match zstd::zstd_safe::find_frame_compressed_size(input.bytes) {
                Ok(length) => Ok(length as u64),
                Err(code) => Err(self.error(input, zstd::zstd_safe::get_error_name(code))),
            },
        }
    }
}
