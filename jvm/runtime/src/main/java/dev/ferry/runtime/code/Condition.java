package dev.ferry.runtime.code;

import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;

/** A boolean that is emitted as jumps. */
final class Condition extends Expr {
  interface Jumper {
    void jump(Code code, boolean when, Label target);
  }

  private final Jumper jumper;

  Condition(Jumper jumper) {
    super(boolean.class);
    this.jumper = jumper;
  }

  static Condition compare(Expr left, Expr right, int ifTrue, int ifFalse) {
    boolean wide = left.type() == long.class || right.type() == long.class;
    int twoOperands =
        (left.type().isPrimitive() ? Opcodes.IF_ICMPEQ : Opcodes.IF_ACMPEQ) - Opcodes.IFEQ;
    return new Condition(
        (code, when, target) -> {
          if (wide) {
            operation(int.class, Opcodes.LCMP, left.cast(long.class), right.cast(long.class))
                .push(code);
          } else {
            left.push(code);
            right.push(code);
          }
          code.out.visitJumpInsn((when ? ifTrue : ifFalse) + (wide ? 0 : twoOperands), target);
        });
  }

  static Condition either(Expr left, Expr right) {
    return new Condition(
        (code, when, target) -> {
          Label settled = new Label();
          left.jump(code, true, when ? target : settled);
          right.jump(code, when, target);
          code.out.visitLabel(settled);
        });
  }

  @Override
  void push(Code code) {
    choose(TRUE, FALSE).push(code);
  }

  @Override
  void jump(Code code, boolean when, Label target) {
    jumper.jump(code, when, target);
  }
}
