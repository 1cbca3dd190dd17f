package dev.ferry.hudi.table;

import java.io.IOException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.GlobFilter;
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

  /** Only the last name is a pattern. Hudi puts the table's path before it as it is. */
  @Override
  public FileStatus[] globStatus(Path pattern) throws IOException {
    return exists(pattern.getParent())
        ? listStatus(pattern.getParent(), new GlobFilter(pattern.getName()))
        : new FileStatus[0];
  }
}
