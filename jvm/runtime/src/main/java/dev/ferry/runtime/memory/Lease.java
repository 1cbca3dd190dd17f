package dev.ferry.runtime.memory;

/** An object that shows off-heap memory to an author, and works only while it has an owner. */
public abstract class Lease {
  private Thread owner;

  /** Lets {@code thread} use the object, or nobody if it is null. */
  public static void lend(Lease lease, Thread thread) {
    lease.owner = thread;
  }

  // Only the owner ever writes its own identity here, so a stale read cannot admit another thread.
  protected final void checkOwner() {
    if (owner != Thread.currentThread()) {
      throw new IllegalStateException(
          "a view, writer or emitter was used after its batch or on another thread");
    }
  }
}
