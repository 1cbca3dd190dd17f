package dev.ferry.runtime.column;

import dev.ferry.runtime.code.ClassBuilder;
import dev.ferry.runtime.code.Code;
import dev.ferry.runtime.code.Expr;
import dev.ferry.runtime.code.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A generated method that runs outside the loop, to which any part may add steps. */
public final class Stage {
  private final ClassBuilder owner;
  private final String method;
  private final List<Consumer<Code>> steps = new ArrayList<>();

  Stage(ClassBuilder owner, String method) {
    this.owner = owner;
    this.method = method;
  }

  public void add(Consumer<Code> step) {
    steps.add(step);
  }

  /** A field that is set to {@code value} each time the stage runs. */
  public Variable field(Expr value) {
    Variable field = owner.field(value.type());
    add(code -> code.set(field, value));
    return field;
  }

  void emit() {
    owner.procedure(
        method,
        List.of(),
        code -> code.spread(steps.size(), List.of(), (part, none, i) -> steps.get(i).accept(part)));
  }
}
