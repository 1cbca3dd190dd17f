package dev.ferry.hudi.spill;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SorterTest {
  private record Version(int partition, String key, int arrival, int rowBytes) {}

  /** Keys that share prefixes of many lengths and differ in trailing zeros, and a few long rows. */
  private static List<Version> versions() {
    Random dice = new Random(1);
    List<Version> versions = new ArrayList<>();
    for (int i = 0; i < 60_000; i++) {
      StringBuilder key = new StringBuilder("k".repeat(dice.nextInt(4) * 4));
      dice.ints(dice.nextInt(7), 0, 3).forEach(each -> key.append("\0aé".charAt(each)));
      int rowBytes = dice.nextInt(2000) == 0 ? 300_000 : dice.nextInt(40);
      versions.add(new Version(dice.nextInt(3) * 200, key.toString(), i, rowBytes));
    }
    return versions;
  }

  @ParameterizedTest
  @EnumSource
  void manyRunsMergeIntoOneStableOrder(Sorter.By by) throws IOException {
    List<Version> expected = versions();
    List<Version> found = new ArrayList<>();
    try (Sorter sorter = new Sorter(by, 1 << 18)) {
      for (Version each : expected) {
        Bytes out = new Bytes(0);
        byte[] key = each.key.getBytes(StandardCharsets.UTF_8);
        int start = Entry.begin(out, each.arrival, each.partition, key);
        Entry.beginRow(out, start, 0);
        out.extend(each.rowBytes);
        Entry.end(out, start);
        sorter.addAll(out);
      }
      Cursor sorted = sorter.sorted();
      for (Entry entry; (entry = sorted.next()) != null; ) {
        found.add(new Version(entry.partition(), entry.key(), entry.group(), entry.rowLength()));
      }
    }
    expected.sort(
        Comparator.comparing((Version each) -> by == Sorter.By.KEY ? 0 : each.partition)
            .thenComparing(Version::key));
    assertEquals(expected, found);
  }
}
