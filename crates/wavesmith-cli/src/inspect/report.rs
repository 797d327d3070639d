//! A report as tables.

use crate::{
    backends::backend_of,
    table::{counted, printable, write_table},
};
use std::io::{self, Write};
use wavesmith::inspect::{Argument, Entry, Group, Kernel, Location, Report};

pub fn write(out: &mut dyn Write, report: &Report, with_kernels: bool) -> io::Result<()> {
    writeln!(out, "{}", printable(&report.file))?;
    for group in &report.groups {
        write_targets(out, group, with_kernels)?;
    }
    for group in report.groups.iter().filter(|_| with_kernels) {
        let suffix = if report.groups.len() > 1 {
            format!(" in group {}", group.location.index)
        } else {
            String::new()
        };
        for entry in group.entries.iter().filter(|entry| entry.kind.is_code_object()) {
            writeln!(out, "\nCode for {}{suffix}", printable(&entry.target))?;
            write_entry(out, entry)?;
        }
    }
    Ok(())
}

/// Such as " in member a.o, section .hip_fatbin, at 0x1000".
pub fn place(location: &Location) -> String {
    match (&location.path[..], location.offset) {
        ([], 0) => String::new(),
        ([], offset) => format!(" at {offset:#x}"),
        (path, offset) => format!(" in {}, at {offset:#x}", printable(&path.join(", "))),
    }
}

fn write_targets(out: &mut dyn Write, group: &Group, with_kernels: bool) -> io::Result<()> {
    let compression =
        group.compression.map(|how| format!(" (compressed with {}, version {})", how.method, how.version));
    let (index, place) = (group.location.index, place(&group.location));
    writeln!(out, "\nGroup {index}: {}{}{place}", group.format, compression.unwrap_or_default())?;
    let row = |entry: &Entry| {
        let generic =
            entry.generic_version.map(|version| format!(" (generic version {version})")).unwrap_or_default();
        let version = entry.code_object_version.map(|version| format!("{version}{generic}"));
        let kernels = (with_kernels && entry.kind.is_code_object()).then(|| entry.kernels.len().to_string());
        let (kind, size) = (entry.kind.to_string(), entry.size.to_string());
        [
            entry.target.clone(),
            kind,
            version.unwrap_or_default(),
            size,
            kernels.unwrap_or_default(),
            entry.id.clone().unwrap_or_default(),
        ]
    };
    let rows: Vec<_> = group.entries.iter().map(row).collect();
    write_table(out, 2, ["TARGET", "KIND", "VERSION", "BYTES", "KERNELS", "ID"], &rows)
}

fn write_entry(out: &mut dyn Write, entry: &Entry) -> io::Result<()> {
    for symbol in &entry.undefined_symbols {
        writeln!(out, "  undefined symbol  {}", printable(&wavesmith_object::demangle(symbol)))?;
    }
    for format in &entry.printf_formats {
        writeln!(out, "  printf format  {format:?}")?;
    }
    if entry.kernels.is_empty() {
        writeln!(out, "  no kernels")?;
    }
    entry.kernels.iter().try_for_each(|kernel| write_kernel(out, kernel))
}

fn write_kernel(out: &mut dyn Write, kernel: &Kernel) -> io::Result<()> {
    writeln!(out, "\n  Kernel {}", printable(&kernel.demangled_name))?;
    let when = |condition: bool, text: String| if condition { text } else { String::new() };
    let agprs = when(kernel.agprs > 0, format!("{}, ", counted(kernel.agprs, "AGPR")));
    let spills = match (kernel.vgpr_spills, kernel.sgpr_spills) {
        (0, 0) => "none".into(),
        (vgprs, sgprs) => format!("{}, {}", counted(vgprs, "VGPR"), counted(sgprs, "SGPR")),
    };
    let workgroup = match kernel.required_workgroup_size {
        Some([x, y, z]) => format!("exactly {x} x {y} x {z}"),
        None => format!("up to {}", counted(kernel.max_workgroup_size, "work-item")),
    };
    let has_dynamic_lds =
        |argument: &Argument| matches!(&*argument.kind, "dynamic_shared_pointer" | "hidden_dynamic_lds_size");
    let all_arguments = || kernel.arguments.iter().chain(&kernel.hidden_arguments);
    let dynamic_lds = when(all_arguments().any(has_dynamic_lds), ", and what the launch adds".into());
    let dynamic_stack = when(kernel.dynamic_stack, ", and a dynamic stack".into());
    let facts = [
        ("symbol", when(kernel.name != kernel.demangled_name, kernel.name.clone())),
        ("kind", when(kernel.kind != "normal", kernel.kind.into())),
        ("back end", backend_of(kernel).unwrap_or_default()),
        ("registers", format!("{}, {agprs}{}", counted(kernel.vgprs, "VGPR"), counted(kernel.sgprs, "SGPR"))),
        ("spills", spills),
        ("LDS", format!("{} per work-group{dynamic_lds}", counted(kernel.lds_bytes, "byte"))),
        ("scratch", format!("{} per work-item{dynamic_stack}", counted(kernel.scratch_bytes, "byte"))),
        ("wave size", kernel.wave_size.to_string()),
        ("work-group", workgroup),
        ("occupancy", kernel.occupancy.as_ref().map(ToString::to_string).unwrap_or_default()),
        (
            "hostcall",
            if kernel.needs_hostcall { "needed, and with it PCIe atomics" } else { "not needed" }.into(),
        ),
        (
            "arguments",
            format!(
                "{} explicit and {} hidden, in {}",
                kernel.arguments.len(),
                kernel.hidden_arguments.len(),
                counted(kernel.kernarg_bytes, "byte")
            ),
        ),
    ];
    let facts: Vec<_> = facts
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| [name.into(), value])
        .collect();
    write_table(out, 4, ["", ""], &facts)?;

    let row = |argument: &Argument| {
        let Argument { offset, size, kind, name, type_name, address_space, access, .. } = argument;
        let [space, access, type_name, name] =
            [address_space, access, type_name, name].map(|text| text.clone().unwrap_or_default());
        [offset.to_string(), size.to_string(), kind.clone(), space, access, type_name, name]
    };
    let rows: Vec<_> = all_arguments().map(row).collect();
    write_table(out, 6, ["OFFSET", "SIZE", "KIND", "SPACE", "ACCESS", "TYPE", "NAME"], &rows)
}
