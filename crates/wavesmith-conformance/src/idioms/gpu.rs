//! Builds idioms as HIP kernels, runs them in the emulator, and compares their results with the host's.

use super::{
    expr::Side,
    idiom::{Grid, Idiom},
    types::{Type, definitions},
};
use crate::backends;
use wavesmith::{
    Build, Compiler, Input, Target,
    run::{Argument, Check, Finding, FindingKind, Launch, Module, RunOptions},
};

const MACROS: [(&str, &str); 4] = [
    ("SAME", "__builtin_amdgcn_readfirstlane"),
    ("FUNCTION", "static __attribute__((device))"),
    ("CALLED", "static __attribute__((device, noinline))"),
    ("ROLLED", "_Pragma(\"nounroll\")"),
];

/// They leave each operation on floats one result.
const OPTIONS: [&str; 3] = ["-w", "-ffp-contract=off", "-fno-gpu-flush-denormals-to-zero"];

/// Far more than any kernel here executes in one work-group.
const INSTRUCTION_LIMIT: u64 = 5_000_000;

/// A compiler, and what it compiles for.
#[derive(Clone, Copy, Debug)]
pub struct Configuration<'a> {
    /// The compiler under test.
    pub compiler: &'a Compiler,
    /// The GPU.
    pub target: Target,
    /// The optimisation level.
    pub level: u8,
    /// More options for the compiler.
    pub options: &'a [String],
    /// Whether each run has every check, and a finding is a failure.
    pub checks: bool,
}

/// Why a kernel does not give the host's results.
#[derive(Clone, Debug)]
pub enum Problem {
    Build(String),
    Run(String),
    /// The first difference of each idiom that has one.
    Results(Vec<Difference>),
}

#[derive(Clone, Copy, Debug)]
pub struct Difference {
    pub idiom: usize,
    pub row: usize,
    pub actual: u64,
}

/// The inputs of a kernel, row by row. Each idiom has its own, so that no two share a term.
pub fn input_words(idioms: &[Idiom], grid: Grid) -> Vec<u64> {
    let mut words = Vec::new();
    for row in 0..grid.rows() {
        for idiom in idioms {
            words.extend_from_slice(idiom.row(row));
        }
    }
    // A buffer may not be empty.
    words.resize(words.len().max(1), 0);
    words
}

