package dev.ferry.runtime.loop;

import dev.ferry.api.SqlType;
import dev.ferry.runtime.aggregate.StateTable;
import dev.ferry.runtime.code.Code;
import dev.ferry.runtime.code.Expr;
import dev.ferry.runtime.code.Variable;
import dev.ferry.runtime.column.Raw;
import dev.ferry.runtime.column.Site;
import dev.ferry.runtime.plan.AggregatePlan;
import java.util.List;

/** The loop that adds rows to an aggregate's states. */
public abstract class UpdateKernel extends RowKernel {
  /** What the loop falls back on when its pages lack a group's state. */
  public interface Starter {
    Object stateOf(int group) throws Throwable;
  }

  protected Object[][] pages;
  protected long groups;
  private StateTable table;
  private Starter starter;

  /** Adds one row to a state outside the table, and gives the new state. */
  public abstract Object add(Object state, long row);

  public abstract Object remove(Object state, long row);

  /** {@code groupOfFirst} is the address of the located row's group number, or zero. */
  public final void locateStates(StateTable states, Starter fallback, long groupOfFirst) {
    table = states;
    starter = fallback;
    pages = states.pages();
    groups = groupOfFirst;
  }

  public final Object missing(int group) throws Throwable {
    Object state = starter.stateOf(group);
    pages = table.pages();
    return state;
  }

  public static Recipe<UpdateKernel> recipe(
      AggregatePlan plan, List<SqlType> arguments, boolean timed) {
    return new Recipe<>(
        UpdateKernel.class,
        List.of(plan.codeKey(), timed),
        arguments,
        null,
        Site.Role.PLAIN,
        kernel -> {
          addStep(kernel, plan, "add", true);
          addStep(kernel, plan, "remove", plan.canRemove());
          emit(
              kernel,
              plan,
              timed,
              new Body() {
                // Emits: state = pages[group]; if (state == null) state = missing(group);
                //        next = add(state, arguments); if (next != state) pages[group] = next;
                @Override
                public void taken(Code code, Arguments row) {
                  Expr numbers = kernel.field(long.class, "groups");
                  Expr known = kernel.field(Object[][].class, "pages");
                  Expr group =
                      code.let(
                          numbers
                              .is(0)
                              .choose(
                                  Expr.of(0),
                                  Raw.get(int.class, numbers.plus(row.row().times(4)))));
                  Variable state = code.let(Expr.call(StateTable.class, "find", known, group));
                  code.ifThen(
                      state.isNull(),
                      () -> code.set(state, code.owner().self().call("missing", group)));
                  Expr next = code.let(plan.add(code, row, state));
                  code.ifThen(
                      next.is(state).not(),
                      () -> code.run(Expr.call(StateTable.class, "replace", known, group, next)));
                }

                @Override
                public void skipped(Code code, Expr row) {}
              });
        });
  }

  private static void addStep(
      KernelBuilder kernel, AggregatePlan plan, String name, boolean exists) {
    if (exists) {
      kernel
          .owner()
          .method(
              name,
              Object.class,
              List.of(Object.class, long.class),
              code -> {
                Variable state = code.parameter(0);
                kernel.unlessSkipped(
                    code,
                    plan,
                    code.parameter(1),
                    () -> {},
                    row ->
                        code.set(
                            state,
                            name.equals("add")
                                ? plan.add(code, row, state)
                                : plan.remove(code, row, state)));
                return state;
              });
    }
  }
}
