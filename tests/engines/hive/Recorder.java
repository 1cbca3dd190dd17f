package recorder;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hive.cli.CliDriver;
import org.apache.hadoop.hive.cli.CliSessionState;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.session.SessionState;

/** Gives Hive's own command a script for each line of JSON, and answers with what it printed. */
public final class Recorder {
  public static void main(String[] arguments) throws Exception {
    PrintStream answers = new PrintStream(System.out, true, "UTF-8");
    System.setOut(System.err);
    CliSessionState session = new CliSessionState(new HiveConf(SessionState.class));
    session.setIsSilent(true);
    SessionState.start(session);
    CliDriver command = new CliDriver();

    ObjectMapper json = new ObjectMapper();
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = requests.readLine()) != null; ) {
      ByteArrayOutputStream out = capture(session, "out");
      ByteArrayOutputStream err = capture(session, "err");
      capture(session, "info");
      Map<String, String> answer = new LinkedHashMap<>();
      try {
        BufferedReader script =
            new BufferedReader(new StringReader(json.readValue(line, String.class)));
        // A failure is a status up to Hive 3, and an exception since.
        Object status =
            CliDriver.class.getMethod("processReader", BufferedReader.class).invoke(command, script);
        if (status instanceof Integer && !status.equals(0)) {
          answer.put("error", err.toString("UTF-8"));
        }
      } catch (InvocationTargetException e) {
        answer.put("error", err.toString("UTF-8") + e.getCause());
      }
      answer.put("output", out.toString("UTF-8"));
      answers.println(json.writeValueAsString(answer));
    }
    Runtime.getRuntime().halt(0);
  }

  /** The class of a session's streams differs between lines. */
  private static ByteArrayOutputStream capture(SessionState session, String name) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Field stream = SessionState.class.getField(name);
    Constructor<?> make =
        stream.getType().getConstructor(OutputStream.class, boolean.class, String.class);
    stream.set(session, make.newInstance(bytes, true, "UTF-8"));
    return bytes;
  }

  /** Without its native library, Hadoop starts a process to read or set any permission. */
  public static final class QuickFiles extends LocalFileSystem {
    public QuickFiles() {
      super(
          new RawLocalFileSystem() {
            @Override
            public void setPermission(Path path, FsPermission mode) throws IOException {
              String text =
                  mode.getUserAction().SYMBOL
                      + mode.getGroupAction().SYMBOL
                      + mode.getOtherAction().SYMBOL;
              Files.setPosixFilePermissions(
                  pathToFile(path).toPath(), PosixFilePermissions.fromString(text));
            }

            @Override
            public FileStatus getFileStatus(Path path) throws IOException {
              FileStatus lazy = super.getFileStatus(path);
              String mode =
                  PosixFilePermissions.toString(
                      Files.getPosixFilePermissions(pathToFile(path).toPath()));
              String user = System.getProperty("user.name");
              return new FileStatus(
                  lazy.getLen(),
                  lazy.isDirectory(),
                  1,
                  lazy.getBlockSize(),
                  lazy.getModificationTime(),
                  0,
                  FsPermission.valueOf("-" + mode),
                  user,
                  user,
                  lazy.getPath());
            }
          });
    }
  }
}
