// The commands of the `ferry` tool. Each takes its own name as argv[0] and returns an exit status.
#ifndef FERRY_CLI_COMMANDS_H
#define FERRY_CLI_COMMANDS_H

// X(name, summary). The command `name` is the function `name_command`.
// clang-format off
#define FOR_EACH_COMMAND(X) \
  X(run, "Run a function over a CSV, JSON Lines or Parquet file") \
  X(merge, "Make one row of the many versions of each key") \
  X(sql, "Run SQL with Java functions, from a script or in a shell") \
  X(hive, "Run HiveQL with Hive's results, from a script or in a shell") \
  X(hudi, "Look after Hudi tables") \
  X(describe, "List the functions in a jar") \
  X(check, "Try a function's promises on generated rows") \
  X(bench, "Measure a function's time and allocation for each row") \
  X(worker, "Keep JVMs warm for this user's other processes") \
  X(fetch, "Download jars ahead of time") \
  /* end */
// clang-format on

#define DECLARE_COMMAND(name, summary) int name##_command(int argc, char **argv);
FOR_EACH_COMMAND(DECLARE_COMMAND)
#undef DECLARE_COMMAND

#endif
