package dev.ferry.hudi.write;

import dev.ferry.hudi.spill.Bytes;
import dev.ferry.hudi.spill.Entry;
import dev.ferry.hudi.table.Operation;
import dev.ferry.hudi.table.Setting;
import dev.ferry.hudi.table.Settings;
import dev.ferry.hudi.value.FromAvro;
import dev.ferry.hudi.value.Member;
import dev.ferry.hudi.value.Order;
import dev.ferry.runtime.error.Failure;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.avro.generic.GenericData;

/** Checks a batch's rows and hands them on as entries, before anything is written to the table. */
final class Intake {
  private static final int CHUNK_ROWS = 1024;
  private static final int CHUNK_BYTES = 1 << 18;

  /** The entries of consecutive rows, with the least and the greatest of their keys. */
  private record Chunk(Bytes entries, int rows, String least, String greatest) {}

  final Partitions partitions = new Partitions();
  final KeyFilter keys;
  private final Settings settings;
  private final Columns columns;
  private final Consumer<Bytes> taker;
  private final Workers workers;
  private final String label;
  private final Queue<Future<Chunk>> encoding = new ArrayDeque<>();
  private final Queue<Encoder> idle = new ConcurrentLinkedQueue<>();
  private List<Object[]> waiting = new ArrayList<>();

  /** Fewer where rows are long. */
  private int rowsAChunk = 16;

  long rows;

  Intake(Settings settings, Columns columns, Consumer<Bytes> taker, Workers workers, String label) {
    this.settings = settings;
    this.columns = columns;
    this.taker = taker;
    this.workers = workers;
    this.label = label;
    keys = settings.operation().looksUpKeys() ? new KeyFilter() : null;
  }

  void add(Object[] row) throws InterruptedException, ExecutionException {
    waiting.add(row);
    if (waiting.size() >= rowsAChunk) {
      handOver(2 * workers.count);
    }
  }

  void finish() throws InterruptedException, ExecutionException {
    handOver(0);
  }

  private void handOver(int mostUnderWay) throws InterruptedException, ExecutionException {
    List<Object[]> chunk = waiting;
    long first = rows + 1;
    rows += chunk.size();
    waiting = new ArrayList<>(rowsAChunk);
    if (!chunk.isEmpty()) {
      encoding.add(workers.start(() -> encode(chunk, first)));
    }
    while (encoding.size() > mostUnderWay) {
      take(encoding.remove().get());
    }
  }

  private void take(Chunk chunk) {
    int length = chunk.entries.length;
    rowsAChunk = (int) Math.min(CHUNK_ROWS, 1 + (long) chunk.rows * CHUNK_BYTES / length);
    taker.accept(chunk.entries);
    if (keys != null) {
      keys.addRange(chunk.least, chunk.greatest);
      Entry entry = new Entry();
      entry.array = chunk.entries.array;
      for (; entry.start < length; entry.start += entry.length()) {
        keys.add(entry);
      }
    }
  }

  private Chunk encode(List<Object[]> chunk, long first) throws IOException {
    Encoder encoder = idle.poll();
    if (encoder == null) {
      encoder = new Encoder();
    }
    encoder.out.array = new byte[encoder.out.length + encoder.out.length / 8];
    encoder.out.length = 0;
    String least = null;
    String greatest = null;
    for (int i = 0; i < chunk.size(); i++) {
      try {
        String key = encoder.write(chunk.get(i));
        least = i == 0 || key.compareTo(least) < 0 ? key : least;
        greatest = i == 0 || key.compareTo(greatest) > 0 ? key : greatest;
      } catch (Failure e) {
        String joint = e.getMessage().startsWith("column ") ? ", " : ": ";
        throw new Failure(e.status(), label + ", row " + (first + i) + joint + e.getMessage());
      }
    }
    Bytes entries = new Bytes(0);
    entries.array = encoder.out.array;
    entries.length = encoder.out.length;
    idle.add(encoder);
    return new Chunk(entries, chunk.size(), least, greatest);
  }

  private final class Encoder {
    final Bytes out = new Bytes(0);
    private final DataOutputStream numbers = new DataOutputStream(out);
    private final Encoding writer = new Encoding(columns.schema(), out);
    private final Keys names = new Keys(settings);
    private final Order order = new Order(columns.schema(), settings.ordering());
    private final boolean deletesAll = settings.operation() == Operation.DELETE;
    private final boolean mayDelete = settings.operation().looksUpKeys();
    private final String marker = settings.get(Setting.DELETE_MARKER);
    private final Member marked =
        marker.isEmpty() ? null : new Member(columns.schema(), settings.get(Setting.DELETE_FIELD));
    private final UnaryOperator<Object> mark = marked == null ? null : FromAvro.of(marked.type());

    Encoder() throws IOException {}

    /** Returns the key. */
    String write(Object[] row) throws IOException {
      boolean deletes = deletesAll || columns.isFlaggedDeleted(row);
      GenericData.Record record = columns.record(row, deletes);
      if (marked != null && marked.of(record) != null) {
        deletes |= mark.apply(marked.of(record)).toString().equals(marker);
      }
      if (deletes && !mayDelete) {
        throw Failure.badValue("it deletes its key, which only an upsert or a delete can do");
      }
      String key = names.key(record);
      byte[] text = key.getBytes(StandardCharsets.UTF_8);
      int partition = partitions.number(names.partition(record));
      int start = Entry.begin(out, Entry.INCOMING, partition, text);
      int flags = order.write(record, numbers) ? Entry.HAS_NULL_ORDER : 0;
      if (deletes) {
        flags |= Entry.DELETES | (deletesAll || order.isAbsent(record) ? Entry.BY_ARRIVAL : 0);
      }
      Entry.beginRow(out, start, flags);
      if (!deletes) {
        columns.checkWhole();
        writer.append(record);
      }
      Entry.end(out, start);
      return key;
    }
  }
}
