//! What each processor has room for.

use crate::{Processor, WaveSize};

impl Processor {
    /// Whether VGPRs and AGPRs are cut from one register file, as from gfx90a on.
    pub fn has_unified_vgprs(self) -> bool {
        let version = self.version();
        version.major == 9 && (version.minor >= 4 || version.stepping == 10)
    }

    /// The unit in which a kernel descriptor counts VGPRs.
    pub fn vgpr_encoding_granule(self, wave: WaveSize) -> u32 {
        let version = self.version();
        match (version.major, version.minor, wave) {
            _ if self.has_unified_vgprs() => 8,
            (12, 5, WaveSize::Wave32) => 16,
            (12, 5, WaveSize::Wave64) | (10.., _, WaveSize::Wave32) => 8,
            _ => 4,
        }
    }
}
