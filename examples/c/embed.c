// Runs a Java function over two C arrays, and has it write into a third.
//   cc embed.c $(pkg-config --cflags --libs ferry) && ./a.out examples.jar
#include <ferry.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 3 };
static ferry_error error;

static void check(ferry_status status) {
  if (status == FERRY_OK) return;
  fprintf(stderr, "%s\n%s", error.message, error.trace);
  exit(1);
}

int main(int argc, const char **argv) {
  ferry_function *function = NULL;
  check(ferry_function_load(
      &FERRY_OPTIONS(ferry_function_options, .class_name = "dev.ferry.examples.TipPercent",
                     .jars = argv + 1, .jar_count = argc - 1),
      &function, &error));

  ferry_type *number = NULL;
  ferry_call *call = NULL;
  ferry_scalar *scalar = NULL;
  check(ferry_type_parse("DOUBLE", NULL, &number, &error));
  const ferry_type *types[] = {number, number};
  check(ferry_call_bind(
      function,
      &FERRY_OPTIONS(ferry_bind_options, .arguments = types, .argument_count = 2, .result = number),
      &call, &error));
  check(ferry_scalar_open(call, NULL, &scalar, &error));

  double tips[ROWS] = {2, 13, 0};
  double fares[ROWS] = {10, 52, 8};
  double percents[ROWS];
  ferry_column columns[] = {
      {.layout = FERRY_LAYOUT_FIXED, .width = 8, .length = ROWS, .values = tips},
      {.layout = FERRY_LAYOUT_FIXED, .width = 8, .length = ROWS, .values = fares}};
  ferry_batch batch = {.length = ROWS, .columns = columns, .column_count = 2};
  ferry_output out = {
      .layout = FERRY_LAYOUT_FIXED, .width = 8, .capacity = ROWS, .values = percents};
  check(ferry_scalar_run(scalar, &batch, &out, &error));
  for (int row = 0; row < ROWS; row++) printf("%g%%\n", percents[row]);

  check(ferry_scalar_close(scalar, &error));
  ferry_call_release(call);
  ferry_type_release(number);
  ferry_function_release(function);
  return 0;
}
