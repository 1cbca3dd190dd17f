package dev.ferry.hudi.table;

import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Hadoop's local files, without a {@code chmod} process and a checksum file for each new one. It
 * still checks and removes the checksums that other writers left.
 */
public final class LocalFiles extends LocalFileSystem {
  public LocalFiles() {
    super(
        new RawLocalFileSystem() {
          @Override
          public void setPermission(Path path, FsPermission permission) {}
        });
    setWriteChecksum(false);
  }
}
