package dev.ferry.runtime.code;

import java.lang.invoke.MethodType;
import java.util.List;
import org.objectweb.asm.Opcodes;

/** Java's conversions between types, as bytecode. */
public final class Casts {
  private static final List<Class<?>> STACK_TYPES =
      List.of(int.class, long.class, float.class, double.class);
  private static final int[][] CONVERSIONS = {
    {Opcodes.NOP, Opcodes.I2L, Opcodes.I2F, Opcodes.I2D},
    {Opcodes.L2I, Opcodes.NOP, Opcodes.L2F, Opcodes.L2D},
    {Opcodes.F2I, Opcodes.F2L, Opcodes.NOP, Opcodes.F2D},
    {Opcodes.D2I, Opcodes.D2L, Opcodes.D2F, Opcodes.NOP}
  };

  private Casts() {}

  /** The box of a primitive, or any other class itself. */
  public static Class<?> boxed(Class<?> type) {
    return type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type;
  }

  /** The primitive of a box, or any other class itself. */
  public static Class<?> unboxed(Class<?> type) {
    return type.getClassLoader() == null ? MethodType.methodType(type).unwrap().returnType() : type;
  }

  static Expr cast(Expr value, Class<?> wanted) {
    Class<?> type = value.type();
    if (type.isPrimitive() && wanted.isPrimitive()) {
      return convert(value, wanted);
    }
    if (type.isPrimitive()) {
      Class<?> primitive = unboxed(wanted).isPrimitive() ? unboxed(wanted) : type;
      return box(value.cast(primitive)).cast(wanted);
    }
    if (wanted.isPrimitive()) {
      Class<?> primitive = unboxed(type).isPrimitive() ? unboxed(type) : wanted;
      return value.cast(boxed(primitive)).call(primitive.getName() + "Value").cast(wanted);
    }
    // An upcast is emitted too, so that branches meet with one type and frames need no class
    // lookup.
    return Expr.emitting(
        wanted,
        code -> {
          value.push(code);
          code.out.visitTypeInsn(Opcodes.CHECKCAST, code.owner().nameOf(wanted));
        });
  }

  // The JIT removes a constructed box that does not escape, but often keeps one from valueOf.
  private static Expr box(Expr value) {
    Class<?> type = value.type();
    Class<?> box = boxed(type);
    return Expr.emitting(
        box,
        code -> {
          boolean cached = type != double.class && type != float.class;
          boolean fresh = !cached || (type != boolean.class && code.owner().hidesIdentity());
          (fresh ? Expr.construct(box, value) : Expr.call(box, "valueOf", value)).push(code);
        });
  }

  private static Expr convert(Expr value, Class<?> wanted) {
    int from = Math.max(0, STACK_TYPES.indexOf(value.type()));
    int opcode = CONVERSIONS[from][Math.max(0, STACK_TYPES.indexOf(wanted))];
    Expr converted =
        opcode == Opcodes.NOP
            ? Expr.emitting(wanted, value::push)
            : Expr.operation(wanted, opcode, value);
    if (wanted == byte.class || wanted == short.class) {
      return Expr.operation(wanted, wanted == byte.class ? Opcodes.I2B : Opcodes.I2S, converted);
    }
    return converted;
  }
}
