package dev.ferry.hudi.function;

import dev.ferry.hudi.catalog.Registration;
import dev.ferry.hudi.table.Faults;
import dev.ferry.hudi.table.Spec;
import java.util.Iterator;

/** {@code ferry hudi sync}. SPEC is as for {@link Registration#run}. */
public final class Sync {
  public Iterator<String> evaluate(String text, int unused) {
    Spec spec = new Spec(text);
    try {
      return Registration.run(spec).iterator();
    } catch (Exception e) {
      throw Faults.explain("cannot sync " + spec.table(), e);
    }
  }
}
