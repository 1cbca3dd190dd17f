package dev.ferry.hiveql.format;

import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** Hadoop's view of this machine's files, without checksum files and without running chmod. */
public final class LocalFiles extends RawLocalFileSystem {
  public static LocalFiles of(Configuration conf) throws IOException {
    LocalFiles files = new LocalFiles();
    files.initialize(URI.create("file:///"), conf);
    return files;
  }

  /** Makes it the one that readers and writers find through {@code conf}. */
  static void install(Configuration conf) {
    conf.set("fs.file.impl", LocalFiles.class.getName());
    conf.setBoolean("fs.file.impl.disable.cache", true);
  }

  public static Path pathOf(java.nio.file.Path file) {
    return new Path("file", null, file.toAbsolutePath().toString());
  }

  @Override
  public String getScheme() {
    return "file";
  }

  @Override
  public void setPermission(Path path, FsPermission permission) {}
}
