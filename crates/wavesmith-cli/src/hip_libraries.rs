//! Wavesmith's HIP libraries, and the names that programs know them by.

use crate::{failure::Failure, shipped};
use std::path::Path;

/// Each file, and the name that programs know it by.
const LIBRARIES: [(&str, &str); 2] =
    [("libwavesmith_hip.so", "libamdhip64.so"), ("libwavesmith_hiprtc.so", "libhiprtc.so")];
const VERSIONS: [&str; 4] = ["", ".5", ".6", ".7"];

/// Fills `folder` with links to the libraries, under the names of HIP 5, 6 and 7 and the one that linkers look for.
pub fn link_into(folder: &Path) -> Result<(), Failure> {
    for (file, name) in LIBRARIES {
        shipped::link(file, folder, VERSIONS.map(|version| format!("{name}{version}")))?;
    }
    Ok(())
}

/// All the names that [`link_into`] gives.
pub fn names() -> impl Iterator<Item = String> {
    LIBRARIES.into_iter().flat_map(|(_, name)| VERSIONS.map(|version| format!("{name}{version}")))
}
