package dev.ferry.runtime.bridge;

/** Calls from Java into C. */
public final class Host implements Runnable {
  /** FERRY_LOG_OUTPUT. */
  static final int LOG_OUTPUT = 3;

  static native void reply(long frame, byte[] message);

  static native void log(int level, byte[] line);

  /** Grows the output that the frame's NEEDED slots name. Returns a ferry_status. */
  public static native int grow(long frame);

  /** Routes {@code System.exit} and {@code Runtime.halt} through {@link #mayExit}. */
  @Override
  public native void run();

  /** What the watchdog throws into {@code thread}, showing where that is. C calls it. */
  static Throwable stopFor(Thread thread) {
    Error stop = new Error("stopped by force");
    stop.setStackTrace(thread.getStackTrace());
    return stop;
  }

  /** Throws unless the process may end. C calls it. */
  static void mayExit() {
    Guest.checkExit();
  }
}
