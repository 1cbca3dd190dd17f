// Sorts with qsort, and a Java method as the comparison.
//   cc sort.c $(pkg-config --cflags --libs ferry) && ./a.out examples.jar 1.10 1.9 1.2.3
#include <ferry.h>
#include <stdio.h>
#include <stdlib.h>

static ferry_error error;

static void check(ferry_status status) {
  if (status == FERRY_OK) return;
  fprintf(stderr, "%s\n%s", error.message, error.trace);
  exit(1);
}

int main(int argc, const char **argv) {
  if (argc < 2) return fputs("usage: sort examples.jar VERSION...\n", stderr), 2;
  ferry_function *function = NULL;
  check(ferry_function_load(
      &FERRY_OPTIONS(ferry_function_options, .class_name = "dev.ferry.examples.CompareVersions",
                     .jars = argv + 1, .jar_count = 1),
      &function, &error));

  ferry_type *text = NULL;
  ferry_call *call = NULL;
  check(ferry_type_parse("VARCHAR", NULL, &text, &error));
  const ferry_type *types[] = {text, text};
  check(ferry_call_bind(function,
                        &FERRY_OPTIONS(ferry_bind_options, .arguments = types, .argument_count = 2),
                        &call, &error));

  // qsort passes pointers to the elements, which is what by_reference means.
  ferry_pointer *pointer = NULL;
  check(ferry_pointer_open(call, &FERRY_OPTIONS(ferry_pointer_options, .by_reference = true),
                           &pointer, &error));
  qsort(argv + 2, argc - 2, sizeof *argv,
        (int (*)(const void *, const void *))ferry_pointer_address(pointer));
  // A C comparison cannot fail, so an exception waits here.
  check(ferry_pointer_check(pointer, &error));
  for (int i = 2; i < argc; i++) puts(argv[i]);

  check(ferry_pointer_close(pointer, &error));
  ferry_call_release(call);
  ferry_type_release(text);
  ferry_function_release(function);
  return 0;
}
