//! Holds a kernel's bytes to all that `wavesmith check` asks, LLVM's own passes included.

use crate::{
    disassemble::{self, RememberedEncodings},
    review,
};
use wavesmith_check::{EntryPoint, MachineCode, check_without_run};
use wavesmith_codegen::{CompiledKernel, Platform, Unsupported};
use wavesmith_isa::{CodePiece, DecodeRequest, Operand};

pub fn verify(platform: Platform, kernel: &CompiledKernel<'_>) -> Result<(), Unsupported> {
    let (Platform { target, wave_size, .. }, failed) =
        (platform, |reason| Unsupported(format!("the fast back end's code failed a check: {reason}")));
    // It is decoded here, and again for each of the reviews.
    let _encodings = RememberedEncodings::for_code(kernel.bytes());
    let pieces = vec![CodePiece { address: 0, bytes: kernel.bytes().into() }];
    let request = DecodeRequest {
        processor: target.processor(),
        wave_size,
        pieces,
        with_operands: true,
        with_text: false,
    };
    let decoded = disassemble::decode(&request).map_err(failed)?;
    if let Some(invalid) =
        decoded.instructions.iter().find(|it| it.opcode.is_none() || it.operands.contains(&Operand::Invalid))
    {
        return Err(failed(format!("the bytes at {:#x} are no instruction", invalid.address)));
    }
    let code = MachineCode { target, wave_size, decoded: &decoded, symbolizer: None };
    let entry =
        EntryPoint { name: kernel.source().name.clone(), address: 0, descriptor: Some(kernel.descriptor()) };
    let findings = check_without_run(code, &request.pieces, &[entry], |request| review::review(&request))
        .map_err(failed)?;
    let Some(finding) = findings.first() else { return Ok(()) };
    let address = finding.sites.first().map_or(0, |site| site.code_address);
    Err(failed(format!("{} at {address:#x}; {}", finding.message, finding.cure)))
}
