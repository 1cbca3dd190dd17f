// Cases on aggregates. Every contender is given the group numbers, as an engine's hash table would.
#include <stdio.h>
#include <string.h>

#include "bench.h"

typedef struct mean {
  double sum;
  int64_t count;
} mean;

static void sum_loop(contender *self) {
  const int64_t *restrict values = self->job->batch.columns->values;
  const uint32_t *restrict groups = self->job->groups;
  int64_t *restrict sums = self->job->output.values;
  for (int64_t i = 0, rows = self->job->batch.length; i < rows; i++) sums[groups[i]] += values[i];
}

static void mean_loop(contender *self) {
  const double *restrict values = self->job->batch.columns->values;
  const uint32_t *restrict groups = self->job->groups;
  mean *restrict means = self->state;
  for (int64_t i = 0, rows = self->job->batch.length; i < rows; i++) {
    means[groups[i]].sum += values[i];
    means[groups[i]].count++;
  }
}

static void publish_means(contender *self) {
  mean *means = memset(self->state, 0, self->job->group_count * sizeof *means);
  mean_loop(self);
  for (int64_t i = 0; i < self->job->group_count; i++)
    ((double *)self->job->output.values)[i] = means[i].sum / (double)means[i].count;
}

static job *grouped(const char *type, ferry_column column, int64_t group_count) {
  job *work = new_job(type, &column, 1, numbers_output(group_count, 8));
  assign_groups(work, group_count);
  return work;
}

static void race_groups(int64_t group_count, int64_t rows) {
  job *sums = grouped("BIGINT", integers(rows), group_count);
  job *means = grouped("DOUBLE", doubles(rows, 0), group_count);
  contender all[] = {
      {.name = "C loop", .job = sums, .run = sum_loop},
      through_ferry("ferry_sum", sums, (subject){.class_name = "ferry_sum"}),
      through_ferry("ferry_sum, guarded", sums,
                    (subject){.class_name = "ferry_sum", .guarded = true}),
      through_ferry("ferry, Doris class", sums, (subject){.class_name = FUNCTIONS "$DorisSum"}),
      through_jni("boxed columns", sums, "BoxedSums", VECTOR_ROWS),
      {.name = "C loop, mean",
       .job = means,
       .run = mean_loop,
       .publish = publish_means,
       .state = allocate(group_count * sizeof(mean))},
      through_ferry("ferry, Average", means, (subject){.class_name = EXAMPLES "Average"}),
  };
  race("groups", group_count, all, COUNT(all));
}

void bench_groups(void) {
  race_groups(100, sized(1 << 16));
  race_groups(sized(1000000), sized(1 << 21));
}

static int64_t live_heap(void) {
  ferry_jvm_stats stats = FERRY_OPTIONS(ferry_jvm_stats);
  MUST(ferry_jvm_read_stats(&stats, true, &failure));
  return stats.heap_used_bytes;
}

void bench_state_memory(void) {
  for (int64_t count = sized(200000), step = 0; step < 2; step++, count *= 10) {
    contender sums = through_ferry("", grouped("BIGINT", integers(count), count),
                                   (subject){.class_name = "ferry_sum"});
    int64_t before = live_heap();
    sums.run(&sums);
    printf(
        "{\"case\": \"state-memory\", \"x\": 0, \"contender\": \"%s\", \"unit\": \"bytes/group\", "
        "\"samples\": [%.2f]}\n",
        step == 0 ? "200,000 groups" : "2,000,000 groups",
        (double)(live_heap() - before) / (double)count);
    sums.close(&sums);
  }
}
