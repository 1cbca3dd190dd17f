package dev.ferry.hiveql.hudi;

import dev.ferry.hiveql.function.Engine;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Sql;
import dev.ferry.hiveql.warehouse.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Writes to a table that aggregates, as only {@code ferry merge --into} can. That needs a DuckDB of
 * its own and holds the table's lock from its start, so it gets a process.
 */
record MergeCommand(Engine engine, Supplier<List<Path>> jars) {
  private static final long POLL_MILLIS = 100;

  void run(Path table, String query, Map<String, String> settings) throws IOException {
    Path scratch = Files.createTempDirectory("ferry-merge-");
    try {
      Path rows = scratch.resolve("rows.parquet");
      Path messages = scratch.resolve("messages");
      engine.run("COPY (%s) TO %s".formatted(query, Sql.quoted(rows.toString())));
      String ferry = ProcessHandle.current().info().command().orElseThrow();
      List<String> words = new ArrayList<>(List.of(ferry, "merge", "--into=" + table, "" + rows));
      settings.forEach((name, value) -> words.add("--set=" + name + "=" + value));
      jars.get().forEach(jar -> words.add("--jar=" + jar));
      ProcessBuilder merge = new ProcessBuilder(words).redirectError(messages.toFile());
      int status = await(merge.redirectOutput(ProcessBuilder.Redirect.DISCARD).start());
      String said = Files.readString(messages).replace(rows.toString(), "the query");
      if (status != 0) {
        throw new Refusal(
            said.isBlank()
                ? "the merge ended with status " + status
                : said.strip().replaceFirst("^ferry: ", ""));
      }
      System.err.print(said);
    } finally {
      Folders.delete(scratch);
    }
  }

  private int await(Process merge) {
    try {
      while (!merge.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
        // It throws after Ctrl-C.
        engine.run("SELECT 1");
      }
      return merge.exitValue();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Refusal("interrupted");
    } finally {
      merge.destroy();
    }
  }
}
