package dev.ferry.hudi.write;

import dev.ferry.runtime.frame.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.TimeZone;
import org.apache.hudi.common.model.HoodieTimelineTimeZone;
import org.apache.hudi.common.table.timeline.HoodieInstantTimeGenerator;

/**
 * Hudi names an instant by the JVM's default zone, which is the machine's in its other writers and
 * UTC in a JVM of ferry's. So the machine's stands in while a writer is open.
 */
final class Clock implements AutoCloseable {
  private static final Path LINK = Path.of("/etc/localtime");

  private final TimeZone before = TimeZone.getDefault();

  Clock(HoodieTimelineTimeZone zone) throws IOException {
    HoodieInstantTimeGenerator.setCommitTimeZone(zone);
    if (zone == HoodieTimelineTimeZone.LOCAL && Jvm.isOwned() && before.getID().equals("UTC")) {
      TimeZone.setDefault(TimeZone.getTimeZone(machineZone()));
    }
  }

  private static String machineZone() throws IOException {
    String named = System.getenv("TZ");
    if (named == null) {
      named = Files.exists(LINK) ? LINK.toRealPath().toString() : "UTC";
    }
    return named.replaceFirst("^:?(.*/zoneinfo/)?", "");
  }

  @Override
  public void close() {
    TimeZone.setDefault(before);
  }
}
