; One path writes VCC with the vector ALU and the other with the scalar ALU. The wait before it is read is missing.
; run: --arch gfx1201
; wrong: s_mul_i32 vcc_[^;]*; (([^s]|s_[^w]|s_wait_[^a])[^;]*; )*s_lshr_b32 \w+, vcc_
; gpus: gfx12
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %a, i32 %b) "amdgpu-num-sgpr"="16" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %cell = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %held = call ptr addrspace(1) asm sideeffect "", "=v,0"(ptr addrspace(1) %cell)
  %above = icmp ugt i32 %id, %a
  %own = select i1 %above, i32 %id, i32 7
  %first = icmp eq i32 %a, 1
  br i1 %first, label %vector, label %scalar
vector:
  %more = icmp ugt i32 %own, %b
  %lanes = call i32 @llvm.amdgcn.ballot.i32(i1 %more)
  br label %join
scalar:
  store volatile i32 %own, ptr addrspace(1) %held
  %product = mul i32 %a, %b
  br label %join
join:
  %mask = phi i32 [%lanes, %vector], [%product, %scalar]
  ; This leaves only VCC to hold the mask.
  %moved = call i32 asm sideeffect "", "=s,0,~{s0},~{s1},~{s2},~{s3},~{s4},~{s5},~{s6},~{s7},~{s8},~{s9},~{s10},~{s11},~{s12},~{s13}"(i32 %mask)
  %result = lshr i32 %moved, 3
  store i32 %result, ptr addrspace(1) %held
  ret void
}
