package dev.ferry.runtime.code;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

public class ClassBuilderTest {
  public abstract static class Formula {
    public abstract Object of(long input);
  }

  private record Hidden(long value) {}

  private static Formula formula(BiFunction<Code, Expr, Expr> body)
      throws ReflectiveOperationException {
    ClassBuilder builder = new ClassBuilder("Formula", Formula.class);
    builder.method(
        "of", Object.class, List.of(long.class), code -> body.apply(code, code.parameter(0)));
    return (Formula) builder.define().newInstance();
  }

  @Test
  void conditionsFollowJava() throws ReflectiveOperationException {
    Formula formula =
        formula((code, n) -> n.lessThan(Expr.of(0)).or(n.is(3).not().and(Expr.of(1).lessThan(n))));
    for (long n = -2; n < 6; n++) {
      assertEquals(n < 0 || (n != 3 && 1 < n), formula.of(n));
    }
  }

  @Test
  void aPrivateClassIsReachedThroughHandles() throws ReflectiveOperationException {
    Formula formula =
        formula(
            (code, n) ->
                code.let(
                    Expr.invoke(
                        Reflection.canonicalConstructor(Hidden.class), List.of(n.times(2)))));
    assertEquals(new Hidden(42), formula.of(21));
  }

  @Test
  void spreadItemsRunOnceEachInOrder() throws ReflectiveOperationException {
    Formula formula =
        formula(
            (code, n) -> {
              Expr list = code.let(Expr.construct(ArrayList.class));
              code.spread(
                  1000,
                  List.of(list, n),
                  (part, inputs, i) ->
                      part.run(inputs.get(0).call("add", inputs.get(1).plus(i).cast(Long.class))));
              return list;
            });
    assertEquals(LongStream.range(5, 1005).boxed().toList(), formula.of(5));
  }

  @Test
  void aGeneratedClassUnloadsWhenNothingUsesIt() throws ReflectiveOperationException {
    WeakReference<Class<?>> generated = new WeakReference<>(formula((code, n) -> n).getClass());
    System.gc();
    assertNull(generated.get());
  }
}
