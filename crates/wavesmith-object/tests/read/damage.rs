//! Damaged files give errors that say where, and never a panic or a huge allocation.

use crate::containers::{TWO_TARGETS, recompressed};
use crate::exercise;
use crate::samples::{Folder, HIP, OPENCL};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::sync::LazyLock;
use wavesmith_object::bundle::{self, Method};
use wavesmith_object::{CodeObject, Error, Value};

struct Samples {
    executable: Vec<u8>,
    bundle: Vec<u8>,
    compressed: Vec<u8>,
    others: Vec<Vec<u8>>,
}

static SAMPLES: LazyLock<Samples> = LazyLock::new(|| {
    let folder = Folder::new();
    let bundle = folder.make("plain", &format!("{HIP} {TWO_TARGETS} --cuda-device-only -cuid=a"));
    let compressed =
        folder.make("packed", &format!("{HIP} {TWO_TARGETS} --cuda-device-only -cuid=a --offload-compress"));
    folder.make("host.o", &format!("{HIP} {TWO_TARGETS} -fgpu-rdc --offload-new-driver"));
    folder.run("llvm-ar-22 rc host.a host.o");
    let others = vec![
        folder.make("a.o", &format!("{OPENCL} -mcpu=gfx90a -c -g")),
        folder.version_2(),
        folder.read("host.a"),
        recompressed(&compressed, &bundle, 1, Method::Zlib),
    ];
    Samples { executable: folder.make("a.hsaco", "ld.lld-22 -shared a.o"), bundle, compressed, others }
});

fn all_samples() -> impl Iterator<Item = &'static Vec<u8>> {
    [&SAMPLES.executable, &SAMPLES.bundle, &SAMPLES.compressed].into_iter().chain(&SAMPLES.others)
}

fn read(bytes: &[u8]) -> Result<usize, Error> {
    exercise::any_file(bytes, exercise::code_object)
}

fn error_after(sound: &[u8], offset: usize, damage: &[u8]) -> String {
    let mut bytes = sound.to_vec();
    bytes[offset..][..damage.len()].copy_from_slice(damage);
    read(&bytes).unwrap_err().to_string()
}

#[test]
fn a_file_cut_anywhere_is_an_error() {
    for sample in all_samples() {
        assert!(read(sample).unwrap() > 0);
        for length in 0..sample.len() {
            // An archive cut between members is a smaller archive.
            let outcome = read(&sample[..length]);
            assert!(
                outcome.is_err() || (sample.starts_with(b"!<arch>") && outcome == Ok(0)),
                "cut to {length}"
            );
        }
    }
}

#[test]
fn random_damage_is_read_or_refused_with_a_place() {
    let config =
        Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let byte = prop_oneof![any::<u8>(), Just(0), Just(0x80), Just(0xff)];
    let damage = prop::collection::vec((any::<Index>(), byte, 1..9usize), 1..6);
    for sample in all_samples() {
        let outcome = TestRunner::new(config.clone()).run(&damage, |damage| {
            let mut bytes = sample.clone();
            for (place, byte, count) in damage {
                bytes.iter_mut().skip(place.index(sample.len())).take(count).for_each(|old| *old = byte);
            }
            if let Err(error) = read(&bytes) {
                let place = format!("{} at offset {:#x}: ", error.field(), error.offset());
                prop_assert!(
                    error.to_string().contains(&place) && error.offset() <= sample.len() as u64,
                    "{error}"
                );
            }
            Ok(())
        });
        outcome.unwrap();
    }
}

#[test]
fn errors_name_the_field_and_its_offset() {
    let Samples { executable, bundle, compressed, .. } = &*SAMPLES;
    let size = executable.len();
    assert_eq!(
        error_after(executable, 40, &[0xff; 4]),
        format!("e_shoff at offset 0x28: points to 0xffffffff, but the data is only {size:#x} bytes long")
    );
    let symbols = CodeObject::parse(executable).unwrap().section(".dynsym").unwrap().offset as usize;
    let expected = format!(".dynsym: symbol 2: st_shndx at offset {:#x}: names section 999", symbols + 54);
    assert!(error_after(executable, symbols + 54, &999u16.to_le_bytes()).starts_with(&expected));

    let key = b".wavefront_size";
    let value = executable.windows(key.len()).position(|bytes| bytes == key).unwrap() + key.len();
    let expected =
        format!("metadata: amdhsa.kernels[0]: .wavefront_size at offset {value:#x}: must be a number");
    assert!(error_after(executable, value, &[0xc0]).starts_with(&expected));

    // Offsets count from the start of the outer file, not of the entry.
    assert_eq!(
        error_after(bundle, 0x1000 + 58, &[65]),
        "e_shentsize at offset 0x103a: is 65, but must be 64"
    );
    assert_eq!(
        error_after(bundle, 0x1000, b"\x01"),
        "magic number at offset 0x1000: this is not an ELF file"
    );
    assert_eq!(
        error_after(compressed, 4, &[4]),
        "compressed bundle: version at offset 0x4: is 4, not 1, 2 or 3"
    );
    assert_eq!(
        error_after(compressed, 24, &[0; 8]),
        "compressed bundle: hash at offset 0x18: does not match the decompressed data"
    );
}

#[test]
fn limits_are_checked_before_allocating() {
    assert_eq!(
        error_after(&SAMPLES.bundle, 24, &(1u64 << 40).to_le_bytes()),
        "bundle: number of entries at offset 0x18: 1099511627776 is over the limit of 4096"
    );
    assert_eq!(
        error_after(&SAMPLES.compressed, 16, &(1u64 << 32).to_le_bytes()),
        "compressed bundle: decompressed size at offset 0x10: 4294967296 is over the limit of 268435456"
    );
    let msgpack = |bytes: &[u8]| Value::from_msgpack(bytes).unwrap_err().to_string();
    assert_eq!(
        msgpack(b"\xdd\xff\xff\xff\xff"),
        "length of a list at offset 0x1: 4294967295 items cannot fit in the rest of the note"
    );
    assert_eq!(msgpack(&[0x91; 100_000]), "depth of nesting at offset 0x20: 33 is over the limit of 32");
    assert_eq!(Value::from_yaml("- ".repeat(100_000).as_bytes()).unwrap_err().field(), "depth of nesting");

    let in_archive = |member: Vec<u8>, _| {
        [format!("!<arch>\n{:48}{:<10}`\n", "a/", member.len()).into_bytes(), member].concat()
    };
    let empty_bundle = bundle::write(&[(bundle::HOST_ID, b"")], 2);
    assert_eq!(read(&(0..8).fold(empty_bundle.clone(), in_archive)), Ok(0));
    assert_eq!(read(&(0..9).fold(empty_bundle, in_archive)).unwrap_err().field(), "depth of nesting");
}
