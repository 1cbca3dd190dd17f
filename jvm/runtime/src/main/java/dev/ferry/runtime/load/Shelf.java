package dev.ferry.runtime.load;

import dev.ferry.runtime.plan.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Jars that are copied once to look at many classes. Its libraries are shared with no function. */
public final class Shelf implements AutoCloseable {
  private final List<Jar> jars = new ArrayList<>();
  private final Map<String, Library> libraries = new HashMap<>();

  public Shelf(List<Path> paths) {
    try {
      paths.forEach(path -> Jar.copyAll(path, jars));
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  public List<Jar> jars() {
    return jars;
  }

  /** It needs no release. */
  public Library libraryFor(String className, Settings settings) {
    Platform platform = Platform.select(jars, className, settings);
    return libraries.computeIfAbsent(platform.name(), name -> new Library(name, jars, platform));
  }

  @Override
  public void close() {
    jars.forEach(Jar::close);
  }
}
