//! Decides which steps a job's module goes through, before any of them runs.

use crate::{
    driver::WHOLE_PROGRAM,
    llvm_options,
    settings::{self, Platform, Settings},
};
use wavesmith_job::{
    Job, LibraryGroup, Linkage, Product,
    options::{Backend, OptLevel},
};

/// The steps that a job asks for. A step may still find that the module leaves it nothing to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    /// If not, the inputs are only linked, and the fields down to `mark_routed` do not matter.
    pub transform: bool,
    /// The module is the whole program, so what neither the host nor another object needs becomes local.
    pub internalize: bool,
    /// A module with no kernels is then taken for a library, whose functions stay, unless `-fwhole-program` is given.
    pub may_be_library: bool,
    /// If not, that is left to our own back end, which inlines all calls anyway.
    pub inline_kernel_bodies: bool,
    /// Leaves the unused bodies of OpenCL's kernels unoptimised, until a later job finds a use for them.
    pub defer_kernel_bodies: bool,
    /// Only when making code, so that formats are numbered once, after the last link.
    pub lower_printf: bool,
    /// Turns maths intrinsics into calls to the library.
    pub route_intrinsics: bool,
    /// The library's code and controls depend on the code object version, so they wait for a job that has one.
    pub link_library: bool,
    pub optimizer: Optimizer,
    /// Leaves bitcode for a later job to optimise, since our own back end would repeat the work.
    pub defer_optimizing: bool,
    /// Has our own back end make the kernels that it can.
    pub try_own_back_end: bool,
    /// Tells a later job that it need not optimise these functions again.
    pub mark_optimized: bool,
    /// Tells a later job that the intrinsics which remain are meant.
    pub mark_routed: bool,
    /// Whether a large module may be worked on in pieces.
    pub allow_pieces: bool,
    pub refuse_undefined: bool,
    /// Makes the object say what its functions need, for calls between objects.
    pub record_needs: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Optimizer {
    Off,
    /// The passes of -O0, which the back end cannot do without.
    Minimal,
    Full,
}

/// All that a [`Plan`] depends on.
#[derive(Clone, Copy)]
struct Facts<'a> {
    product: Product,
    linkage: &'a Linkage,
    dropped_groups: &'a [LibraryGroup],
    has_target: bool,
    has_version: bool,
    /// False with `-disable-llvm-passes`.
    runs_passes: bool,
    is_level_zero: bool,
    relocatable_device_code: bool,
    asks_to_internalize: bool,
    says_whole_program: bool,
    /// Whether remarks or `-mllvm` options report on the passes.
    reports_on_passes: bool,
    backend: Backend,
}

impl Plan {
    pub fn new(job: &Job, platform: &Platform, settings: &Settings) -> Self {
        Self::from_facts(Facts {
            product: job.product,
            linkage: &job.linkage,
            dropped_groups: &job.dropped_groups,
            has_target: platform.target.is_some(),
            has_version: !settings.versionless,
            runs_passes: settings.run_optimizer,
            is_level_zero: settings.level == OptLevel::O0,
            relocatable_device_code: settings.relocatable_device_code,
            asks_to_internalize: llvm_options::asks_to_internalize(job),
            says_whole_program: job.flags.iter().any(|flag| flag.word == WHOLE_PROGRAM),
            reports_on_passes: settings.passes.instrument || settings::has_remarks(job),
            backend: job.flags.backend,
        })
    }

    fn from_facts(facts: Facts<'_>) -> Self {
        let makes_code = matches!(facts.product, Product::Assembly | Product::Object);
        let has_any_library = LibraryGroup::ALL.iter().any(|group| !facts.dropped_groups.contains(group));
        let has_maths_library = facts.has_version && !facts.dropped_groups.contains(&LibraryGroup::Ocml);
        let (is_closed, meets_other_objects) = match facts.linkage {
            Linkage::Open => (false, true),
            Linkage::Closed { wanted, provided, .. } => (true, !wanted.is_empty() || !provided.is_empty()),
        };
        let optimizer = if facts.runs_passes && !facts.is_level_zero {
            Optimizer::Full
        } else if facts.runs_passes || makes_code {
            Optimizer::Minimal
        } else {
            Optimizer::Off
        };
        let is_fast = facts.backend != Backend::Llvm;
        let internalize = facts.asks_to_internalize || (is_closed && !facts.relocatable_device_code);
        let defer_optimizing = is_fast
            && facts.product == Product::Bitcode
            && optimizer == Optimizer::Full
            && !facts.reports_on_passes;
        let try_own_back_end = is_fast && makes_code;
        Self {
            transform: facts.has_target && (optimizer != Optimizer::Off || has_any_library),
            internalize,
            inline_kernel_bodies: !(defer_optimizing || (try_own_back_end && internalize)),
            may_be_library: !facts.says_whole_program,
            defer_kernel_bodies: facts.product == Product::Bitcode,
            lower_printf: makes_code,
            route_intrinsics: makes_code || has_maths_library,
            link_library: facts.has_version,
            optimizer,
            defer_optimizing,
            try_own_back_end,
            mark_optimized: !makes_code,
            mark_routed: !makes_code && has_maths_library,
            // The reports come in one stream, which threads would jumble.
            allow_pieces: !facts.reports_on_passes,
            refuse_undefined: matches!(facts.linkage, Linkage::Closed { allow_undefined: false, .. }),
            record_needs: facts.product == Product::Object && meets_other_objects,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    static ALONE: Linkage =
        Linkage::Closed { wanted: Vec::new(), provided: Vec::new(), allow_undefined: false };

    /// The facts of a plain build of an executable.
    fn executable() -> Facts<'static> {
        Facts {
            product: Product::Object,
            linkage: &ALONE,
            dropped_groups: &[],
            has_target: true,
            has_version: true,
            runs_passes: true,
            is_level_zero: false,
            relocatable_device_code: false,
            asks_to_internalize: false,
            says_whole_program: false,
            reports_on_passes: false,
            backend: Backend::Llvm,
        }
    }

    fn bitcode() -> Facts<'static> {
        Facts { product: Product::Bitcode, linkage: &Linkage::Open, ..executable() }
    }

