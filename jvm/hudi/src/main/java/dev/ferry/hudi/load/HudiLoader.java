package dev.ferry.hudi.load;

import dev.ferry.runtime.load.Family;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Collections;
import java.util.Enumeration;
import java.util.regex.Pattern;

/**
 * Loads this module with Hudi's and Hadoop's jars. It hides the file systems and settings of a
 * cluster, which Hadoop would load at the start and parse again for each file.
 */
final class HudiLoader extends URLClassLoader {
  private static final String FILE_SYSTEMS = "META-INF/services/org.apache.hadoop.fs.FileSystem";
  private static final Pattern SETTINGS =
      Pattern.compile("(hdfs|hdfs-rbf|mapred|yarn)-(default|site)\\.xml|(core|hadoop)-site\\.xml");

  static {
    registerAsParallelCapable();
  }

  HudiLoader(URL[] path) {
    super("hudi", path, Family.class.getClassLoader());
  }

  @Override
  public URL getResource(String name) {
    return SETTINGS.matcher(name).matches() ? null : super.getResource(name);
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    return name.equals(FILE_SYSTEMS) ? Collections.emptyEnumeration() : super.getResources(name);
  }
}
