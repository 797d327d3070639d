//! Finds the executable in an input that needs no building.

use crate::{build_args::standard_input, failure::Failure};
use std::path::Path;
use wavesmith::{
    Diagnostic, Target,
    inspect::{Binary, EntryKind, InspectError, Selection},
};

/// The executable that `gpu` would load from a code object, a bundle, or a host program or library.
/// `None` if the input is of a kind that has to be built.
pub fn find(
    path: &Path,
    gpu: Option<Target>,
    kernel: Option<&str>,
    group: Option<usize>,
) -> Result<Option<Vec<u8>>, Failure> {
    // The build says what is wrong with an input that cannot be read. Another pipe could not be read twice.
    let binary = if path == "-" {
        standard_input().ok().map(|bytes| Binary::from_bytes("<stdin>", bytes))
    } else {
        path.is_file().then(|| Binary::open(path).ok()).flatten()
    };
    let Some(binary) = binary.filter(|binary| is_built(binary.bytes())) else { return Ok(None) };
    let selection = group.into_iter().fold(Selection::all().target(gpu), Selection::group);
    // Only the loader's message for an unknown kernel lists the signatures, so the name is a last resort.
    let chosen = match (binary.extract_one(&selection), kernel) {
        (Err(InspectError::Ambiguous { .. }), Some(kernel)) => binary.extract_one(&selection.kernel(kernel)),
        (chosen, _) => chosen,
    };
    let chosen = chosen.map_err(|error| match error {
        InspectError::Ambiguous { .. } => {
            let diagnostic = Diagnostic::error(crate::table::printable(&error.to_string()));
            Failure::with_status(1, vec![diagnostic.with_note("choose with --arch, --kernel or --group")])
        }
        error => error.into(),
    })?;
    if chosen.kind != EntryKind::Executable {
        let name = binary.name();
        let problem =
            Diagnostic::error(format!("{name}: its code for {} is not an executable", chosen.target));
        let advice = "take it out with `wavesmith extract`, and run that";
        return Err(Failure::with_status(1, vec![problem.with_note(advice)]));
    }
    Ok(Some(chosen.bytes.into_owned()))
}

fn is_built(bytes: &[u8]) -> bool {
    const RELOCATABLE_FOR_AMDGPU: &[u8] = &[1, 0, 224, 0];
    let containers: [&[u8]; 3] = [b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB", b"\x10\xff\x10\xad"];
    containers.iter().any(|magic| bytes.starts_with(magic))
        || (bytes.starts_with(b"\x7fELF") && bytes.get(16..20) != Some(RELOCATABLE_FOR_AMDGPU))
}
