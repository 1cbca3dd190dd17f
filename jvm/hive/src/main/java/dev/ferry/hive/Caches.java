package dev.ferry.hive;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.util.ReflectionUtils;

/** Clears an author's classes from the static caches of Hive and Hadoop, so that they unload. */
final class Caches {
  private final ClassLoader loader;
  private final Set<Object> removed = Collections.newSetFromMap(new java.util.IdentityHashMap<>());

  private Caches(ClassLoader loader) {
    this.loader = loader;
  }

  static void forget(ClassLoader loader) throws ReflectiveOperationException {
    Caches caches = new Caches(loader);
    // One cache's values are keys in another, so each is visited until nothing more goes.
    for (int before = -1; before < caches.removed.size(); ) {
      before = caches.removed.size();
      caches.sweep(ObjectInspectorFactory.class);
      caches.sweep(ReflectionUtils.class);
    }
  }

  private void sweep(Class<?> owner) throws ReflectiveOperationException {
    for (Field field : owner.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers()) || !field.trySetAccessible()) {
        continue;
      }
      // Hive 4 keeps them in its own copy of Guava.
      Object cache =
          field.getType().getSimpleName().equals("Cache")
              ? field.getType().getMethod("asMap").invoke(field.get(null))
              : field.get(null);
      if (cache instanceof Map<?, ?> map) {
        map.forEach(
            (key, value) -> {
              if (mentions(key)) {
                removed.add(value);
                map.remove(key);
              }
            });
      }
    }
  }

  private boolean mentions(Object key) {
    if (key instanceof Class<?> type) {
      return type.getClassLoader() == loader;
    }
    if (key instanceof ParameterizedType generic) {
      return mentions(generic.getRawType()) || mentions(List.of(generic.getActualTypeArguments()));
    }
    if (key instanceof List<?> parts) {
      return parts.stream().anyMatch(this::mentions);
    }
    return key != null && (removed.contains(key) || mentions(key.getClass()));
  }
}
