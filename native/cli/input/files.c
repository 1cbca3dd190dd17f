#include "cli/input/files.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/interrupt.h"

static const char NULL_PARTITION[] = "__HIVE_DEFAULT_PARTITION__";
enum { COPY_BYTES = 1 << 16, POLL_MILLIS = 100, MAX_FOLDER_DEPTH = 32 };

static ferry_status cannot_read(const char *path, int number, ferry_error *error) {
  return ferry_fail(error, FERRY_IO, "cannot read %s: %s", path, strerror(number));
}

// The signal may go to another thread, so a wait has to look at the flag itself.
static bool wait_until_ready(int descriptor, short event) {
  struct pollfd wanted = {.fd = descriptor, .events = event};
  while (poll(&wanted, 1, POLL_MILLIS) <= 0) {
    if (signalled()) return false;
  }
  return !signalled();
}

int copy_stream(int from, int to) {
  char buffer[COPY_BYTES];
  for (;;) {
    if (!wait_until_ready(from, POLLIN)) return EINTR;
    ssize_t size = read(from, buffer, sizeof buffer);
    if (size == 0) return 0;
    if (size < 0 && errno != EINTR && errno != EAGAIN) return errno;
    for (ssize_t done = 0; done < size;) {
      if (!wait_until_ready(to, POLLOUT)) return EINTR;
      ssize_t written = write(to, buffer + done, size - done);
      if (written < 0 && errno != EINTR && errno != EAGAIN) return errno;
      if (written > 0) done += written;
    }
  }
}

