package dev.ferry.hiveql.session;

import dev.ferry.hive.HostedSession;
import dev.ferry.hive.load.HiveFamily;
import dev.ferry.hive.load.HiveLine;
import dev.ferry.hiveql.session.Resources.Kind;
import dev.ferry.hiveql.session.Resources.Resource;
import dev.ferry.runtime.load.ClassPath;
import dev.ferry.runtime.load.Generation;
import dev.ferry.runtime.load.Library;
import dev.ferry.runtime.load.Modules;
import dev.ferry.runtime.plan.AddedFile;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;

/**
 * Loads the user's classes as any function's are, below the line's own loader. Each change of the
 * resources brings a new loader. The earlier ones stay open, since a macro may hold their objects.
 */
final class UserClasses implements AutoCloseable {
  private static final HiveLine LINE = (HiveLine) UserClasses.class.getClassLoader();

  private final Deque<Runnable> closers = new ArrayDeque<>();
  private List<Path> jars;
  private ClassPath path;
  private Library library;
  private ClassLoader loader = LINE;

  void forget() {
    loader = null;
  }

  ClassLoader loaderFor(Collection<Resource> resources) {
    if (loader != null) {
      return loader;
    }
    List<Path> wanted =
        resources.stream().filter(each -> each.kind() == Kind.JAR).map(Resource::path).toList();
    if (!wanted.equals(jars)) {
      path = new ClassPath(wanted, List.of());
      closers.push(path::close);
      library = new Library(path, HiveFamily.platformOn(LINE, path.jars()));
      closers.push(library::unload);
      jars = wanted;
    }
    List<AddedFile> files =
        resources.stream()
            .filter(each -> each.kind() != Kind.JAR)
            .map(each -> new AddedFile(each.path(), each.name(), each.kind() == Kind.ARCHIVE))
            .toList();
    Generation generation = library.generation(library.additions(files));
    closers.push(generation::release);
    Modules.open(generation.loader(), HiveFamily.OPENS);
    HostedSession.listFiles(files);
    loader = generation.loader();
    return loader;
  }

  /** Those in the jars of the latest loader. */
  List<String> names() {
    return path.given().stream().flatMap(jar -> jar.classNames().stream()).toList();
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
  }
}
