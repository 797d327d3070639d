//! Address lookups agree with llvm-symbolizer.

use crate::samples::{Folder, OPENCL};
use wavesmith_object::{CodeObject, Frame, Symbolizer};

/// Checks every word of every function, and returns the deepest inlining.
fn check_code(folder: &Folder, name: &str) -> usize {
    let bytes = folder.read(name);
    let object = CodeObject::parse(&bytes).unwrap();
    let symbolizer = Symbolizer::new(&object).unwrap();
    let functions = object.symbols().unwrap().into_iter().filter(|symbol| symbol.is_function());
    let addresses: Vec<_> =
        functions.flat_map(|symbol| (symbol.value..symbol.value + symbol.size).step_by(4)).collect();
    // llvm-symbolizer confuses a relocatable's sections, so it is always asked about the executable.
    let code_start = |bytes: &[u8]| CodeObject::parse(bytes).unwrap().section(".text").unwrap().address;
    let shift = code_start(&folder.read("a.hsaco")) - code_start(&bytes);
    let words: Vec<_> = addresses.iter().map(|address| format!("{:#x}", address + shift)).collect();
    let expected = folder.run(&format!("llvm-symbolizer-22 --no-demangle --obj=a.hsaco {}", words.join(" ")));
    let show = |frame: &Frame| {
        let (function, file) = (frame.function.as_deref().unwrap(), frame.file.as_deref().unwrap_or("??"));
        format!("{function}\n{file}:{}:{}", frame.line.unwrap_or(0), frame.column.unwrap_or(0))
    };
    // Line 0 means that there is no position, whatever column is left over from the row before.
    let without_stray_column =
        |line: &str| line.split_once(":0:").map_or(line.into(), |(file, _)| format!("{file}:0:0"));
    let expected = expected.lines().map(without_stray_column).collect::<Vec<_>>().join("\n");
    let mut expected = expected.split("\n\n").map(str::trim_end);
    let mut deepest = 0;
    for address in addresses {
        let frames = symbolizer.frames(address).unwrap();
        assert_eq!(
            frames.iter().map(show).collect::<Vec<_>>().join("\n"),
            expected.next().unwrap(),
            "{address:#x}"
        );
        deepest = deepest.max(frames.len());
    }
    deepest
}

#[test]
fn inlined_frames_in_relocatables_and_executables() {
    let folder = Folder::new();
    for flags in ["-g", "-gdwarf-4 -gz=zlib", "-gline-tables-only -gz=zstd"] {
        folder.make("a.o", &format!("{OPENCL} -mcpu=gfx1100 -c {flags}"));
        folder.make("a.hsaco", "ld.lld-22 -shared a.o");
        // The kernel, its body, `outer` and `inner`.
        assert_eq!([check_code(&folder, "a.o"), check_code(&folder, "a.hsaco")], [4, 4], "{flags}");
    }
}

#[test]
fn without_debug_information_symbols_name_the_code() {
    let folder = Folder::new();
    folder.make("a.o", &format!("{OPENCL} -mcpu=gfx90a -c"));
    folder.make("a.hsaco", "ld.lld-22 -shared a.o");
    assert_eq!(check_code(&folder, "a.hsaco"), 1);
}

#[test]
fn a_data_address_gives_the_variable_and_its_declaration() {
    let folder = Folder::new();
    folder.make("a.o", &format!("{OPENCL} -mcpu=gfx90a -c -g"));
    let bytes = folder.make("a.hsaco", "ld.lld-22 -shared a.o");
    let object = CodeObject::parse(&bytes).unwrap();
    let symbolizer = Symbolizer::new(&object).unwrap();
    let start = object.symbols().unwrap().iter().find(|symbol| symbol.name == "table").unwrap().value;
    let table = symbolizer.definition(start + 15).unwrap();
    assert_eq!((table.name.as_str(), table.address, table.size), ("table", start, 16));
    let (file, line) = table.declared_at.clone().unwrap();
    assert!(file.starts_with('/') && file.ends_with("/kernels.cl") && line == 6, "{file}:{line}");
    assert_eq!(symbolizer.definition(1), None);
    assert_eq!(symbolizer.frames(u64::MAX).unwrap(), []);
}
