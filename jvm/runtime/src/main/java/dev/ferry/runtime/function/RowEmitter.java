package dev.ferry.runtime.function;

import dev.ferry.api.Emitter;
import dev.ferry.runtime.bridge.Failure;
import dev.ferry.runtime.bridge.Frame;
import dev.ferry.runtime.bridge.Host;
import dev.ferry.runtime.bridge.Status;
import dev.ferry.runtime.column.Abi;
import dev.ferry.runtime.column.Overflow;
import dev.ferry.runtime.loop.TableKernel;
import dev.ferry.runtime.memory.Lease;

/** Writes the rows that a function pushes. It cannot pause, so it calls C to grow the output. */
final class RowEmitter extends Lease implements Emitter<Object> {
  private TableKernel kernel;
  private Frame frame;
  private long room;

  /** What went wrong in {@link #emit}, which the function may have caught. */
  private RuntimeException failure;

  void begin(TableKernel writing, Frame entered) {
    kernel = writing;
    frame = entered;
    failure = null;
    relocate();
    lend(this, Thread.currentThread());
  }

  void end() {
    lend(this, null);
  }

  /** Drops a row that was half written. */
  private void relocate() {
    kernel.locateOutput(0);
    room = Abi.rowRoom(frame.get(Frame.OUTPUT));
  }

  void rethrowFailure() {
    if (failure != null) {
      throw failure;
    }
  }

  void forgetFailure() {
    failure = null;
    kernel.flush();
    relocate();
  }

  @Override
  public void emit(Object row) {
    checkOwner();
    rethrowFailure();
    try {
      if (kernel.written == room) {
        kernel.need(frame.get(Frame.OUTPUT), room + 1, 0);
        grow();
      }
      append(row);
    } catch (RuntimeException e) {
      failure = e;
      throw e;
    }
  }

  private void append(Object row) {
    while (true) {
      try {
        kernel.append(row);
        return;
      } catch (Overflow e) {
        grow();
      }
    }
  }

  private void grow() {
    kernel.flush();
    Abi.setLength(frame.get(Frame.OUTPUT), kernel.written);
    Status status = Status.values()[Host.grow(frame.addressOf(0))];
    if (status != Status.OK) {
      throw new Failure(
          status,
          status == Status.LIMIT
              ? "one input row pushed more rows than max_pushed_memory allows; raise that property, or return an Iterator"
              : "out of memory for the rows that one input row pushed");
    }
    relocate();
  }
}
