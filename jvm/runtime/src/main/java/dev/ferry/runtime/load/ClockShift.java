package dev.ferry.runtime.load;

import java.time.Duration;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Rewrites a class so that the clocks it reads are ahead, which lets {@code ferry check} see a
 * result that depends on today's date.
 */
final class ClockShift extends MethodVisitor {
  /** Another year, month, day of the week and hour. */
  private static final Duration AHEAD = Duration.ofDays(400).plusHours(7).plusMinutes(7);

  private static final String CLOCK = "java/time/Clock";
  private static final String CALENDAR = "java/util/Calendar";
  private static final String ZONE = "(Ljava/time/ZoneId;)";
  private static final String CLOCK_TYPE = "L" + CLOCK + ";";

  private ClockShift(MethodVisitor next) {
    super(Opcodes.ASM9, next);
  }

  static byte[] apply(byte[] bytes) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    ClassVisitor methods =
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            return new ClockShift(
                super.visitMethod(access, name, descriptor, signature, exceptions));
          }
        };
    new ClassReader(bytes).accept(methods, 0);
    return writer.toByteArray();
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    String called = owner + "." + name;
    String taken = descriptor;
    boolean zoned = descriptor.startsWith(ZONE);
    if (owner.startsWith("java/time/")
        && name.equals("now")
        && (zoned || descriptor.startsWith("()"))) {
      // now() becomes now(clock).
      callStatic(CLOCK, zoned ? "system" : "systemDefaultZone", (zoned ? ZONE : "()") + CLOCK_TYPE);
      shiftClock();
      taken = "(" + CLOCK_TYPE + descriptor.substring(descriptor.indexOf(')'));
    } else if (called.equals("java/util/Date.<init>") && descriptor.equals("()V")) {
      visitMethodInsn(Opcodes.INVOKESTATIC, "java/lang/System", "currentTimeMillis", "()J", false);
      taken = "(J)V";
    }
    super.visitMethodInsn(opcode, owner, name, taken, isInterface);
    if (called.equals("java/lang/System.currentTimeMillis")) {
      super.visitLdcInsn(AHEAD.toMillis());
      super.visitInsn(Opcodes.LADD);
    } else if (called.startsWith(CLOCK + ".system")) {
      shiftClock();
    } else if (called.equals(CALENDAR + ".getInstance")) {
      super.visitInsn(Opcodes.DUP);
      visitMethodInsn(Opcodes.INVOKESTATIC, "java/lang/System", "currentTimeMillis", "()J", false);
      super.visitMethodInsn(Opcodes.INVOKEVIRTUAL, CALENDAR, "setTimeInMillis", "(J)V", false);
    }
  }

  // Emits: Clock.offset(the clock on the stack, AHEAD)
  private void shiftClock() {
    super.visitLdcInsn(AHEAD.toMillis());
    callStatic("java/time/Duration", "ofMillis", "(J)Ljava/time/Duration;");
    callStatic(CLOCK, "offset", "(" + CLOCK_TYPE + "Ljava/time/Duration;)" + CLOCK_TYPE);
  }

  private void callStatic(String owner, String name, String descriptor) {
    super.visitMethodInsn(Opcodes.INVOKESTATIC, owner, name, descriptor, false);
  }
}
