//! What the race check knows of an instruction, and of the kernel, before they run.

use super::intent::Surroundings;
use crate::{
    bits::join,
    code::Code,
    memory::{Slot, Space},
    observe::observer::Subject,
    simd::mask_where,
    state::RowAccess,
    variables::VariableMap,
};
use std::ops::Range;
use wavesmith_check::{Invalidation, MemoryModel, Queue, Scope, WaitLimit};
use wavesmith_isa::{Cache, Control, Family, Instruction, Memory, Op, Unit};
use wavesmith_object::{CodeObject, Hidden};

#[derive(Default)]
pub struct Plan {
    pub event: Event,
    /// Every instruction that is counted has its place in the queues, or waits would be misread.
    pub queues: Vec<Queue>,
}

#[derive(Default)]
pub enum Event {
    #[default]
    Nothing,
    Access(AccessPlan),
    Wait(Vec<WaitLimit>),
    Fence {
        invalidation: Invalidation,
        writes_back: bool,
    },
    InvalidateScalarCache,
    Barrier {
        signals: bool,
        waits: bool,
    },
    End,
}

#[derive(Clone, Copy)]
pub struct AccessPlan {
    /// The scope that its cache policy gives it in global memory.
    pub scope: Scope,
    pub is_scalar: bool,
    pub has_result: bool,
    /// It loads from global memory into LDS.
    pub fills_lds: bool,
    /// It is a load that waits for another wave, or that debug information says is atomic.
    pub polls: bool,
    pub prepares_swap: bool,
    pub is_atomic: bool,
    /// Debug information says that it is an atomic store.
    pub signals: bool,
    /// It is part of `malloc` or `free`, whose records have a protocol of their own.
    pub is_allocators: bool,
}

impl AccessPlan {
    /// The grid's barrier orders as an atomic on its counter would.
    const GRID_BARRIER: Self = Self {
        scope: Scope::Agent,
        is_scalar: false,
        has_result: true,
        fills_lds: false,
        polls: true,
        prepares_swap: false,
        is_atomic: true,
        signals: false,
        is_allocators: false,
    };

    /// Whether it may be how the wave learns that another has done something.
    pub fn listens(&self, space: Space) -> bool {
        self.has_result
            && (self.is_atomic || self.polls || (space == Space::Global && self.scope > Scope::Wave))
    }
}

impl Plan {
    pub fn is_needed(instruction: Instruction) -> bool {
        !instruction.opcode.effects.counters.is_empty()
            || matches!(
                instruction.op(),
                Op::Wait(_)
                    | Op::Cache(_)
                    | Op::GridBarrier
                    | Op::Control(Control::Barrier(_) | Control::End)
            )
    }
}

/// Which writes to one memory some wave may take for a signal. The others need not hand anything on.
#[derive(Clone, Copy, Default)]
pub struct Signals {
    pub atomics: bool,
    pub stores: bool,
    /// Whether a cache is invalidated anywhere, which is how a wave acquires what it has heard of.
    pub fences: bool,
}

pub struct Kernel<'a> {
    pub subject: Subject<'a>,
    pub model: MemoryModel,
    /// The addresses of the code of `malloc` and `free`.
    allocator: Vec<Range<u64>>,
    variables: VariableMap<'a>,
    /// Arguments that a kernel writes, though it only reads the descriptors that they point to.
    written_images: Vec<usize>,
}

impl<'a> Kernel<'a> {
    pub fn new(subject: Subject<'a>) -> Self {
        let model = MemoryModel::new(subject.kernel.machine.processor, &subject.kernel.descriptor);
        let has_heap = subject.kernel.metadata.hidden(Hidden::HeapV1).is_some();
        let allocator = has_heap.then(|| allocator_code(&subject.executable.file)).flatten();
        let parameters = subject.kernel.metadata.explicit_arguments().enumerate();
        let written_images =
            parameters.filter(|(_, it)| it.is_written_image()).map(|(position, _)| position).collect();
        Self {
            subject,
            model,
            allocator: allocator.unwrap_or_default(),
            variables: subject.variables(),
            written_images,
        }
    }

    pub fn plan(&self, index: usize, instruction: Instruction) -> Plan {
        let (model, processor) = (self.model, self.subject.kernel.machine.processor);
        let event = match instruction.op() {
            Op::Memory(memory) => Event::Access(self.access_plan(index, instruction, memory)),
            Op::GridBarrier => Event::Access(AccessPlan::GRID_BARRIER),
            Op::Wait(_) => Event::Wait(WaitLimit::all_of(instruction, processor)),
            Op::Cache(Cache::InvalidateScalar) => Event::InvalidateScalarCache,
            Op::Cache(_) => Event::Fence {
                invalidation: model.invalidation(instruction),
                writes_back: model.is_write_back(instruction),
            },
            op @ Op::Control(Control::Barrier(_)) => {
                Event::Barrier { signals: op.signals_barrier(), waits: op.waits_at_barrier() }
            }
            Op::Control(Control::End) => Event::End,
            _ => Event::Nothing,
        };
        Plan { event, queues: Queue::all_of(instruction, processor).collect() }
    }

