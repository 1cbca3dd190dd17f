package dev.ferry.hudi.write;

import dev.ferry.hudi.table.Table;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.UUID;
import org.apache.hudi.common.table.timeline.HoodieArchivedTimeline;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;

/** A batch's id is part of its commit, so the two appear together or not at all. */
public final class BatchIds {
  public static final String ID = "ferry.batch.id";

  /** It reads the same in each of the encodings that Hudi keeps and archives commits in. */
  private static final String DIGEST = "ferry.batch.digest";

  private BatchIds() {}

  /** For a commit's metadata. {@code id} may be null. */
  static Map<String, String> notes(String id) {
    return id == null ? Map.of() : Map.of(ID, id, DIGEST, digest(id));
  }

  private static String digest(String id) {
    return "1:" + UUID.nameUUIDFromBytes(id.getBytes(StandardCharsets.UTF_8));
  }

  /** The commit that applied the batch, or null. */
  public static String commitOf(Table table, String id) {
    String found = search(table.commits(), digest(id));
    if (found != null) {
      return found;
    }
    HoodieArchivedTimeline archive = table.meta().getArchivedTimeline();
    archive.loadCompletedInstantDetailsInMemory();
    return search(archive.getCommitsTimeline().filterCompletedInstants(), digest(id));
  }

  @SuppressWarnings("deprecation") // The bytes are wanted, whatever their encoding.
  private static String search(HoodieTimeline commits, String digest) {
    return commits
        .getReverseOrderedInstants()
        .filter(
            each ->
                new String(
                        commits.getInstantDetails(each).orElse(new byte[0]),
                        StandardCharsets.ISO_8859_1)
                    .contains(digest))
        .map(HoodieInstant::requestedTime)
        .findFirst()
        .orElse(null);
  }
}
