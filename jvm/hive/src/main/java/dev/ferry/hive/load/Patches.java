package dev.ferry.hive.load;

import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Changes a few of Hive's methods as they load. Hive keeps a session in thread locals; here the
 * getters ask the adapter, which makes one only for the functions that want it, since that takes
 * most of a second.
 */
final class Patches extends ClassVisitor {
  private static final String ADAPTER = "dev/ferry/hive/";
  private static final String PARSER = "org.apache.hadoop.hive.ql.parse.ParseDriver";
  private static final String ZONES = "org.apache.hadoop.hive.common.type.TimestampTZUtil";
  private static final String TYPE_CHECKER = ".TypeCheckProcFactory$";

  /**
   * For each class, its methods and the adapter's static ones that run in their place. An
   * overloaded one has its descriptor.
   */
  private static final Map<String, Map<String, String>> REPLACED =
      Map.of(
          "org.apache.hadoop.hive.ql.session.SessionState",
          Map.of("get", "Task.currentState", "getSessionConf", "Task.currentConf"),
          "org.apache.hadoop.hive.ql.exec.MapredContext",
          Map.of("get", "Task.currentContext"),
          "org.apache.hadoop.util.Shell",
          Map.of("isSetsidSupported", "Task.hasSetsid"),
          "org.apache.hadoop.io.Text",
          Map.of("toString", "Writables.decode", "set(Ljava/lang/String;)V", "Writables.encode"),
          "org.joda.time.DateTimeZone",
          Map.of("getDefault", "Zones.jodaDefault", "setDefault", "Zones.setJodaDefault"),
          "org.apache.hadoop.hive.ql.exec.FunctionRegistry",
          Map.of(),
          PARSER,
          Map.of(),
          ZONES,
          Map.of(),
          "org.apache.hadoop.hive.conf.HiveConf",
          Map.of());

  private final String className;

  private Patches(String className, ClassWriter writer) {
    super(Opcodes.ASM9, writer);
    this.className = className;
  }

  static boolean concern(String className) {
    return REPLACED.containsKey(className) || className.contains(TYPE_CHECKER);
  }

  static byte[] apply(String className, byte[] bytes) {
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(new Patches(className, writer), 0);
    return writer.toByteArray();
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String type, String generic, String[] thrown) {
    MethodVisitor out = super.visitMethod(access, name, type, generic, thrown);
    if (className.contains(TYPE_CHECKER)) {
      return new SessionSettings(out);
    }
    if (className.equals(PARSER)) {
      return new Quiet(out);
    }
    if (className.equals(ZONES)) {
      return (name + type).equals(SameZone.METHOD) ? new SameZone(out) : out;
    }
    Map<String, String> methods = REPLACED.get(className);
    String[] target =
        methods.getOrDefault(name, methods.getOrDefault(name + type, "")).split("\\.", -1);
    if (target.length == 1) {
      return name.equals("<clinit>") ? new StartUp(out) : out;
    }
    // Each takes only references: its object, if it has one, and its parameters.
    String passed =
        (access & Opcodes.ACC_STATIC) != 0
            ? type
            : "(L" + className.replace('.', '/') + ";" + type.substring(1);
    int count = Type.getArgumentTypes(passed).length;
    for (int slot = 0; slot < count; slot++) {
      out.visitVarInsn(Opcodes.ALOAD, slot);
    }
    out.visitMethodInsn(Opcodes.INVOKESTATIC, ADAPTER + target[0], target[1], passed, false);
    out.visitInsn(Type.getReturnType(type).getOpcode(Opcodes.IRETURN));
    out.visitMaxs(Math.max(count, 1), count);
    return null;
  }

  /** Turns {@code Hive.get().getConf()} into the session's settings, with no metastore. */
  private static final class SessionSettings extends MethodVisitor {
    SessionSettings(MethodVisitor out) {
      super(Opcodes.ASM9, out);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String type, boolean isInterface) {
      if (!owner.equals("org/apache/hadoop/hive/ql/metadata/Hive")) {
        super.visitMethodInsn(opcode, owner, name, type, isInterface);
      } else if (name.equals("getConf")) {
        super.visitMethodInsn(Opcodes.INVOKESTATIC, ADAPTER + "Task", "currentConf", type, false);
      }
    }
  }

  /**
   * Hive 3 moves each timestamp of a Parquet or Avro file between zones by printing it, and parsing
   * that with an exception on the way, even from UTC to UTC.
   */
  private static final class SameZone extends MethodVisitor {
    private static final String TIME = "org/apache/hadoop/hive/common/type/Timestamp";
    private static final String BOTH = "Ljava/time/ZoneId;Ljava/time/ZoneId;";
    static final String METHOD = "convertTimestampToZone(L" + TIME + ";" + BOTH + ")L" + TIME + ";";

    SameZone(MethodVisitor out) {
      super(Opcodes.ASM9, out);
    }

    // Emits: if (Zones.isUnmoved(time.toEpochSecond(), from, to)) return new Timestamp(time);
    @Override
    public void visitCode() {
      super.visitCode();
      visitVarInsn(Opcodes.ALOAD, 0);
      visitMethodInsn(Opcodes.INVOKEVIRTUAL, TIME, "toEpochSecond", "()J", false);
      visitVarInsn(Opcodes.ALOAD, 1);
      visitVarInsn(Opcodes.ALOAD, 2);
      visitMethodInsn(
          Opcodes.INVOKESTATIC, ADAPTER + "Zones", "isUnmoved", "(J" + BOTH + ")Z", false);
      Label moved = new Label();
      visitJumpInsn(Opcodes.IFEQ, moved);
      visitTypeInsn(Opcodes.NEW, TIME);
      visitInsn(Opcodes.DUP);
      visitVarInsn(Opcodes.ALOAD, 0);
      visitMethodInsn(Opcodes.INVOKESPECIAL, TIME, "<init>", "(L" + TIME + ";)V", false);
      visitInsn(Opcodes.ARETURN);
      visitLabel(moved);
      visitFrame(Opcodes.F_SAME, 0, null, 0, null);
    }

    @Override
    public void visitMaxs(int stack, int locals) {
      super.visitMaxs(Math.max(stack, 4), locals);
    }
  }

  /** The parser would print its own stack for a user's slip, and then throw it too. */
  private static final class Quiet extends MethodVisitor {
    Quiet(MethodVisitor out) {
      super(Opcodes.ASM9, out);
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String type, boolean face) {
      if (name.equals("printStackTrace") && type.equals("()V")) {
        visitInsn(Opcodes.POP);
      } else {
        super.visitMethodInsn(opcode, owner, name, type, face);
      }
    }
  }

  /** Marks a slow initialiser as Hive's own start-up, which no function is to be timed for. */
  private static final class StartUp extends MethodVisitor {
    StartUp(MethodVisitor out) {
      super(Opcodes.ASM9, out);
    }

    @Override
    public void visitCode() {
      super.visitCode();
      visitMethodInsn(Opcodes.INVOKESTATIC, ADAPTER + "Task", "beginStartUp", "()V", false);
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode == Opcodes.RETURN) {
        visitMethodInsn(Opcodes.INVOKESTATIC, ADAPTER + "Task", "endStartUp", "()V", false);
      }
      super.visitInsn(opcode);
    }
  }
}
