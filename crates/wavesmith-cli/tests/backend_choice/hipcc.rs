use crate::support::{backend, run};
use wavesmith_testkit::Scratch;

const HIPCC: &str = "hipcc --offload-arch=gfx1100";

const PROGRAM: &str = r#"
#include <hip/hip_runtime.h>
#include <stdio.h>
__device__ int cube(int);
__global__ void k(int *x) { x[threadIdx.x] = cube(threadIdx.x); }
int main() {
  int *x;
  if (hipMallocManaged(&x, 16)) return 1;
  k<<<1, 4>>>(x);
  if (hipDeviceSynchronize()) return 1;
  printf("%d %d\n", x[2], x[3]);
}
"#;
const CUBE: &str = "__attribute__((device)) int cube(int x) { return x * x * x; }\n";

#[track_caller]
fn assert_fast_and_right(scratch: &Scratch) {
    assert_eq!(backend(scratch, "a.out"), "fast");
    assert_eq!(run(scratch, "", "exec --arch gfx1100 --check -- ./a.out").succeeded(), "8 27\n");
}

#[test]
fn a_whole_program_takes_the_option_for_its_device_code() {
    let scratch = Scratch::new();
    scratch.write("k.hip", [PROGRAM, CUBE].concat()).write("host.c", "int unused(void) { return 1; }");
    assert_eq!(run(&scratch, "", &format!("{HIPCC} --backend fast-only k.hip host.c")).failed(0), "");
    assert_fast_and_right(&scratch);
}

#[test]
fn the_link_of_relocatable_device_code_chooses_the_back_end() {
    let scratch = Scratch::new();
    scratch.write("k.hip", PROGRAM).write("cube.hip", CUBE);
    run(&scratch, "", &format!("{HIPCC} -fgpu-rdc --backend=fast -c k.hip cube.hip")).succeeded();
    for (variable, option) in [("", " --backend fast"), ("", " --backend=fast"), ("fast", "")] {
        run(&scratch, variable, &format!("{HIPCC} -fgpu-rdc k.o cube.o{option}")).succeeded();
        assert_fast_and_right(&scratch);
    }
    run(&scratch, "", &format!("{HIPCC} -fgpu-rdc k.o cube.o")).succeeded();
    assert_eq!(backend(&scratch, "a.out"), "none");
}