impl Configuration<'_> {
    pub(super) fn compiler_options(&self) -> Vec<String> {
        let fixed = OPTIONS.map(String::from);
        [format!("-O{}", self.level)].into_iter().chain(fixed).chain(self.options.iter().cloned()).collect()
    }

    /// A module with a kernel for each list of idioms. It does not depend on the grid.
    pub(super) fn source(&self, kernels: &[&[Idiom]]) -> String {
        let text: String =
            kernels.iter().enumerate().map(|(number, idioms)| self.kernel(number, idioms)).collect();
        let used_macros = MACROS.iter().filter(|(name, _)| text.contains(name));
        let macros: String = used_macros.map(|(name, value)| format!("#define {name} {value}\n")).collect();
        let types: Vec<_> = Type::all().filter(|ty| text.contains(&ty.to_string())).collect();
        definitions(types.into_iter()) + &macros + &text
    }

    fn kernel(&self, number: usize, idioms: &[Idiom]) -> String {
        let (mut declarations, mut statements, mut inputs) = (String::new(), String::new(), 0);
        for (index, idiom) in idioms.iter().enumerate() {
            let suffix = format!("{number}_{index}");
            declarations += &idiom.expr.declarations(&suffix);
            statements += &format!("  {}\n", idiom.statement(Side::Gpu, &suffix, index, inputs));
            inputs += idiom.inputs.len();
        }
        let uniform = if !statements.contains("uniform[") {
            String::new()
        } else if self.level > 0 {
            format!("  const Word *uniform = rows + first * {inputs};\n")
        } else {
            // At -O0 whatever passes through a variable is divergent, so this goes to the arguments themselves.
            let constant = "const __attribute__((address_space(4)))";
            let argument =
                |index| format!("(({constant} long *)__builtin_amdgcn_kernarg_segment_ptr())[{index}]");
            let first = format!("__builtin_amdgcn_workgroup_id_x() * (unsigned){}", argument(2));
            format!(
                "#undef uniform\n#define uniform (({constant} Word *){} + {first} * {inputs})\n",
                argument(1)
            )
        };
        format!(
            "{declarations}extern \"C\" __global__ void k{number}(Word *__restrict results, \
             const Word *__restrict rows, unsigned long lanes) {{\n  \
             unsigned first = blockIdx.x * lanes, row = first + threadIdx.x;\n  \
             Word *out = results + row * {};\n  const Word *in = rows + row * {inputs};\n{uniform}{statements}}}\n",
            idioms.len()
        )
    }

    /// What is wrong with each kernel, if anything. They are built as one module.
    pub(super) fn check(&self, kernels: &[&[Idiom]], grid: Grid) -> Vec<Option<Problem>> {
        match self.load(kernels) {
            Ok(mut module) => {
                let check_kernel =
                    |(number, idioms): (_, &&[Idiom])| run(&mut module, number, idioms, grid, self.checks);
                kernels.iter().enumerate().map(check_kernel).collect()
            }
            Err(problem) if kernels.len() == 1 => vec![Some(problem)],
            Err(problem) => {
                let mut each: Vec<_> = kernels.iter().map(|idioms| self.check_one(idioms, grid)).collect();
                if each.iter().all(Option::is_none) {
                    each[0] = Some(problem);
                }
                each
            }
        }
    }

    pub(super) fn check_one(&self, idioms: &[Idiom], grid: Grid) -> Option<Problem> {
        self.check(&[idioms], grid).remove(0)
    }

    fn load(&self, kernels: &[&[Idiom]]) -> Result<Module, Problem> {
        let source = Input::hip("idioms.hip", self.source(kernels));
        let build = Build::new(self.target).input(source).options(self.compiler_options());
        let output = self.compiler.build(&build).map_err(|error| Problem::Build(error.to_string()))?;
        backends::record(&output.bytes, &self.target.to_string());
        self.compiler.load(&output.bytes, RunOptions::new()).map_err(|error| Problem::Run(error.to_string()))
    }
}

/// For `if (i < n) use(array[i])`, LLVM reads register `i` before the test. If that is being loaded, the value is dropped.
fn is_harmless(finding: &Finding) -> bool {
    finding.kind == FindingKind::MissingWait
        && finding.sites.first().is_some_and(|it| it.instruction == "v_movrels_b32")
}

fn run(module: &mut Module, number: usize, idioms: &[Idiom], grid: Grid, checks: bool) -> Option<Problem> {
    let (inputs, mut results) = (input_words(idioms, grid), vec![0u64; grid.rows() * idioms.len()]);
    let launch =
        Launch::new().kernel(format!("k{number}")).grid([grid.groups as u32]).block([grid.lanes as u32]);
    let arguments =
        [Argument::buffer(&mut results), Argument::read_only(&inputs), Argument::value(grid.lanes as u64)];
    let options = RunOptions::new().threads(1).instruction_limit(INSTRUCTION_LIMIT);
    let options = options.check(if checks { Check::ALL } else { &[] });
    match module
        .run(launch.args(arguments), options)
        .map(|report| report.findings.into_iter().find(|it| !is_harmless(it)))
    {
        Err(error) => return Some(Problem::Run(error.to_string())),
        Ok(Some(finding)) => return Some(Problem::Run(finding.to_string())),
        Ok(None) => {}
    }
    let first_difference = |(index, idiom): (usize, &Idiom)| {
        let mut rows = (0..grid.rows()).map(|row| Difference {
            idiom: index,
            row,
            actual: results[row * idioms.len() + index],
        });
        rows.find(|it| !idiom.expr.ty.is_same(it.actual, idiom.expected[it.row]))
    };
    let differences: Vec<_> = idioms.iter().enumerate().filter_map(first_difference).collect();
    (!differences.is_empty()).then_some(Problem::Results(differences))
}
