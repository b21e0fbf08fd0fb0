// Every export stays under its memory ceiling or is refused, and is not refused one that is ample.
// Usage: ceiling_c [GENES SAMPLES]

#include "support/calls.h"

#ifdef __GLIBC__
#include <malloc.h>

// The buffers that are too small to be counted, and the threads' own memory.
enum { SLACK = 1 << 20 };

// This program's allocator stands before the C library's, and counts the bytes in use.
static long used, peak;

void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size), *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);

static void *counted(void *block) {
  const long now = __atomic_add_fetch(&used, (long)malloc_usable_size(block), __ATOMIC_RELAXED);
  long most = __atomic_load_n(&peak, __ATOMIC_RELAXED);
  while (now > most &&
         !__atomic_compare_exchange_n(&peak, &most, now, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return block;
}

static void *uncounted(void *block) {
  __atomic_sub_fetch(&used, (long)malloc_usable_size(block), __ATOMIC_RELAXED);
  return block;
}

void *malloc(size_t size) { return counted(__libc_malloc(size)); }
void *calloc(size_t count, size_t size) { return counted(__libc_calloc(count, size)); }
void *realloc(void *block, size_t size) { return counted(__libc_realloc(uncounted(block), size)); }
void free(void *block) { __libc_free(uncounted(block)); }
int posix_memalign(void **block, size_t alignment, size_t size) {
  return (*block = counted(__libc_memalign(alignment, size))) == NULL;
}

static call current;
static size_t genes = 5001, samples = 24;

// The most bytes that a call holds, or -1 if it is refused for memory.
static long peak_of(mstat_context *ctx, const analysis *analysis, size_t threads, long ceiling) {
  mstat_context_set_threads(ctx, threads);
  mstat_context_set_memory_limit(ctx, (size_t)ceiling);
  prepare(&current, analysis, genes, samples, 1);
  for (size_t i = 0; i < current.slot_count; i++) {
    if (is(current.slots[i].name, " references ")) *(size_t *)current.slots[i].place = 19;
  }
  const long before = peak = used;
  return run(&current, ctx, 1 << 30, 0) == MSTAT_STATUS_OUT_OF_MEMORY ? -1 : peak - before;
}

// Under the ceiling or refused; but refusing two and a half times the need is a fault too.
static int is_wrong(mstat_context *ctx, const analysis *analysis, long need, size_t threads,
                    long quarters) {
  const long ceiling = need * quarters / 4, found = peak_of(ctx, analysis, threads, ceiling);
  if (found < 0 ? quarters < 10 : found <= ceiling + SLACK) return 0;
  return fprintf(stderr, "%s, which needs %ld: %ld under a ceiling of %ld with %zu threads\n",
                 analysis->name, need, found, ceiling, threads) > 0;
}

// Checks the exports in a list, or all. Returns how many need enough memory to tell.
static int check(mstat_context *ctx, const char *names) {
  int faults = 0, tried = 0;
  for (const analysis *analysis = analyses; analysis->name; analysis++) {
    const long need = !names || is(analysis->name, names) ? peak_of(ctx, analysis, 1, 0) : 0;
    if (need < SLACK) continue;
    printf("%s, %zu x %zu: %.1f MB\n", analysis->name, genes, samples, (double)need * 1e-6);
    faults += is_wrong(ctx, analysis, need, 1, 3) + is_wrong(ctx, analysis, need, 8, 6) +
              is_wrong(ctx, analysis, need, 8, 10);
    tried++;
  }
  CHECK(faults == 0);
  return tried;
}

int main(int argc, char **argv) {
  if (argc > 2) genes = (size_t)atol(argv[1]), samples = (size_t)atol(argv[2]);
  mstat_context *ctx = mstat_context_new();
  make_inputs(&current, ctx, genes, samples);
  CHECK(check(ctx, NULL) >= 10);
  genes = 12, samples = 600;
  CHECK(check(ctx, " cluster_tree cluster_support consensus_clusters compare_rankings ") == 4);
  release_kept();
  mstat_context_free(ctx);
  return 0;
}
#else
int main(void) { return puts("Skipped: counting memory needs the GNU C library.") < 0; }
#endif
