package dev.ferry.hiveql.warehouse;

import com.google.gson.JsonArray;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/**
 * The steps of one write, each noted before it is taken. Until the last note they can be undone, by
 * the writer if it fails, and by the next run if it is killed. Undoing can itself be cut short and
 * begun again.
 */
final class Journal {
  static final String STAGING = ".ferry-staging-";

  /** The names are stored. */
  enum Kind {
    STAGE,
    MAKE,
    MOVE,
    DONE
  }

  private record Step(Kind kind, List<Path> paths) {}

  private final Documents documents;
  private final List<Step> steps = new ArrayList<>();

  /** Null for a write that touches only temporary tables. */
  private final Path file;

  Journal(Path file, Documents documents) {
    this.file = file;
    this.documents = documents;
  }

  static Journal read(Path file, Path root) throws IOException {
    Journal journal = new Journal(file, new Documents(root));
    String text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    // A line that has no end was being written, so its step was not taken.
    for (String line : text.substring(0, text.lastIndexOf('\n') + 1).lines().toList()) {
      JsonArray words = JsonParser.parseString(line).getAsJsonArray();
      if (words.get(0).getAsInt() > Documents.VERSION) {
        throw Documents.newer(file, words.get(0).getAsInt());
      }
      List<Path> paths = new ArrayList<>();
      for (int i = 2; i < words.size(); i++) {
        paths.add(root.resolve(words.get(i).getAsString()));
      }
      journal.steps.add(new Step(Kind.valueOf(words.get(1).getAsString()), paths));
    }
    return journal;
  }

  void note(Kind kind, Path... paths) throws IOException {
    if (file != null) {
      JsonArray words = new JsonArray();
      words.add(Documents.VERSION);
      words.add(kind.name());
      for (Path path : paths) {
        words.add(documents.stored(path));
      }
      Files.writeString(file, words + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }
    steps.add(new Step(kind, List.of(paths)));
  }

  /** Whether files stand half way between the old state and the new. */
  boolean isHalfDone() {
    return steps.stream().anyMatch(step -> step.kind != Kind.STAGE)
        && steps.get(steps.size() - 1).kind != Kind.DONE;
  }

  /** Puts everything back, unless the write was done. */
  void undo() throws IOException {
    while (isHalfDone()) {
      Step step = steps.get(steps.size() - 1);
      Path first = step.paths.get(0);
      if (step.kind == Kind.MOVE) {
        if (Folders.exists(step.paths.get(1)) && !Folders.exists(first)) {
          Files.move(step.paths.get(1), first, StandardCopyOption.ATOMIC_MOVE);
        }
      } else if (step.kind == Kind.STAGE) {
        deleteStaging(first);
      } else if (Files.isDirectory(first) && Folders.entries(first).isEmpty()) {
        Files.delete(first);
      }
      forgetLast();
    }
  }

  // A step that was undone must not be undone again, once earlier ones have changed its paths.
  private void forgetLast() throws IOException {
    steps.remove(steps.size() - 1);
    if (file != null) {
      try (RandomAccessFile log = new RandomAccessFile(file.toFile(), "rw")) {
        long end = log.length();
        for (int ends = 0; end > 0; end--) {
          log.seek(end - 1);
          if (log.read() == '\n' && ++ends == 2) {
            break;
          }
        }
        log.setLength(end);
      }
    }
  }

  /** Deletes what was staged or discarded, and then the journal. */
  void cleanUp() throws IOException {
    for (Step step : steps) {
      if (step.kind == Kind.STAGE) {
        deleteStaging(step.paths.get(0));
      }
    }
    if (file != null) {
      Files.deleteIfExists(file);
    }
  }

  private static void deleteStaging(Path folder) throws IOException {
    if (folder.getFileName().toString().startsWith(STAGING)) {
      Folders.delete(folder);
    }
  }
}
