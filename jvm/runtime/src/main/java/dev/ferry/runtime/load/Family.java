package dev.ferry.runtime.load;

import dev.ferry.runtime.plan.Settings;
import java.util.List;
import java.util.Set;

/**
 * Functions built on another project's classes. A jar in {@code share/ferry/families} offers one
 * through {@link java.util.ServiceLoader}. Its properties end in {@code _version} or {@code _jars}.
 * Type names have slashes, and no method here loads a class of that project or of the author.
 */
public interface Family {
  /** Null unless the class is this family's. {@code ancestry} is {@link ClassFile#ancestry}. */
  Platform platformFor(String className, Set<String> ancestry, List<Jar> jars, Settings settings);

  /** As {@link #platformFor}, where the function is one method, named after {@code #}. */
  default Platform platformForMethod(
      String className, Set<String> ancestry, List<Jar> jars, Settings settings) {
    return platformFor(className, ancestry, jars, settings);
  }

  /** Whether a class with this supertype is a function. */
  default boolean isBase(String type) {
    return false;
  }

  /** Whether a listing of a jar's functions has this class. */
  default boolean isFunction(String type, Set<String> supertypes) {
    return supertypes.stream().anyMatch(this::isBase);
  }

  /** Whether a class with this supertype is only a part of a function. */
  default boolean isPart(String type) {
    return false;
  }
}
