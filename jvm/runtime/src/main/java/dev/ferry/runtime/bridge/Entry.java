package dev.ferry.runtime.bridge;

import dev.ferry.runtime.function.FunctionHandle;

/** The one method that C calls. */
public final class Entry {
  private Entry() {}

  /** Returns a ferry_status, or {@link Frame#OVERFLOW}. */
  public static int enter(long address) {
    Frame frame = Frame.current();
    long outer = frame.address;
    frame.address = address;
    ClassLoader hostLoader = frame.thread.getContextClassLoader();
    try {
      int outcome = attempt(frame);
      if (outcome == Status.NO_MEMORY.ordinal()
          && frame.get(Frame.OPERATION) != Operation.STATISTICS) {
        // Only now is nothing on this thread holding the function's classes.
        frame.thread.setContextClassLoader(hostLoader);
        Recovery.fromFullHeap(frame.generation, frame.get(Frame.HANDLE));
      }
      return outcome;
    } finally {
      frame.thread.setContextClassLoader(hostLoader);
      frame.address = outer;
    }
  }

  private static int attempt(Frame frame) {
    Throwable failure;
    try {
      int outcome = perform((int) frame.get(Frame.OPERATION), frame);
      if (frame.exit == null) {
        return outcome;
      }
      failure = frame.exit;
    } catch (Throwable e) {
      Recovery.releaseReserve(e);
      failure = frame.exit != null ? frame.exit : e;
    }
    frame.exit = null;
    Status status = Failures.write(frame.get(Frame.ERROR), failure, frame.get(Frame.ROW));
    frame.arm(false);
    // An initialiser that fails leaves its class unusable, whatever it threw.
    if (Failures.involves(failure, LinkageError.class) || Recovery.arose(failure, "<clinit>")) {
      Recovery.retire(frame.generation);
    }
    return status.ordinal();
  }

  private static int perform(int operation, Frame frame) throws Throwable {
    if (operation > Operation.POISON) {
      return Handles.get(frame.get(Frame.HANDLE)).perform(operation, frame);
    }
    switch (operation) {
      case Operation.START -> Guest.start(new Request(frame));
      case Operation.LOAD -> FunctionHandle.load(frame);
      case Operation.RETIRE -> Recovery.retire(frame.generation);
      case Operation.STATISTICS -> Statistics.reply(frame);
      case Operation.CLOSE -> Handles.remove(frame.get(Frame.HANDLE)).close(frame);
      default -> afterStop(frame);
    }
    return Status.OK.ordinal();
  }

  private static void afterStop(Frame frame) {
    Thread.interrupted();
    if (frame.get(Frame.HANDLE) != 0) {
      Handles.get(frame.get(Frame.HANDLE)).poison();
    }
  }
}
