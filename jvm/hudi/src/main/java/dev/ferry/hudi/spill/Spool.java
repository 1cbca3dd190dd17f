package dev.ferry.hudi.spill;

import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * Sequences of entries that share one temporary file, which has no name and so outlives no process.
 * One thread writes at a time, and afterwards many may read.
 */
public final class Spool implements AutoCloseable {
  private static final int BLOCK_BYTES = 1 << 16;
  private static final int MOST_BUFFERED = 8 << 20;

  private record Block(long position, int length, long count) {}

  private final List<Lane> lanes = new ArrayList<>();
  private FileChannel file;
  private long size;
  private long buffered;

  public Lane lane() {
    Lane lane = new Lane();
    lanes.add(lane);
    return lane;
  }

  /** One sequence. */
  public final class Lane {
    private final List<Block> blocks = new ArrayList<>();
    private Bytes tail = new Bytes(0);
    private long bytes;
    private long count;
    private long countInBlocks;

    public void add(Entry entry) {
      int length = entry.length();
      if (tail.length + length > BLOCK_BYTES) {
        flush();
      }
      tail.write(entry.array, entry.start, length);
      bytes += length;
      count++;
      buffered += length;
      if (buffered > MOST_BUFFERED) {
        for (Lane each : lanes) {
          each.flush();
          each.tail = new Bytes(0);
        }
      }
    }

    private void flush() {
      if (tail.length > 0) {
        blocks.add(new Block(size, tail.length, count - countInBlocks));
        countInBlocks = count;
        write(ByteBuffer.wrap(tail.array, 0, tail.length));
        buffered -= tail.length;
        tail.length = 0;
      }
    }

    /** Its entries in order, as lanes of about {@code most} bytes that can only be read. */
    public List<Lane> cut(long most) {
      if (bytes <= most) {
        return count == 0 ? List.of() : List.of(this);
      }
      flush();
      List<Lane> pieces = new ArrayList<>();
      Lane piece = null;
      for (Block block : blocks) {
        if (piece == null || piece.bytes >= most) {
          piece = new Lane();
          pieces.add(piece);
        }
        piece.blocks.add(block);
        piece.bytes += block.length;
        piece.count += block.count;
      }
      return pieces;
    }

    public long bytes() {
      return bytes;
    }

    public long count() {
      return count;
    }

    public Cursor read() {
      return new Reader(this);
    }
  }

  private void write(ByteBuffer bytes) {
    try {
      if (file == null) {
        file =
            FileChannel.open(
                Files.createTempFile("ferry-rows-", ""),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
      }
      while (bytes.hasRemaining()) {
        size += file.write(bytes, size);
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static Failure failure(IOException cause) {
    return new Failure(
        Status.IO,
        "cannot keep rows in TMPDIR (%s): %s"
            .formatted(System.getProperty("java.io.tmpdir"), cause.getMessage()));
  }

  private final class Reader implements Cursor {
    private final Iterator<Block> blocks;
    private final Entry entry = new Entry();
    private Bytes tail;
    private byte[] buffer = new byte[0];
    private int next;
    private int end;

    Reader(Lane lane) {
      blocks = lane.blocks.iterator();
      tail = lane.tail;
    }

    @Override
    public Entry next() {
      if (next == end && !advance()) {
        return null;
      }
      entry.start = next;
      next += entry.length();
      return entry;
    }

    private boolean advance() {
      next = 0;
      if (blocks.hasNext()) {
        load(blocks.next());
      } else {
        end = tail.length;
        entry.array = tail.array;
        tail = new Bytes(0);
      }
      return end > 0;
    }

    private void load(Block block) {
      end = block.length;
      if (buffer.length < end) {
        buffer = new byte[Math.max(end, BLOCK_BYTES)];
      }
      entry.array = buffer;
      try {
        for (ByteBuffer into = ByteBuffer.wrap(buffer, 0, end); into.hasRemaining(); ) {
          if (file.read(into, block.position + into.position()) < 0) {
            throw new EOFException("the file is cut short");
          }
        }
      } catch (IOException e) {
        throw failure(e);
      }
    }
  }

  @Override
  public void close() throws IOException {
    lanes.clear();
    if (file != null) {
      file.close();
    }
  }
}
