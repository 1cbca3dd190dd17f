package dev.ferry.runtime.load;

import dev.ferry.api.SqlType;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.ByteBuffer;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.SecureClassLoader;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.Manifest;

/**
 * Loads an author's classes. They see the JDK, ferry's API and their platform, and nothing of the
 * runtime. Resources come from the open jars, so no URL cache can pin or outlive them.
 */
public final class JarLoader extends SecureClassLoader {
  private static final String API = SqlType.class.getPackageName() + ".";
  private static final int JAVA_1_1_FORMAT = 44;

  static {
    registerAsParallelCapable();
  }

  private final List<Jar> jars;
  private final long generation;
  private final boolean shiftsClock;

  JarLoader(List<Jar> jars, Platform platform, long generation) {
    super(platform.parent());
    shiftsClock = platform.shiftsClock();
    this.jars = jars;
    this.generation = generation;
  }

  public long generation() {
    return generation;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    return name.startsWith(API) ? Class.forName(name) : super.loadClass(name, resolve);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    for (Jar jar : jars) {
      byte[] bytes = jar.read(name.replace('.', '/') + ".class");
      if (bytes != null) {
        checkVersion(name, bytes);
        bytes = shiftsClock ? ClockShift.apply(bytes) : bytes;
        describePackage(name, jar);
        return defineClass(
            name, bytes, 0, bytes.length, new CodeSource(urlOf(jar, ""), (CodeSigner[]) null));
      }
    }
    throw new ClassNotFoundException(name);
  }

  private static void checkVersion(String name, byte[] bytes) {
    boolean isClass = bytes.length >= 8 && ByteBuffer.wrap(bytes).getInt() == 0xCAFEBABE;
    int needed = isClass ? ByteBuffer.wrap(bytes).getChar(6) - JAVA_1_1_FORMAT : 0;
    int running = Runtime.version().feature();
    if (needed > running) {
      throw new UnsupportedClassVersionError(
          name
              + " was built for Java "
              + needed
              + ", and the JVM is Java "
              + running
              + "; point JAVA_HOME at a newer JDK, or compile with --release "
              + running);
    }
  }

  private synchronized void describePackage(String className, Jar jar)
      throws ClassNotFoundException {
    String name = className.substring(0, Math.max(0, className.lastIndexOf('.')));
    try {
      Manifest manifest = getDefinedPackage(name) == null ? jar.file().getManifest() : null;
      if (manifest != null) {
        Attributes main = manifest.getMainAttributes();
        definePackage(
            name,
            null,
            null,
            null,
            main.getValue(Attributes.Name.IMPLEMENTATION_TITLE),
            main.getValue(Attributes.Name.IMPLEMENTATION_VERSION),
            main.getValue(Attributes.Name.IMPLEMENTATION_VENDOR),
            null);
      }
    } catch (IOException e) {
      throw new ClassNotFoundException(className, e);
    }
  }

  @Override
  protected URL findResource(String name) {
    Enumeration<URL> all = findResources(name);
    return all.hasMoreElements() ? all.nextElement() : null;
  }

  @Override
  protected Enumeration<URL> findResources(String name) {
    return Collections.enumeration(
        jars.stream()
            .filter(jar -> jar.file().getJarEntry(name) != null)
            .map(jar -> urlOf(jar, name))
            .toList());
  }

  @SuppressWarnings("deprecation") // Its replacement is not in Java 17.
  private static URL urlOf(Jar jar, String entry) {
    try {
      return new URL("ferry", jar.digest(), -1, "/" + entry, new Resources(jar));
    } catch (MalformedURLException e) {
      throw new IllegalArgumentException(entry, e);
    }
  }

  private static final class Resources extends URLStreamHandler {
    private final Jar jar;

    Resources(Jar jar) {
      this.jar = jar;
    }

    // Comparing URLs would otherwise look the digest up as a host name.
    @Override
    protected java.net.InetAddress getHostAddress(URL url) {
      return null;
    }

    @Override
    protected URLConnection openConnection(URL address) {
      return new URLConnection(address) {
        @Override
        public void connect() {}

        @Override
        public InputStream getInputStream() throws IOException {
          JarEntry entry = jar.file().getJarEntry(url.getFile().substring(1));
          if (entry == null) {
            throw new java.io.FileNotFoundException(url.toString());
          }
          return jar.file().getInputStream(entry);
        }
      };
    }
  }
}
