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
 * @param shiftsClock whether the classes are loaded through {@link ClockShift}
 */
public record Platform(
    String name, ClassLoader parent, List<Convention> conventions, boolean shiftsClock) {
  public static final Platform PLAIN =
      new Platform(
          "plain",
          ClassLoader.getPlatformClassLoader(),
          List.of(new TypedAggregates(), new EngineAggregates(), new PlainFunctions()));

  public Platform(String name, ClassLoader parent, List<Convention> conventions) {
    this(name, parent, conventions, false);
  }

  /** Picks the platform for a class, from its bytes alone. */
  static Platform select(List<Jar> jars, String className, Settings settings) {
    Platform usual =
        HiveChoice.isNeeded(jars, className, settings)
            ? HiveChoice.platform(jars, className, settings)
            : PLAIN;
    return settings.isTrial("later")
        ? new Platform(usual.name + " later", usual.parent, usual.conventions, true)
        : usual;
  }
}
