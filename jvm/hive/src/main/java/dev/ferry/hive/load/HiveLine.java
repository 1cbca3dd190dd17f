package dev.ferry.hive.load;

import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import dev.ferry.runtime.frame.Jvm;
import dev.ferry.runtime.load.FamilyLoader;
import dev.ferry.runtime.load.Modules;
import dev.ferry.runtime.load.Parts;
import java.io.IOException;
import java.net.JarURLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Loads one release of Hive, with Hadoop and ferry's adapter. It lasts as long as the JVM. */
public class HiveLine extends FamilyLoader {
  /** In the order in which they are preferred. */
  static final List<String> VERSIONS = List.of("2.3", "3.1", "4.0");

  private static final String BASE_CLASS = "org/apache/hadoop/hive/ql/udf/generic/GenericUDF";
  private static final Map<String, HiveLine> LINES = new ConcurrentHashMap<>();

  static {
    registerAsParallelCapable();
  }

  @SuppressWarnings("this-escape")
  protected HiveLine(String name, List<Path> hive) {
    super(name, "dev.ferry.hive", classPath(hive));
    if (!has(BASE_CLASS)) {
      throw new Failure(Status.NOT_FOUND, "there is no hive-exec jar in " + hive);
    }
    Modules.open(this, HiveFamily.OPENS);
  }

  // ferry's logging comes first, so that another Hive's own cannot print or write files.
  private static List<Path> classPath(List<Path> hive) {
    List<Path> path = new ArrayList<>(hive);
    path.add(0, installed("logging"));
    path.add(installed("common"));
    return path;
  }

  /** A folder of jars that is shipped, or else fetched. */
  protected static Path installed(String name) {
    Path shipped = Jvm.shareFolder().resolve("hive").resolve(name);
    return Files.isDirectory(shipped) ? shipped : Parts.folder("hive-" + name);
  }

  static HiveLine shipped(String version) {
    String line = lineOf(version);
    return LINES.computeIfAbsent(
        "hive-" + line, name -> new HiveLine(name, List.of(installed(line))));
  }

  /** Takes 3, 3.1 and 3.1.2 alike. */
  protected static String lineOf(String version) {
    for (String line : VERSIONS) {
      if (version.strip().matches(line.charAt(0) + "(\\." + line.charAt(2) + "(\\.\\d+)?)?")) {
        return line;
      }
    }
    throw new Failure(
        Status.INVALID,
        "hive_version is '%s', and ferry has %s; for another release, set hive_jars to its lib folder"
            .formatted(version, String.join(", ", VERSIONS)));
  }

  /** Takes jars and folders of jars, with colons between them. */
  static HiveLine ofJars(String list) {
    List<Path> paths =
        Stream.of(list.split(":", -1)).map(path -> Path.of(path).toAbsolutePath()).toList();
    return LINES.computeIfAbsent("hive-" + paths, name -> new HiveLine(name, paths));
  }

  boolean has(String className) {
    return findResource(className + ".class") != null;
  }

  /** The names of the classes in Hive's packages of functions. */
  List<String> functionNames() {
    try {
      return connect(BASE_CLASS).getJarFile().stream()
          .map(entry -> entry.getName().replace('/', '.'))
          .filter(name -> name.contains(".ql.udf.") && name.endsWith(".class"))
          .map(name -> name.substring(0, name.lastIndexOf('.')))
          .toList();
    } catch (IOException e) {
      throw new Failure(Status.IO, "cannot read Hive's jars: " + e);
    }
  }

  private JarURLConnection connect(String className) throws IOException {
    return (JarURLConnection) findResource(className + ".class").openConnection();
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    String path = name.replace('.', '/');
    if (!Patches.concern(name) || !has(path)) {
      return super.findClass(name);
    }
    byte[] bytes = Patches.apply(name, bytesOf(path));
    try {
      // HiveConf looks for the jar that it came from.
      CodeSource source = new CodeSource(connect(path).getJarFileURL(), (CodeSigner[]) null);
      return defineClass(name, bytes, 0, bytes.length, source);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}
