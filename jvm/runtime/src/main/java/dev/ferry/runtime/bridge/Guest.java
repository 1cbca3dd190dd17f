package dev.ferry.runtime.bridge;

import dev.ferry.runtime.load.JarLoader;
import dev.ferry.runtime.memory.Memory;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.Executors;

/** Keeps functions from ending the process or touching its standard streams. */
public final class Guest {
  private static final int LONGEST_LINE = 8192;

  /** The host thread whose function started this thread, if any. */
  private static final InheritableThreadLocal<Frame> STARTER = new InheritableThreadLocal<>();

  private static final long THREAD_LOCALS =
      Memory.UNSAFE.objectFieldOffset(Thread.class, "threadLocals");

  private static volatile boolean ownsJvm;
  private static volatile Path shareFolder;

  private Guest() {}

  static void start(Request request) throws Exception {
    ownsJvm = request.flag();
    shareFolder = request.path();
    if (ownsJvm) {
      System.setIn(InputStream.nullInputStream());
      System.setOut(new LogStream());
      System.setErr(new LogStream());
    }
    // The JVM warns when anything but the JDK's own code rebinds one of the JDK's native methods.
    Executors.callable(new Host()).call();
    Recovery.keepReserve();
  }

  /** Where ferry's own jars are. */
  public static Path shareFolder() {
    return shareFolder;
  }

  /** Whether ferry started this JVM, and may so change what is global in it. */
  public static boolean ownsJvm() {
    return ownsJvm;
  }

  static boolean isInEntry() {
    Frame frame = STARTER.get();
    return frame != null && frame.thread == Thread.currentThread() && frame.address != 0;
  }

  static Frame adopt(Frame frame) {
    STARTER.set(frame);
    return frame;
  }

  static void checkExit() {
    ClassLoader context = Thread.currentThread().getContextClassLoader();
    boolean byFunction =
        context instanceof JarLoader
            || StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(
                    frames ->
                        frames.anyMatch(
                            frame ->
                                frame.getDeclaringClass().getClassLoader() instanceof JarLoader));
    if (!byFunction && !ownsJvm) {
      return;
    }
    SecurityException refusal =
        new SecurityException(
            "a function may not end the process with System.exit or Runtime.halt");
    Frame starter = STARTER.get();
    if (starter != null
        && context instanceof JarLoader loader
        && starter.address != 0
        && starter.generation == loader.generation()) {
      starter.exit = refusal;
    }
    throw refusal;
  }

  /** A host thread outlives any function, and so would whatever a function left in its locals. */
  static void clearThreadLocals() {
    if (ownsJvm) {
      Memory.UNSAFE.putReference(Thread.currentThread(), THREAD_LOCALS, null);
    }
  }

  private static final class LogStream extends PrintStream {
    LogStream() {
      super(new Lines(), false, StandardCharsets.UTF_8);
    }

    @Override
    public void close() {
      flush();
    }
  }

  private static final class Lines extends OutputStream {
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();

    @Override
    public synchronized void write(int value) {
      if (line.size() >= LONGEST_LINE && (value & 0xC0) != 0x80) {
        flush();
      }
      if (value == '\n') {
        send();
      } else {
        line.write(value == 0 ? ' ' : value);
      }
    }

    @Override
    public synchronized void write(byte[] bytes, int from, int count) {
      for (int i = 0; i < count; i++) {
        write(bytes[from + i]);
      }
    }

    @Override
    public synchronized void flush() {
      if (line.size() > 0) {
        send();
      }
    }

    private void send() {
      line.write(0);
      byte[] text = line.toByteArray();
      line.reset();
      Host.log(Host.LOG_OUTPUT, text);
    }
  }
}
