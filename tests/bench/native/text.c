// Cases on text.
#include <string.h>

#include "bench.h"

/// More rows than a branch predictor can learn by heart.
enum { ROWS = 65536 };

static bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

static void mask_any_text(contender *self) {
  const int32_t *offsets = self->job->batch.columns->values;
  const char *data = self->job->batch.columns->data;
  int32_t *ends = (int32_t *)self->job->output.values + 1;
  char *start = self->job->output.data;
  char *out = start;
  for (int64_t row = 0, rows = self->job->batch.length; row < rows; row++) {
    const char *email = data + offsets[row];
    size_t length = offsets[row + 1] - offsets[row];
    const char *at = memchr(email, '@', length);
    const char *rest = email;
    if (at > email) {
      do *out++ = *rest++;
      while (!starts_character(*rest));
      for (; rest < at; rest++) {
        *out = '*';
        out += starts_character(*rest);
      }
    }
    out = mempcpy(out, rest, email + length - rest);
    ends[row] = (int32_t)(out - start);
  }
}

static void mask_ascii(contender *self) {
  const int32_t *offsets = self->job->batch.columns->values;
  const char *data = self->job->batch.columns->data;
  int32_t *ends = (int32_t *)self->job->output.values + 1;
  char *start = self->job->output.data;
  char *out = start;
  for (int64_t row = 0, rows = self->job->batch.length; row < rows; row++) {
    const char *email = data + offsets[row];
    size_t length = offsets[row + 1] - offsets[row];
    const char *at = memchr(email, '@', length);
    memcpy(out, email, length);
    if (at > email) memset(out + 1, '*', at - email - 1);
    out += length;
    ends[row] = (int32_t)(out - start);
  }
}

// One vectorised look at the whole column lets ASCII skip all counting of characters.
void mask_loop(contender *self) {
  const uint8_t *data = self->job->batch.columns->data;
  uint8_t seen = 0;
  for (int64_t i = 0, size = self->job->batch.columns->data_size; i < size; i++) seen |= data[i];
  (seen < 0x80 ? mask_ascii : mask_any_text)(self);
}

job *masking(int64_t rows) {
  ferry_column column = emails(rows);
  return new_job("VARCHAR", &column, 1, text_output(rows, column.data_size + 64));
}

void bench_mask(void) {
  job *work = masking(sized(ROWS));
  const char *strings = FUNCTIONS "#mask";
  const char *views = EXAMPLES "MaskEmailInPlace";
  contender all[] = {
      {.name = "C loop", .job = work, .run = mask_loop},
      through_ferry("ferry, views", work, (subject){.class_name = views}),
      through_ferry("ferry, views, guarded", work, (subject){.class_name = views, .guarded = true}),
      through_jni("method alone", work, "Masks$Alone", VECTOR_ROWS),
      through_ferry("ferry, String", work, (subject){.class_name = strings}),
      through_ferry("ferry, String, guarded", work,
                    (subject){.class_name = strings, .guarded = true}),
      through_jni("Java loop by hand", work, "Masks$Direct", VECTOR_ROWS),
      through_jni("strides with reflection", work, "Masks$Reflective", VECTOR_ROWS),
      through_jni("boxed columns", work, "Masks$Boxed", VECTOR_ROWS),
      through_jni("JNI per row", work, "Masks$Single", 1),
  };
  race("mask", 0, all, COUNT(all));
}

// Both contenders pay for a new buffer in every run; `stride` holds its first size.
static ferry_builder *build_masks(contender *self) {
  ferry_type *type = NULL;
  ferry_builder *builder = NULL;
  MUST(ferry_type_parse("VARCHAR", NULL, &type, &failure));
  MUST(ferry_builder_create(type,
                            &FERRY_OPTIONS(ferry_builder_options, .initial_bytes = self->stride),
                            &builder, &failure));
  ferry_type_release(type);
  MUST(ferry_scalar_run(scalar_of(self), &self->job->batch, ferry_builder_output(builder),
                        &failure));
  return builder;
}

static void run_builder(contender *self) { ferry_builder_close(build_masks(self)); }

static void publish_builder(contender *self) {
  ferry_builder *builder = build_masks(self);
  const ferry_output *built = ferry_builder_output(builder);
  memcpy(self->job->output.values, built->values, (built->length + 1) * built->width);
  memcpy(self->job->output.data, built->data, built->data_size);
  ferry_builder_close(builder);
}

static contender into_builder(const char *name, job *work, int64_t initial_bytes) {
  contender entered =
      through_ferry(name, work, (subject){.class_name = EXAMPLES "MaskEmailInPlace"});
  entered.run = run_builder;
  entered.publish = publish_builder;
  entered.stride = initial_bytes;
  return entered;
}

void bench_growth(void) {
  job *work = masking(sized(ROWS));
  contender all[] = {into_builder("sized in advance", work, work->output.data_capacity),
                     into_builder("from one byte", work, 1)};
  race("growth", 0, all, COUNT(all));
}

void bench_words(void) {
  ferry_column column = sentences(sized(ROWS / 8));
  int64_t room = column.length * 10 + 1;
  ferry_output columns[] = {numbers_output(room, 4), text_output(room, column.data_size)};
  ferry_output rows = {
      .layout = FERRY_LAYOUT_STRUCT, .capacity = room, .child_count = 2, .children = columns};
  job *work = new_job("VARCHAR", &column, 1, rows);
  contender all[] = {
      through_jni("method alone", work, "Splits", VECTOR_ROWS),
      through_ferry("ferry", work, (subject){.class_name = EXAMPLES "Words"}),
      through_ferry("ferry, guarded", work,
                    (subject){.class_name = EXAMPLES "Words", .guarded = true}),
  };
  race("words", 0, all, COUNT(all));
}
