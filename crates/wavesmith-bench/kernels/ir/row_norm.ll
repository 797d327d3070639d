; As a Python JIT writes it: flat pointers, and every variable on the stack.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare float @llvm.sqrt.f32(float)

define internal float @element(ptr %matrix, i32 %row, i32 %column, i32 %n) {
  %start = mul nsw i32 %row, %n
  %index = add nsw i32 %start, %column
  %at = getelementptr float, ptr %matrix, i32 %index
  %value = load float, ptr %at
  ret float %value
}

define amdgpu_kernel void @row_norm(ptr %matrix, ptr %norms, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = shl i32 %group, 6
  %i = add i32 %first, %lane
  %total = alloca float, addrspace(5)
  %column = alloca i32, addrspace(5)
  store float 0.0, ptr addrspace(5) %total
  store i32 0, ptr addrspace(5) %column
  br label %test
test:
  %k = load i32, ptr addrspace(5) %column
  %more = icmp slt i32 %k, %n
  br i1 %more, label %step, label %done
step:
  %value = call float @element(ptr %matrix, i32 %i, i32 %k, i32 %n)
  %square = fmul contract float %value, %value
  %before = load float, ptr addrspace(5) %total
  %after = fadd contract float %before, %square
  store float %after, ptr addrspace(5) %total
  %next = add nsw i32 %k, 1
  store i32 %next, ptr addrspace(5) %column
  br label %test
done:
  %sum = load float, ptr addrspace(5) %total
  %norm = call float @llvm.sqrt.f32(float %sum)
  %at = getelementptr float, ptr %norms, i32 %i
  store float %norm, ptr %at
  ret void
}
