//! Bundles, offload binaries, host files and archives, made by LLVM's tools.

use crate::samples::{Folder, HIP};
use std::io::Write;
use wavesmith_object::bundle::{self, Method};
use wavesmith_object::{Format, ImageKind, find_groups};

pub const TWO_TARGETS: &str = "--offload-arch=gfx90a:xnack+ --offload-arch=gfx1100";
const IDS: [&str; 2] = ["hipv4-amdgcn-amd-amdhsa--gfx1100", "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+"];

/// Each group's path and format, after checking that it holds `kind` for both targets.
fn groups(file: &[u8], kind: ImageKind) -> Vec<(String, Format)> {
    let mut buffer = Vec::new();
    let check = |group: &wavesmith_object::Group<'_>| {
        let mut targets = Vec::new();
        for image in group.images(&mut buffer).unwrap() {
            assert_eq!(image.kind(), kind);
            targets.push(match kind {
                ImageKind::CodeObject => image.code_object().unwrap().target_id().unwrap(),
                _ => image.label().unwrap().target_id.into(),
            });
        }
        assert_eq!(targets, ["gfx1100", "gfx90a:xnack+"]);
        (group.path.join(", "), group.format)
    };
    find_groups(file).unwrap().iter().map(check).collect()
}

/// A compressed bundle with any header, given what Clang made with version 3 and zstd.
pub fn recompressed(from_clang: &[u8], plain: &[u8], version: u16, method: Method) -> Vec<u8> {
    let data = match method {
        Method::Zstd => from_clang[32..].to_vec(),
        Method::Zlib => {
            let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
            zlib.write_all(plain).unwrap();
            zlib.finish().unwrap()
        }
    };
    let sizes = match version {
        1 => (plain.len() as u32).to_le_bytes().to_vec(),
        2 => [data.len() as u32 + 24, plain.len() as u32].map(u32::to_le_bytes).concat(),
        _ => [data.len() as u64 + 32, plain.len() as u64].map(u64::to_le_bytes).concat(),
    };
    let method = u16::from(method == Method::Zstd).to_le_bytes();
    [b"CCOB", &version.to_le_bytes()[..], &method, &sizes, &from_clang[24..32], &data].concat()
}

#[test]
fn bundles_in_every_compression_alone_and_back_to_back() {
    let folder = Folder::new();
    let plain = folder.make("plain", &format!("{HIP} {TWO_TARGETS} --cuda-device-only -cuid=a"));
    let packed =
        folder.make("packed", &format!("{HIP} {TWO_TARGETS} --cuda-device-only -cuid=a --offload-compress"));
    let (mut all, mut formats) = (plain.clone(), vec![(String::new(), Format::Bundle)]);
    for (version, method) in (1..=3).flat_map(|version| [(version, Method::Zlib), (version, Method::Zstd)]) {
        let compressed = recompressed(&packed, &plain, version, method);
        assert_eq!(bundle::decompress(&compressed).unwrap(), plain);
        // This shows that the headers made above are right.
        folder.write("compressed", &compressed);
        assert!(folder.run("clang-offload-bundler-22 -list -type=bc -input=compressed").contains(IDS[0]));
        all.extend(compressed);
        formats.push((String::new(), Format::CompressedBundle { version, method }));
    }
    assert_eq!(groups(&all, ImageKind::CodeObject), formats);

    let table = bundle::entry_table(&plain[..4096]).unwrap();
    assert_eq!([table[1].id, table[2].id], IDS);
    assert_eq!(table[2].start() + table[2].size(), plain.len() as u64);
}

#[test]
fn what_we_write_is_what_clang_writes_and_reads() {
    let folder = Folder::new();
    let plain = folder.make("plain", &format!("{HIP} {TWO_TARGETS} --cuda-device-only"));
    let entries = bundle::entries(&plain).unwrap();
    assert_eq!(bundle::write(&entries, bundle::HIP_ALIGNMENT), plain);
    folder.write("packed", bundle::compress(&plain).unwrap());
    folder.run(&format!(
        "clang-offload-bundler-22 -unbundle -type=bc -input=packed -targets={} -output=one",
        IDS[1]
    ));
    assert_eq!(folder.read("one"), entries[2].1);
}

