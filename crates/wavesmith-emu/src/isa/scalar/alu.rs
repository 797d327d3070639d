//! Scalar integer arithmetic, logic and comparisons.

use crate::{
    isa::{
        Instruction, Translation,
        operands::Scalar,
        register_op,
        vector::{bit_field, first_bit_high, first_bit_low, first_bit_unlike_sign, ordering_mask},
    },
    stop::Cause,
    wave::{Sgpr, Wave},
};
use wavesmith_job::decode::Role;

/// A type in which a scalar instruction sees an operand or gives a result.
trait Value: Copy + Default + PartialEq + 'static {
    const WIDE: bool;
    const SIGNED: bool;
    fn from_bits(bits: u64) -> Self;
    fn bits(self) -> u64;

    #[inline(always)]
    fn read(source: Scalar, wave: &Wave) -> Self {
        Self::from_bits(if Self::WIDE { source.read(wave) } else { source.read_dword(wave).into() })
    }

    #[inline(always)]
    fn write(self, to: Sgpr, wave: &mut Wave) {
        if Self::WIDE {
            wave.set_scalar_pair(to, self.bits())
        } else {
            wave.set_scalar(to, self.bits() as u32)
        }
    }
}

macro_rules! values {
    ($($type:ty),*) => {$(
        impl Value for $type {
            const WIDE: bool = Self::BITS == 64;
            const SIGNED: bool = Self::MIN != 0;

            fn from_bits(bits: u64) -> Self {
                bits as Self
            }

            fn bits(self) -> u64 {
                self as u64
            }
        }
    )*};
}

values!(u32, i32, u64, i64);

#[derive(Clone, Copy)]
struct Operands {
    to: Sgpr,
    a: Scalar,
    b: Scalar,
}

impl Operands {
    fn new(instruction: &Instruction, name: &str) -> Result<Self, Cause> {
        let to = if instruction.has(Role::Sdst) { instruction.sgpr(Role::Sdst)? } else { Sgpr::DISCARD };
        if instruction.has(Role::Simm16) {
            let simm16 = instruction.field(Role::Simm16);
            let constant =
                if name.ends_with("_u32") { u64::from(simm16 as u16) } else { simm16 as i16 as u64 };
            let (register, constant) = (Scalar::Register(to), Scalar::Constant(constant));
            let (a, b) = if name.contains("movk") { (constant, register) } else { (register, constant) };
            return Ok(Self { to, a, b });
        }
        // An instruction with one source may keep part of its destination.
        let b =
            if instruction.has(Role::Src1) { instruction.scalar(Role::Src1)? } else { Scalar::Register(to) };
        Ok(Self { to, a: instruction.scalar(Role::Src0)?, b })
    }

    /// The general form: from two sources and SCC to a result and SCC.
    fn with_scc<A: Value, B: Value, R: Value>(
        self,
        compute: impl Fn(A, B, bool) -> (R, bool) + Send + Sync + 'static,
    ) -> Translation {
        let Self { to, a, b } = self;
        let a = if A::WIDE && A::SIGNED { a.signed() } else { a };
        register_op(move |wave| {
            let (result, scc) = compute(A::read(a, wave), B::read(b, wave), wave.scc);
            result.write(to, wave);
            wave.scc = scc;
        })
    }

    /// SCC stays as it is.
    fn plain<A: Value, B: Value, R: Value>(
        self,
        compute: impl Fn(A, B) -> R + Send + Sync + 'static,
    ) -> Translation {
        self.with_scc(move |a, b, scc| (compute(a, b), scc))
    }

    /// SCC says whether the result is not zero.
    fn tested<A: Value, B: Value, R: Value>(
        self,
        compute: impl Fn(A, B) -> R + Send + Sync + 'static,
    ) -> Translation {
        self.with_scc(move |a, b, _| {
            let result = compute(a, b);
            (result, result != R::default())
        })
    }

    /// SCC is the only result.
    fn test<A: Value, B: Value>(self, test: impl Fn(A, B) -> bool + Send + Sync + 'static) -> Translation {
        Self { to: Sgpr::DISCARD, ..self }.with_scc(move |a, b, _| (0u32, test(a, b)))
    }
}

/// `None` if `name` is of another family.
pub fn translate(instruction: &Instruction, name: &str) -> Option<Translation> {
    if name.contains("_f32") || name.contains("_f16") {
        return None;
    }
    Some(Operands::new(instruction, name).and_then(|operands| {
        let of_either_width = match name.rsplit_once('_') {
            Some((stem, "b32")) => bitwise::<u32>(operands, stem),
            Some((stem, "b64")) => bitwise::<u64>(operands, stem),
            _ => None,
        };
        of_either_width.or_else(|| compare(operands, name)).unwrap_or_else(|| arithmetic(operands, name))
    }))
}

