package dev.ferry.hudi.write;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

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

  synchronized String path(int number) {
    return paths.get(number);
  }

  synchronized List<String> paths() {
    return List.copyOf(paths);
  }
}
