package dev.ferry.hive.load;

import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import dev.ferry.runtime.load.ClassFile;
import dev.ferry.runtime.load.Family;
import dev.ferry.runtime.load.Jar;
import dev.ferry.runtime.load.Names;
import dev.ferry.runtime.load.Platform;
import dev.ferry.runtime.plan.Settings;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells from bytes alone whether a class is built on Hive, and picks the line that it runs on. */
public final class HiveFamily implements Family {
  private static final String VERSION = "hive_version";
  private static final String JARS = "hive_jars";
  private static final String QL = "org/apache/hadoop/hive/ql/";

  private static final String LOG4J = "org/apache/logging/log4j/";

  /** What Hive opens to its tasks on a JDK with modules: see JavaVersionUtils in Hive 4.1. */
  public static final List<String> OPENS =
      List.of(
          """
          java.base/java.io java.base/java.lang java.base/java.lang.invoke
          java.base/java.lang.reflect java.base/java.math java.base/java.net java.base/java.nio
          java.base/java.security java.base/java.text java.base/java.time java.base/java.util
          java.base/java.util.concurrent java.base/java.util.concurrent.atomic
          java.base/java.util.regex java.base/jdk.internal.ref java.base/jdk.internal.reflect
          java.base/sun.nio.ch java.base/sun.nio.cs java.base/sun.security.provider
          java.sql/java.sql"""
              .split("\\s"));

  /** These come from the line even where an author's jar has a copy. */
  private static final List<String> SHARED =
      List.of(
          "org/apache/hadoop/", "org/apache/hive/", "org/slf4j/", "org/apache/commons/logging/");

  static boolean isHives(String type) {
    return type.startsWith("org/apache/hadoop/hive/") || type.startsWith("org/apache/hive/");
  }

  /** Whether a class names one of the libraries that Doris, like Hive, supplies. */
  private static boolean lacksLibrary(String className, List<Jar> jars) {
    Pattern supplied =
        Pattern.compile(
            "(org/(joda/time|slf4j|apache/(log4j|hadoop|commons))|com/google/(common|gson))/[\\w/$]+");
    return ClassFile.spellings(className).stream()
        .flatMap(name -> jars.stream().map(jar -> jar.read(name + ".class")))
        .filter(Objects::nonNull)
        .flatMap(
            bytes -> supplied.matcher(new String(bytes, StandardCharsets.ISO_8859_1)).results())
        .anyMatch(found -> jars.stream().noneMatch(jar -> jar.has(found.group() + ".class")));
  }

  @Override
  public boolean isBase(String type) {
    return type.startsWith(QL) && type.matches(".*/(Abstract)?(Generic)?UD[AT]?F[A-Za-z0-9]*");
  }

  @Override
  public boolean isPart(String type) {
    return type.startsWith(QL) && type.endsWith("Evaluator");
  }

  @Override
  public Platform platformFor(
      String className, Set<String> ancestry, List<Jar> jars, Settings settings) {
    String version = settings.properties().get(VERSION);
    String own = settings.properties().get(JARS);
    if (version != null && own != null) {
      throw new Failure(Status.INVALID, "set " + VERSION + " or " + JARS + ", not both");
    }
    if (version == null
        && own == null
        && ancestry.stream().noneMatch(HiveFamily::isHives)
        && !(settings.has("engine", "doris") && lacksLibrary(className, jars))) {
      return null;
    }
    HiveLine line =
        own != null
            ? HiveLine.ofJars(own)
            : version != null ? HiveLine.shipped(version) : LinkCheck.bestLine(jars, className);
    if (isHives(className.replace('.', '/')) && new LinkCheck(jars, line).root(className) == null) {
      throw new Failure(
          Status.NOT_FOUND,
          ("there is no class " + className + " in " + line.getName())
              + (jars.isEmpty() ? "" : " or the jars given")
              + Names.hint(className, line.functionNames()));
    }
    return platformOn(line, jars);
  }

  /** What the classes of {@code jars} are built on, on that line. */
  public static Platform platformOn(HiveLine line, List<Jar> jars) {
    // A jar that has all of Log4j 2 configures that. Its API alone would find no provider it knows.
    List<String> shared = new ArrayList<>(SHARED);
    if (ClassFile.find(jars, LOG4J + "core/Logger") == null
        || ClassFile.find(jars, LOG4J + "Logger") == null) {
      shared.add(LOG4J);
    }
    return line.platform(jars, shared, "HiveConvention");
  }
}
