package dev.ferry.hiveql.session;

import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.runtime.error.Failure;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.ErrorMsg;

/** How an order ended, as native/cli/hive/session.c reads it. */
record Outcome(String what, List<String> details) {
  static final Outcome DONE = new Outcome("done", List.of());
  static final Outcome QUIT = new Outcome("quit", List.of());

  /** Hive's exit statuses for a command or a definition, and for a query's task. */
  private static final int COMMAND_FAILED = 1;

  private static final int TASK_FAILED = 2;

  /** A failure of SET, ADD and their kin, or of a definition once it has compiled. */
  static final class CommandFailure extends RuntimeException {
    CommandFailure(String message) {
      super(message);
    }
  }

  static Outcome source(String file) {
    return new Outcome("source", List.of(file));
  }

  static Outcome of(Throwable thrown) {
    if (thrown instanceof Refusal refusal) {
      if (refusal.getCause() instanceof Command.Unserved unserved) {
        return of(unserved);
      }
      return failed(statusOf(refusal.getMessage()), refusal.line(), refusal.getMessage(), "");
    }
    if (thrown instanceof Command.Unserved unserved) {
      // The user never wrote the function that holds an expression, nor knows the order of its
      // rows.
      String message = unserved.getMessage().replaceFirst("^hive_\\w+: (row \\d+: )?", "");
      return failed(TASK_FAILED, 0, message, unserved.trace());
    }
    if (thrown instanceof CommandFailure || thrown instanceof Failure) {
      return failed(COMMAND_FAILED, 0, thrown.getMessage(), "");
    }
    if (thrown instanceof UncheckedIOException unchecked) {
      return failed(COMMAND_FAILED, 0, unchecked.getMessage(), "");
    }
    if (thrown instanceof StackOverflowError) {
      return failed(COMMAND_FAILED, 0, "the statement nests too deeply", "");
    }
    StringWriter trace = new StringWriter();
    thrown.printStackTrace(new PrintWriter(trace));
    return failed(COMMAND_FAILED, 0, thrown.toString(), trace.toString());
  }

  /** Hive exits with the number of the compiler's error, of which a shell sees one byte. */
  private static int statusOf(String message) {
    int status = ErrorMsg.getErrorMsg(message).getErrorCode() & 0xFF;
    return status == 0 ? COMMAND_FAILED : status;
  }

  private static Outcome failed(int status, int line, String message, String trace) {
    String linesIn = Integer.toString(Math.max(line - 1, 0));
    return new Outcome(
        "failed", List.of(Integer.toString(status), linesIn, String.valueOf(message), trace));
  }

  /** The same failure, after which the script goes on. */
  Outcome ignored() {
    return new Outcome("ignored", details);
  }

  List<String> message() {
    List<String> message = new ArrayList<>(List.of("outcome", what));
    message.addAll(details);
    return message;
  }
}
