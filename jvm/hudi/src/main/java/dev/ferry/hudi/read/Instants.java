package dev.ferry.hudi.read;

import dev.ferry.hudi.table.Faults;
import dev.ferry.hudi.table.Table;
import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import java.io.IOException;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hudi.avro.model.HoodieCleanMetadata;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.CleanerUtils;

/** The moments that a user names on a table's timeline. */
final class Instants {
  private static final String START_OF_DAY = "000000000";
  private static final int DIGITS = 17;
  private static final DateTimeFormatter SECONDS =
      DateTimeFormatter.ofPattern("uuuuMMddHHmmss").withResolverStyle(ResolverStyle.STRICT);

  private Instants() {}

  /** As the timeline spells it. {@code option} is for the message. */
  static String parse(String written, String option) {
    String text = written.strip();
    if (text.matches("(?i)earliest|0+")) {
      return "0";
    }
    // The instants of a bootstrap.
    if (text.matches("0{13}[12]")) {
      return text;
    }
    if (text.matches(
        "\\d{8}(\\d{6}(\\d{3})?)?|\\d{4}-\\d\\d-\\d\\d([ T]\\d\\d(:\\d\\d){1,2}(\\.\\d{1,3})?)?")) {
      String digits = (text.replaceAll("\\D", "") + START_OF_DAY).substring(0, DIGITS);
      if (isOnCalendar(digits)) {
        return digits;
      }
    }
    throw Faults.usage(
        "%s takes an instant such as 20260801093000123 or '2026-08-01 09:30:00', not '%s'"
            .formatted(option, written));
  }

  private static boolean isOnCalendar(String digits) {
    try {
      return LocalDateTime.parse(digits.substring(0, 14), SECONDS).getYear() > 0;
    } catch (DateTimeParseException e) {
      return false;
    }
  }

  /** Refuses a moment of which some files may be gone, or at which there was no table. */
  static void checkKept(Table table, String instant) throws IOException {
    String earliest = table.commits().firstInstant().map(HoodieInstant::requestedTime).orElse("");
    HoodieTimeline cleans = table.meta().getActiveTimeline().getCleanerTimeline();
    for (HoodieInstant clean : cleans.filterCompletedInstants().getInstants()) {
      HoodieCleanMetadata done = CleanerUtils.getCleanerMetadata(table.meta(), clean);
      String kept = done.getEarliestCommitToRetain();
      // A cleaner that counts versions does not say from which commit on all files remain.
      String from = kept != null && !kept.isEmpty() ? kept : done.getLastCompletedCommitTimestamp();
      if (done.getTotalFilesDeleted() > 0 && from != null && from.compareTo(earliest) > 0) {
        earliest = from;
      }
    }
    if (instant.compareTo(earliest) < 0) {
      throw new Failure(
          Status.NOT_FOUND,
          "%s has no snapshot as of %s. The earliest that it keeps is %s"
              .formatted(table.folder(), instant, earliest));
    }
  }

  /**
   * Whether a commit came after {@code since}. Commits may end in another order than they began,
   * and a reader that has seen one has seen those that ended before it.
   */
  static Predicate<String> after(Table table, String since) {
    Map<String, String> ends =
        !table.hasCompletionTimes()
            ? Map.of()
            : table
                .commits()
                .getInstantsAsStream()
                .collect(
                    Collectors.toMap(
                        HoodieInstant::requestedTime, HoodieInstant::getCompletionTime));
    String end = ends.getOrDefault(since, since);
    return commit ->
        since.equals("0")
            || (ends.containsKey(commit)
                ? ends.get(commit).compareTo(end) > 0
                : commit.compareTo(since) > 0);
  }
}
