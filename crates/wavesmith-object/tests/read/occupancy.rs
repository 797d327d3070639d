//! Occupancy agrees with what LLVM's back end reports, on every processor.

use crate::samples::Folder;
use wavesmith_object::CodeObject;
use wavesmith_target::{Limiter, Processor};

/// The highest VGPR and SGPR, bytes of LDS, and the work-group size, or 0 for any.
const CASES: &[(u32, u32, u32, u32)] = &[
    (3, 10, 0, 0),
    (24, 10, 0, 64),
    (40, 10, 0, 64),
    (64, 10, 0, 64),
    (96, 10, 0, 64),
    (130, 10, 0, 64),
    (255, 10, 0, 64),
    (3, 55, 0, 64),
    (3, 85, 0, 64),
    (3, 10, 0, 128),
    (3, 10, 0, 448),
    (3, 10, 0, 1024),
    (3, 10, 10240, 64),
    (3, 10, 20480, 256),
    (3, 10, 30720, 0),
];

fn module() -> String {
    let kernel = |(n, &(vgpr, sgpr, lds, size)): (usize, &(u32, u32, u32, u32))| {
        let (sizes, required) = match size {
            0 => ("1,256".into(), String::new()),
            _ => (format!("{size},{size}"), format!("!reqd_work_group_size !{{i32 {size}, i32 1, i32 1}}")),
        };
        let store =
            if lds == 0 { String::new() } else { format!("store volatile i8 1, ptr addrspace(3) @lds{n}") };
        format!(
            "@lds{n} = internal addrspace(3) global [{lds} x i8] poison
             define amdgpu_kernel void @k{n}() \"amdgpu-flat-work-group-size\"=\"{sizes}\" {required} {{
               call void asm sideeffect \"\", \"~{{v{vgpr}}},~{{s{sgpr}}}\"()
               {store}
               ret void
             }}\n"
        )
    };
    CASES.iter().enumerate().map(kernel).collect()
}

#[test]
fn every_processor_agrees_with_llvm() {
    let folder = Folder::new();
    folder.write("k.ll", module());
    let variants = ["gfx1010", "gfx1030", "gfx1100"].into_iter().flat_map(|name| {
        ["+wavefrontsize64", "+cumode"].map(|feature| (Processor::from_name(name).unwrap(), feature))
    });
    let mut wrong = Vec::new();
    for (processor, feature) in Processor::all().map(|processor| (processor, "")).chain(variants) {
        let llc = format!(
            "llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu={processor} -mattr={feature} -filetype=obj k.ll"
        );
        let bytes = folder.make(
            "k.o",
            &format!("{llc} -pass-remarks-analysis=kernel-resource-usage -pass-remarks-output=remarks"),
        );
        let remarks = String::from_utf8(folder.read("remarks")).unwrap();
        let expected: Vec<u32> = remarks
            .lines()
            .filter_map(|line| line.trim().strip_prefix("- Occupancy:"))
            .map(|number| number.trim_matches([' ', '\'']).parse().unwrap())
            .collect();
        let object = CodeObject::parse(&bytes).unwrap();
        let metadata = object.metadata().unwrap();
        let kernels = metadata.kernels.iter().zip(object.descriptors(&metadata).unwrap());
        let found: Vec<_> =
            kernels.map(|(kernel, (_, descriptor))| kernel.occupancy(processor, Some(&descriptor))).collect();
        let waves: Vec<_> = found.iter().map(|occupancy| occupancy.waves_per_simd).collect();
        if waves != expected {
            wrong.push(format!("{processor} {feature}: {waves:?}, not {expected:?}"));
        }
        if processor.name() == "gfx900" {
            let limiters = [0, 5, 8, 11, 13].map(|case| &found[case].limited_by[..]);
            assert_eq!(
                limiters,
                [&[][..], &[Limiter::Vgprs], &[Limiter::Sgprs], &[Limiter::WorkgroupSize], &[Limiter::Lds]]
            );
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
