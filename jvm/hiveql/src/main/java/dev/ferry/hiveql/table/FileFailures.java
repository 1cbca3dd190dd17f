package dev.ferry.hiveql.table;

import dev.ferry.hiveql.syntax.Refusal;
import java.io.IOException;
import java.nio.file.FileSystemException;

/** For the commonest failures, Java's message is the path alone. */
final class FileFailures {
  private FileFailures() {}

  static Refusal refusal(IOException failure) {
    boolean isBare = failure instanceof FileSystemException named && named.getReason() == null;
    String reason =
        switch (isBare ? failure.getClass().getSimpleName() : "") {
          case "AccessDeniedException" -> ": permission denied";
          case "NoSuchFileException" -> ": no such file or folder";
          case "NotDirectoryException" -> " is not a folder";
          case "FileAlreadyExistsException" -> " already exists";
          case "" -> "";
          default -> ": " + failure.getClass().getSimpleName();
        };
    return new Refusal(0, failure.getMessage() + reason, failure);
  }
}
