package dev.ferry.hudi.write;

import dev.ferry.hudi.read.SliceRows;
import dev.ferry.hudi.read.Snapshot;
import dev.ferry.hudi.spill.Bytes;
import dev.ferry.hudi.spill.Entry;
import dev.ferry.hudi.spill.Sorter;
import dev.ferry.hudi.value.Member;
import dev.ferry.hudi.value.Order;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.hudi.avro.HoodieBloomFilterWriteSupport;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.util.ParquetUtils;
import org.apache.hudi.storage.HoodieStorage;

/** Sorts the stored versions of a batch's keys in among the batch's own. */
final class StoredKeys {
  private static final int CHUNK_BYTES = 1 << 16;
  private static final String LEAST = HoodieBloomFilterWriteSupport.HOODIE_MIN_RECORD_KEY_FOOTER;
  private static final String GREATEST = HoodieBloomFilterWriteSupport.HOODIE_MAX_RECORD_KEY_FOOTER;

  private final Snapshot snapshot;
  private final HoodieStorage storage;
  private final Schema whole;
  private final Schema wanted;
  private final Order order;
  private final KeyFilter filter;
  private final Sorter sorter;

  StoredKeys(Writer writer, Snapshot snapshot, KeyFilter filter, Sorter sorter) {
    this.snapshot = snapshot;
    this.filter = filter;
    this.sorter = sorter;
    storage = writer.table().meta().getStorage();
    whole = writer.schemaWithMetaColumns();
    List<String> ordering = writer.settings().ordering();
    List<String> names = new ArrayList<>(List.of(HoodieRecord.RECORD_KEY_METADATA_FIELD));
    ordering.forEach(path -> names.add(Member.columnOf(path)));
    wanted = SliceRows.projection(snapshot, whole, names);
    order = new Order(wanted, ordering);
  }

  void add(Group group, int number) throws IOException, InterruptedException {
    if (!mayHaveKeys(group.slice)) {
      return;
    }
    Bytes out = new Bytes(CHUNK_BYTES);
    DataOutputStream numbers = new DataOutputStream(out);
    try (StoredRows rows = new StoredRows(snapshot, group.slice, whole, wanted)) {
      for (byte[] key; (key = rows.nextKey()) != null; ) {
        if (filter.mayHave(Entry.hash(key))) {
          int start = Entry.begin(out, number, group.partition, key);
          end(out, start, order.write(rows.record(), numbers) ? Entry.HAS_NULL_ORDER : 0);
        }
      }
    }
    if (group.slice.hasLogFiles()) {
      SliceRows.deletedKeys(
          snapshot,
          group.slice,
          whole,
          wanted,
          deleted -> {
            byte[] key = deleted.getBytes(StandardCharsets.UTF_8);
            end(out, Entry.begin(out, number, group.partition, key), Entry.DELETES);
          });
    }
    sorter.addAll(out);
  }

  private void end(Bytes out, int start, int flags) {
    Entry.beginRow(out, start, flags);
    Entry.end(out, start);
    if (out.length > CHUNK_BYTES / 2) {
      sorter.addAll(out);
      out.length = 0;
    }
  }

  private boolean mayHaveKeys(FileSlice slice) {
    if (slice.hasLogFiles()) {
      return true;
    }
    Map<String, String> footer =
        new ParquetUtils()
            .readFooter(
                storage, false, slice.getBaseFile().get().getStoragePath(), LEAST, GREATEST);
    // Hudi's writers order text in two ways, which agree on ASCII.
    return footer.size() < 2
        || !String.join("", footer.values()).matches("\\p{ASCII}*")
        || filter.mayHaveBetween(footer.get(LEAST), footer.get(GREATEST));
  }
}
