package dev.ferry.runtime.loop;

import dev.ferry.runtime.bridge.Frame;
import dev.ferry.runtime.code.ClassBuilder;
import dev.ferry.runtime.code.Code;
import dev.ferry.runtime.code.Expr;
import dev.ferry.runtime.code.Variable;
import dev.ferry.runtime.column.Raw;
import dev.ferry.runtime.memory.Memory;
import dev.ferry.runtime.plan.Plan;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** A loop over rows. Rows without NULL have a call site of their own, so that no box is made. */
public abstract class RowKernel extends Kernel {
  /** The row, counted from the loop's row 0, at which it threw. */
  protected int failedRow;

  /** The next entry of the frame's SUSPECTS. */
  private long suspects;

  protected abstract void dense(int count);

  protected abstract void sparse(int count, long nextSuspect, int base);

  /** Takes the frame's list of rows that may hold a NULL. */
  public final void watchSuspects(Frame frame) {
    suspects = frame.get(Frame.SUSPECTS);
  }

  /** Runs {@code count} rows from the located one, which is {@code base} rows past the origin. */
  public final void run(int base, int count) {
    failedRow = 0;
    while (suspects != 0 && Memory.UNSAFE.getInt(null, suspects) < base) {
      suspects += 4;
    }
    if (suspects == 0 || Memory.UNSAFE.getInt(null, suspects) - base >= count) {
      dense(count);
    } else {
      sparse(count, suspects, base);
    }
  }

  public final int failedRow() {
    return failedRow;
  }

  /** What a loop does with one row. */
  interface Body {
    void taken(Code code, Arguments arguments);

    void skipped(Code code, Expr row);
  }

  // Emits: void dense(count) { for (i < count) clean(i); }
  //        void sparse(count, ...) { for (i < count) if (i == the next suspect) checked(i); else
  // clean(i); }
  static void emit(KernelBuilder kernel, Plan plan, boolean timed, Body body) {
    ClassBuilder owner = kernel.owner();
    Function<List<Expr>, Expr> checked =
        owner.helper(
            void.class,
            List.of(long.class),
            (code, inputs) -> {
              kernel.unlessSkipped(
                  code,
                  plan,
                  inputs.get(0),
                  () -> body.skipped(code, inputs.get(0)),
                  arguments -> body.taken(code, arguments));
              return null;
            });
    owner.procedure(
        "dense",
        List.of(int.class),
        code -> loop(code, kernel, timed, i -> body.taken(code, kernel.clean(i.cast(long.class)))));
    owner.procedure(
        "sparse",
        List.of(int.class, long.class, int.class),
        code -> {
          Variable entry = code.parameter(1);
          Expr suspect = Raw.get(int.class, entry).minus(code.parameter(2));
          Variable next = code.let(suspect);
          loop(
              code,
              kernel,
              timed,
              i ->
                  code.ifElse(
                      i.is(next),
                      () -> {
                        code.run(checked.apply(List.of(i)));
                        code.set(entry, entry.plus(4));
                        code.set(next, suspect);
                      },
                      () -> body.taken(code, kernel.clean(i.cast(long.class)))));
        });
  }

  private static void loop(Code code, KernelBuilder kernel, boolean timed, Consumer<Expr> row) {
    code.repeat(
        code.parameter(0),
        i ->
            code.attempt(
                () -> {
                  if (timed) {
                    kernel.noteProgress(code, i);
                  }
                  row.accept(i);
                },
                Throwable.class,
                thrown -> {
                  code.set(kernel.field(int.class, "failedRow"), i);
                  code.raise(thrown);
                }));
  }
}
