package dev.ferry.runtime.code;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** The statements of one generated method. Labels, slots and opcodes stay in this package. */
public final class Code {
  private static final int ITEMS_PER_METHOD = 32;

  final MethodVisitor out;
  private final ClassBuilder owner;
  private final List<Variable> parameters = new ArrayList<>();
  private int nextSlot = 1;

  Code(ClassBuilder owner, MethodVisitor out, List<Class<?>> parameterTypes) {
    this.owner = owner;
    this.out = out;
    for (Class<?> type : parameterTypes) {
      parameters.add(declare(type));
    }
  }

  static int opcode(Class<?> type, int intOpcode) {
    return org.objectweb.asm.Type.getType(type).getOpcode(intOpcode);
  }

  public ClassBuilder owner() {
    return owner;
  }

  public Variable parameter(int index) {
    return parameters.get(index);
  }

  List<Expr> parameters() {
    return List.copyOf(parameters);
  }

  /** A local that every path must set before it is read. */
  public Variable declare(Class<?> type) {
    Variable local = Variable.local(type, nextSlot);
    nextSlot += type == long.class || type == double.class ? 2 : 1;
    return local;
  }

  /** Evaluates {@code value} now, once. */
  public Variable let(Expr value) {
    Variable local = declare(value.type());
    local.store(this, value);
    return local;
  }

  public void set(Variable variable, Expr value) {
    variable.store(this, value);
  }

  public void setElement(Expr array, Expr index, Expr value) {
    Class<?> element = array.type().getComponentType();
    run(
        Expr.operation(
            void.class,
            opcode(element, Opcodes.IASTORE),
            array,
            index.cast(int.class),
            value.cast(element)));
  }

  /** Evaluates {@code call} and drops any result. */
  public void run(Expr call) {
    call.push(this);
    if (call.type() != void.class) {
      out.visitInsn(
          call.type() == long.class || call.type() == double.class ? Opcodes.POP2 : Opcodes.POP);
    }
  }

  public void raise(Expr throwable) {
    run(Expr.operation(void.class, Opcodes.ATHROW, throwable));
  }

  /** Emits {@code return value}. */
  public void exit(Expr value) {
    run(Expr.operation(void.class, opcode(value.type(), Opcodes.IRETURN), value));
  }

  public void ifThen(Expr condition, Runnable yes) {
    if (condition == Expr.TRUE) {
      yes.run();
    } else if (condition != Expr.FALSE) {
      Label end = new Label();
      condition.jump(this, false, end);
      yes.run();
      out.visitLabel(end);
    }
  }

  /** Emits only one branch if the condition is the constant TRUE or FALSE. */
  public void ifElse(Expr condition, Runnable yes, Runnable no) {
    if (condition == Expr.TRUE || condition == Expr.FALSE) {
      (condition == Expr.TRUE ? yes : no).run();
      return;
    }
    Label end = new Label();
    ifThen(
        condition,
        () -> {
          yes.run();
          out.visitJumpInsn(Opcodes.GOTO, end);
        });
    no.run();
    out.visitLabel(end);
  }

  public void whileLoop(Expr condition, Runnable body) {
    Label start = new Label();
    out.visitLabel(start);
    ifThen(
        condition,
        () -> {
          body.run();
          out.visitJumpInsn(Opcodes.GOTO, start);
        });
  }

  /** Emits {@code for (int i = 0; i < count; i++) body(i)}. */
  public void repeat(Expr count, Consumer<Variable> body) {
    repeat(Expr.of(0), count, body);
  }

  public void repeat(Expr first, Expr end, Consumer<Variable> body) {
    Variable limit = let(end.cast(int.class));
    Variable index = let(first);
    whileLoop(
        index.lessThan(limit),
        () -> {
          body.accept(index);
          set(index, index.plus(1));
        });
  }

  /** Emits {@code try { body } catch (caught e) { handler(e) }}. */
  public void attempt(
      Runnable body, Class<? extends Throwable> caught, Consumer<Variable> handler) {
    Label start = new Label();
    Label handling = new Label();
    Label end = new Label();
    out.visitLabel(start);
    body.run();
    out.visitJumpInsn(Opcodes.GOTO, end);
    out.visitLabel(handling);
    out.visitTryCatchBlock(start, handling, handling, owner.nameOf(caught));
    handler.accept(let(Expr.emitting(caught, code -> {})));
    out.visitLabel(end);
  }

  /** One of many like statements, in a method whose parameters stand for the inputs. */
  public interface Item {
    void emit(Code code, List<Expr> inputs, int index);
  }

  /** Emits {@code count} items, spread over helpers if one method would be too large to compile. */
  public void spread(int count, List<Expr> inputs, Item item) {
    if (count <= ITEMS_PER_METHOD) {
      for (int i = 0; i < count; i++) {
        item.emit(this, inputs, i);
      }
      return;
    }
    for (int first = 0; first < count; first += ITEMS_PER_METHOD) {
      int base = first;
      run(
          owner.outline(
              void.class,
              inputs,
              (part, given) -> {
                part.spread(
                    Math.min(ITEMS_PER_METHOD, count - base),
                    given,
                    (code, same, i) -> item.emit(code, same, base + i));
                return null;
              }));
    }
  }
}
