package dev.ferry.runtime.load;

import dev.ferry.runtime.convention.EngineAggregates;
import dev.ferry.runtime.convention.PlainFunctions;
import dev.ferry.runtime.convention.TypedAggregates;
import dev.ferry.runtime.plan.Convention;
import dev.ferry.runtime.plan.Settings;
import java.util.List;

/**
 * What an author's classes are built on.
 *
 * @param name tells platforms apart, since classes are shared only within one
 * @param parent supplies the classes that authors compile against
 * @param conventions are asked in turn which of them a class follows
 */
public record Platform(String name, ClassLoader parent, List<Convention> conventions) {
  public static final Platform PLAIN =
      new Platform(
          "plain",
          ClassLoader.getPlatformClassLoader(),
          List.of(new TypedAggregates(), new EngineAggregates(), new PlainFunctions()));

  /** Picks the platform for a class, from its bytes alone. */
  static Platform select(List<Jar> jars, String className, Settings settings) {
    return HiveChoice.isNeeded(jars, className, settings)
        ? HiveChoice.platform(jars, className, settings)
        : PLAIN;
  }
}
