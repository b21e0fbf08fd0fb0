// Every export stays under its memory ceiling or is refused, and is not refused one that is ample.
// Usage: ceiling_c [GENES SAMPLES [EXPORT...]]    with arguments, it prints each export's peak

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
  while (now > most && !__atomic_compare_exchange_n(&peak, &most, now, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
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
static size_t genes = 4000, samples = 60;

// The most bytes that a call holds, or -1 if it is refused for memory.
static long peak_of(mstat_context *ctx, const analysis *analysis, size_t threads, long ceiling) {
  mstat_context_set_threads(ctx, threads);
  mstat_context_set_memory_limit(ctx, (size_t)ceiling);
  prepare(&current, analysis, genes, samples, 1);
  const long before = peak = used;
  return run(&current, ctx, 1 << 30, 0) == MSTAT_STATUS_OUT_OF_MEMORY ? -1 : peak - before;
}

static int count_faults(mstat_context *ctx, const analysis *analysis, long need) {
  int faults = 0;
  for (size_t threads = 1; threads <= 8; threads += 7) {
    const long ceilings[] = {need / 2, need * 3 / 4, need * 5 / 4, need * 5 / 2};
    for (size_t i = 0; i < COUNT(ceilings); i++) {
      const long found = peak_of(ctx, analysis, threads, ceilings[i]);
      if (found > ceilings[i] + SLACK || (found < 0 && i == COUNT(ceilings) - 1)) {
        faults += fprintf(stderr, "%s, which needs %ld: %ld under a ceiling of %ld with %zu threads\n", analysis->name,
                          need, found, ceilings[i], threads) > 0;
      }
    }
  }
  return faults;
}

int main(int argc, char **argv) {
  if (argc > 2) genes = (size_t)atol(argv[1]), samples = (size_t)atol(argv[2]);
  int faults = 0, tried = 0;
  mstat_context *ctx = mstat_context_new();
  make_inputs(&current, ctx, genes, samples);
  for (const analysis *analysis = analyses; analysis->name; analysis++) {
    int is_wanted = argc <= 3;
    for (int i = 3; i < argc; i++) is_wanted |= strcmp(argv[i], analysis->name) == 0;
    const long need = is_wanted ? peak_of(ctx, analysis, 1, 0) : 0;
    if (need < SLACK) continue;
    if (argc > 1) printf("%s: %.1f MB\n", analysis->name, (double)need * 1e-6);
    faults += count_faults(ctx, analysis, need);
    tried++;
  }
  release_kept();
  mstat_context_free(ctx);
  CHECK(faults == 0 && tried > (argc > 1 ? 0 : 15));
  return 0;
}
#else
int main(void) { return puts("Skipped: counting memory needs the GNU C library.") < 0; }
#endif
