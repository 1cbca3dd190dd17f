package dev.ferry.runtime.code;

import dev.ferry.runtime.memory.Memory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Reaches an author's members outside the generated loop. */
public final class Reflection {
  private Reflection() {}

  /** A handle on a member of any visibility. Making it does not initialise the class. */
  public static MethodHandle handle(Executable member) {
    try {
      member.trySetAccessible();
      MethodHandles.Lookup lookup = MethodHandles.lookup();
      return (member instanceof Method method
              ? lookup.unreflect(method)
              : lookup.unreflectConstructor((Constructor<?>) member))
          .asFixedArity();
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("cannot call " + member, e);
    }
  }

  /** As {@link #handle}, taking and giving Objects; {@code void} gives null. */
  public static MethodHandle genericHandle(Executable member) {
    MethodHandle handle = handle(member);
    return handle.asType(handle.type().generic());
  }

  /** As {@link #genericHandle}, on {@code target} unless the method is static. */
  public static MethodHandle boundTo(Method method, Object target) {
    return Modifier.isStatic(method.getModifiers())
        ? genericHandle(method)
        : genericHandle(method).bindTo(target);
  }

  /** Calls a handle of one parameter, letting whatever it throws pass as it is. */
  public static Object apply(MethodHandle handle, Object argument) {
    try {
      return handle.invoke(argument);
    } catch (Throwable e) {
      throw rethrown(e);
    }
  }

  /** Throws {@code thrown} as it is, checked or not. */
  public static RuntimeException rethrown(Throwable thrown) {
    Memory.UNSAFE.throwException(thrown);
    throw new AssertionError(thrown);
  }

  /** The public methods of that name, without the compiler's bridges, in a fixed order. */
  public static List<Method> methods(Class<?> type, String name) {
    List<Method> found = new ArrayList<>();
    for (Method method : type.getMethods()) {
      if (method.getName().equals(name)) {
        Method written = method.isBridge() ? inherited(method) : method;
        if (written != null) {
          found.add(written);
        }
      }
    }
    found.sort(Comparator.comparing(Method::toString));
    return found;
  }

  /** The public method with exactly these parameters, or null. */
  public static Method method(Class<?> type, String name, Class<?>... parameters) {
    for (Method method : methods(type, name)) {
      if (Arrays.equals(method.getParameterTypes(), parameters)) {
        return method;
      }
    }
    return null;
  }

  // A public class gets a bridge for each public method that it inherits from a hidden class.
  private static Method inherited(Method bridge) {
    Class<?> parent = bridge.getDeclaringClass().getSuperclass();
    Method original =
        parent == null ? null : method(parent, bridge.getName(), bridge.getParameterTypes());
    if (original == null
        || Modifier.isAbstract(original.getModifiers())
        || Modifier.isPublic(original.getDeclaringClass().getModifiers())) {
      return null;
    }
    return original;
  }

  /** The constructor that takes a record's components. */
  public static Constructor<?> canonicalConstructor(Class<?> record) {
    Class<?>[] types =
        Arrays.stream(record.getRecordComponents())
            .map(RecordComponent::getType)
            .toArray(Class<?>[]::new);
    try {
      return record.getDeclaredConstructor(types);
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(record + " has no canonical constructor", e);
    }
  }
}
