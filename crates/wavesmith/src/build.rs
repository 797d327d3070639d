use crate::{Emit, Input, backend};
use serde::{Deserialize, Serialize};
use std::{env, ffi::OsString, path::PathBuf};
use wavesmith_job::{
    Header, LibraryGroup, PrintfKind, Side,
    options::{BACKEND_FLAG, Backend},
};
use wavesmith_target::{CodeObjectVersion, Target};

/// What to build, for [`Compiler::build`](crate::Compiler::build). Cloning shares the inputs' bytes.
///
/// `Build::default()` names no GPU. It takes the one that its inputs or flags name, and needs none to preprocess
/// or to make IR.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[must_use]
pub struct Build {
    pub(crate) target: Option<Target>,
    pub(crate) inputs: Vec<Input>,
    pub(crate) headers: Vec<Header>,
    pub(crate) options: Vec<String>,
    /// `None` leaves it to the flags.
    pub(crate) emit: Option<Emit>,
    #[serde(default)]
    pub(crate) side: Side,
    pub(crate) version: Option<CodeObjectVersion>,
    pub(crate) printf: Option<PrintfKind>,
    pub(crate) dropped_groups: Vec<LibraryGroup>,
    pub(crate) device_libs: Option<OsString>,
    pub(crate) working_dir: Option<OsString>,
    pub(crate) sealed_disk: Option<Vec<Header>>,
}

impl Build {
    /// An executable for `target`, at `-O3`, with no inputs yet.
    pub fn new(target: Target) -> Self {
        Self::default().target(target)
    }

    /// Changes the GPU.
    pub fn target(self, target: Target) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Adds an input. All are linked together.
    pub fn input(mut self, input: Input) -> Self {
        self.inputs.push(input);
        self
    }

    /// Adds a file that `#include` finds by `name`, before any folder that `-I` names.
    pub fn header(self, name: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        self.shared_header(Header { name: name.into(), bytes: contents.into().into() })
    }

    /// Like [`Self::header`], with no copy of the contents.
    #[doc(hidden)]
    pub fn shared_header(mut self, header: Header) -> Self {
        self.headers.push(header);
        self
    }

    /// Adds Clang's flags, one command-line word to an item: `["-O2", "-D", "N=4"]`.
    pub fn options(mut self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.extend(words.into_iter().map(Into::into));
        self
    }

    /// Chooses what to make. Without this, `-c`, `-S`, `-E` and `-emit-llvm` choose, or else it is an executable.
    ///
    /// A flag that asks for something else gives a warning, or an error if it asks for text or IR in place of
    /// [`Emit::Executable`].
    pub fn emit(self, emit: Emit) -> Self {
        Self { emit: Some(emit), ..self }
    }

    /// Compiles the one source for the host, into an x86-64 object unless [`Self::emit`] asks for text or IR.
    #[doc(hidden)]
    pub fn for_host(self) -> Self {
        Self { side: Side::Host, ..self }
    }

    /// Chooses the code object version. The default is that of the inputs, or else 5, or 6 for a generic target.
    pub fn code_object_version(self, version: CodeObjectVersion) -> Self {
        Self { version: Some(version), ..self }
    }

    /// Chooses how HIP's printf reaches the host. The default is hostcall.
    pub fn printf(self, kind: PrintfKind) -> Self {
        Self { printf: Some(kind), ..self }
    }

    /// Chooses the back end, as `--backend=` among the flags does. The default is `WAVESMITH_BACKEND`, or else LLVM's.
    pub fn backend(self, backend: Backend) -> Self {
        self.options([format!("{BACKEND_FLAG}{backend}")])
    }

    /// Leaves parts of the device library out. [`LibraryGroup::ALL`] leaves it all out.
    pub fn without_device_lib(mut self, groups: &[LibraryGroup]) -> Self {
        self.dropped_groups.extend(groups);
        self
    }

    /// Takes `opencl.bc`, `ocml.bc` and `ockl.bc` from this folder, or this ROCm, in place of the built-in ones.
    ///
    /// The default is `$WAVESMITH_DEVICE_LIBS`, if that is set.
    pub fn device_libs(self, folder: impl Into<PathBuf>) -> Self {
        Self { device_libs: Some(folder.into().into()), ..self }
    }

    pub(crate) fn absolute_working_dir(&self) -> PathBuf {
        let named = self.working_dir.as_deref().unwrap_or(".".as_ref());
        // A build that reads no file works even when the current directory is gone.
        std::path::absolute(named).unwrap_or_else(|_| "/nonexistent".into())
    }

    pub(crate) fn chosen_device_libs(&self) -> Option<OsString> {
        if self.device_libs.is_some() || self.sealed_disk.is_some() {
            return self.device_libs.clone();
        }
        // The variable is relative to this process's folder, not the build's. An empty one names nothing.
        std::path::absolute(env::var_os("WAVESMITH_DEVICE_LIBS")?).ok().map(Into::into)
    }

    /// The environment's choice, which a sealed build ignores.
    pub(crate) fn default_backend_name(&self) -> Option<String> {
        backend::name_in_environment().filter(|_| self.sealed_disk.is_none())
    }

    /// Makes these files, each with the path that an include would reach it by, all that there is of the disk.
    ///
    /// The build then gives the same bytes on any machine as it does beside the real files.
    #[doc(hidden)]
    pub fn sealed(self, files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        let files = files.into_iter().map(|(name, bytes)| Header { name, bytes: bytes.into() });
        Self { sealed_disk: Some(files.collect()), ..self }
    }

    /// Sets what relative paths in flags and includes are relative to. The default is the current directory.
    pub fn working_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { working_dir: Some(folder.into().into()), ..self }
    }
}
