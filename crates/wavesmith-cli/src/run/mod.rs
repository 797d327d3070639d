//! `wavesmith run`.

mod built;
mod element;
mod kernel_output;
mod limits;
mod npy;
mod outputs;
mod spec;

use crate::{
    build_args::BuildArgs,
    check_args::{CheckArgs, FAULTED},
    failure::Failure,
    files,
    printing::print_with,
    profile,
};
use kernel_output::KernelOutput;
use limits::Limits;
use outputs::Outputs;
use spec::{Spec, Value};
use std::path::PathBuf;
use wavesmith::{
    Compiler, Diagnostic,
    run::{ImageShape, Kernel, Launch, Module, Report, RunError, Signature, Warning},
};
use wavesmith_object::demangle;

#[derive(clap::Args)]
#[command(after_help = "\
An argument is written as:
  f32=2.5            a value; the types are i8 to i64, u8 to u64, f16, f32 and f64
  f32=1,2,3,4        a vector
  u32=7:f32=0.5      a structure, field by field, padding included
  f32[]=1,2,3        a buffer
  u32[64]            a buffer of zeros; u32[64]=7 fills it
  x.npy              a buffer or an image from a NumPy file
  f32[48,64,4]       zeros with a shape: for an image, its rows, columns and channels
  x.npy:unorm_int8   an image with a stated channel type or order, or both: bgra,unorm_int8
  sampler=linear     a sampler; also normalized, and none, clamp, repeat or mirrored_repeat
  local=256          bytes of LDS for a local pointer or, after the last argument, for extern __shared__
  null               a null pointer

The exit status is 3 if the kernel traps or faults, or a check finds something.")]
pub struct Arguments {
    #[command(flatten)]
    build: BuildArgs,

    /// The kernel; needed only if there are several
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,

    /// In a program or library with a group of code objects for each source file, the group, counted from 0
    #[arg(long, value_name = "N")]
    group: Option<usize>,

    /// The number of work-groups
    #[arg(long, value_name = "X[,Y,Z]", value_parser = parse_size, required_unless_present = "global")]
    grid: Option<Size<u32>>,

    /// The number of work-items, in place of --grid
    #[arg(long, value_name = "X[,Y,Z]", value_parser = parse_size, conflicts_with = "grid")]
    global: Option<Size<u32>>,

    /// The work-items in each work-group
    #[arg(long, value_name = "X[,Y,Z]", value_parser = parse_size)]
    block: Size<u32>,

    /// The ID of the first work-item
    #[arg(long, value_name = "X[,Y,Z]", value_parser = parse_numbers::<u64>)]
    global_offset: Option<Size<u64>>,

    /// The kernel's next argument
    #[arg(long = "arg", value_name = "SPEC")]
    arguments: Vec<Spec>,

    /// After the run, write the buffer or image of this argument, counted from 0, as one line
    #[arg(long, value_name = "INDEX")]
    print: Vec<usize>,

    /// After the run, save the buffer or image of this argument
    #[arg(long, value_name = "INDEX=FILE.npy", value_parser = parse_save)]
    save: Vec<(usize, PathBuf)>,

    #[command(flatten)]
    limits: Limits,

    /// The most threads to run work-groups on [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,

    #[command(flatten)]
    watching: CheckArgs,

    /// Show on standard error how many instructions were executed
    #[arg(long)]
    stats: bool,
}

#[derive(Clone)]
struct Size<T>(Vec<T>);

fn parse_numbers<T: std::str::FromStr>(text: &str) -> Result<Size<T>, String> {
    let numbers: Option<Vec<T>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    match numbers {
        Some(numbers) if numbers.len() <= 3 => Ok(Size(numbers)),
        _ => Err("expected one to three whole numbers, as in 16,16".into()),
    }
}

fn parse_size(text: &str) -> Result<Size<u32>, String> {
    let size = parse_numbers(text)?;
    if size.0.contains(&0) { Err("a size cannot be 0".into()) } else { Ok(size) }
}

fn parse_save(text: &str) -> Result<(usize, PathBuf), String> {
    if let Some((index, path)) = text.split_once('=')
        && let Ok(index) = index.parse()
        && !path.is_empty()
    {
        return Ok((index, path.into()));
    }
    Err("write it like 0=out.npy".into())
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    arguments.carry_out().map_err(|failure| failure.in_format(arguments.build.message_format))
}

impl Arguments {
    fn carry_out(&self) -> Result<(), Failure> {
        self.check_results()?;
        self.outputs().check(&self.build, &self.arguments)?;
        let mut values: Vec<_> = self.arguments.iter().map(Spec::to_value).collect::<Result<_, _>>()?;
        let compiler = self.build.compiler();
        let code_object = self.code_object(&compiler)?;
        let mut output = KernelOutput::default();
        let outcome = self.emulate(&compiler, &code_object, &mut values, &mut output);
        // The worker ends by itself once this process has, and waiting for that would only take time.
        std::mem::forget(compiler);
        let delivered = output.finish(!self.print.is_empty() && outcome.is_ok());
        let report = outcome.map_err(|error| self.explain(error))?;
        self.show_report(&report);
        self.outputs().save_profile(&report)?;
        delivered.map_err(|error| Failure::input(format!("cannot write the kernel's output: {error}")))?;

        for &index in &self.print {
            if let Value::Array(array, _) = &values[index] {
                print_with(|out| array.element.write_line(&array.bytes, out))?;
            }
        }
        for (index, path) in &self.save {
            if let Value::Array(array, _) = &values[*index] {
                files::write_parts(path, &[&array.file_header(), &array.bytes])?;
            }
        }
        if report.findings.is_empty() { Ok(()) } else { Err(Failure::with_status(FAULTED, Vec::new())) }
    }

