package dev.ferry.hudi.function;

import dev.ferry.hudi.table.Faults;
import dev.ferry.hudi.table.Setting;
import dev.ferry.hudi.table.Spec;
import dev.ferry.hudi.table.Table;
import dev.ferry.hudi.write.Compactions;
import dev.ferry.hudi.write.Progress;
import dev.ferry.hudi.write.TableLock;
import dev.ferry.hudi.write.Target;
import dev.ferry.hudi.write.Writer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.apache.hudi.avro.model.HoodieCleanMetadata;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.util.Option;

/** Hudi's table services, each of which gives lines for the user. SPEC has table and settings. */
public final class Upkeep {
  public Iterator<String> compact(String spec, int unused) {
    return run(new Spec(spec), "compact", Upkeep::compactAll);
  }

  public Iterator<String> clean(String spec, int unused) {
    return run(new Spec(spec), "clean", Upkeep::cleanAndArchive);
  }

  @SuppressWarnings("try") // The lock is only held.
  private static Iterator<String> run(Spec spec, String verb, Function<Writer, List<String>> work) {
    try (TableLock lock = TableLock.take(Table.open(spec.table()).folder())) {
      Target target = Target.of(spec);
      target.settings().tuning().put("hoodie.compact.inline.max.delta.commits", "1");
      if (target.schema() == null) {
        return List.of("Nothing to " + verb + ".").iterator();
      }
      int threads = Runtime.getRuntime().availableProcessors();
      try (Writer writer =
          new Writer(target.table(), target.settings(), target.schema(), threads)) {
        Progress.begin(verb + "ing", 0);
        List<String> lines = new ArrayList<>();
        if (writer.client().rollbackFailedWrites(Table.open(spec.table()).meta())) {
          lines.add("Rolled back what a failed write left.");
        }
        lines.addAll(work.apply(writer));
        return (lines.isEmpty() ? List.of("Nothing to " + verb + ".") : lines).iterator();
      }
    } catch (IOException | InterruptedException | RuntimeException e) {
      throw Faults.explain("cannot " + verb + " " + spec.table(), e);
    }
  }

  private static List<String> compactAll(Writer writer) {
    List<String> lines = new ArrayList<>();
    if (writer.settings().is(Setting.TYPE, "MERGE_ON_READ")) {
      Compactions.pending(writer.table()).forEach(each -> lines.add(compactOne(writer, each)));
      writer
          .client()
          .scheduleCompaction(Option.of(Compactions.SIGNATURE))
          .ifPresent(instant -> lines.add(compactOne(writer, instant)));
    }
    return lines;
  }

  private static String compactOne(Writer writer, String instant) {
    HoodieCommitMetadata done = Compactions.run(writer, instant);
    return "Compacted %s as %s."
        .formatted(counted(done.getWriteStats().size(), "file group"), instant);
  }

  private static List<String> cleanAndArchive(Writer writer) {
    HoodieCleanMetadata done = writer.client().clean();
    writer.client().archive();
    return done == null || done.getTotalFilesDeleted() == 0
        ? List.of()
        : List.of(
            "Removed %s as %s."
                .formatted(counted(done.getTotalFilesDeleted(), "file"), done.getStartCleanTime()));
  }

  private static String counted(int count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }
}
