// The notes of a version 2 code object, which no current compiler writes.
// Assemble it for a triple with no operating system, then set EI_OSABI to 64.
.section .note, "a", @note
.p2align 2
.long 4, 27, 3
.asciz "AMD"
.short 4, 7
.long 9, 0, 7
.asciz "AMD", "AMDGPU"
.p2align 2
.long 4, .Lend - .Lstart, 10
.asciz "AMD"
.Lstart:
.ascii "---\n"
.ascii "Version: [ 1, 0 ]\n"
.ascii "Printf:\n"
.ascii "  - '1:1:4:%d\\n'\n"
.ascii "Kernels:\n"
.ascii "  - Name: old\n"
.ascii "    SymbolName: 'old@kd'\n"
.ascii "    Attrs:\n"
.ascii "      ReqdWorkGroupSize: [ 8, 8, 1 ]\n"
.ascii "    Args:\n"
.ascii "      - { Name: tag, Size: 1, Align: 1, ValueKind: ByValue, AccQual: Default }\n"
.ascii "      - Size: 8\n"
.ascii "        Align: 8\n"
.ascii "        TypeName: 'float*'\n"
.ascii "        ValueKind: GlobalBuffer\n"
.ascii "        AddrSpaceQual: Global\n"
.ascii "        IsConst: true\n"
.ascii "      - { Size: 8, Align: 8, ValueKind: HiddenMultiGridSyncArg }\n"
.ascii "    CodeProps:\n"
.ascii "      KernargSegmentSize: 24\n"
.ascii "      WavefrontSize: 64\n"
.ascii "      NumSGPRs: 10\n"
.ascii "      NumVGPRs: 65\n"
.asciz "...\n"
.Lend:
.p2align 2
