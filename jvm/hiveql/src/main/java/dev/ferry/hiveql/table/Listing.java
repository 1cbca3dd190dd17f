package dev.ferry.hiveql.table;

import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.conf.HiveConf;

/** What SHOW and DESCRIBE print, as Hive's command does. */
final class Listing {
  private final Consumer<String> lines;
  private final HiveConf conf;
  private int width = 1;

  Listing(Consumer<String> lines, HiveConf conf) {
    this.lines = lines;
    this.conf = conf;
  }

  void header(String... names) {
    width = names.length;
    if (conf.getBoolean("hive.cli.print.header", false)) {
      lines.accept(String.join("\t", names));
    }
  }

  /** A cell that is left out is printed as a space. */
  void row(String... cells) {
    lines.accept(String.join("\t", cells) + "\t ".repeat(Math.max(0, width - cells.length)));
  }

  void padded(String... cells) {
    row(Arrays.stream(cells).map(Listing::pad).toArray(String[]::new));
  }

  static String pad(String cell) {
    return "%-20s".formatted(cell == null ? "" : cell.lines().collect(Collectors.joining(" ")));
  }
}