    /// Finds a mistake in `--print` or `--save` before the run rather than after it.
    fn check_results(&self) -> Result<(), Failure> {
        let saved = self.save.iter().map(|(index, _)| ("--save", *index));
        for (option, index) in self.print.iter().map(|&index| ("--print", index)).chain(saved) {
            let problem = match self.arguments.get(index) {
                Some(spec) if spec.is_buffer() => continue,
                Some(_) => "that argument is not a buffer".into(),
                None => format!("arguments are counted from 0, and there are {}", self.arguments.len()),
            };
            return Err(Failure::usage(format!("{option} {index}: {problem}")));
        }
        Ok(())
    }

    fn outputs(&self) -> Outputs<'_> {
        Outputs { saved: &self.save, profile: self.watching.profile_file() }
    }

    /// The executable that was given, or else one built from the inputs.
    fn code_object(&self, compiler: &Compiler) -> Result<Vec<u8>, Failure> {
        let targets = self.build.targets()?;
        if targets.len() > 1 {
            return Err(Failure::usage("--arch takes one target, since a kernel runs on one GPU"));
        }
        if let [path] = &self.build.inputs[..]
            && let Some(bytes) =
                built::find(path, targets.first().copied(), self.kernel.as_deref(), self.group)?
        {
            return Ok(bytes);
        }
        let output = compiler.build(&self.build.to_build(self.watching.compile_flag())?)?;
        self.build.message_format.print(&output.diagnostics);
        self.outputs().protect(&output.dependencies)?;
        Ok(output.bytes)
    }

    fn emulate(
        &self,
        compiler: &Compiler,
        code_object: &[u8],
        values: &mut [Value],
        output: &mut KernelOutput,
    ) -> Result<Report, RunError> {
        let mut options = self
            .limits
            .to_options()
            .output(|stream, text| output.write(stream, text))
            .check(self.watching.checks())
            .profile(self.watching.profile.is_some())
            .threads(self.threads.unwrap_or(0));
        let mut module = compiler.load(code_object, options.by_ref())?;
        let launch = self.launch(&module, values)?;
        let report = module.run(launch, options.by_ref())?;
        module.unload(options).map(|()| report)
    }

    fn launch<'a>(&self, module: &Module, values: &'a mut [Value]) -> Result<Launch<'a>, RunError> {
        let kernel = module.kernel(self.kernel.as_deref())?;
        let mut launch = Launch::new().kernel(&kernel.name).block(&self.block.0);
        if let Some(size) = &self.grid {
            launch = launch.grid(&size.0);
        }
        if let Some(size) = &self.global {
            launch = launch.global(&size.0);
        }
        if let Some(offset) = &self.global_offset {
            launch = launch.global_offset(&offset.0);
        }
        let mut count = values.len();
        // A `local=` after the kernel's last argument is HIP's `extern __shared__`.
        if let Some([Value::Local(size)]) = values.get(kernel.explicit_arguments().count()..) {
            launch = launch.dynamic_lds(*size);
            count -= 1;
        }
        let mut images = vec![None; count];
        if count == kernel.explicit_arguments().count() {
            images = self.image_shapes(kernel, values)?;
        }
        let typed = values.iter_mut().zip(images).map(|(value, image)| value.as_argument(image));
        let (arguments, mismatches) = Signature::of(kernel).check_leniently(typed);
        for mismatch in mismatches {
            let warning =
                Diagnostic::warning(mismatch.to_string()).with_note("the bytes are passed as they are");
            self.build.message_format.print(&[warning]);
        }
        Ok(launch.args(arguments))
    }

    /// The shape of each argument that is an image.
    fn image_shapes(&self, kernel: &Kernel, values: &[Value]) -> Result<Vec<Option<ImageShape>>, RunError> {
        let mut shapes = Vec::new();
        for (index, (parameter, value)) in kernel.explicit_arguments().zip(values).enumerate() {
            let about = |text| {
                format!(
                    "argument {index} ({}) of kernel '{}': {text}",
                    parameter.declaration(),
                    demangle(&kernel.name)
                )
            };
            let (shape, warning) =
                value.image_shape(parameter).map_err(|problem| RunError::Launch(about(problem)))?.unzip();
            if let Some(warning) = warning.flatten() {
                let note = "a type follows the array, as in x.npy:unorm_int8";
                self.build.message_format.print(&[Diagnostic::warning(about(warning)).with_note(note)]);
            }
            shapes.push(shape);
        }
        Ok(shapes)
    }

    fn show_report(&self, report: &Report) {
        let explain = |warning: &Warning| match warning.limit() {
            Some(limit) => Diagnostic::warning(warning.to_string()).with_note(limits::advice(limit)),
            None => Diagnostic::warning(warning.to_string()),
        };
        let mut diagnostics: Vec<_> = report.warnings.iter().map(explain).collect();
        if self.stats {
            diagnostics.push(Diagnostic::note(format!("{} instructions executed", report.instructions)));
        }
        self.build.message_format.print(&diagnostics);
        if let Some(profile) = &report.profile {
            profile::show(profile, self.build.message_format);
        }
        self.build.message_format.print_findings(&report.findings);
    }

    fn explain(&self, error: RunError) -> Failure {
        let mut diagnostic = Diagnostic::error(error.to_string());
        let (status, reached) = match error {
            RunError::Fault(fault) => {
                self.show_report(&fault.report);
                if let Err(failure) = self.outputs().save_profile(&fault.report) {
                    failure.in_format(self.build.message_format).report();
                }
                (FAULTED, fault.limits)
            }
            RunError::Limit(limit, _) => (1, vec![limit]),
            _ => return Failure::input(error),
        };
        for limit in reached {
            diagnostic = diagnostic.with_note(limits::advice(limit));
        }
        Failure::with_status(status, vec![diagnostic])
    }
}
