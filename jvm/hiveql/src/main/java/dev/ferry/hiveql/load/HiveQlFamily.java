package dev.ferry.hiveql.load;

import dev.ferry.hive.load.HiveFamily;
import dev.ferry.runtime.load.Family;
import dev.ferry.runtime.load.Jar;
import dev.ferry.runtime.load.Platform;
import dev.ferry.runtime.plan.Settings;
import java.util.List;
import java.util.Set;

/** Offers this module's classes as functions, on the line that {@code hiveql_version} names. */
public final class HiveQlFamily implements Family {
  public static final String VERSION = "hiveql_version";

  @Override
  public Platform platformFor(
      String className, Set<String> ancestry, List<Jar> jars, Settings settings) {
    String version = settings.properties().get(VERSION);
    return version == null ? null : HiveFamily.platformOn(HiveQlLine.of(version), jars);
  }
}
