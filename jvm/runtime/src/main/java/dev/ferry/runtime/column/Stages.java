package dev.ferry.runtime.column;

import dev.ferry.runtime.code.ClassBuilder;
import dev.ferry.runtime.code.Expr;
import dev.ferry.runtime.memory.Lease;
import java.util.List;

/**
 * The stages of one kernel.
 *
 * @param start once, after the target is set
 * @param renew at each new batch
 * @param input when the input or its first row changes
 * @param output when the output, its first row or its buffers change
 * @param commit after each complete result
 * @param flush before C sees the output; what was not committed is dropped
 */
public record Stages(
    Stage start, Stage renew, Stage input, Stage output, Stage commit, Stage flush) {
  public static Stages of(ClassBuilder owner) {
    return new Stages(
        new Stage(owner, "start"),
        new Stage(owner, "renew"),
        new Stage(owner, "locateInput"),
        new Stage(owner, "locateOutput"),
        new Stage(owner, "commit"),
        new Stage(owner, "flush"));
  }

  /** Adds the methods to the class, once every part has added its steps. */
  public void emit() {
    List.of(start, renew, input, output, commit, flush).forEach(Stage::emit);
  }

  /** A view or writer that is made anew for each batch, and works only during an entry. */
  public Expr lease(ClassBuilder owner, Class<? extends Lease> type) {
    return renew.field(owner.self().call("lend", Expr.construct(type)).cast(type));
  }
}
