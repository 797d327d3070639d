//! Files that LLVM 22 no longer makes. Expected values are from the tables in AMDGPUUsage.

use crate::samples::{Folder, OPENCL};
use wavesmith_object::{ArgumentKind, CodeObject, Hidden};

#[test]
fn version_2_has_its_target_in_a_note_and_its_metadata_in_yaml() {
    let bytes = Folder::new().version_2();
    let object = CodeObject::parse(&bytes).unwrap();
    assert_eq!(
        (object.version_number(), object.target_id().unwrap().as_str()),
        (2, "gfx906:sramecc-:xnack+")
    );
    let tree = object.metadata_tree().unwrap().unwrap();
    assert_eq!(
        tree.get("Kernels").unwrap().as_list().unwrap()[0].get("SymbolName").unwrap().as_str(),
        Some("old@kd")
    );

    let metadata = object.metadata().unwrap();
    assert_eq!(metadata.printf, [br"1:1:4:%d\n"]);
    let kernel = metadata.kernel("old").unwrap();
    assert_eq!(
        (kernel.kernarg_size, kernel.vgpr_count, kernel.required_workgroup_size),
        (24, 65, Some([8, 8, 1]))
    );
    let arguments: Vec<_> =
        kernel.arguments.iter().map(|argument| (argument.offset, argument.kind.clone())).collect();
    let hidden = ArgumentKind::Hidden(Hidden::MultigridSyncArg);
    assert_eq!(arguments, [(0, ArgumentKind::ByValue), (8, ArgumentKind::GlobalBuffer), (16, hidden)]);
    assert_eq!(
        (kernel.arguments[1].address_space.as_deref(), kernel.arguments[1].is_const),
        (Some("global"), true)
    );
}

#[test]
fn headers_of_other_ages_still_name_their_target() {
    let mut bytes = Folder::new().make("a.o", &format!("{OPENCL} -mcpu=gfx906 -c"));
    for (abi_version, flags, target_id) in [
        (1, 0x12f_u32, "gfx906:sramecc-:xnack+"),
        (1, 0x22f, "gfx906:sramecc+:xnack-"),
        (1, 0x036, "gfx1030"),
        (3, 0xe40, "gfx940:sramecc+:xnack-"),
        // An unknown processor is named as the metadata names it.
        (4, 0x0fe, "gfx906"),
    ] {
        bytes[8] = abi_version;
        bytes[48..52].copy_from_slice(&flags.to_le_bytes());
        let object = CodeObject::parse(&bytes).unwrap();
        assert_eq!(object.target_id().unwrap(), target_id);
        assert_eq!(object.metadata().unwrap().kernels.len(), 4);
    }
}
