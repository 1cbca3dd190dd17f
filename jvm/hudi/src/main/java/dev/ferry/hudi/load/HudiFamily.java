package dev.ferry.hudi.load;

import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import dev.ferry.runtime.load.Family;
import dev.ferry.runtime.load.Jar;
import dev.ferry.runtime.load.Parts;
import dev.ferry.runtime.load.Platform;
import dev.ferry.runtime.plan.Settings;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Offers this module's classes as plain functions, given the property {@code hudi_version}. */
public final class HudiFamily implements Family {
  private static final String SYNC = "dev.ferry.hudi.function.Sync";

  private final Map<List<String>, Platform> platforms = new HashMap<>();

  @Override
  public Platform platformFor(
      String className, Set<String> ancestry, List<Jar> jars, Settings settings) {
    String version = settings.properties().get("hudi_version");
    if (version != null && !version.equals("1")) {
      throw new Failure(Status.INVALID, "hudi_version is '" + version + "', and ferry runs Hudi 1");
    }
    List<String> parts =
        className.equals(SYNC) ? List.of("hudi", "hadoop", "hudi-sync") : List.of("hudi", "hadoop");
    return version == null ? null : platform(parts);
  }

  private synchronized Platform platform(List<String> parts) {
    if (!platforms.containsKey(parts)) {
      URL[] path = classPath(parts.stream().map(Parts::folder).toList());
      ClassLoader loader = new HudiLoader(path);
      platforms.put(
          parts, new Platform(String.join(" ", parts), loader, Platform.PLAIN.conventions()));
    }
    return platforms.get(parts);
  }

  private static URL[] classPath(List<Path> folders) {
    List<URL> path = new ArrayList<>();
    path.add(HudiFamily.class.getProtectionDomain().getCodeSource().getLocation());
    for (Path folder : folders) {
      try (Stream<Path> jars = Files.list(folder)) {
        for (Path jar : jars.sorted().toList()) {
          path.add(jar.toUri().toURL());
        }
      } catch (IOException e) {
        throw new Failure(Status.IO, "cannot read the jars of " + folder + ": " + e);
      }
    }
    return path.toArray(URL[]::new);
  }
}
