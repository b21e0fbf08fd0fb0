// Calls random exports on random shapes, with random choices and several faults at once.
// Usage: fuzz_abi SECONDS [FIRST_CASE]    a case is fixed by its number; 0 seconds runs just one

#define _POSIX_C_SOURCE 200809L
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "../c/support/faults.h"

// Cases share a shape, and so their models, in groups of this many.
enum { GROUP = 200, POLLS = 500, HANG_SECONDS = 20 };

static char current[256];

static void report(int signal) {
  _exit(write(STDERR_FILENO, current, strlen(current)) > 0 ? 128 + signal : 1);
}

static void add_faults(call *call) {
  char is_spoilt[COUNT(call->slots)] = {0};
  for (size_t at = 0; at < call->slot_count; at++) {
    const type *type = call->slots[at].type;
    if (type->kind == KIND_CHOICE && next_random(call) % 2) {
      spoil(call, call->slots[at], 1 + next_random(call) % (fault_count(type) - 2));
    }
  }
  for (uint64_t left = next_random(call) % 4; left > 0; left--) {
    // Half of the faults go into the first arguments, which are the data.
    const size_t reach = next_random(call) % 2 ? call->slot_count : (call->slot_count + 7) / 8;
    const size_t at = next_random(call) % reach;
    if (is_spoilt[at]++) continue;
    spoil(call, call->slots[at], next_random(call) % fault_count(call->slots[at].type));
  }
}

int main(int argc, char **argv) {
  static call call;
  static const size_t sizes[] = {1, 2, 3, 4, 5, 7, 8, 12, 13, 16, 17, 24, 33, 40, 41, 64, 97};
  CHECK(argc > 1);
  const time_t end = time(NULL) + atol(argv[1]);
  const uint64_t first = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
  uint64_t number = first, bugs = 0, succeeded = 0;
  size_t genes = 0, samples = 0;
  signal(SIGALRM, report);
  signal(SIGABRT, report);
  signal(SIGSEGV, report);
  mstat_context *ctx = mstat_context_new();
  mstat_context_set_threads(ctx, 1);
  mstat_context_set_memory_limit(ctx, 32 << 20);
  do {
    alarm(HANG_SECONDS);
    if (number == first || number % GROUP == 0) {
      call.random = number / GROUP * 0x9E3779B97F4A7C15u;
      genes = sizes[next_random(&call) % COUNT(sizes)];
      samples = sizes[next_random(&call) % COUNT(sizes)];
      make_inputs(&call, ctx, genes, samples);
    }
    const analysis *analysis = analyses + number % (COUNT(analyses) - 1);
    snprintf(current, sizeof current, "case %llu: %s at %zu x %zu\n", (unsigned long long)number,
             analysis->name, genes, samples);
    prepare(&call, analysis, genes, samples, number * 0x9E3779B97F4A7C15u);
    add_faults(&call);
    const mstat_status status = run(&call, ctx, POLLS, 0);
    if (status == MSTAT_STATUS_INTERNAL) bugs += fputs(current, stderr) >= 0;
    succeeded += status == MSTAT_STATUS_OK;
    number++;
  } while (time(NULL) < end);
  release_kept();
  mstat_context_free(ctx);
  printf("%llu calls, %llu succeeded, %llu bugs\n", (unsigned long long)(number - first),
         (unsigned long long)succeeded, (unsigned long long)bugs);
  return bugs > 0;
}
