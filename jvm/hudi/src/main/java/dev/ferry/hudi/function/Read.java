package dev.ferry.hudi.function;

import dev.ferry.api.Call;
import dev.ferry.hudi.read.SliceRows;
import dev.ferry.hudi.read.Snapshot;
import dev.ferry.hudi.table.Faults;
import dev.ferry.hudi.table.Spec;
import dev.ferry.hudi.value.FromAvro;
import dev.ferry.hudi.value.Schemas;
import dev.ferry.hudi.write.Columns;
import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import dev.ferry.runtime.load.Names;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.model.FileSlice;

/**
 * A table's rows, for ferry_scan with {@link #SPLITS} splits. SPEC has the members table, columns,
 * as_of, since, read_optimized and meta_columns.
 */
public final class Read implements AutoCloseable {
  public static final int SPLITS = 64;

  /** What the instances of one bound call share, so that all read one snapshot. */
  private static final class Shared {
    private final Snapshot snapshot;
    private List<FileSlice> slices;

    Shared(Snapshot snapshot) {
      this.snapshot = snapshot;
    }

    synchronized List<FileSlice> slices(int split) throws IOException {
      if (slices == null) {
        slices = snapshot.slices(snapshot.partitions());
      }
      long count = slices.size();
      return slices.subList((int) (count * split / SPLITS), (int) (count * (split + 1) / SPLITS));
    }
  }

  private static final PerCall<Shared> SHARED = new PerCall<>();

  private String doing;
  private Shared shared;
  private Schema projection;
  private int[] positions;
  private List<UnaryOperator<Object>> converters;
  private int lastSplit = -1;
  private SliceRows open;

  public void setUp(Call call) {
    Spec spec = new Spec(call.constant(0, String.class));
    doing = "cannot read " + spec.table();
    try {
      shared = SHARED.get(call, () -> new Shared(Snapshot.of(spec)));
    } catch (Exception e) {
      throw Faults.explain(doing, e);
    }
    Schema whole = shared.snapshot.schema();
    List<Schema.Field> all = columnsOf(whole, spec);
    int[] numbers = call.constant(1, int[].class);
    List<Schema.Field> wanted =
        numbers == null ? all : Arrays.stream(numbers).mapToObj(all::get).toList();
    projection =
        SliceRows.projection(
            shared.snapshot, whole, wanted.stream().map(Schema.Field::name).toList());
    positions = wanted.stream().mapToInt(each -> projection.getField(each.name()).pos()).toArray();
    call.returns(Schemas.columnsOf(wanted));
    converters = wanted.stream().map(each -> FromAvro.of(each.schema())).toList();
  }

  private static List<Schema.Field> columnsOf(Schema whole, Spec spec) {
    List<String> names = spec.list("columns");
    if (!names.isEmpty()) {
      return names.stream().map(name -> named(whole, name, spec)).toList();
    }
    return whole.getFields().stream()
        .filter(each -> spec.flag("meta_columns") || !Columns.isHidden(each.name()))
        .toList();
  }

  private static Schema.Field named(Schema whole, String name, Spec spec) {
    Schema.Field field = Schemas.find(whole, name);
    if (field == null) {
      List<String> known = whole.getFields().stream().map(Schema.Field::name).toList();
      throw new Failure(
          Status.NOT_FOUND, spec.table() + " has no column " + name + Names.hint(name, known));
    }
    return field;
  }

  public Iterator<Object> evaluate(String spec, List<Integer> wanted, int split) {
    if (split == lastSplit || split >= SPLITS) {
      return Collections.emptyIterator();
    }
    lastSplit = split;
    try {
      return new Rows(shared.slices(split).iterator());
    } catch (IOException | RuntimeException e) {
      throw Faults.explain(doing, e);
    }
  }

  private final class Rows implements Iterator<Object> {
    private final Iterator<FileSlice> slices;
    private IndexedRecord ahead;

    Rows(Iterator<FileSlice> slices) {
      this.slices = slices;
    }

    @Override
    public boolean hasNext() {
      try {
        while (ahead == null && (open != null || slices.hasNext())) {
          if (open == null) {
            Snapshot snapshot = shared.snapshot;
            open = new SliceRows(snapshot, slices.next(), snapshot.schema(), projection);
          }
          ahead = open.next();
          if (ahead == null) {
            close();
          }
        }
        return ahead != null;
      } catch (IOException | RuntimeException e) {
        throw Faults.explain(doing, e);
      }
    }

    @Override
    public Object next() {
      Object[] row = new Object[positions.length];
      for (int i = 0; i < row.length; i++) {
        row[i] = converters.get(i).apply(ahead.get(positions[i]));
      }
      ahead = null;
      // A row of one column is that column's value.
      return row.length == 1 ? row[0] : Arrays.asList(row);
    }
  }

  @Override
  public void close() throws IOException {
    SliceRows closing = open;
    open = null;
    if (closing != null) {
      closing.close();
    }
  }
}
