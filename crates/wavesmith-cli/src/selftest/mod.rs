//! `wavesmith selftest`: both back ends' code on a real GPU, against the emulator.

mod compare;
mod gpu;
mod hip;
mod kernels;
mod layout;
mod own_process;
mod protocol;
mod report;
mod server;
mod tester;
mod trial;

use crate::{build_args, failure::Failure, printing::print_with, table::counted};
use clap::{builder::PossibleValuesParser, value_parser};
use gpu::Gpu;
use report::Report;
use std::{path::PathBuf, time::Duration};
use tester::Tester;
use trial::Amount;
use wavesmith::{Compiler, Diagnostic, Target};

const NEEDS: &str =
    "selftest needs an AMD GPU and HIP's runtime; `wavesmith doctor` says what this machine has";
const WITHOUT_A_GPU: &str =
    "to try it with no GPU, run `wavesmith exec --arch gfx1100 -- wavesmith selftest`";

#[derive(clap::Args)]
#[command(after_help = "\
It tests the first GPU that HIP's runtime sees, which HIP_VISIBLE_DEVICES chooses. Faulty code can hang a GPU,
so save your work first.

The exit status is 1 if a result differs, a kernel faults or takes too long, or there is no GPU.")]
pub struct Arguments {
    /// Where to write the report
    #[arg(short, long, value_name = "FILE", default_value = "wavesmith-selftest.txt")]
    output: PathBuf,

    /// Only these kernels
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = kernel_names())]
    kernel: Vec<String>,

    /// Give up on a launch that takes longer than this
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = build_args::parse_seconds)]
    timeout: Duration,

    /// How often to launch each kernel [default: for 0.2 seconds]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    launches: Option<u32>,

    /// How many copies of a kernel's grid a launch has [default: enough for a millisecond, up to 256]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=4096))]
    copies: Option<u32>,

    /// Be the process that holds the GPU.
    #[arg(long, hide = true)]
    serve: bool,
}

fn kernel_names() -> PossibleValuesParser {
    PossibleValuesParser::new(kernels::ALL.iter().map(|kernel| kernel.name))
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    if arguments.serve {
        return server::serve().map_err(Failure::input);
    }
    let mut tester = arguments.prepare()?;
    let outcome = arguments.test_all(&mut tester);
    print_with(|out| writeln!(out, "Report: {}", arguments.output.display()))?;
    outcome
}

impl Arguments {
    fn prepare(&self) -> Result<Tester, Failure> {
        let (gpu, device) = Gpu::start(self.timeout).map_err(|reason| {
            let error = Diagnostic::error(format!("there is no GPU to test: {reason}"));
            Failure::with_status(1, vec![error.with_note(NEEDS).with_note(WITHOUT_A_GPU)])
        })?;
        let target = device.target.parse().ok().filter(|it: &Target| it.processor().is_emulated());
        let target = target.ok_or_else(|| {
            Failure::input(format!("the GPU is a {}, which the emulator does not have", device.target))
        })?;
        let compiler =
            Compiler::builder().worker(own_process::executable().map_err(Failure::input)?).finish();
        let mut report = Report::create(&self.output)?;
        report.begin(&compiler.identity()?, &device)?;
        let amount = Amount { copies: self.copies, launches: self.launches };
        Ok(Tester { compiler, target, gpu: Some(gpu), timeout: self.timeout, amount, report })
    }

    fn test_all(&self, tester: &mut Tester) -> Result<(), Failure> {
        let is_chosen = |name: &str| self.kernel.is_empty() || self.kernel.iter().any(|it| it == name);
        let (mut passed, mut failed, mut fell_back) = (0, 0, 0);
        for kernel in kernels::ALL.iter().filter(|kernel| is_chosen(kernel.name)) {
            if !kernel.suits(tester.target) {
                tester
                    .report
                    .write(&format!("{:<16} skipped, since this GPU cannot run it\n", kernel.name))?;
                continue;
            }
            let outcome = tester.test(kernel)?;
            *(if outcome.has_passed { &mut passed } else { &mut failed }) += 1;
            fell_back += usize::from(outcome.fell_back);
        }
        let all = counted(passed + failed, "kernel");
        tester
            .report
            .write(&format!("\n{all}: {passed} passed, {failed} failed; {fell_back} fell back to LLVM\n"))?;
        if failed == 0 { Ok(()) } else { Err(Failure::with_status(1, Vec::new())) }
    }
}
