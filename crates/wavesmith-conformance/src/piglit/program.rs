//! One file of piglit's: a program, how to build it, and its cases.

use super::{argument::Data, image, number::integer};
use std::{fs, path::Path};
use wavesmith::run::Sampler;

/// The OpenCL C of AMD's runtime. piglit builds with the device's version, unless a file sets a lower limit.
const CLC_VERSION: u64 = 20;
/// Those of the extensions of AMD's runtime that concern OpenCL C, images aside.
const EXTENSIONS: &str = "cl_khr_fp16 cl_khr_fp64 cl_khr_byte_addressable_store \
    cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics \
    cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics cl_khr_int64_extended_atomics";

/// A `.cl` or `.program_test` file.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Its path below piglit's folder.
    pub path: String,
    pub(super) source: Vec<u8>,
    pub(super) options: Vec<String>,
    pub(super) expects_build_failure: bool,
    pub(super) needs_images: bool,
    /// What it asks for and an AMD GPU does not have.
    pub(super) unmet: Option<String>,
    pub(super) cases: Vec<Case>,
}

/// A `[test]` section.
#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    pub kernel: String,
    pub dimensions: usize,
    pub global_size: [u64; 3],
    /// `None` leaves it to the runtime.
    pub local_size: Option<[u64; 3]>,
    pub global_offset: [u64; 3],
    pub expects_failure: bool,
    pub inputs: Vec<Data>,
    pub outputs: Vec<Data>,
    /// Each with the number of its argument.
    pub samplers: Vec<(usize, Sampler)>,
}

impl Default for Case {
    fn default() -> Self {
        Self {
            name: String::new(),
            kernel: String::new(),
            dimensions: 1,
            global_size: [1; 3],
            local_size: None,
            global_offset: [0; 3],
            expects_failure: false,
            inputs: Vec::new(),
            outputs: Vec::new(),
            samplers: Vec::new(),
        }
    }
}

fn boolean(text: &str) -> Result<bool, String> {
    match text {
        "1" | "true" => Ok(true),
        "0" | "false" => Ok(false),
        _ => Err(format!("'{text}' is neither true nor false")),
    }
}

fn triple(text: &str) -> Result<Option<[u64; 3]>, String> {
    if text.eq_ignore_ascii_case("null") {
        return Ok(None);
    }
    let numbers = text.split_whitespace().map(integer).collect::<Result<Vec<_>, _>>()?;
    numbers.try_into().map(Some).map_err(|_| format!("'{text}' is not three numbers"))
}

/// Without comments and blank lines, and with those that end in a backslash joined to the next.
fn logical_lines(text: &str) -> Vec<String> {
    let bare: Vec<_> = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim()).collect();
    let joined = bare.join("\n").replace("\\\n", " ");
    joined.lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect()
}

impl Case {
    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        match key {
            "name" => self.name = value.into(),
            "kernel_name" => self.kernel = value.into(),
            "dimensions" => self.dimensions = integer(value)?.clamp(1, 3) as usize,
            "global_size" => self.global_size = triple(value)?.ok_or("the global size cannot be null")?,
            "local_size" => self.local_size = triple(value)?,
            "global_offset" => self.global_offset = triple(value)?.unwrap_or_default(),
            "expect_test_fail" => self.expects_failure = boolean(value)?,
            "arg_in" if value.split_whitespace().nth(1) == Some("sampler") => {
                let words: Vec<_> = value.split_whitespace().collect();
                self.samplers.push((integer(words[0])? as usize, image::sampler(&words)?));
            }
            "arg_in" => self.inputs.push(Data::parse(value)?),
            "arg_out" => self.outputs.push(Data::parse(value)?),
            _ => return Err(format!("'{key}' is not a known key")),
        }
        Ok(())
    }
}

impl Program {
    /// Reads the file at `path` below piglit's folder, `root`.
    pub fn read(root: &Path, path: &str) -> Result<Self, String> {
        let file = root.join(path);
        let read =
            |file: &Path| fs::read(file).map_err(|error| format!("cannot read {}: {error}", file.display()));
        let bytes = read(&file)?;
        let text = String::from_utf8_lossy(&bytes);
        let (configuration, source) = if path.ends_with(".cl") {
            let comment = text.split_once("/*!").and_then(|(_, rest)| rest.rsplit_once("!*/"));
            (comment.map_or("", |(comment, _)| comment), &*text)
        } else {
            text.split_once("\n[program source]").unwrap_or((&text, ""))
        };
        let mut program = Self { path: path.into(), source: source.into(), ..Self::default() };
        let source_file = program.configure(configuration).map_err(|error| format!("{path}: {error}"))?;
        if let Some(name) = source_file {
            program.source = read(&file.with_file_name(name))?;
        }
        Ok(program)
    }

    /// The number of its `[test]` sections.
    pub fn case_count(&self) -> usize {
        self.cases.len()
    }

    /// Returns the name of the source file, if the source is elsewhere.
    fn configure(&mut self, configuration: &str) -> Result<Option<String>, String> {
        let (mut defaults, mut source_file, mut version) = (Case::default(), None, CLC_VERSION);
        for line in logical_lines(configuration) {
            match line.strip_prefix('[').and_then(|line| line.strip_suffix(']')).map(str::trim) {
                Some("config") => continue,
                Some("test") => {
                    self.cases.push(defaults.clone());
                    continue;
                }
                _ => {}
            }
            let (key, value) =
                line.split_once(':').ok_or_else(|| format!("cannot make sense of '{line}'"))?;
            let (key, value) = (key.trim(), value.trim());
            let mut require =
                |is_met: bool| self.unmet = self.unmet.take().or((!is_met).then(|| line.clone()));
            match key {
                "clc_version_min" => require(integer(value)? <= CLC_VERSION),
                "require_device_extensions" => {
                    require(
                        value
                            .split_whitespace()
                            .all(|name| EXTENSIONS.split_whitespace().any(|it| it == name)),
                    );
                }
                "device_regex" => require(value == r"gfx[\d]*"),
                "platform_regex" | "require_platform_extensions" => require(false),
                "clc_version_max" => version = version.min(integer(value)?),
                "build_options" => self.options.extend(value.split_whitespace().map(String::from)),
                "expect_build_fail" => self.expects_build_failure = boolean(value)?,
                "need_image_support" => self.needs_images = boolean(value)?,
                "program_source_file" => source_file = Some(value.trim_matches('"').into()),
                _ => self.cases.last_mut().unwrap_or(&mut defaults).set(key, value)?,
            }
        }
        if !self.options.iter().any(|option| option.starts_with("-cl-std")) {
            self.options.push(format!("-cl-std=CL{}.{}", version / 10, version % 10));
        }
        Ok(source_file)
    }
}
