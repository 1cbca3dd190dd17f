package dev.ferry.hiveql.load;

import dev.ferry.hive.load.HiveLine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A line of Hive with its parser's and its formats' libraries, and with the rest of this module.
 */
public final class HiveQlLine extends HiveLine {
  static final String MODULE = "dev/ferry/hiveql/";

  private static final Map<String, HiveQlLine> LINES = new ConcurrentHashMap<>();

  static {
    registerAsParallelCapable();
  }

  private HiveQlLine(String line) {
    super("hiveql-" + line, folders(line));
    addURL(HiveLine.class.getProtectionDomain().getCodeSource().getLocation());
  }

  static HiveQlLine of(String version) {
    return LINES.computeIfAbsent(lineOf(version), HiveQlLine::new);
  }

  private static List<Path> folders(String line) {
    List<Path> folders = new ArrayList<>(List.of(installed(line)));
    // Hive 4's own jar is shaded, and has them all.
    if (!line.equals("4.0")) {
      folders.add(installed("ql-" + line));
    }
    folders.add(installed("ql-common"));
    return folders;
  }

  /** Such as 3.1. */
  public String version() {
    return getName().substring(getName().indexOf('-') + 1);
  }

  @Override
  protected boolean offers(String path) {
    return path.startsWith(MODULE) && !path.startsWith(MODULE + "load/");
  }
}
