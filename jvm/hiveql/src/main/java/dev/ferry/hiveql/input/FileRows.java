package dev.ferry.hiveql.input;

import dev.ferry.api.Call;
import dev.ferry.api.SqlType;
import dev.ferry.api.Table;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * ORC or Avro files as the input of a command, for {@code ferry_scan}. SPEC is a {@link FileSet}'s,
 * and a split is a file. One more column, the last, has that file's number.
 */
@Table
public final class FileRows {
  /** A command has one input, and binds it several times. */
  private static final Map<String, FileSet> KNOWN = new ConcurrentHashMap<>();

  private FileSet files;
  private int[] columns;
  private int lastSplit = -1;

  public void setUp(Call call) {
    files = KNOWN.computeIfAbsent(call.constant(0, String.class), FileSet::new);
    int count = files.names.size();
    int[] wanted = call.constant(1, int[].class);
    columns = wanted != null ? wanted : IntStream.rangeClosed(0, count).toArray();
    call.returns(
        SqlType.struct(
            IntStream.of(columns)
                .mapToObj(i -> i < count ? files.names.get(i) : "ferry's file number")
                .toList(),
            IntStream.of(columns)
                .mapToObj(i -> i < count ? files.types.get(i) : SqlType.INTEGER)
                .toList()));
  }

  public Iterator<Object[]> evaluate(String spec, int[] wanted, int split) {
    if (split == lastSplit) {
      return null;
    }
    lastSplit = split;
    return new Rows(split);
  }

  private final class Rows implements Iterator<Object[]>, AutoCloseable {
    private final int split;
    private final int numbered =
        Arrays.stream(columns).boxed().toList().indexOf(files.names.size());
    private DataFile file;
    private Object[] ready;

    Rows(int split) {
      this.split = split;
    }

    @Override
    public boolean hasNext() {
      try {
        if (file == null) {
          file = files.open(split);
          file.select(files.positions(file, columns));
        }
        if (ready == null) {
          Object[] row = new Object[columns.length];
          ready = file.next(row) ? row : null;
        }
        return ready != null;
      } catch (IOException | RuntimeException e) {
        throw files.unreadable(split, e);
      }
    }

    @Override
    public Object[] next() {
      Object[] row = ready;
      ready = null;
      if (numbered >= 0) {
        row[numbered] = split;
      }
      return row;
    }

    @Override
    public void close() throws IOException {
      if (file != null) {
        file.close();
      }
    }
  }
}
