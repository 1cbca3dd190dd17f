package dev.ferry.hiveql.warehouse;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Listing and deleting, with Hive's idea of what is hidden. */
public final class Folders {
  private Folders() {}

  /** What a folder holds, by name. Nothing, if it does not exist. */
  public static List<Path> entries(Path folder) throws IOException {
    List<Path> entries = new ArrayList<>();
    if (!Files.notExists(folder)) {
      try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder)) {
        stream.forEach(entries::add);
      }
    }
    entries.sort(null);
    return entries;
  }

  public static boolean isHidden(Path path) {
    String name = path.getFileName().toString();
    return name.startsWith(".") || name.startsWith("_");
  }

  public static List<Path> visible(Path folder) throws IOException {
    List<Path> entries = entries(folder);
    entries.removeIf(Folders::isHidden);
    return entries;
  }

  /** Whether there is anything of this name, even a link that leads nowhere. */
  public static boolean exists(Path path) {
    return Files.exists(path, LinkOption.NOFOLLOW_LINKS);
  }

  /** The path itself, or else the nearest folder above it that exists. */
  static Path nearest(Path path) {
    Path found = path;
    while (!Files.exists(found)) {
      found = found.getParent();
    }
    return found;
  }

  /** An absolute path without links, as far as it exists. */
  public static Path real(Path path) throws IOException {
    Path absolute = path.toAbsolutePath().normalize();
    Path existing = nearest(absolute);
    return existing.toRealPath().resolve(existing.relativize(absolute));
  }

  public static boolean isOnOneDevice(Path one, Path other) throws IOException {
    return Files.getAttribute(one, "unix:dev").equals(Files.getAttribute(other, "unix:dev"));
  }

  /** Follows no link. */
  public static void delete(Path path) throws IOException {
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      for (Path entry : entries(path)) {
        delete(entry);
      }
    }
    Files.deleteIfExists(path);
  }
}
