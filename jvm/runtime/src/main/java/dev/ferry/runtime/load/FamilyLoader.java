package dev.ferry.runtime.load;

import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import dev.ferry.runtime.plan.Convention;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.stream.Stream;

/**
 * Loads one release of another project together with a family's adapter, which is the package
 * {@code adapter} of the subclass's own jar. The rest of ferry is shared with the subclass.
 */
public abstract class FamilyLoader extends URLClassLoader {
  static {
    registerAsParallelCapable();
  }

  private final String adapter;

  /** {@code path} has jars and folders of jars. */
  @SuppressWarnings("this-escape")
  protected FamilyLoader(String name, String adapter, List<Path> path) {
    super(name, urls(path), getPlatformClassLoader());
    this.adapter = adapter;
    addURL(getClass().getProtectionDomain().getCodeSource().getLocation());
  }

  static List<Path> jarsOf(List<Path> path) {
    List<Path> jars = new ArrayList<>();
    for (Path entry : path) {
      try (Stream<Path> files =
          Files.isDirectory(entry)
              ? Files.list(entry)
              : Stream.of(entry.toRealPath(LinkOption.NOFOLLOW_LINKS))) {
        files.filter(Jar::isJar).sorted().forEach(jars::add);
      } catch (IOException e) {
        throw new Failure(Status.IO, "cannot read the jars of " + entry + ": " + e);
      }
    }
    return jars;
  }

  static URL[] urls(List<Path> path) {
    List<URL> urls = new ArrayList<>();
    for (Path jar : jarsOf(path)) {
      try {
        urls.add(jar.toUri().toURL());
      } catch (IOException e) {
        throw new Failure(Status.IO, "cannot read " + jar + ": " + e);
      }
    }
    return urls.toArray(URL[]::new);
  }

  /** Null if there is no such class. The name has slashes. */
  public final byte[] bytesOf(String className) {
    try (InputStream in = getResourceAsStream(className + ".class")) {
      return in == null ? null : in.readAllBytes();
    } catch (IOException e) {
      throw new Failure(Status.IO, "cannot read " + className + " in " + getName() + ": " + e);
    }
  }

  /** Whether a class of ferry's is loaded here, and may be a function. The path has slashes. */
  protected boolean offers(String path) {
    return false;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    return name.startsWith("dev.ferry.")
            && !offers(name.replace('.', '/'))
            && !name.substring(0, name.lastIndexOf('.')).equals(adapter)
        ? getClass().getClassLoader().loadClass(name)
        : super.loadClass(name, resolve);
  }

  /**
   * The platform for an author's jars, whose own libraries win over this loader's, except under the
   * {@code shared} paths. The adapter's {@code convention} is asked before the plain ones.
   */
  public final Platform platform(List<Jar> jars, List<String> shared, String convention) {
    List<Convention> conventions = new ArrayList<>(Platform.PLAIN.conventions());
    try {
      Class<?> type = loadClass(adapter + "." + convention);
      conventions.add(0, (Convention) type.getConstructor().newInstance());
    } catch (ReflectiveOperationException | LinkageError e) {
      throw new Failure(Status.UNSUPPORTED, "cannot start " + getName() + ": " + e, e);
    }
    return new Platform(getName(), new Parent(this, jars, shared), List.copyOf(conventions));
  }

  private static final class Parent extends ClassLoader {
    static {
      registerAsParallelCapable();
    }

    private final FamilyLoader family;
    private final List<Jar> jars;
    private final List<String> shared;

    Parent(FamilyLoader family, List<Jar> jars, List<String> shared) {
      super(getPlatformClassLoader());
      this.family = family;
      this.jars = jars;
      this.shared = shared;
    }

    private boolean supplies(String path) {
      return (!path.startsWith("dev/ferry/") || family.offers(path))
          && (shared.stream().anyMatch(path::startsWith)
              || jars.stream().noneMatch(jar -> jar.has(path)));
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      if (!supplies(name.replace('.', '/') + ".class")) {
        throw new ClassNotFoundException(name);
      }
      return family.loadClass(name);
    }

    @Override
    protected URL findResource(String name) {
      return supplies(name) ? family.findResource(name) : null;
    }

    @Override
    protected Enumeration<URL> findResources(String name) throws IOException {
      return supplies(name) ? family.findResources(name) : super.findResources(name);
    }
  }
}
