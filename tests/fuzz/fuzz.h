// What the libFuzzer targets share. tests/release/fuzz.sh builds and runs them.

#ifndef FUZZ_H
#define FUZZ_H

#include "../c/support/clock.h"
#include "../c/support/faults.h"

enum { POLLS = 300 };

static mstat_context *small_context(void) {
  mstat_context *ctx = mstat_context_new();
  mstat_context_set_threads(ctx, 1);
  mstat_context_set_memory_limit(ctx, 16 << 20);
  return ctx;
}

#endif
