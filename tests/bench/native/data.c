// Seeded inputs, and outputs to compare.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "bench.h"

enum { MOST_BLOCKS = 4096, WORDS_IN_SENTENCE = 10, LONGEST_WORD = 9, LONGEST_EMAIL = 27 };

static struct {
  void *start;
  size_t bytes;
} blocks[MOST_BLOCKS];
static size_t block_count;

void *allocate(size_t bytes) {
  void *start =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (start == MAP_FAILED || block_count == MOST_BLOCKS) die("cannot allocate %zu bytes", bytes);
  blocks[block_count].start = start;
  blocks[block_count++].bytes = bytes;
  return start;
}

void free_data(void) {
  for (; block_count > 0; block_count--)
    munmap(blocks[block_count - 1].start, blocks[block_count - 1].bytes);
}

int64_t sized(int64_t rows) { return settings.quick && rows > VECTOR_ROWS ? VECTOR_ROWS : rows; }

uint64_t next_random(void) {
  static unsigned short seed[3] = {1, 2, 3};
  return (uint64_t)nrand48(seed);
}

ferry_column integers(int64_t rows) {
  int64_t *values = allocate(rows * sizeof *values);
  for (int64_t i = 0; i < rows; i++) values[i] = (int64_t)next_random() - (1 << 30);
  return (ferry_column){.width = 8, .length = rows, .values = values};
}

// Sums of these are exact, so contenders agree whatever the order of their additions.
ferry_column doubles(int64_t rows, size_t bytes_past_page) {
  double *values = (double *)((char *)allocate(rows * 8 + bytes_past_page) + bytes_past_page);
  for (int64_t i = 0; i < rows; i++) values[i] = (double)(next_random() % 4096) / 4;
  return (ferry_column){.width = 8, .length = rows, .values = values};
}

static char *put_letters(char *at, int fewest, int most) {
  for (uint64_t left = fewest + next_random() % (most - fewest + 1); left > 0; left--)
    *at++ = (char)('a' + next_random() % 26);
  return at;
}

static char *put_email(char *at) { return mempcpy(put_letters(at, 5, 15), "@example.com", 12); }

static char *put_sentence(char *at) {
  for (int i = 0; i < WORDS_IN_SENTENCE; i++) {
    if (i > 0) *at++ = ' ';
    at = put_letters(at, 2, LONGEST_WORD);
  }
  return at;
}

static ferry_column texts(int64_t rows, int64_t longest, char *(*put)(char *)) {
  int32_t *offsets = allocate((rows + 1) * sizeof *offsets);
  char *data = allocate(rows * longest);
  for (int64_t i = 0; i < rows; i++) offsets[i + 1] = (int32_t)(put(data + offsets[i]) - data);
  return (ferry_column){.layout = FERRY_LAYOUT_OFFSETS,
                        .width = 4,
                        .length = rows,
                        .values = offsets,
                        .data = data,
                        .data_size = offsets[rows]};
}

ferry_column emails(int64_t rows) { return texts(rows, LONGEST_EMAIL, put_email); }

ferry_column sentences(int64_t rows) {
  return texts(rows, WORDS_IN_SENTENCE * (LONGEST_WORD + 1L), put_sentence);
}

ferry_column lists_of(ferry_column elements, int32_t each) {
  int64_t rows = elements.length / each;
  int32_t *offsets = allocate((rows + 1) * sizeof *offsets);
  for (int32_t i = 0; i <= rows; i++) offsets[i] = i * each;
  return (ferry_column){.layout = FERRY_LAYOUT_OFFSETS,
                        .width = 4,
                        .length = rows,
                        .values = offsets,
                        .child_count = 1,
                        .children = memcpy(allocate(sizeof elements), &elements, sizeof elements)};
}

ferry_column with_nulls(ferry_column column, int one_in) {
  uint8_t *validity = allocate(column.length / 8 + 1);
  for (int64_t i = 0; i < column.length; i++)
    validity[i / 8] |= (next_random() % one_in != 0) << i % 8;
  column.validity = validity;
  return column;
}

ferry_output numbers_output(int64_t rows, int32_t width) {
  return (ferry_output){.width = width,
                        .capacity = rows,
                        .validity = allocate(rows / 8 + 1),
                        .values = allocate((rows + 1) * width)};
}

ferry_output text_output(int64_t rows, int64_t bytes) {
  ferry_output output = numbers_output(rows, 4);
  output.layout = FERRY_LAYOUT_OFFSETS;
  output.data = allocate(bytes);
  output.data_capacity = bytes;
  return output;
}

job *new_job(const char *type, const ferry_column *columns, size_t count, ferry_output output) {
  job *work = allocate(sizeof *work + count * sizeof *columns);
  work->type = type;
  work->batch = (ferry_batch){.length = columns->length,
                              .columns = memcpy(work + 1, columns, count * sizeof *columns),
                              .column_count = count};
  work->output = output;
  return work;
}

void assign_groups(job *work, int64_t group_count) {
  uint32_t *groups = allocate(work->batch.length * sizeof *groups);
  // Every group has a row, so that no result is NULL.
  for (int64_t i = 0; i < work->batch.length; i++) {
    uint64_t other = next_random() % (i + 1);
    groups[i] = groups[other];
    groups[other] = i % group_count;
  }
  work->groups = groups;
  work->group_count = group_count;
}

void clear_output(ferry_output *output) {
  output->length = output->data_size = 0;
  for (int32_t i = 0; i < output->child_count; i++) clear_output(&output->children[i]);
}

void spoil_output(ferry_output *output) {
  if (output->validity != NULL) memset(output->validity, 0xFF, output->capacity / 8 + 1);
  if (output->values != NULL) memset(output->values, 0, (output->capacity + 1) * output->width);
  if (output->data != NULL) memset(output->data, 0, output->data_capacity);
  for (int32_t i = 0; i < output->child_count; i++) spoil_output(&output->children[i]);
}

static uint64_t mix(uint64_t hash, const void *start, int64_t count) {
  for (const uint8_t *byte = start; count > 0; count--) hash = (hash ^ *byte++) * 0x100000001B3;
  return hash;
}

uint64_t digest(const ferry_output *output) {
  uint64_t hash = 1;
  const uint8_t *validity = output->validity;
  const int32_t *offsets = output->values;
  for (int64_t row = 0; output->values != NULL && row < output->capacity; row++) {
    if ((validity[row / 8] >> row % 8 & 1) == 0) continue;
    hash = mix(hash, &row, sizeof row);
    hash = output->layout == FERRY_LAYOUT_FIXED
               ? mix(hash, (char *)output->values + row * output->width, output->width)
               : mix(hash, (char *)output->data + offsets[row], offsets[row + 1] - offsets[row]);
  }
  for (int32_t i = 0; i < output->child_count; i++) hash = hash * 31 + digest(&output->children[i]);
  return hash;
}