fn arithmetic(o: Operands, name: &str) -> Translation {
    let shift_add =
        |shift: u32| o.with_scc(move |a: u32, b: u32, _| carried((u64::from(a) << shift) + u64::from(b)));
    let pack = |a_shift: u32, b_shift: u32| {
        o.plain(move |a: u32, b: u32| a >> a_shift & 0xffff | b >> b_shift << 16)
    };
    match name {
        "movk_i32" => o.plain(|a: u32, _: u32| a),
        "cmovk_i32" => o.with_scc(|a: u32, old: u32, scc| (if scc { a } else { old }, scc)),
        "add_u32" | "add_co_u32" => o.with_scc(|a: u32, b, _| a.overflowing_add(b)),
        "sub_u32" | "sub_co_u32" => o.with_scc(|a: u32, b, _| a.overflowing_sub(b)),
        "add_i32" | "add_co_i32" | "addk_i32" | "addk_co_i32" => {
            o.with_scc(|a: i32, b, _| a.overflowing_add(b))
        }
        "sub_i32" | "sub_co_i32" => o.with_scc(|a: i32, b, _| a.overflowing_sub(b)),
        "addc_u32" | "add_co_ci_u32" => {
            o.with_scc(|a: u32, b: u32, scc| carried(u64::from(a) + u64::from(b) + u64::from(scc)))
        }
        "subb_u32" | "sub_co_ci_u32" => o.with_scc(|a: u32, b: u32, scc| {
            carried(u64::from(a).wrapping_sub(u64::from(b) + u64::from(scc)))
        }),
        "add_nc_u64" => o.plain(u64::wrapping_add),
        "sub_nc_u64" => o.plain(u64::wrapping_sub),
        "mul_u64" => o.plain(u64::wrapping_mul),
        "mul_i32" | "mulk_i32" => o.plain(u32::wrapping_mul),
        "mul_hi_u32" => o.plain(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        "mul_hi_i32" => o.plain(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        "min_u32" => o.with_scc(|a: u32, b, _| (a.min(b), a < b)),
        "min_i32" => o.with_scc(|a: i32, b, _| (a.min(b), a < b)),
        "max_u32" => o.with_scc(|a: u32, b, _| (a.max(b), a > b)),
        "max_i32" => o.with_scc(|a: i32, b, _| (a.max(b), a > b)),
        "abs_i32" => o.tested(|a: i32, _: u32| a.wrapping_abs()),
        "absdiff_i32" => o.tested(|a: i32, b| a.wrapping_sub(b).wrapping_abs()),
        "ashr_i32" => o.tested(i32::wrapping_shr),
        "ashr_i64" => o.tested(i64::wrapping_shr),
        "lshl1_add_u32" => shift_add(1),
        "lshl2_add_u32" => shift_add(2),
        "lshl3_add_u32" => shift_add(3),
        "lshl4_add_u32" => shift_add(4),
        "bfe_u32" => o.tested(|a: u32, b: u32| bit_field(a.into(), b & 31, b >> 16 & 127, false) as u32),
        "bfe_i32" => o.tested(|a: i32, b: u32| bit_field(a as u64, b & 31, b >> 16 & 127, true) as u32),
        "bfe_u64" => o.tested(|a: u64, b: u32| bit_field(a, b & 63, b >> 16 & 127, false)),
        "bfe_i64" => o.tested(|a: i64, b: u32| bit_field(a as u64, b & 63, b >> 16 & 127, true)),
        "sext_i32_i8" => o.plain(|a: u32, _: u32| i32::from(a as i8)),
        "sext_i32_i16" => o.plain(|a: u32, _: u32| i32::from(a as i16)),
        "flbit_i32" | "cls_i32" => o.plain(|a: i32, _: u32| first_bit_unlike_sign(a.into(), 32)),
        "flbit_i32_i64" | "cls_i32_i64" => o.plain(|a: i64, _: u32| first_bit_unlike_sign(a, 64)),
        "clz_i32_u32" => o.plain(|a: u32, _: u32| first_bit_high(a.into(), 32)),
        "clz_i32_u64" => o.plain(|a: u64, _: u32| first_bit_high(a, 64)),
        "pack_ll_b32_b16" => pack(0, 0),
        "pack_lh_b32_b16" => pack(0, 16),
        "pack_hl_b32_b16" => pack(16, 0),
        "pack_hh_b32_b16" => pack(16, 16),
        "bitreplicate_b64_b32" => {
            o.plain(|a: u32, _: u32| (0..64).map(|bit| u64::from(a >> (bit / 2) & 1) << bit).sum::<u64>())
        }
        _ => Err(Cause::Unimplemented),
    }
}

fn carried(wide: u64) -> (u32, bool) {
    (wide as u32, wide >> 32 != 0)
}

/// The instructions that exist as `_b32` and as `_b64`.
fn bitwise<T: Value>(o: Operands, stem: &str) -> Option<Translation> {
    let bits = if T::WIDE { 64 } else { 32 };
    let bit = move |index: u32| 1u64 << (index & (bits - 1));
    let quads = |a: T| (0..16).filter(move |quad| a.bits() >> (4 * quad) & 15 != 0);
    if let Some(stem) = stem.strip_suffix("_saveexec") {
        return Some(change_exec::<T>(o, TruthTable::named(stem)?, true));
    }
    if let Some(stem) = stem.strip_suffix("_wrexec") {
        return Some(change_exec::<T>(o, TruthTable::named(stem)?, false));
    }
    if let Some(table) = TruthTable::named(stem) {
        return Some(o.tested(move |a: T, b: T| table.apply(a, b)));
    }
    Some(match stem {
        "mov" => o.plain(|a: T, _: u32| a),
        "cmov" | "cselect" => o.with_scc(|a: T, b: T, scc| (if scc { a } else { b }, scc)),
        "not" => o.tested(|a: T, _: u32| T::from_bits(!a.bits())),
        "lshl" => o.tested(move |a: T, b: u32| T::from_bits(a.bits() << (b & (bits - 1)))),
        "lshr" => o.tested(move |a: T, b: u32| T::from_bits(a.bits() >> (b & (bits - 1)))),
        "bfm" => o.plain(move |size: u32, at: u32| T::from_bits((bit(size) - 1).wrapping_mul(bit(at)))),
        "brev" => o.plain(move |a: T, _: u32| T::from_bits(a.bits().reverse_bits() >> (64 - bits))),
        "wqm" => o.tested(move |a: T, _: u32| T::from_bits(quads(a).map(|quad| 15 << (4 * quad)).sum())),
        "quadmask" => o.tested(move |a: T, _: u32| T::from_bits(quads(a).map(|quad| 1 << quad).sum())),
        "bcnt0_i32" => o.tested(move |a: T, _: u32| bits - a.bits().count_ones()),
        "bcnt1_i32" => o.tested(|a: T, _: u32| a.bits().count_ones()),
        "ff0_i32" => o.plain(|a: T, _: u32| first_bit_low(T::from_bits(!a.bits()).bits())),
        "ff1_i32" | "ctz_i32" => o.plain(|a: T, _: u32| first_bit_low(a.bits())),
        "flbit_i32" => o.plain(move |a: T, _: u32| first_bit_high(a.bits(), bits)),
        "bitset0" => o.plain(move |index: u32, old: T| T::from_bits(old.bits() & !bit(index))),
        "bitset1" => o.plain(move |index: u32, old: T| T::from_bits(old.bits() | bit(index))),
        "bitcmp0" => o.test(move |a: T, index: u32| a.bits() & bit(index) == 0),
        "bitcmp1" => o.test(move |a: T, index: u32| a.bits() & bit(index) != 0),
        _ => return None,
    })
}

/// A logical operation: all ones or zero for each of `a b` = 00, 01, 10 and 11.
#[derive(Clone, Copy)]
struct TruthTable([u64; 4]);

impl TruthTable {
    fn named(stem: &str) -> Option<Self> {
        let (a, b) = (0b1100u64, 0b1010u64);
        let table = match stem {
            "and" => a & b,
            "or" => a | b,
            "xor" => a ^ b,
            "nand" => !(a & b),
            "nor" => !(a | b),
            "xnor" => !(a ^ b),
            "andn1" | "and_not0" => !a & b,
            "andn2" | "and_not1" => a & !b,
            "orn1" | "or_not0" => !a | b,
            "orn2" | "or_not1" => a | !b,
            _ => return None,
        };
        Some(Self([0, 1, 2, 3].map(|row: u32| (table >> row & 1).wrapping_neg())))
    }

    #[inline(always)]
    fn apply<T: Value>(self, a: T, b: T) -> T {
        let (a, b, [neither, only_b, only_a, both]) = (a.bits(), b.bits(), self.0);
        T::from_bits(!a & (!b & neither | b & only_b) | a & (!b & only_a | b & both))
    }
}

fn change_exec<T: Value>(o: Operands, table: TruthTable, saves_old: bool) -> Translation {
    register_op(move |wave| {
        let old = T::read(Scalar::Register(Sgpr::EXEC), wave);
        let new = table.apply(T::read(o.a, wave), old);
        if saves_old { old } else { new }.write(o.to, wave);
        new.write(Sgpr::EXEC, wave);
        wave.scc = new != T::default();
    })
}

fn compare(o: Operands, name: &str) -> Option<Translation> {
    fn by<T: Value + Ord>(o: Operands, mask: u32) -> Translation {
        o.test(move |a: T, b: T| mask >> (a.cmp(&b) as i32 + 1) & 1 != 0)
    }
    let (predicate, of) = name.strip_prefix("cmp_").or(name.strip_prefix("cmpk_"))?.split_once('_')?;
    let mask = ordering_mask(predicate)?;
    match of {
        "i32" => Some(by::<i32>(o, mask)),
        "u32" => Some(by::<u32>(o, mask)),
        "u64" => Some(by::<u64>(o, mask)),
        _ => None,
    }
}
