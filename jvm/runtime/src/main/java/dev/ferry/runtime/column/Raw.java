package dev.ferry.runtime.column;

import dev.ferry.runtime.code.Expr;
import dev.ferry.runtime.code.Reflection;
import dev.ferry.runtime.memory.Memory;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import jdk.internal.misc.Unsafe;

/** Loads and stores as calls on Unsafe itself, which the JIT inlines however large the method. */
public final class Raw {
  private static final Expr UNSAFE = Expr.constant(Unsafe.class, Memory.UNSAFE);
  private static final Map<String, Method> METHODS = new ConcurrentHashMap<>();

  private Raw() {}

  private static Method method(String verb, Class<?> type, Class<?>... parameters) {
    String name =
        verb + Character.toUpperCase(type.getName().charAt(0)) + type.getName().substring(1);
    return METHODS.computeIfAbsent(
        name, unused -> Reflection.method(Unsafe.class, name, parameters));
  }

  public static Expr get(Class<?> type, Expr address) {
    return get(type, Expr.zero(Object.class), address);
  }

  public static Expr get(Class<?> type, Expr object, Expr offset) {
    return Expr.invoke(
        method("get", type, Object.class, long.class), List.of(UNSAFE, object, offset));
  }

  public static Expr put(Expr address, Expr value) {
    return put(Expr.zero(Object.class), address, value);
  }

  public static Expr put(Expr object, Expr offset, Expr value) {
    Method put = method("put", value.type(), Object.class, long.class, value.type());
    return Expr.invoke(put, List.of(UNSAFE, object, offset, value));
  }

  static Class<?> integerOf(int width) {
    return width == 1 ? byte.class : width == 2 ? short.class : width == 4 ? int.class : long.class;
  }

  static Expr signed(Expr address, int width) {
    return get(integerOf(width), address).cast(long.class);
  }

  static Expr unsigned(Expr address, int width) {
    return width == 8 ? signed(address, 8) : signed(address, width).masked((1L << (width * 8)) - 1);
  }

  static Expr putInteger(Expr address, int width, Expr value) {
    return put(address, value.cast(integerOf(width)));
  }
}
