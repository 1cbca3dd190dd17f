package dev.ferry.hudi.write;

import dev.ferry.hudi.table.Setting;
import dev.ferry.runtime.error.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodiePartitionMetadata;

/** Numbers the paths of partitions. Many threads may ask at once. */
final class Partitions {
  private final Map<String, Integer> numbers = new ConcurrentHashMap<>();
  private final List<String> paths = new ArrayList<>();

  int number(String path) {
    Integer known = numbers.get(path);
    return known != null ? known : numbers.computeIfAbsent(path, this::add);
  }

  private synchronized int add(String path) {
    Keys.checkPartition(path);
    paths.add(path);
    return paths.size() - 1;
  }

  /** Refuses a partition that lies within another, since Hudi's readers stop at the outer one. */
  void checkApart(Path table) throws IOException {
    for (String path : paths()) {
      Path folder = table.resolve(path);
      if (path.isEmpty() || isPartition(folder)) {
        continue;
      }
      for (Path outer = folder.getParent(); !outer.equals(table); outer = outer.getParent()) {
        if (isPartition(outer) || numbers.containsKey(table.relativize(outer).toString())) {
          throw nested(path, table.relativize(outer).toString());
        }
      }
      if (Files.isDirectory(folder)) {
        try (Stream<Path> inner =
            Files.find(
                folder,
                Integer.MAX_VALUE,
                (each, about) -> about.isDirectory() && isPartition(each))) {
          Optional<Path> first = inner.findFirst();
          if (first.isPresent()) {
            throw nested(table.relativize(first.get()).toString(), path);
          }
        }
      }
    }
  }

  private static boolean isPartition(Path folder) {
    return Stream.of("", ".parquet")
        .map(ending -> HoodiePartitionMetadata.HOODIE_PARTITION_METAFILE_PREFIX + ending)
        .anyMatch(name -> Files.exists(folder.resolve(name)));
  }

  private static Failure nested(String inner, String outer) {
    return Failure.badValue(
        "the partition '%s' would lie within the partition '%s'. A table that is made with %s=true can hold both"
            .formatted(inner, outer, Setting.URL_ENCODE.key()));
  }

  synchronized String path(int number) {
    return paths.get(number);
  }

  synchronized List<String> paths() {
    return List.copyOf(paths);
  }
}