#[test]
fn host_objects_libraries_and_archives() {
    let folder = Folder::new();
    let section = "section .hip_fatbin";
    let compressed = Format::CompressedBundle { version: 3, method: Method::Zstd };
    let object = folder.make("a.o", &format!("{HIP} {TWO_TARGETS}"));
    assert_eq!(groups(&object, ImageKind::CodeObject), [(section.into(), Format::Bundle)]);

    folder.make("a-rather-long-member-name.o", &format!("{HIP} {TWO_TARGETS} --offload-compress"));
    let library = folder.make("library.so", "ld.lld-22 -shared a.o a-rather-long-member-name.o");
    assert_eq!(
        groups(&library, ImageKind::CodeObject),
        [(section.into(), Format::Bundle), (section.into(), compressed)]
    );

    for format in ["gnu", "bsd"] {
        folder.run(&format!(
            "llvm-ar-22 rc --format={format} {format}.a kernels.cl a-rather-long-member-name.o a.o"
        ));
        let member = |name| format!("member {name}, {section}");
        assert_eq!(
            groups(&folder.read(&format!("{format}.a")), ImageKind::CodeObject),
            [(member("a-rather-long-member-name.o"), compressed), (member("a.o"), Format::Bundle)]
        );
    }
    folder.run("llvm-ar-22 rcT thin.a a.o");
    assert!(find_groups(&folder.read("thin.a")).unwrap_err().to_string().contains("thin archive"));
}

#[test]
fn relocatable_device_code_from_both_drivers() {
    let folder = Folder::new();
    let old = folder.make("old.o", &format!("{HIP} {TWO_TARGETS} -fgpu-rdc --no-offload-new-driver"));
    assert_eq!(groups(&old, ImageKind::Bitcode), [(String::new(), Format::BundleSections)]);

    folder.make("new.o", &format!("{HIP} {TWO_TARGETS} -fgpu-rdc --offload-new-driver"));
    let twice = folder.make("twice.o", "ld.lld-22 -r --allow-multiple-definition new.o new.o");
    assert_eq!(
        groups(&twice, ImageKind::Bitcode),
        vec![("section .llvm.offloading".into(), Format::OffloadBinary); 2]
    );
}

#[test]
fn code_objects_in_offload_binaries_and_in_plain_data() {
    let folder = Folder::new();
    let plain = folder.make("plain", &format!("{HIP} {TWO_TARGETS} --cuda-device-only"));
    let entries = bundle::entries(&plain).unwrap();
    folder.write("a.o", entries[1].1);
    folder.write("b.o", entries[2].1);
    let image = "--image=triple=amdgcn-amd-amdhsa,kind=openmp";
    let binary = folder.make(
        "binary",
        &format!("llvm-offload-binary-22 {image},file=a.o,arch=gfx1100 {image},file=b.o,arch=gfx90a:xnack+"),
    );
    assert_eq!(groups(&binary, ImageKind::CodeObject), [(String::new(), Format::OffloadBinary)]);

    let decoy = ".ascii \"__CLANG_OFFLOAD_BUNDLE__ is only text here\"";
    folder.write("data.s", format!(".data\n{decoy}\n.incbin \"a.o\"\n.incbin \"b.o\"\n.incbin \"plain\""));
    let host = folder.make("data.o", "llvm-mc-22 -triple x86_64-linux -filetype=obj data.s");
    let windows = [b"MZ", &host[2..]].concat();
    for file in [host, windows] {
        assert_eq!(
            groups(&file, ImageKind::CodeObject),
            [(String::new(), Format::CodeObject), (String::new(), Format::Bundle)]
        );
    }
}