static ferry_status spool(const char *input, const char *scratch, file_set *files,
                          ferry_error *error) {
  bool standard = strcmp(input, "-") == 0;
  int from = standard ? STDIN_FILENO : open(input, O_RDONLY | O_CLOEXEC);
  if (from < 0) return cannot_read(input, errno, error);
  text_list_add(&files->paths, text_format("%s/input", scratch));
  int to = open(files->paths.items[0], O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  int fault = to < 0 ? errno : copy_stream(from, to);
  if (to >= 0) close(to);
  if (!standard) close(from);
  if (fault == 0) return FERRY_OK;
  if (fault == EINTR) return fail_interrupted(error);
  return ferry_fail(error, FERRY_IO, "cannot copy %s into TMPDIR (%s): %s%s",
                    standard ? "standard input" : input, scratch, strerror(fault),
                    write_remedy(fault));
}

static bool has_entry(const char *folder, int length, const char *name) {
  return access(arena_format("%.*s/%s", length, folder, name), F_OK) == 0;
}

static ferry_status refuse_table_format(const char *folder, int length, ferry_error *error) {
  if (has_entry(folder, length, ".hoodie")) {
    return ferry_fail(error, FERRY_UNSUPPORTED,
                      "%.*s is a Hudi table. Its Parquet files also hold superseded rows, so they "
                      "cannot be read as they are. Give that folder itself as the input.",
                      length, folder);
  }
  if (has_entry(folder, length, "_delta_log")) {
    return ferry_fail(error, FERRY_UNSUPPORTED,
                      "%.*s is a Delta Lake table. Its Parquet files also hold superseded rows, so "
                      "they cannot be read as they are.",
                      length, folder);
  }
  return FERRY_OK;
}

// As in Hive, names such as _SUCCESS and .part-0.crc hold no data. `_day=1` is a partition, though.
static int is_visible(const struct dirent *entry) {
  return entry->d_name[0] != '.' && (entry->d_name[0] != '_' || strchr(entry->d_name, '=') != NULL);
}

static ferry_status walk(const char *folder, int depth, text_list *paths, ferry_error *error) {
  FERRY_TRY(refuse_table_format(folder, (int)strlen(folder), error));
  if (depth > MAX_FOLDER_DEPTH) return cannot_read(folder, ELOOP, error);
  struct dirent **entries = NULL;
  int count = scandir(folder, &entries, is_visible, versionsort);
  if (count < 0) return cannot_read(folder, errno, error);
  ferry_status status = FERRY_OK;
  for (int i = 0; i < count; i++) {
    const char *path = arena_format("%s/%s", folder, entries[i]->d_name);
    struct stat about;
    if (status == FERRY_OK && stat(path, &about) != 0) status = cannot_read(path, errno, error);
    if (status == FERRY_OK && S_ISDIR(about.st_mode)) {
      status = walk(path, depth + 1, paths, error);
    } else if (status == FERRY_OK && about.st_size > 0) {
      text_list_add(paths, text_format("%s", path));
    }
    free(entries[i]);
  }
  free(entries);
  return status;
}

static char *percent_decoded(const char *at, const char *end) {
  char *text = allocate(end - at + 1, 1);
  for (char *to = text; at < end; at++) {
    if (*at == '%' && end - at > 2 && isxdigit((unsigned char)at[1]) &&
        isxdigit((unsigned char)at[2])) {
      *to++ = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
      at += 2;
    } else {
      *to++ = *at;
    }
  }
  return text;
}

// Adds the partitions of one file, whose path below the input is `relative`.
static bool read_partitions(const char *relative, bool first, file_set *files) {
  size_t count = 0;
  bool same = true;
  for (const char *end; (end = strchr(relative, '/')) != NULL; relative = end + 1) {
    const char *equals = memchr(relative, '=', end - relative);
    if (equals == NULL || equals == relative) continue;
    text_list *names = &files->partition_names;
    char *name = percent_decoded(relative, equals);
    if (first) text_list_add(names, text_format("%s", name));
    same = same && count < names->count && strcmp(names->items[count], name) == 0;
    free(name);
    bool null = span_is((span){equals + 1, end}, NULL_PARTITION);
    text_list_add(&files->partition_values, null ? NULL : percent_decoded(equals + 1, end));
    count++;
  }
  return same && count == files->partition_names.count;
}

static ferry_status find_in_folder(const char *folder, file_set *files, ferry_error *error) {
  // A partition of a table holds superseded rows just as the whole does.
  for (const char *end = folder; (end = strchr(end + 1, '/')) != NULL;) {
    FERRY_TRY(refuse_table_format(folder, (int)(end - folder), error));
  }
  FERRY_TRY(walk(folder, 0, &files->paths, error));
  if (files->paths.count == 0) return ferry_fail(error, FERRY_IO, "%s holds no data files", folder);
  for (size_t i = 0; i < files->paths.count; i++) {
    if (!read_partitions(files->paths.items[i] + strlen(folder) + 1, i == 0, files)) {
      return ferry_fail(error, FERRY_IO, "%s and %s are not partitioned by the same columns",
                        files->paths.items[0], files->paths.items[i]);
    }
  }
  return FERRY_OK;
}

// Hive names its files 000000_0 and so on, and a pipe has no name.
static ferry_status format_of(const char *name, const char *called, const char *path,
                              named_format *out, ferry_error *error) {
  *out = format_named(name, called);
  FILE *file = fopen(path, "rbe");
  if (file == NULL) return cannot_read(called, errno, error);
  char magic[5] = "";
  size_t size = fread(magic, 1, sizeof magic - 1, file);
  // A CSV may begin with a column ORCID. ORC's last byte but one ends the same three letters.
  char end[4] = "";
  bool is_orc = strncmp(magic, "ORC", 3) == 0 && fseek(file, -(long)sizeof end, SEEK_END) == 0 &&
                fread(end, 1, sizeof end, file) == sizeof end && strncmp(end, "ORC", 3) == 0;
  fclose(file);
  if (size == 0) return ferry_fail(error, FERRY_IO, "%s is empty", called);
  if (out->format != FORMAT_UNKNOWN) return FERRY_OK;
  if (strcmp(magic, "PK\3\4") == 0) {
    return ferry_fail(error, FERRY_UNSUPPORTED, "%s is not CSV, JSON Lines, Parquet, ORC or Avro",
                      called);
  }
  out->format = strcmp(magic, "PAR1") == 0    ? FORMAT_PARQUET
                : strcmp(magic, "Obj\1") == 0 ? FORMAT_AVRO
                : is_orc                      ? FORMAT_ORC
                : magic[0] == '{'             ? FORMAT_JSONL
                                              : FORMAT_CSV;
  return FERRY_OK;
}

static ferry_status find_common_format(const char *name, file_set *files, ferry_error *error) {
  for (size_t i = 0; i < files->paths.count; i++) {
    const char *path = files->paths.items[i];
    named_format format;
    FERRY_TRY(format_of(name, path, path, &format, error));
    if (i == 0) files->format = format;
    if (format.format != files->format.format ||
        strcmp(format.compression, files->format.compression) != 0) {
      return ferry_fail(error, FERRY_IO, "%s and %s have different formats", files->paths.items[0],
                        path);
    }
  }
  return FERRY_OK;
}

ferry_status files_find(const data_settings *settings, const char *scratch, file_set *files,
                        ferry_error *error) {
  *files = (file_set){0};
  const char *input = settings->input;
  struct stat about = {0};
  if (strcmp(input, "-") != 0 && stat(input, &about) != 0) return cannot_read(input, errno, error);
  bool lasting = S_ISDIR(about.st_mode) || S_ISREG(about.st_mode);
  char *path = lasting ? realpath(input, NULL) : NULL;
  if (path != NULL && S_ISDIR(about.st_mode)) {
    ferry_status status = find_in_folder(path, files, error);
    free(path);
    return status == FERRY_OK ? find_common_format(settings->input_format, files, error) : status;
  }
  if (path != NULL) {
    text_list_add(&files->paths, path);
  } else {
    FERRY_TRY(spool(input, scratch, files, error));
  }
  const char *called = strcmp(input, "-") == 0 ? "standard input" : input;
  return format_of(settings->input_format, called, files->paths.items[0], &files->format, error);
}

void files_free(file_set *files) {
  text_list_free(&files->paths);
  text_list_free(&files->partition_names);
  text_list_free(&files->partition_values);
}

const char *files_sql_list(const file_set *files, size_t first, size_t count) {
  ferry_bytes sql = {0};
  for (size_t i = first; i < first + count; i++) {
    ferry_bytes_text(&sql, i == first ? "['" : "', '");
    for (const char *at = files->paths.items[i]; *at != '\0'; at++) {
      ferry_bytes_format(&sql, strchr("*?[", *at) ? "[%c]" : *at == '\'' ? "%c'" : "%c", *at);
    }
  }
  ferry_bytes_text(&sql, "']");
  return arena_take(&sql);
}
