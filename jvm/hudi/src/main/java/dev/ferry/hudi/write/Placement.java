package dev.ferry.hudi.write;

import dev.ferry.hudi.spill.Entry;
import dev.ferry.hudi.spill.Spool;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Gives rows with new keys their file groups. */
final class Placement {
  private static final long LEAST_SHARE = 16 << 20;

  /** How many small groups a partition may gather before one with logs is rewritten to grow. */
  private static final int MOST_SMALL_GROUPS = 4;

  private final Spool spool;
  private final long mostBytes;
  private final long share;
  private final List<Group> begun = new ArrayList<>();

  /** By partition, the group that is filling. */
  private final Group[] filling;

  /** {@code total} bytes of entries are cut so that the threads have equal work. */
  Placement(Spool spool, int partitions, long total, long mostBytes, int threads) {
    this.spool = spool;
    this.mostBytes = mostBytes;
    long rounds = total / mostBytes / threads + 1;
    share = Math.min(mostBytes, Math.max(LEAST_SHARE, total / (rounds * threads) + 1));
    filling = new Group[partitions];
  }

  void add(Entry row) {
    Group group = filling[row.partition()];
    if (group == null || group.inserts.bytes() >= share) {
      group = filling[row.partition()] = new Group(row.partition(), null, spool.lane());
      group.inserts = spool.lane();
      group.isRewritten = true;
      begun.add(group);
    }
    group.inserts.add(row);
  }

  /** Moves each partition's last rows into a small group that it has, so that files grow. */
  void fillSmallGroups(List<Group> stored, Predicate<Group> isSmall, boolean hasLogs) {
    Map<Integer, List<Group>> small =
        stored.stream().filter(isSmall).collect(Collectors.groupingBy(each -> each.partition));
    small.forEach(
        (partition, groups) -> {
          Group last = partition < filling.length ? filling[partition] : null;
          if (last == null) {
            return;
          }
          boolean takesAny = !hasLogs || groups.size() >= MOST_SMALL_GROUPS;
          groups.stream()
              .filter(each -> each.storedBytes() + last.inserts.bytes() <= mostBytes)
              .filter(
                  each ->
                      takesAny
                          || each.isRewritten
                          || !(each.isTouched() || each.slice.hasLogFiles()))
              .min(
                  Comparator.comparing((Group each) -> !each.isRewritten)
                      .thenComparing(Group::storedBytes))
              .ifPresent(
                  chosen -> {
                    chosen.inserts = last.inserts;
                    chosen.isRewritten = true;
                    last.inserts = null;
                  });
        });
  }

  List<Group> begun() {
    return begun;
  }
}
