//! The memory model: cache bits, waits, write-backs and invalidations, in LLVM's sequences.

use super::selector::Selector;
use crate::{
    ir::{Access, Op},
    machine::{Instruction, Operand, Spaces, What},
    source::{Fence, Ordering, Scope, Space},
    unsupported::Result,
};
use wavesmith_isa::Role;
use wavesmith_target::Generation;

// The bits of a cache policy before gfx12. CDNA 3 calls the first two `sc0` and `nt`.
const GLC: u8 = 1;
const SLC: u8 = 2;
const DLC: u8 = 4;
const SC1: u8 = 16;
/// On gfx12, for an atomic that gives its result, and for any other access that is non-temporal.
const TEMPORAL_HINT: u8 = 1;

impl Selector<'_> {
    fn generation(&self) -> Generation {
        self.context.processor().generation()
    }

    /// The bits that name a scope, on the GPUs that have such.
    fn scope_bits(&self, scope: Scope) -> u8 {
        match (self.generation(), scope) {
            (Generation::Gfx12, Scope::Group) if !self.context.wgp_mode() => 0,
            (Generation::Gfx12, _) => (scope as u8) << 3,
            _ if self.context.processor().has_scope_bits() => [0, GLC, SC1, GLC | SC1][scope as usize],
            _ => 0,
        }
    }

    pub fn cache_policy(&self, op: Op, access: Access, has_result: bool) -> u8 {
        let (generation, how, is_load) = (self.generation(), access.how, matches!(op, Op::Load(_)));
        let names_scopes = generation == Generation::Gfx12 || self.context.processor().has_scope_bits();
        match (op, how.atomic.map(|(_, scope)| scope)) {
            (Op::Atomic(..), Some(scope)) if generation == Generation::Gfx12 => {
                self.scope_bits(scope) | u8::from(has_result)
            }
            (Op::Atomic(..), scope) => {
                u8::from(has_result) | if names_scopes && scope == Some(Scope::System) { SC1 } else { 0 }
            }
            (_, Some(scope)) if names_scopes => self.scope_bits(scope),
            (_, Some(Scope::Group)) if is_load && self.context.wgp_mode() => GLC,
            (_, Some(Scope::Agent | Scope::System)) if is_load => {
                if generation == Generation::Gfx10 {
                    GLC | DLC
                } else {
                    GLC
                }
            }
            (_, Some(_)) => 0,
            _ if how.is_volatile => match generation {
                _ if names_scopes => self.scope_bits(Scope::System),
                Generation::Gfx9 => {
                    if is_load {
                        GLC
                    } else {
                        0
                    }
                }
                Generation::Gfx10 => {
                    if is_load {
                        GLC | DLC
                    } else {
                        0
                    }
                }
                _ => {
                    if is_load {
                        GLC | DLC
                    } else {
                        DLC
                    }
                }
            },
            _ if how.is_non_temporal => match generation {
                Generation::Gfx12 => TEMPORAL_HINT,
                _ if names_scopes => SLC,
                Generation::Gfx9 => GLC | SLC,
                Generation::Gfx10 => {
                    if is_load {
                        SLC
                    } else {
                        GLC | SLC
                    }
                }
                _ => {
                    if is_load {
                        SLC | DLC
                    } else {
                        GLC | SLC | DLC
                    }
                }
            },
            _ => 0,
        }
    }

    /// Adds an instruction that no access may move across.
    fn push_ordered(&mut self, instruction: Instruction) {
        self.push(Instruction { writes: Spaces::ALL, ..instruction });
    }

    fn cache_control(&mut self, name: &str, policy: u8) -> Result {
        self.push_ordered(self.machine(name)?.field(Role::CachePolicy, policy));
        Ok(())
    }

    fn wait(&mut self, lds: bool, vector: bool) {
        self.push_ordered(Instruction::new(What::Wait { lds, vector }));
    }

    /// Before gfx10, a work-group's accesses to global memory reach one cache in order.
    fn waits_for_global(&self, scope: Scope) -> bool {
        scope >= Scope::Agent || (scope == Scope::Group && self.generation() >= Generation::Gfx10)
    }

    fn release(&mut self, scope: Scope, orders_global: bool) -> Result {
        match (self.generation(), scope) {
            _ if !orders_global => {}
            (Generation::Gfx12, Scope::System) => self.cache_control("GLOBAL_WB", self.scope_bits(scope))?,
            (Generation::Gfx9, Scope::System) => self.cache_control("BUFFER_WBL2", self.scope_bits(scope))?,
            (_, Scope::Agent) if self.context.processor().has_scope_bits() => {
                self.cache_control("BUFFER_WBL2", SC1)?
            }
            _ => {}
        }
        self.wait(scope > Scope::Wave, orders_global && self.waits_for_global(scope));
        Ok(())
    }

    fn invalidate(&mut self, scope: Scope) -> Result {
        let names: &[&str] = match self.generation() {
            _ if scope == Scope::Wave || (scope == Scope::Group && !self.context.wgp_mode()) => &[],
            Generation::Gfx12 => &["GLOBAL_INV"],
            Generation::Gfx9 if self.context.processor().has_scope_bits() => &["BUFFER_INV"],
            Generation::Gfx9 if scope == Scope::System => &["BUFFER_INVL2", "BUFFER_WBINVL1_VOL"],
            Generation::Gfx9 => &["BUFFER_WBINVL1_VOL"],
            _ if scope == Scope::Group => &["BUFFER_GL0_INV"],
            _ => &["BUFFER_GL1_INV", "BUFFER_GL0_INV"],
        };
        names.iter().try_for_each(|name| self.cache_control(name, self.scope_bits(scope)))
    }

    pub fn fence(&mut self, Fence { ordering, scope, orders_global }: Fence) -> Result {
        if ordering.releases() {
            self.release(scope, orders_global)?;
        } else {
            let has_other_caches = scope >= Scope::Agent || self.context.wgp_mode();
            self.wait(scope > Scope::Wave, orders_global && has_other_caches && self.waits_for_global(scope));
        }
        if ordering.acquires() && orders_global { self.invalidate(scope) } else { Ok(()) }
    }

    /// Only a work-group shares LDS.
    fn atomic_order(access: Access) -> Option<(Ordering, Scope)> {
        let (ordering, scope) = access.how.atomic.filter(|_| access.space != Space::Private)?;
        Some((ordering, if access.space == Space::Local { scope.min(Scope::Group) } else { scope }))
    }

    pub fn order_before(&mut self, op: Op, access: Access) -> Result {
        match (op, Self::atomic_order(access)) {
            (Op::Load(_), Some((Ordering::Sequential, scope))) => {
                self.wait(scope > Scope::Wave, self.waits_for_global(scope))
            }
            (Op::Load(_), _) => {}
            (_, Some((ordering, scope))) if ordering.releases() => self.release(scope, true)?,
            (Op::Store(_), order)
                if self.generation() == Generation::Gfx12
                    && access.space != Space::Local
                    && order.map_or(access.how.is_volatile, |(_, scope)| scope == Scope::System) =>
            {
                self.wait(false, true)
            }
            _ => {}
        }
        Ok(())
    }

    pub fn order_after(&mut self, op: Op, access: Access) -> Result {
        let (may_be_lds, may_be_vector) =
            (matches!(access.space, Space::Local | Space::Generic), access.space != Space::Local);
        match (op, Self::atomic_order(access)) {
            (Op::Load(_) | Op::Atomic(..), Some((ordering, scope))) if ordering.acquires() => {
                self.wait(may_be_lds && scope > Scope::Wave, may_be_vector && self.waits_for_global(scope));
                self.invalidate(scope)?;
            }
            (_, None) if access.how.is_volatile => self.wait(false, may_be_vector),
            _ => {}
        }
        Ok(())
    }

    pub fn barrier(&mut self) -> Result {
        const WORK_GROUP: i64 = -1;
        if self.context.kernel.largest_group <= self.context.platform.wave_size.lanes() {
            self.wait(false, false);
        } else if self.context.processor().has_split_counters() {
            self.push_ordered(
                self.machine("S_BARRIER_SIGNAL_IMM")?.with(Role::Src0, Operand::Immediate(WORK_GROUP)),
            );
            self.push_ordered(self.machine("S_BARRIER_WAIT")?.field(Role::Simm16, WORK_GROUP));
        } else {
            self.push_ordered(self.machine("S_BARRIER")?);
        }
        Ok(())
    }

    pub fn control(&mut self, name: &str, immediate: u16) -> Result {
        if name.is_empty() {
            self.wait(false, false);
        } else {
            self.push_ordered(self.machine(name)?.field(Role::Simm16, immediate));
        }
        Ok(())
    }
}
