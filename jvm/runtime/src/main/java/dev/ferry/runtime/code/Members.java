package dev.ferry.runtime.code;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.Opcodes;

/** Finds methods and constructors, and emits calls to them. */
final class Members {
  private Members() {}

  static Method method(Class<?> owner, String name, boolean isStatic, Expr[] arguments) {
    List<Method> named = new ArrayList<>();
    for (Method method : owner.getMethods()) {
      if (method.getName().equals(name) && Modifier.isStatic(method.getModifiers()) == isStatic) {
        named.add(method);
      }
    }
    return best(named, arguments, owner.getName() + "." + name);
  }

  static Constructor<?> constructor(Class<?> owner, Expr[] arguments) {
    return best(List.of(owner.getConstructors()), arguments, "new " + owner.getName());
  }

  private static <T extends Executable> T best(List<T> candidates, Expr[] arguments, String what) {
    Class<?>[] types = new Class<?>[arguments.length];
    for (int i = 0; i < types.length; i++) {
      types[i] = arguments[i].type();
    }
    T best = null;
    for (T candidate : candidates) {
      Class<?>[] parameters = candidate.getParameterTypes();
      if (accepts(parameters, types)
          && (best == null
              || (accepts(best.getParameterTypes(), parameters)
                  && (best.isSynthetic() || !candidate.isSynthetic())))) {
        best = candidate;
      }
    }
    if (best == null) {
      throw new IllegalArgumentException("no " + what + " takes " + Arrays.toString(types));
    }
    return best;
  }

  private static boolean accepts(Class<?>[] parameters, Class<?>[] types) {
    boolean fits = parameters.length == types.length;
    for (int i = 0; fits && i < types.length; i++) {
      fits =
          parameters[i].isAssignableFrom(types[i])
              || (parameters[i] == long.class && types[i] == int.class);
    }
    return fits;
  }

  static Expr invocation(Executable member, List<Expr> arguments) {
    Class<?> owner = member.getDeclaringClass();
    Class<?> result = member instanceof Method method ? method.getReturnType() : owner;
    List<Class<?>> parameters = new ArrayList<>(List.of(member.getParameterTypes()));
    boolean hasReceiver = member instanceof Method && !Modifier.isStatic(member.getModifiers());
    if (hasReceiver) {
      parameters.add(0, owner);
    }
    boolean direct =
        Modifier.isPublic(member.getModifiers())
            && ClassBuilder.isVisible(result)
            && parameters.stream().allMatch(ClassBuilder::isVisible)
            && ClassBuilder.isVisible(owner);
    if (!direct) {
      return throughHandle(member, MethodType.methodType(result, parameters), arguments);
    }
    return Expr.emitting(
        result,
        code -> {
          String name = code.owner().nameOf(owner);
          if (member instanceof Constructor) {
            code.out.visitTypeInsn(Opcodes.NEW, name);
            code.out.visitInsn(Opcodes.DUP);
          }
          pushAll(code, arguments, parameters);
          if (member instanceof Constructor) {
            String descriptor = code.owner().descriptorOf(void.class, parameters);
            code.out.visitMethodInsn(Opcodes.INVOKESPECIAL, name, "<init>", descriptor, false);
            return;
          }
          int virtual = owner.isInterface() ? Opcodes.INVOKEINTERFACE : Opcodes.INVOKEVIRTUAL;
          String descriptor =
              code.owner().descriptorOf(result, List.of(member.getParameterTypes()));
          code.out.visitMethodInsn(
              hasReceiver ? virtual : Opcodes.INVOKESTATIC,
              name,
              member.getName(),
              descriptor,
              owner.isInterface());
        });
  }

  // A constant method handle inlines as a direct call does, and reaches what is not public.
  private static Expr throughHandle(Executable member, MethodType type, List<Expr> arguments) {
    return Expr.emitting(
        type.returnType(),
        code -> {
          MethodType visible =
              MethodType.methodType(
                  ClassBuilder.erased(type.returnType()),
                  type.parameterList().stream().map(ClassBuilder::erased).toArray(Class<?>[]::new));
          Expr.constant(MethodHandle.class, Reflection.handle(member).asType(visible)).push(code);
          pushAll(code, arguments, type.parameterList());
          code.out.visitMethodInsn(
              Opcodes.INVOKEVIRTUAL,
              "java/lang/invoke/MethodHandle",
              "invokeExact",
              code.owner().descriptorOf(type.returnType(), type.parameterList()),
              false);
        });
  }

  static void pushAll(Code code, List<Expr> arguments, List<Class<?>> parameters) {
    for (int i = 0; i < parameters.size(); i++) {
      Expr argument = arguments.get(i);
      (parameters.get(i).isAssignableFrom(argument.type())
              ? argument
              : argument.cast(parameters.get(i)))
          .push(code);
    }
  }
}
