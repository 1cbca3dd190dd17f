package dev.ferry.runtime.bridge;

import dev.ferry.runtime.column.Abi;
import dev.ferry.runtime.memory.Memory;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Turns a throwable into a ferry_error, trusting none of its methods. */
public final class Failures {
  private static final int MOST_CAUSES = 8;
  private static final int MOST_FRAMES = 24;
  private static final int LONGEST_MESSAGE = 1500;

  private Failures() {}

  private static List<Throwable> chain(Throwable failure) {
    List<Throwable> chain = new ArrayList<>();
    try {
      for (Throwable link = failure;
          link != null && chain.size() < MOST_CAUSES;
          link = link.getCause()) {
        chain.add(link);
      }
    } catch (Throwable e) {
      return chain;
    }
    return chain;
  }

  static boolean involves(Throwable failure, Class<? extends Throwable> kind) {
    for (Throwable link : chain(failure)) {
      if (kind.isInstance(link)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the row is to blame, and not the JVM, a limit or the function as a whole. */
  static boolean isFaultOfRow(Throwable failure) {
    Status status = statusOf(failure);
    return (status == Status.THROWN || status == Status.BAD_VALUE)
        && !involves(failure, Error.class);
  }

  static Status statusOf(Throwable failure) {
    if (failure instanceof Failure known) {
      return known.status();
    }
    return involves(failure, OutOfMemoryError.class) ? Status.NO_MEMORY : Status.THROWN;
  }

  /** The class and message, as {@code toString} would give them. */
  public static String describe(Throwable failure) {
    String name = failure.getClass().getName();
    try {
      String message = failure.getMessage();
      if (message == null) {
        return name;
      }
      return (failure instanceof Failure ? "" : name + ": ")
          + message.substring(0, Math.min(message.length(), LONGEST_MESSAGE));
    } catch (Throwable e) {
      return name + " (whose getMessage threw " + e.getClass().getName() + ")";
    }
  }

  static Status write(long error, Throwable failure, long row) {
    Status status = statusOf(failure);
    if (error != 0) {
      List<Throwable> chain = chain(failure);
      String message = describe(failure);
      String root = describe(chain.get(chain.size() - 1));
      Memory.UNSAFE.putInt(null, error, status.ordinal());
      Memory.UNSAFE.putLong(null, error + Abi.ERROR_ROW, row);
      writeText(
          error + Abi.ERROR_MESSAGE,
          Abi.ERROR_TRACE - Abi.ERROR_MESSAGE,
          message.contains(root) ? message : message + ", caused by " + root);
      writeText(error + Abi.ERROR_TRACE, Abi.ERROR_SIZE - Abi.ERROR_TRACE, trace(chain));
    }
    return status;
  }

  private static String trace(List<Throwable> chain) {
    StringBuilder text = new StringBuilder();
    for (Throwable link : chain) {
      if (!(link instanceof Failure)) {
        text.append(text.length() == 0 ? "" : "Caused by: ").append(describe(link)).append('\n');
        appendFrames(text, link);
      }
    }
    return text.toString();
  }

  // The frames from the generated loop down are the same in every trace.
  private static void appendFrames(StringBuilder text, Throwable link) {
    try {
      int shown = 0;
      for (StackTraceElement frame : link.getStackTrace()) {
        if (shown > 0 && frame.getClassName().startsWith("dev.ferry.generated.")) {
          break;
        }
        if (shown++ == MOST_FRAMES) {
          text.append("\t...\n");
          break;
        }
        text.append("\tat ").append(frame).append('\n');
      }
    } catch (Throwable e) {
      text.append("\t(no stack trace)\n");
    }
  }

  private static void writeText(long address, int room, String text) {
    byte[] bytes = text.replace("\0", "\\0").getBytes(StandardCharsets.UTF_8);
    int length = Math.min(bytes.length, room - 1);
    while (length < bytes.length && (bytes[length] & 0xC0) == 0x80) {
      length--;
    }
    Memory.copyOut(bytes, address, length);
    Memory.UNSAFE.putByte(null, address + length, (byte) 0);
  }
}
