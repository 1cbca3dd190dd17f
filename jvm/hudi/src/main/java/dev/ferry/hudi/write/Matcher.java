package dev.ferry.hudi.write;

import dev.ferry.hudi.spill.Cursor;
import dev.ferry.hudi.spill.Entry;
import dev.ferry.hudi.spill.Sorter;
import java.util.ArrayList;
import java.util.List;

/**
 * Settles each key, and hands the outcome to the file groups. A log gets only versions that win, so
 * that both kinds of table and all readers agree on the rows.
 */
final class Matcher {
  private static final int ENTRIES_A_REPORT = 1 << 14;

  private final List<Group> groups;
  private final Placement placement;
  private final boolean rewritesAll;
  private final boolean winsAlways;

  /** The batch's latest version of the key in hand. */
  private final Entry latest = new Entry();

  /** The first {@link #storedCount} are the table's versions of that key. */
  private final List<Entry> stored = new ArrayList<>();

  private int storedCount;
  private boolean ignoresStoredOrder;

  long inserted;
  long updated;
  long deleted;
  long late;

  /** With {@code winsAlways}, a row includes the stored one, and wins over that and any delete. */
  Matcher(List<Group> groups, Placement placement, boolean rewritesAll, boolean winsAlways) {
    this.groups = groups;
    this.placement = placement;
    this.rewritesAll = rewritesAll;
    this.winsAlways = winsAlways;
  }

  /** A key's incoming versions come first, in the order that they arrived. */
  void match(Cursor entries, Sorter.By by) throws InterruptedException {
    boolean hasKey = false;
    long seen = 0;
    for (Entry entry; (entry = entries.next()) != null; ) {
      if (hasKey && by.compare(entry, latest) != 0) {
        settle();
        hasKey = false;
      }
      if (entry.group() == Entry.INCOMING) {
        consider(entry, !hasKey);
        hasKey = true;
        report(++seen);
      } else if (hasKey) {
        if (storedCount == stored.size()) {
          stored.add(new Entry());
        }
        stored.get(storedCount++).copy(entry);
      }
    }
    if (hasKey) {
      settle();
    }
  }

  private static void report(long entries) throws InterruptedException {
    if (entries % ENTRIES_A_REPORT == 0) {
      Workers.checkStopped();
      Progress.advance(ENTRIES_A_REPORT);
    }
  }

  private void consider(Entry version, boolean isFirst) {
    if (isFirst) {
      storedCount = 0;
      ignoresStoredOrder = winsAlways;
    }
    if (winsAlways && !isFirst) {
      if (!version.has(Entry.DELETES)) {
        latest.copy(version);
      }
      return;
    }
    boolean resets = version.has(Entry.BY_ARRIVAL);
    ignoresStoredOrder |= resets;
    if (isFirst || resets || latest.has(Entry.BY_ARRIVAL) || version.compareOrder(latest) >= 0) {
      latest.copy(version);
    }
  }

  private void settle() {
    boolean isLive = false;
    Entry home = null;
    for (int i = 0; i < storedCount; i++) {
      Entry each = stored.get(i);
      boolean lives = !each.has(Entry.DELETES);
      if (lives && !ignoresStoredOrder && latest.compareOrder(each) < 0) {
        late++;
        return;
      }
      isLive |= lives;
      if (each.partition() == latest.partition()
          && (home == null || (lives && home.has(Entry.DELETES)))) {
        home = each;
      }
    }
    if (latest.has(Entry.DELETES)) {
      home = null;
      deleted += isLive ? 1 : 0;
    } else {
      keep(home);
      updated += isLive ? 1 : 0;
      inserted += isLive ? 0 : 1;
    }
    removeAllBut(home);
  }

  private void keep(Entry home) {
    if (home == null) {
      placement.add(latest);
      return;
    }
    Group group = groups.get(home.group());
    group.changes.add(latest);
    group.replaced += home.has(Entry.DELETES) ? 0 : 1;
    // A reader of the log would weigh the row against versions that no longer count.
    group.isRewritten |=
        rewritesAll
            || home.has(Entry.DELETES | Entry.HAS_NULL_ORDER)
            || latest.has(Entry.HAS_NULL_ORDER)
            || latest.compareOrder(home) < 0;
  }

  // Besides a key that is deleted: one that has moved to another partition, or was inserted twice.
  @SuppressWarnings("ReferenceEquality")
  private void removeAllBut(Entry home) {
    for (int i = 0; i < storedCount; i++) {
      Entry each = stored.get(i);
      if (each != home && !each.has(Entry.DELETES)) {
        Group group = groups.get(each.group());
        each.mark(Entry.DELETES);
        group.changes.add(each);
        group.replaced++;
        group.isRewritten |= rewritesAll || storedCount > 1;
      }
    }
  }
}
