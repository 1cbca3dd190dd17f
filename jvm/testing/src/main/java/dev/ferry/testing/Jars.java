package dev.ferry.testing;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes jars that differ only in a number, for tests that replace one. */
public final class Jars {
  private static final String ENTRY = "dev/ferry/testing/Jars$Versioned.class";

  private Jars() {}

  /** Overwrites {@code path} in place, with a class that claims to be built for {@code java}. */
  public static boolean write(String path, int version, int java) throws IOException {
    try (InputStream in = Jars.class.getResourceAsStream("/" + ENTRY);
        ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(Path.of(path)))) {
      zip.putNextEntry(new ZipEntry(ENTRY));
      zip.write(ByteBuffer.wrap(in.readAllBytes()).putShort(6, (short) (44 + java)).array());
      zip.putNextEntry(new ZipEntry("version"));
      new DataOutputStream(zip).writeInt(version);
      zip.putNextEntry(new ZipEntry("dev/ferry/testing/Jars.class"));
      try (InputStream outer = Jars.class.getResourceAsStream("Jars.class")) {
        outer.transferTo(zip);
      }
    }
    return true;
  }

  public static final class Versioned {
    public int evaluate() throws IOException {
      try (DataInputStream in = new DataInputStream(getClass().getResourceAsStream("/version"))) {
        return in.readInt();
      }
    }
  }
}
