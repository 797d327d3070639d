use crate::{BitcodeNames, Blob, Disassembly, Job, Outcome};
use postcard::ser_flavors::Flavor;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::io::{self, Read};
use wavesmith_isa::{DecodeRequest, Decoded, Review, ReviewRequest};
use wavesmith_target::{Processor, WaveSize};

/// The hidden subcommand that makes the `wavesmith` executable a worker. Its argument is [`PROTOCOL`].
pub const WORKER_SUBCOMMAND: &str = "__worker";

/// Differs between any two versions of Wavesmith whose messages may differ.
pub const PROTOCOL: &str = concat!(env!("CARGO_PKG_VERSION"), "-", env!("PROTOCOL_HASH"));

/// What a caller asks of a worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// Compile or assemble.
    Compile(Job),
    /// Decode machine code.
    Decode(DecodeRequest),
    /// Give only the text of machine code, in the processor's default wave size.
    Disassemble(Processor, #[serde(with = "serde_bytes")] Vec<u8>),
    /// Say what LLVM's passes would add to machine code.
    Review(ReviewRequest),
    /// Encode one instruction for each opcode that the processor has.
    InstructionSet(Processor, WaveSize),
    /// Write the whole device library as one module, for the target, version and groups of the job.
    DeviceLibrary(Job),
    /// Demangle a symbol.
    Demangle(String),
    /// List the names in a bitcode module.
    BitcodeNames(Blob),
}

/// The answer to the [`Request`] of the same name.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Response {
    Compile(Outcome),
    Decode(Result<Decoded, String>),
    Disassemble(Result<Disassembly, String>),
    Review(Result<Review, String>),
    InstructionSet(Result<Vec<u8>, String>),
    DeviceLibrary(Outcome),
    Demangle(String),
    BitcodeNames(Result<BitcodeNames, String>),
}

/// What a worker sends back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply {
    /// The answer.
    pub response: Response,
    /// Whether the worker ends after this reply: it has grown too large, or has options that it cannot undo.
    pub is_last: bool,
}

/// A buffer that gives an error when memory runs out. A plain vector would end the process.
struct Frame(Vec<u8>);

impl Flavor for Frame {
    type Output = Vec<u8>;

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.try_reserve(bytes.len()).map_err(|_| postcard::Error::SerializeBufferFull)?;
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn finalize(self) -> postcard::Result<Vec<u8>> {
        Ok(self.0)
    }
}

/// Encodes `message`, with its 64-bit length in front.
pub fn encode_frame(message: &impl Serialize) -> io::Result<Vec<u8>> {
    encode_frame_in(Vec::new(), message)
}

/// The same, in the room that `buffer` has.
pub fn encode_frame_in(mut buffer: Vec<u8>, message: &impl Serialize) -> io::Result<Vec<u8>> {
    buffer.clear();
    buffer.resize(8, 0);
    let mut frame = postcard::serialize_with_flavor(message, Frame(buffer)).map_err(|error| match error {
        postcard::Error::SerializeBufferFull => io::ErrorKind::OutOfMemory.into(),
        error => io::Error::other(error),
    })?;
    let length = frame.len() as u64 - 8;
    frame[..8].copy_from_slice(&length.to_le_bytes());
    Ok(frame)
}

/// Reads what [`encode_frame`] made.
pub fn read_frame<T: DeserializeOwned>(reader: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 8];
    reader.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    // A dying worker may send any length, so only a little is allocated before the bytes arrive.
    let mut body = Vec::with_capacity(length.min(16 << 20) as usize);
    reader.take(length).read_to_end(&mut body)?;
    postcard::from_bytes(&body).map_err(io::Error::other)
}
