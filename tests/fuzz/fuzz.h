// What the libFuzzer targets share. tests/release/fuzz.sh builds and runs them.

#ifndef FUZZ_H
#define FUZZ_H

#include <time.h>

#include "../c/support/faults.h"

// The library's clock gains a second whenever it is read. So every poll reports, and a long call is
// cancelled after the same work on every machine.
int __real_clock_gettime(clockid_t clock, struct timespec *now);
int __wrap_clock_gettime(clockid_t clock, struct timespec *now) {
  static time_t seconds;
  if (clock != CLOCK_MONOTONIC) return __real_clock_gettime(clock, now);
  *now = (struct timespec){++seconds, 0};
  return 0;
}

enum { POLLS = 300 };

static mstat_context *small_context(void) {
  mstat_context *ctx = mstat_context_new();
  mstat_context_set_threads(ctx, 1);
  mstat_context_set_memory_limit(ctx, 16 << 20);
  return ctx;
}

#endif
