#include "cli/describe/words.h"

void print_indented(const char *text, int indent) {
  for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++) {
    if (*at != '\n') fputc(*at < ' ' ? ' ' : *at, results());
    if (*at == '\n' && at[1] != '\0') fprintf(results(), "\n%*s", indent, "");
  }
  fputc('\n', results());
}