    #[test]
    fn an_executable_takes_every_step_and_leaves_no_marks() {
        let expected = Plan {
            transform: true,
            internalize: true,
            may_be_library: true,
            inline_kernel_bodies: true,
            defer_kernel_bodies: false,
            lower_printf: true,
            route_intrinsics: true,
            link_library: true,
            optimizer: Optimizer::Full,
            defer_optimizing: false,
            try_own_back_end: false,
            mark_optimized: false,
            mark_routed: false,
            allow_pieces: true,
            refuse_undefined: true,
            record_needs: false,
        };
        assert_eq!(Plan::from_facts(executable()), expected);
    }

    #[test]
    fn bitcode_leaves_work_and_marks_for_a_later_job() {
        let expected = Plan {
            internalize: false,
            defer_kernel_bodies: true,
            lower_printf: false,
            mark_optimized: true,
            mark_routed: true,
            refuse_undefined: false,
            ..Plan::from_facts(executable())
        };
        assert_eq!(Plan::from_facts(bitcode()), expected);
    }

    #[test]
    fn code_gets_at_least_the_passes_of_level_zero() {
        let optimizer = |facts| Plan::from_facts(facts).optimizer;
        assert_eq!(optimizer(Facts { is_level_zero: true, ..executable() }), Optimizer::Minimal);
        assert_eq!(optimizer(Facts { runs_passes: false, ..executable() }), Optimizer::Minimal);
        assert_eq!(optimizer(Facts { is_level_zero: true, ..bitcode() }), Optimizer::Minimal);
        assert_eq!(optimizer(Facts { runs_passes: false, ..bitcode() }), Optimizer::Off);
    }

    #[test]
    fn inputs_are_only_linked_without_a_gpu_or_with_nothing_else_to_do() {
        let transforms = |facts| Plan::from_facts(facts).transform;
        let dropped_groups = LibraryGroup::ALL;
        assert!(!transforms(Facts { has_target: false, ..bitcode() }));
        assert!(!transforms(Facts { runs_passes: false, dropped_groups, ..bitcode() }));
        assert!(transforms(Facts { runs_passes: false, ..bitcode() }));
        assert!(transforms(Facts { dropped_groups, ..bitcode() }));
        assert!(transforms(Facts { runs_passes: false, dropped_groups, ..executable() }));
    }

    #[test]
    fn intrinsics_wait_for_a_job_that_has_the_maths_library_or_makes_code() {
        let dropped_groups = &[LibraryGroup::Ocml];
        let plan = Plan::from_facts(Facts { dropped_groups, ..bitcode() });
        assert!(!plan.route_intrinsics && !plan.mark_routed && plan.link_library);
        let plan = Plan::from_facts(Facts { has_version: false, ..bitcode() });
        assert!(!plan.route_intrinsics && !plan.mark_routed && !plan.link_library);
        assert!(Plan::from_facts(Facts { dropped_groups, ..executable() }).route_intrinsics);
    }

    #[test]
    fn relocatable_code_keeps_its_symbols_unless_asked() {
        let relocatable = Facts { relocatable_device_code: true, ..executable() };
        assert!(!Plan::from_facts(relocatable).internalize);
        assert!(Plan::from_facts(Facts { asks_to_internalize: true, ..relocatable }).internalize);
        assert!(Plan::from_facts(Facts { asks_to_internalize: true, ..bitcode() }).internalize);
    }

    #[test]
    fn an_object_that_may_meet_others_records_its_needs() {
        let linkage =
            &Linkage::Closed { wanted: vec!["f".into()], provided: Vec::new(), allow_undefined: true };
        let plan = Plan::from_facts(Facts { linkage, ..executable() });
        assert!(plan.record_needs && !plan.refuse_undefined);
        let open = Facts { linkage: &Linkage::Open, ..executable() };
        assert!(Plan::from_facts(open).record_needs);
        assert!(!Plan::from_facts(Facts { product: Product::Assembly, ..open }).record_needs);
    }

    #[test]
    fn reports_keep_the_module_whole() {
        assert!(!Plan::from_facts(Facts { reports_on_passes: true, ..executable() }).allow_pieces);
    }
}
