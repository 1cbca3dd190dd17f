// The commands under `ferry hudi`. Each has "hudi NAME" as argv[0], and returns an exit status.
#ifndef FERRY_CLI_HUDI_COMMANDS_H
#define FERRY_CLI_HUDI_COMMANDS_H

// X(name, summary). The command `name` is the function `hudi_name_command`.
// clang-format off
#define FOR_EACH_HUDI_COMMAND(X) \
  X(bootstrap, "Make a Hudi table of a folder or a Hive table") \
  X(sync, "Register a table and its partitions in a Hive metastore") \
  X(compact, "Merge a merge-on-read table's logs into its base files") \
  X(clean, "Remove the files that no recent commit needs") \
  X(timeline, "List a table's commits") \
  /* end */
// clang-format on

#define DECLARE_COMMAND(name, summary) int hudi_##name##_command(int argc, char **argv);
FOR_EACH_HUDI_COMMAND(DECLARE_COMMAND)
#undef DECLARE_COMMAND

#endif
