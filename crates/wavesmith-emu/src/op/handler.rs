//! An instruction as a closure that holds its checked operands.

use super::{Cause, Step};
use crate::{
    code::Code,
    memory::{AddressSpace, Window},
    simd::{Avx2, Avx512, with_vectors_by_ref},
    state::Wave,
};

/// What a wave can reach beyond its own registers and scratch.
pub struct Environment<'a, 'm> {
    pub global: &'a AddressSpace<'m>,
    pub lds: Window<'a>,
    pub code: &'a Code,
}

/// An instruction, ready to execute.
pub type Handler = Box<dyn Fn(&Environment, &mut Wave) -> Step + Send + Sync>;

pub type Translation = Result<Handler, Cause>;

/// An operation that may stop the wave.
pub fn op(body: impl Fn(&Environment, &mut Wave) -> Step + Send + Sync + 'static) -> Translation {
    Ok(Box::new(body))
}

/// An operation on registers alone.
pub fn register_op(body: impl Fn(&mut Wave) + Send + Sync + 'static) -> Translation {
    op(move |_, wave| {
        body(wave);
        Ok(())
    })
}

/// An operation whose `#[inline(always)]` body is compiled for the host's vector instructions.
pub fn vector_op(body: impl Fn(&Environment, &mut Wave) -> Step + Send + Sync + 'static) -> Translation {
    op(move |environment, wave| with_vectors_by_ref(environment, wave, &body))
}

/// As [`vector_op`], for the few operations that are worth compiling for AVX-512 too. `None` if the host lacks AVX2.
pub fn common_op(body: impl Fn(&Environment, &mut Wave) -> Step + Send + Sync + 'static) -> Option<Handler> {
    if let Some(vectors) = Avx512::of_host() {
        return Some(Box::new(move |environment, wave| vectors.call(&body, environment, wave)));
    }
    let vectors = Avx2::of_host()?;
    Some(Box::new(move |environment, wave| vectors.call(&body, environment, wave)))
}

/// An instruction that matters only to timing, or to hardware that is not modelled.
pub fn no_effect() -> Translation {
    register_op(|_| {})
}
