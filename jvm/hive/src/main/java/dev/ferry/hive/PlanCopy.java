package dev.ferry.hive;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.objenesis.ObjenesisStd;

/**
 * Hive initializes one object as it compiles a query, and each task gets it from the serialized
 * plan: a new object with deep copies of the fields that are not transient. Functions count on that
 * to agree on a seed or a time. Hive's Kryo would refuse many objects on a current JDK that run
 * well without it, so this makes the same copy, and says when it cannot.
 */
public final class PlanCopy {
  /** Nothing changes their objects, or a copy would be no use. */
  private static final List<Class<?>> SHARED =
      List.of(
          String.class,
          Boolean.class,
          Character.class,
          Enum.class,
          Class.class,
          ClassLoader.class,
          AccessibleObject.class,
          ThreadLocal.class,
          Charset.class,
          Path.class,
          Pattern.class,
          TypeInfo.class,
          StructField.class);

  private static final List<String> SHARED_PACKAGES =
      List.of(
          "java.math.",
          "java.time.",
          "org.slf4j.",
          "org.apache.commons.logging.",
          "org.apache.log4j.",
          "org.apache.logging.");

  /** Its cache goes by name, and would give a replaced jar the classes of the old one. */
  private static final ObjenesisStd ALLOCATOR = new ObjenesisStd(false);

  private final IdentityHashMap<Object, Object> copies = new IdentityHashMap<>();

  private PlanCopy() {}

  /** Gives the planned object's fields to a new one, and returns true; or changes nothing. */
  public static boolean fill(Object made, Object planned) {
    PlanCopy copy = new PlanCopy();
    copy.copies.put(planned, made);
    Map<Field, Object> values = new LinkedHashMap<>();
    try {
      for (Field field : fieldsOf(planned.getClass())) {
        if (!Modifier.isTransient(field.getModifiers())) {
          values.put(field, copy.orConstructors(get(field, planned), get(field, made)));
        }
      }
      for (Map.Entry<Field, Object> value : values.entrySet()) {
        value.getKey().set(made, value.getValue());
      }
      return true;
    } catch (IOException | ReflectiveOperationException | RuntimeException | LinkageError e) {
      return false;
    }
  }

  private Object orConstructors(Object planned, Object constructors) throws IOException {
    Set<Object> whole = Collections.newSetFromMap(new IdentityHashMap<>());
    whole.addAll(copies.keySet());
    try {
      return of(planned);
    } catch (IOException | RuntimeException | LinkageError | StackOverflowError e) {
      copies.keySet().retainAll(whole);
      if (constructors == null) {
        throw new IOException(e);
      }
      return constructors;
    }
  }

  private static boolean isShared(Object value) {
    Class<?> type = value.getClass();
    return type == Object.class
        || (value instanceof Number && type.getPackageName().equals("java.lang"))
        || (value instanceof ObjectInspector && HiveCall.isHives(type))
        || SHARED.stream().anyMatch(each -> each.isInstance(value))
        || SHARED_PACKAGES.stream().anyMatch(type.getName()::startsWith);
  }

  /** Whether some of a class's state lies in fields that only the JDK may touch. */
  private static boolean isBuiltOnJdk(Class<?> type) {
    return type != Object.class
        && (type.getModule().isNamed() || type.isArray() || isBuiltOnJdk(type.getSuperclass()));
  }

  private Object of(Object value) throws IOException {
    if (value == null || isShared(value)) {
      return value;
    }
    Object copy = copies.get(value);
    try {
      if (copy == null && value.getClass().isArray()) {
        copy = ofArray(value);
      } else if (copy == null && isBuiltOnJdk(value.getClass())) {
        copy = bySerializing(value);
        copies.put(value, copy);
      } else if (copy == null) {
        copy = ofFields(value);
      }
      return copy;
    } catch (ReflectiveOperationException e) {
      throw new IOException(e);
    }
  }

  private Object ofArray(Object array) throws IOException {
    int length = Array.getLength(array);
    Object copy = Array.newInstance(array.getClass().getComponentType(), length);
    System.arraycopy(array, 0, copy, 0, length);
    copies.put(array, copy);
    for (int i = 0; copy instanceof Object[] elements && i < length; i++) {
      elements[i] = of(elements[i]);
    }
    return copy;
  }

  private Object ofFields(Object value) throws IOException, IllegalAccessException {
    List<Field> fields = fieldsOf(value.getClass());
    Object copy = fields.isEmpty() ? value : ALLOCATOR.newInstance(value.getClass());
    copies.put(value, copy);
    for (Field field : fields) {
      field.set(copy, of(field.get(value)));
    }
    return copy;
  }

  /** Stands in the stream for a part that is copied in another way. */
  private record Part(int index) implements Serializable {}

  private Object bySerializing(Object value) throws IOException, ClassNotFoundException {
    List<Object> parts = new ArrayList<>();
    Deque<Class<?>> classes = new ArrayDeque<>();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    class Out extends ObjectOutputStream {
      Out() throws IOException {
        super(bytes);
        enableReplaceObject(true);
      }

      @Override
      protected void annotateClass(Class<?> type) {
        classes.add(type);
      }

      @Override
      protected Object replaceObject(Object part) throws IOException {
        if (isBuiltOnJdk(part.getClass()) && (part instanceof Serializable || !isShared(part))) {
          return part;
        }
        parts.add(of(part));
        return new Part(parts.size() - 1);
      }
    }
    class In extends ObjectInputStream {
      In() throws IOException {
        super(new ByteArrayInputStream(bytes.toByteArray()));
        enableResolveObject(true);
      }

      @Override
      protected Class<?> resolveClass(ObjectStreamClass description) {
        return classes.remove();
      }

      @Override
      protected Object resolveObject(Object read) {
        return read instanceof Part part ? parts.get(part.index) : read;
      }
    }
    try (Out out = new Out()) {
      out.writeObject(value);
    }
    return new In().readObject();
  }

  private static List<Field> fieldsOf(Class<?> type) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> level = type; level != Object.class; level = level.getSuperclass()) {
      for (Field field : level.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          field.setAccessible(true);
          fields.add(field);
        }
      }
    }
    return fields;
  }

  static Object get(Field accessible, Object owner) {
    try {
      return accessible.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
