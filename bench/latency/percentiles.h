#pragma once

#include <stdio.h>
#include <stdlib.h>

static int compare_times(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_percentiles(double *times, size_t count) {
  qsort(times, count, sizeof *times, compare_times);
  printf("{\"p50\":%f,\"p99\":%f,\"p999\":%f}\n", times[count / 2], times[count * 99 / 100], times[count * 999 / 1000]);
}
