//! Whether code built for one target runs on a GPU.

use crate::{Processor, Setting, Target};

/// One reason why code does not run on a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// It is for another processor, or for a family that the GPU is not in.
    Processor,
    /// It needs this `sramecc` setting, which the GPU is not known to have.
    Sramecc(Setting),
    /// It needs this `xnack` setting, which the GPU is not known to have.
    Xnack(Setting),
}

impl Processor {
    /// The oldest version of this processor's generic family whose code runs on it.
    pub fn oldest_generic_version(self) -> u8 {
        // No family has gained a member in a way that changed its code yet.
        1
    }
}

impl Target {
    /// Why code built for `self` does not run on `gpu`. Nothing, if it does.
    ///
    /// As in AMD's tools, code that fixes a feature does not fit a `gpu` that leaves it open.
    pub fn mismatches(self, gpu: Self) -> Vec<Mismatch> {
        if self.processor() != gpu.processor() && Some(self.processor()) != gpu.processor().generic() {
            return vec![Mismatch::Processor];
        }
        let unmet = |needed, actual| (needed != Setting::Any && needed != actual).then_some(needed);
        let sramecc = unmet(self.sramecc(), gpu.sramecc()).map(Mismatch::Sramecc);
        sramecc.into_iter().chain(unmet(self.xnack(), gpu.xnack()).map(Mismatch::Xnack)).collect()
    }

    /// Every GPU that this target can stand for, with each feature that it has set on or off.
    pub fn completions(self) -> impl Iterator<Item = Self> {
        let settings = |supported, setting| match setting {
            Setting::Any if supported => vec![Setting::On, Setting::Off],
            _ => vec![setting],
        };
        let processor = self.processor();
        settings(processor.has_sramecc(), self.sramecc()).into_iter().flat_map(move |sramecc| {
            let xnack = settings(processor.has_xnack(), self.xnack());
            xnack.into_iter().rev().map(move |xnack| Self::new(processor, sramecc, xnack))
        })
    }

    /// Of the targets that fit a GPU, the one for which this is highest is loaded: the GPU's own
    /// processor before its family, then the one that fixes more features.
    pub fn specificity(self) -> u8 {
        let fixed = |setting| u8::from(setting != Setting::Any);
        3 * u8::from(!self.processor().is_generic()) + fixed(self.sramecc()) + fixed(self.xnack())
    }
}
