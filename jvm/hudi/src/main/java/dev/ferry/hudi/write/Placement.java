package dev.ferry.hudi.write;

import dev.ferry.hudi.spill.Entry;
import dev.ferry.hudi.spill.Spool;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Gathers the rows with new keys, and gives them their file groups. */
final class Placement {
  private static final long LEAST_SHARE = 16 << 20;

  /** How many small groups a partition may gather before one with logs is rewritten to grow. */
  private static final int MOST_SMALL_GROUPS = 4;

  private final Spool spool;

  /** By the partition's number. */
  private final List<Spool.Lane> lanes = new ArrayList<>();

  Placement(Spool spool) {
    this.spool = spool;
  }

  void add(Entry row) {
    while (lanes.size() <= row.partition()) {
      lanes.add(spool.lane());
    }
    lanes.get(row.partition()).add(row);
  }

  /**
   * Cuts the rows so that the threads have equal work, and returns the groups that they begin. A
   * partition's last rows go into one of the {@code small} groups if they can, so that files grow.
   */
  List<Group> place(List<Group> small, boolean hasLogs, long mostBytes, int threads) {
    long total = lanes.stream().mapToLong(Spool.Lane::bytes).sum();
    long rounds = total / mostBytes / threads + 1;
    long share = Math.min(mostBytes, Math.max(LEAST_SHARE, total / (rounds * threads) + 1));
    Map<Integer, List<Group>> growing =
        small.stream().collect(Collectors.groupingBy(each -> each.partition));
    List<Group> begun = new ArrayList<>();
    for (int partition = 0; partition < lanes.size(); partition++) {
      List<Spool.Lane> pieces = lanes.get(partition).cut(share);
      for (int i = 0; i < pieces.size(); i++) {
        List<Group> choices =
            i < pieces.size() - 1 ? List.of() : growing.getOrDefault(partition, List.of());
        Group group = choose(choices, hasLogs, mostBytes - pieces.get(i).bytes()).orElse(null);
        if (group == null) {
          group = new Group(partition, null, spool.lane());
          begun.add(group);
        }
        group.inserts = pieces.get(i);
        group.isRewritten = true;
      }
    }
    return begun;
  }

  private static Optional<Group> choose(List<Group> groups, boolean hasLogs, long mostBytes) {
    boolean takesAny = !hasLogs || groups.size() >= MOST_SMALL_GROUPS;
    return groups.stream()
        .filter(each -> each.storedBytes() <= mostBytes)
        .filter(
            each -> takesAny || each.isRewritten || !(each.isTouched() || each.slice.hasLogFiles()))
        .min(
            Comparator.comparing((Group each) -> !each.isRewritten)
                .thenComparing(Group::storedBytes));
  }
}