    /// Whether an access to this global address can be part of a race.
    #[inline(always)]
    fn can_race_at(&self, address: u64) -> bool {
        match self.subject.slot_around(address) {
            // No other pointer reaches an argument's buffer.
            Some(Slot::Argument(position)) => {
                self.written_images.contains(&position)
                    || self
                        .variables
                        .kernel
                        .is_none_or(|kernel| !kernel.only_read.contains(&(position as u32)))
            }
            None | Some(Slot::CodeObject | Slot::GridSync) => true,
            // The runtime's buffers follow protocols of their own, or are never written.
            Some(_) => false,
        }
    }

    /// The same, for all the lanes of an access.
    #[inline(always)]
    pub fn can_race(&self, access: &RowAccess) -> bool {
        let [low, high] = &access.address;
        let first = access.lanes.trailing_zeros() as usize;
        let is_in_one_buffer = mask_where(|lane| high[lane] != high[first]) & access.lanes == 0;
        access.space == Space::Lds || !is_in_one_buffer || self.can_race_at(join(low[first], high[first]))
    }

    /// For global memory, and for LDS.
    pub fn signals(&self) -> [Signals; 2] {
        let (subject, mut all) = (&self.subject, [Signals::default(); 2]);
        for index in reachable(subject.code, subject.entry) {
            let Some(instruction) = subject.code.instruction(index) else { continue };
            let Invalidation { inner, outer } = self.model.invalidation(instruction);
            all[0].fences |= inner || outer;
            all[0].atomics |= instruction.op() == Op::GridBarrier;
            let Op::Memory(memory) = instruction.op() else { continue };
            let spaces: &[Space] = match memory.family {
                Family::Flat => &[Space::Global, Space::Lds],
                Family::Lds => &[Space::Lds],
                Family::Scratch => continue,
                _ => &[Space::Global],
            };
            let plan = self.access_plan(index, instruction, memory);
            for &space in spaces.iter().filter(|&&space| plan.listens(space)) {
                let signals = &mut all[usize::from(space == Space::Lds)];
                signals.atomics = true;
                signals.stores |= plan.polls || !plan.is_atomic;
            }
        }
        all
    }

    fn access_plan(
        &self,
        index: usize,
        instruction: Instruction,
        Memory { action, .. }: Memory,
    ) -> AccessPlan {
        let Self { subject, model, allocator, variables, .. } = self;
        let address = subject.code.address_in_file(index);
        let is_marked = !action.is_atomic() && variables.is_atomic_at(address);
        let around = Surroundings { code: subject.code, wave_size: subject.kernel.descriptor.wave_size() };
        let has_result = instruction.opcode.has_result();
        let scope = match action {
            _ if action.is_atomic() => model.atomic_scope(instruction),
            _ if action.writes() => model.store_scope(instruction),
            _ => model.load_scope(instruction),
        };
        AccessPlan {
            scope,
            is_scalar: instruction.opcode.effects.unit == Unit::ScalarMemory,
            has_result,
            fills_lds: action.loads_to_lds(),
            polls: has_result && (is_marked || around.polls(index)),
            signals: is_marked && action.writes(),
            prepares_swap: !action.writes() && around.prepares_swap(index),
            is_atomic: action.is_atomic(),
            is_allocators: allocator.iter().any(|code| code.contains(&address)),
        }
    }
}

fn allocator_code(file: &[u8]) -> Option<Vec<Range<u64>>> {
    let symbols = CodeObject::parse(file).ok()?.symbols().ok()?;
    let functions = symbols.iter().filter(|symbol| symbol.name.starts_with("__ockl_dm_"));
    Some(functions.map(|symbol| symbol.value..symbol.value.saturating_add(symbol.size)).collect())
}

/// The instructions that a wave may come to from `entry`. With a call through registers, that is all.
fn reachable(code: &Code, entry: usize) -> Vec<usize> {
    let mut is_reached = vec![false; code.count()];
    let mut starts = vec![entry];
    while let Some(index) = starts.pop() {
        let (Some(decoded), Some(instruction)) = (code.decoded(index), code.instruction(index)) else {
            continue;
        };
        if std::mem::replace(&mut is_reached[index], true) {
            continue;
        }
        starts.extend(decoded.branch_target.and_then(|target| code.index_in_file(target)));
        match instruction.op() {
            Op::Control(Control::SwapPc | Control::SetPc) => return (0..code.count()).collect(),
            Op::Control(Control::End | Control::Branch) => {}
            _ => starts.push(index + 1),
        }
    }
    (0..code.count()).filter(|&index| is_reached[index]).collect()
}
