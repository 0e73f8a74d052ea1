// Usage: consumer NAME
#include "sensors.h"

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  const layoutgen_options options = {.name = argv[1], .timeout_ms = 10000, .from = LAYOUTGEN_FROM_EARLIEST};
  sensors_Readings_reader reader;
  layoutgen_status status = sensors_Readings_open_reader(&reader, &options);

  unsigned count = 0, degraded = 0;
  double sum = 0;
  const sensors_Reading *reading;
  while (status == LAYOUTGEN_OK && (status = sensors_Readings_read(&reader, &reading, 10000)) == LAYOUTGEN_OK) {
    count++;
    degraded += reading->health == sensors_Health_degraded;
    sum += reading->celsius;
  }
  if (status != LAYOUTGEN_FINISHED) return fprintf(stderr, "%s\n", reader.ring.error), 1;
  printf("C read %u readings, %u degraded, mean %.3f\n", count, degraded, sum / count);
  layoutgen_close(&reader.ring);
}
