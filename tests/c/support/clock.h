// Gives the library a clock that gains a second whenever it is read. So every poll reports, and a
// long call on one thread is cancelled after the same work on every machine. Include this first.

#ifndef CLOCK_H
#define CLOCK_H

#ifdef __linux__
#define _DEFAULT_SOURCE
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *now) {
  static time_t seconds;
  if (clock != CLOCK_MONOTONIC) return (int)syscall(SYS_clock_gettime, clock, now);
  *now = (struct timespec){++seconds, 0};
  return 0;
}
#endif

#endif
