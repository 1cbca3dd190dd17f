// The other functions of a busy engine. They stay loaded while the cases run.
#include "bench.h"

enum { ROWS = 512, WARM_RUNS = 6000 };

static ferry_output table_of(ferry_output first, ferry_output second, int32_t count) {
  ferry_output *columns = allocate(2 * sizeof *columns);
  columns[0] = first;
  columns[1] = second;
  return (ferry_output){.layout = FERRY_LAYOUT_STRUCT,
                        .capacity = first.capacity,
                        .child_count = count,
                        .children = columns};
}

void warm_crowd(void) {
  ferry_column number = with_nulls(integers(ROWS), 16);
  ferry_column real = doubles(ROWS, 0);
  ferry_column text = with_nulls(emails(ROWS), 16);
  ferry_output texts = text_output(4L * ROWS, 64L * ROWS);
  ferry_output numbers = numbers_output(4L * ROWS, 8);
  job *on_numbers = new_job("BIGINT", &number, 1, numbers);
  job *on_reals = new_job("DOUBLE", &real, 1, numbers);
  job *on_texts = new_job("VARCHAR", &text, 1, texts);
  job *to_texts = new_job("BIGINT", &number, 1, texts);
  job *from_texts = new_job("VARCHAR", &text, 1, numbers);
  job *to_rows = new_job("VARCHAR", &text, 1, table_of(texts, texts, 1));
  job *to_pairs = new_job("VARCHAR", &text, 1, table_of(numbers, texts, 2));
  assign_groups(on_numbers, 10);
  assign_groups(on_reals, 10);
  assign_groups(on_texts, 10);
#define CROWD "dev.ferry.bench.Crowd"
  const struct {
    job *work;
    const char *class_name;
  } members[] = {
      {on_numbers, CROWD "#negate"}, {on_numbers, CROWD "#orZero"}, {on_numbers, CROWD "#bits"},
      {on_reals, CROWD "#root"},     {on_reals, CROWD "#positive"}, {on_texts, CROWD "#upper"},
      {on_texts, CROWD "#domain"},   {on_texts, CROWD "#quote"},    {on_texts, CROWD "#initial"},
      {to_texts, CROWD "#hex"},      {from_texts, CROWD "#hash"},   {from_texts, CROWD "#length"},
      {on_numbers, "ferry_count"},   {on_numbers, "ferry_min"},     {on_reals, "ferry_sum"},
      {on_reals, "ferry_product"},   {on_texts, "ferry_max"},       {to_rows, CROWD "#parts"},
      {to_rows, CROWD "#twice"},     {to_pairs, CROWD "#halves"},
  };
  contender crowd[COUNT(members)];
  for (size_t i = 0; i < COUNT(members); i++)
    crowd[i] = through_ferry("", members[i].work, (subject){.class_name = members[i].class_name});
  for (int run = 0; run < (settings.quick ? 1 : WARM_RUNS); run++) {
    for (size_t i = 0; i < COUNT(crowd); i++) crowd[i].run(&crowd[i]);
  }
}
