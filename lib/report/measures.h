/* A cell's memory and time, in words and pictures. */
#pragma once

#include "record/record.h"

/* Such as "▁▂▄▆█ 12 MiB to 340 MiB over 5.0 s". */
char *memory_line(const struct recorded_memory *memory);
/* Such as "history, at train.py:12". */
char *keeper_line(const struct recorded_keeper *keeper);
/* Append a chart of the memory, as SVG. */
void memory_chart(struct str *out, const struct recorded_memory *memory);
/* What a table adds to a cell's verdict, such as "1.2 s" or "2.03x"; NULL for nothing. */
char *cell_time(const struct record *record, const struct cell *cell);
