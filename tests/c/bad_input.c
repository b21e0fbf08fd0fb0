// Every export, with every fault in every argument in turn, ends in a result or a clear error.
// Usage: bad_input_c [STEP]    tries every STEPth fault, for slow runs under valgrind

#include "support/clock.h"
#include "support/faults.h"

enum { GENES = 40, SAMPLES = 14, POLLS = 200 };

int main(int argc, char **argv) {
  static call call;
  const size_t step = argc > 1 ? (size_t)atoi(argv[1]) : 1;
  size_t tried = 0, refused = 0, bugs = 0, turn = 0;
  mstat_context *ctx = mstat_context_new();
  mstat_context_set_threads(ctx, 1);
  mstat_context_set_memory_limit(ctx, 8 << 20);
  make_inputs(&call, ctx, GENES, SAMPLES);
  for (const analysis *analysis = analyses; analysis->name; analysis++) {
    prepare(&call, analysis, GENES, SAMPLES, 1);
    const size_t slots = call.slot_count;
    // The valid call must succeed, or the faults would never be reached. Equal parts cannot be
    // merged.
    if (run(&call, ctx, 1 << 30, 0) != MSTAT_STATUS_OK && !is(analysis->name, " merge_parts ")) {
      bugs += fprintf(stderr, "%s: %s\n", analysis->name, mstat_context_error(ctx)) > 0;
    }
    for (size_t at = 0, faults = 1; at < slots; at++) {
      for (size_t fault = 0; fault < faults; fault++) {
        if (fault > 0 && turn++ % step != 0) continue;
        prepare(&call, analysis, GENES, SAMPLES, 1);
        const slot slot = call.slots[at];
        faults = fault_count(slot.type);
        spoil(&call, slot, fault);
        const mstat_status status = run(&call, ctx, POLLS, 0);
        const int is_null =
            fault == 0 && (slot.type->kind == KIND_VIEW || slot.type->kind == KIND_BUFFER);
        if (status == MSTAT_STATUS_INTERNAL || (is_null && status != MSTAT_STATUS_INVALID_INPUT)) {
          bugs += fprintf(stderr, "%s: fault %zu in %s gave status %d\n", analysis->name, fault,
                          slot.name, (int)status) > 0;
        }
        tried++;
        refused += status == MSTAT_STATUS_INVALID_INPUT;
      }
    }
  }
  release_kept();
  mstat_context_free(ctx);
  printf("%zu calls, %zu refused\n", tried, refused);
  CHECK(bugs == 0 && refused > tried / 3);
  return 0;
}
