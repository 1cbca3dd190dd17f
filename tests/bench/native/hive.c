// What the adapter for Hive's classes adds to a row.
#include "bench.h"

#define HIVE "org.apache.hadoop.hive.ql.udf.generic."

static void race_class(const char *name, job *work, const char *class_name, const char *alone) {
  contender all[] = {through_jni("method alone", work, alone, VECTOR_ROWS),
                     through_ferry("ferry", work, (subject){.class_name = class_name})};
  race(name, 0, all, COUNT(all));
}

void bench_hive(void) {
  ferry_column numbers = integers(sized(16384));
  ferry_column texts = emails(numbers.length);
  race_class("hive-abs", new_job("BIGINT", &numbers, 1, numbers_output(numbers.length, 8)),
             HIVE "GenericUDFAbs", "HiveAlone$Abs");
  race_class("hive-coalesce",
             new_job("VARCHAR", &texts, 1, text_output(texts.length, texts.data_size + 64)),
             HIVE "GenericUDFCoalesce", "HiveAlone$Coalesce");
}
