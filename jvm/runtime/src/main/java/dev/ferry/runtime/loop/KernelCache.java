package dev.ferry.runtime.loop;

import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The generated classes of one generation, so that a later call finds its loop already compiled.
 */
public final class KernelCache {
  private static final int MOST_CLASSES = 256;

  private final Map<Object, Constructor<?>> classes = new LinkedHashMap<>(16, 0.75f, true);

  synchronized Constructor<?> get(Recipe<?> recipe, Layouts layouts) {
    Object key =
        Arrays.asList(recipe.base(), recipe.key(), recipe.inputs(), recipe.output(), layouts);
    Constructor<?> found = classes.get(key);
    if (found == null) {
      found = KernelBuilder.generate(recipe, layouts);
      classes.put(key, found);
      if (classes.size() > MOST_CLASSES) {
        classes.remove(classes.keySet().iterator().next());
      }
    }
    return found;
  }
}
