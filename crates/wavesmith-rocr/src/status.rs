//! `hsa_status_t`.

use std::ffi::CStr;

pub type Status = u32;
pub type Result<T = ()> = std::result::Result<T, Error>;

pub const SUCCESS: Status = 0;

/// Any status but success. A program's callback may give one that is not listed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Error(pub Status);

macro_rules! errors {
    ($($name:ident = $number:literal, $text:literal;)+) => {
        impl Error {
            $(pub const $name: Self = Self($number);)+
        }

        pub fn describe(status: Status) -> Option<&'static CStr> {
            match Error(status) {
                Error(SUCCESS) => Some(c"It has succeeded."),
                $(Error::$name => Some($text),)+
                _ => None,
            }
        }
    };
}

errors! {
    BREAK = 1, c"A callback has ended the iteration.";
    INVALID_POOL = 40, c"That is no memory pool.";
    ILLEGAL_INSTRUCTION = 42, c"A kernel could not go on.";
    MEMORY_FAULT = 43, c"A kernel made a bad access.";
    NOT_SUPPORTED = 47, c"Wavesmith's emulator does not support this.";
    GENERAL = 0x1000, c"Something has gone wrong.";
    INVALID_ARGUMENT = 0x1001, c"An argument is not valid.";
    INVALID_ALLOCATION = 0x1003, c"That cannot be allocated, or was not.";
    INVALID_AGENT = 0x1004, c"That is no agent, or not one for this.";
    INVALID_SIGNAL = 0x1006, c"That is no signal.";
    INVALID_QUEUE = 0x1007, c"That is no queue.";
    OUT_OF_RESOURCES = 0x1008, c"There is too little memory.";
    INVALID_PACKET = 0x1009, c"A packet in a queue is not valid.";
    NOT_INITIALIZED = 0x100b, c"hsa_init has not succeeded.";
    INCOMPATIBLE_ARGUMENTS = 0x100d, c"The arguments do not go together.";
    INVALID_ISA = 0x100f, c"That is no instruction set.";
    INVALID_CODE_OBJECT = 0x1010, c"The code object cannot be loaded.";
    INVALID_EXECUTABLE = 0x1011, c"That is no executable.";
    FROZEN_EXECUTABLE = 0x1012, c"The executable is frozen.";
    INVALID_SYMBOL_NAME = 0x1013, c"No symbol has that name.";
    EXCEPTION = 0x1016, c"A kernel has trapped.";
    INVALID_SYMBOL = 0x1019, c"That is no symbol.";
    INVALID_FILE = 0x1020, c"The file cannot be read.";
    INVALID_READER = 0x1021, c"That is no reader of a code object.";
    IMAGE_FORMAT = 0x3000, c"The GPU has no such image format.";
    IMAGE_SIZE = 0x3001, c"The GPU has no images of that size.";
    IMAGE_PITCH = 0x3002, c"The GPU has no images of that pitch.";
    SAMPLER = 0x3003, c"The GPU has no such sampler.";
}

pub fn status_of(outcome: Result) -> Status {
    outcome.err().map_or(SUCCESS, |error| error.0)
}

/// What a program's callback has answered.
pub fn result_of(status: Status) -> Result {
    require(status == SUCCESS, Error(status))
}

pub fn require(condition: bool, error: Error) -> Result {
    if condition { Ok(()) } else { Err(error) }
}

pub fn valid(condition: bool) -> Result {
    require(condition, Error::INVALID_ARGUMENT)
}
