//! HIP's error codes.

use std::ffi::CStr;

/// A `hipError_t`.
pub type Status = u32;
pub type Result<T = ()> = std::result::Result<T, Error>;

pub const SUCCESS: Status = 0;

macro_rules! errors {
    ($($name:ident = $code:literal, $text:literal;)+) => {
        /// The errors that this runtime returns.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Error {
            $($name = $code,)+
        }

        const RETURNED: &[(Status, &str, &CStr)] = &[$(($code, concat!("hipError", stringify!($name), "\0"), $text),)+];
    };
}

errors! {
    InvalidValue = 1, c"invalid argument";
    OutOfMemory = 2, c"out of memory";
    InvalidConfiguration = 9, c"invalid configuration argument";
    InvalidPitchValue = 12, c"invalid pitch argument";
    InvalidSymbol = 13, c"invalid device symbol";
    InvalidMemcpyDirection = 21, c"invalid copy direction";
    MissingConfiguration = 52, c"the launch was not configured";
    InvalidDeviceFunction = 98, c"invalid device function";
    NoDevice = 100, c"no ROCm-capable device is detected";
    InvalidDevice = 101, c"invalid device ordinal";
    InvalidImage = 200, c"the code object is invalid";
    InvalidContext = 201, c"invalid device context";
    NoBinaryForGpu = 209, c"the program has no code for this GPU";
    UnsupportedLimit = 215, c"the limit is not supported";
    FileNotFound = 301, c"file not found";
    InvalidHandle = 400, c"invalid resource handle";
    IllegalState = 401, c"the object is not in a state that allows this";
    NotFound = 500, c"named symbol not found";
    NotReady = 600, c"device not ready";
    IllegalAddress = 700, c"an illegal memory access was encountered";
    LaunchTimeOut = 702, c"the kernel did not end within its limit";
    ContextIsDestroyed = 709, c"the object was destroyed";
    HostMemoryAlreadyRegistered = 712, c"the memory is already registered";
    HostMemoryNotRegistered = 713, c"the memory is not registered";
    LaunchFailure = 719, c"unspecified launch failure";
    CooperativeLaunchTooLarge = 720, c"too many blocks in cooperative launch";
    NotSupported = 801, c"operation not supported";
    StreamCaptureUnsupported = 900, c"this is not allowed during a capture";
    StreamCaptureInvalidated = 901, c"an earlier error has spoilt the capture";
    StreamCaptureMerge = 902, c"this would merge two captures";
    StreamCaptureUnmatched = 903, c"the capture did not begin in this stream";
    StreamCaptureUnjoined = 904, c"a stream of the capture was not joined to its first";
    StreamCaptureIsolation = 905, c"a capture cannot wait for work outside it";
    StreamCaptureImplicit = 906, c"the null stream would wait for a stream that is being captured";
    CapturedEvent = 907, c"the event was recorded in a capture";
    StreamCaptureWrongThread = 908, c"the capture began on another thread";
    GraphExecUpdateFailure = 910, c"the graph differs too much for an update";
    Unknown = 999, c"unknown error";
}

/// Libraries pass these around, and ask for their names.
const NEVER_RETURNED: &[(Status, &CStr)] = &[
    (3, c"hipErrorNotInitialized"),
    (4, c"hipErrorDeinitialized"),
    (5, c"hipErrorProfilerDisabled"),
    (6, c"hipErrorProfilerNotInitialized"),
    (7, c"hipErrorProfilerAlreadyStarted"),
    (8, c"hipErrorProfilerAlreadyStopped"),
    (17, c"hipErrorInvalidDevicePointer"),
    (35, c"hipErrorInsufficientDriver"),
    (53, c"hipErrorPriorLaunchFailure"),
    (202, c"hipErrorContextAlreadyCurrent"),
    (205, c"hipErrorMapFailed"),
    (206, c"hipErrorUnmapFailed"),
    (207, c"hipErrorArrayIsMapped"),
    (208, c"hipErrorAlreadyMapped"),
    (210, c"hipErrorAlreadyAcquired"),
    (211, c"hipErrorNotMapped"),
    (212, c"hipErrorNotMappedAsArray"),
    (213, c"hipErrorNotMappedAsPointer"),
    (214, c"hipErrorECCNotCorrectable"),
    (216, c"hipErrorContextAlreadyInUse"),
    (217, c"hipErrorPeerAccessUnsupported"),
    (218, c"hipErrorInvalidKernelFile"),
    (219, c"hipErrorInvalidGraphicsContext"),
    (300, c"hipErrorInvalidSource"),
    (302, c"hipErrorSharedObjectSymbolNotFound"),
    (303, c"hipErrorSharedObjectInitFailed"),
    (304, c"hipErrorOperatingSystem"),
    (701, c"hipErrorLaunchOutOfResources"),
    (704, c"hipErrorPeerAccessAlreadyEnabled"),
    (705, c"hipErrorPeerAccessNotEnabled"),
    (708, c"hipErrorSetOnActiveProcess"),
    (710, c"hipErrorAssert"),
    (911, c"hipErrorInvalidChannelDescriptor"),
    (912, c"hipErrorInvalidTexture"),
    (1052, c"hipErrorRuntimeMemory"),
    (1053, c"hipErrorRuntimeOther"),
    (1054, c"hipErrorTbd"),
];

pub fn status_of(outcome: Result) -> Status {
    outcome.map_or_else(|error| error as Status, |()| SUCCESS)
}

/// `None` for a number that is no status.
pub fn name_and_text(status: Status) -> Option<(&'static CStr, &'static CStr)> {
    if status == SUCCESS {
        return Some((c"hipSuccess", c"no error"));
    }
    if let Some((_, name, text)) = RETURNED.iter().find(|(code, ..)| *code == status) {
        return Some((CStr::from_bytes_with_nul(name.as_bytes()).ok()?, text));
    }
    NEVER_RETURNED.iter().find(|(code, _)| *code == status).map(|&(_, name)| (name, name))
}

/// An error unless `condition` holds.
pub fn require(condition: bool, error: Error) -> Result {
    if condition { Ok(()) } else { Err(error) }
}

/// For an argument that must meet `condition`.
pub fn valid(condition: bool) -> Result {
    require(condition, Error::InvalidValue)
}
