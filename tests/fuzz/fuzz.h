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

// Starts the corpus in the folder that FUZZ_SEEDS names, if it is set.
static void write_seed(size_t number, const void *data, size_t size) {
  if (!getenv("FUZZ_SEEDS")) return;
  char path[4096];
  snprintf(path, sizeof path, "%s/seed-%zu", getenv("FUZZ_SEEDS"), number);
  FILE *file = fopen(path, "wb");
  CHECK(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

#endif
