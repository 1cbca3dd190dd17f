package dev.ferry.hudi.function;

import dev.ferry.hudi.bootstrap.Outline;
import dev.ferry.hudi.table.Faults;
import dev.ferry.hudi.table.Setting;
import dev.ferry.hudi.table.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * What {@code ferry hudi bootstrap} is to do. SPEC is as for {@link Outline#of}, with the paths of
 * the source's partitions in the member partitions.
 */
public final class PlanBootstrap {
  /**
   * Gives lines of three kinds: each setting of the writes; each scope, a column within whose
   * values a key must be unique; and for each partition in turn its mode.
   */
  public Iterator<Describe.Line> evaluate(String text, int unused) {
    Spec spec = new Spec(text);
    try {
      Outline outline = Outline.of(spec);
      List<Describe.Line> lines = new ArrayList<>();
      outline.given().forEach((key, value) -> lines.add(new Describe.Line("setting", key, value)));
      if (!outline.settings().hasGlobalKeys()) {
        for (String column : outline.settings().columns(Setting.PARTITION)) {
          lines.add(new Describe.Line("scope", column, ""));
        }
      }
      for (String path : spec.list("partitions")) {
        String mode = outline.adopts().test(path) ? "METADATA_ONLY" : "FULL_RECORD";
        lines.add(new Describe.Line("mode", path, mode));
      }
      return lines.iterator();
    } catch (IOException | RuntimeException e) {
      throw Faults.explain("cannot bootstrap " + spec.table(), e);
    }
  }
}
