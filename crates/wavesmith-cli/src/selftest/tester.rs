//! Takes each kernel through both back ends, the emulator and the GPU.

use super::{
    compare::Differences,
    gpu::Gpu,
    kernels::{Built, Kernel},
    protocol::Loaded,
    report::Report,
    trial::{Amount, Trial, Verdict},
};
use crate::{failure::Failure, table::counted};
use std::time::Duration;
use wavesmith::{Backend, Compiler, Target};

pub struct Tester {
    pub compiler: Compiler,
    pub target: Target,
    /// `None` after a mishap, until it is next needed.
    pub gpu: Option<Gpu>,
    pub timeout: Duration,
    pub amount: Amount,
    pub report: Report,
}

pub struct Outcome {
    pub has_passed: bool,
    pub fell_back: bool,
}

impl Tester {
    pub fn test(&mut self, kernel: &Kernel) -> Result<Outcome, Failure> {
        let [llvm, fast] =
            [Backend::Llvm, Backend::Fast].map(|it| kernel.build(&self.compiler, self.target, it));
        let expected = match &llvm {
            Ok(built) => built.emulate(&self.compiler).map_err(|error| format!("in the emulator: {error}")),
            Err(_) => Err("there are no results of LLVM's code to compare with".into()),
        };
        let first = self.try_code(kernel, Backend::Llvm, &llvm, &expected, self.amount)?;
        // With the same number of copies, the two times can be compared.
        let copies = if first.has_passed() { Some(first.copies) } else { self.amount.copies };
        let second =
            self.try_code(kernel, Backend::Fast, &fast, &expected, Amount { copies, ..self.amount })?;
        Ok(Outcome {
            has_passed: first.has_passed() && second.has_passed(),
            fell_back: fast.is_ok_and(|built| built.fallback_reason.is_some()),
        })
    }

    fn try_code(
        &mut self,
        kernel: &Kernel,
        backend: Backend,
        built: &Result<Built, String>,
        expected: &Result<Vec<u32>, String>,
        amount: Amount,
    ) -> Result<Trial, Failure> {
        self.report.begin_row(kernel.name, backend)?;
        let (built, expected) = match (built, expected) {
            (Ok(built), Ok(expected)) => (built, expected),
            (Err(reason), _) | (_, Err(reason)) => {
                let trial = Trial::new(Verdict::NotRun(reason.clone()));
                return self.report.end_row(&trial, &[]).map(|()| trial);
            }
        };
        let mut gpu = self.take_gpu()?;
        let (name, code) = (kernel.name.into(), built.code.clone());
        let trial = Trial::run(
            &mut gpu,
            Loaded { name, code, rule: kernel.rule, expected: expected.clone() },
            amount,
        );
        self.gpu = (!matches!(trial.verdict, Verdict::Stopped(_))).then_some(gpu);

        let mut notes = Vec::new();
        notes.extend(built.fallback_reason.iter().map(|reason| format!("fell back to LLVM, since {reason}")));
        if kernel.counts_exchanges() && trial.has_passed() {
            notes.push(counted(trial.exchanges, "exchange"));
        }
        if backend == Backend::Fast && !trial.has_passed() {
            notes.push(self.second_opinion(kernel, built, expected));
        }
        self.report.end_row(&trial, &notes).map(|()| trial)
    }

    /// If the GPU does not come back, nothing more can be tested.
    fn take_gpu(&mut self) -> Result<Gpu, Failure> {
        match self.gpu.take().map_or_else(|| Gpu::start(self.timeout).map(|(gpu, _)| gpu), Ok) {
            Ok(gpu) => Ok(gpu),
            Err(reason) => {
                self.report.end_row(&Trial::new(Verdict::NotRun(reason)), &[])?;
                Err(Failure::input("the GPU cannot be used after the last failure, so the test ends here"))
            }
        }
    }

    /// Tells a plain miscompile from something that only hardware shows.
    fn second_opinion(&self, kernel: &Kernel, built: &Built, expected: &[u32]) -> String {
        let mut differences = Differences::default();
        match built.emulate(&self.compiler).map(|found| differences.add(kernel.rule, 0, &found, expected)) {
            Ok(()) if differences.count == 0 => "this code passes in the emulator".into(),
            Ok(()) => {
                format!("this code differs in the emulator too, in {}", counted(differences.count, "result"))
            }
            Err(error) => format!("this code fails in the emulator too: {error}"),
        }
    }
}
