// Runs a generated kernel on the host. Each work-item is a coroutine, so that a barrier lets the others catch up.
#include "kernel.hip"

#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

static u32 group, item;
static bool ended;
static ucontext_t scheduler, contexts[BLOCK];
static char stacks[BLOCK][256 << 10];
static u64 seed;
static u32 traces[GROUPS * BLOCK * STEPS];
static Cell cells[GROUPS * BLOCK];
static Tally tally;

u32 local_id() { return item; }
u32 group_id() { return group; }
void barrier() { swapcontext(&contexts[item], &scheduler); }

static void work_item() {
  generated(seed, traces, cells, &tally);
  ended = true;
}

int main(int, char **words) {
  seed = strtoul(words[1], nullptr, 10);
  for (group = 0; group < GROUPS; group++) {
    for (item = 0; item < BLOCK; item++) {
      getcontext(&contexts[item]);
      contexts[item].uc_stack = {stacks[item], 0, sizeof stacks[item]};
      contexts[item].uc_link = &scheduler;
      makecontext(&contexts[item], work_item, 0);
    }
    for (ended = false; !ended;)
      for (item = 0; item < BLOCK; item++)
        swapcontext(&scheduler, &contexts[item]);
  }
  for (u32 trace : traces)
    printf("%u\n", trace);
  for (u32 word = 0; word < sizeof tally / 4; word++)
    printf("%u\n", ((u32 *)&tally)[word]);
}
