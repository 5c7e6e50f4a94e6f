import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Writes FOLDER/Tangle.class from a SEED, in a class file VERSION: flow graphs that no compiler
 * makes. They have irreducible loops, operands that stay on the stack across jumps, handlers that
 * overlap, cover themselves or are jumped to, dead code and, in old versions, subroutines.
 */
public final class RandomCode implements Opcodes {
    private static final int METHODS = 80;
    private static final String EXCEPTION = "java/lang/RuntimeException";
    /** A block starts with this many ints on the stack, or with an exception. */
    private static final int HANDLER = -1;
    private static final int A = 1;
    private static final int B = 2;

    private final Random random;
    private final MethodVisitor code;
    private final int number;
    private final boolean subroutines;
    private final int fuel;
    private final int index;
    private final List<Label> positions = new ArrayList<>();
    private Label[] blocks;
    private int[] heights;
    private boolean[] fuelled;
    private Label subroutine;

    private RandomCode(Random random, MethodVisitor code, int number, boolean subroutines) {
        this.random = random;
        this.code = code;
        this.number = number;
        this.subroutines = subroutines;
        fuel = new int[] {3, 3, 3, 251, 300}[random.nextInt(5)];
        index = fuel + 1;
    }

    private void ops(int... opcodes) {
        Arrays.stream(opcodes).forEach(code::visitInsn);
    }

    private Label here() {
        Label label = new Label();
        code.visitLabel(label);
        return label;
    }

    /** Pushes a changing number from 0 to `mask`. */
    private void pushBits(int mask) {
        code.visitVarInsn(ILOAD, A);
        code.visitLdcInsn(1103515245);
        ops(IMUL, ICONST_5, IADD, DUP);
        code.visitVarInsn(ISTORE, A);
        code.visitIntInsn(BIPUSH, 16);
        ops(IUSHR);
        code.visitIntInsn(BIPUSH, mask);
        ops(IAND);
    }

    private void pushValue(boolean calls) {
        int kind = random.nextInt(calls ? 6 : 3);
        if (kind == 1) {
            ops(ICONST_5);
            pushBits(7);
            positions.add(here());
            ops(IDIV);
        } else if (kind == 2) {
            code.visitFieldInsn(GETSTATIC, "Tangles", "CELLS", "[I");
            pushBits(15);
            ops(IALOAD);
        } else if (kind == 3) {
            pushBits(7);
            code.visitMethodInsn(INVOKESTATIC, "Tangles", "failOnZero", "(I)I", false);
        } else if (kind == 4 && number % 4 != 0) {
            ops(ICONST_0);
            pushBits(63);
            code.visitVarInsn(ILOAD, B);
            code.visitMethodInsn(INVOKESTATIC, "Tangle", "m" + (number - 1), "(III)I", false);
        } else {
            pushBits(63);
        }
    }

    private void statements(boolean calls) {
        for (int n = random.nextInt(3); n > 0; n--) {
            pushValue(calls);
            positions.add(here());
            code.visitVarInsn(ILOAD, B);
            ops(IADD);
            code.visitVarInsn(ISTORE, B);
        }
    }

    /** A block that starts with `height`, or -1. Any cycle passes a block that burns fuel. */
    private int pick(int from, int height) {
        int[] fit = IntStream.range(0, blocks.length)
                .filter(to -> heights[to] == height && (to > from || fuelled[to])).toArray();
        return fit.length == 0 ? -1 : fit[random.nextInt(fit.length)];
    }

    private Label target(int from, int height, Label otherwise) {
        int to = pick(from, height);
        return to < 0 ? otherwise : blocks[to];
    }

    private void countedLoop(int from, int height) {
        Label test = new Label();
        Label done = new Label();
        ops(ICONST_0);
        code.visitVarInsn(ISTORE, index);
        if (random.nextBoolean()) {
            code.visitJumpInsn(GOTO, test);
        }
        Label body = here();
        statements(false);
        if (random.nextBoolean()) {
            pushBits(7);
            code.visitJumpInsn(IFEQ, target(from, height, done));
        }
        code.visitIincInsn(index, 1);
        code.visitLabel(test);
        code.visitVarInsn(ILOAD, index);
        ops(ICONST_4);
        code.visitJumpInsn(IF_ICMPLT, body);
        code.visitLabel(done);
    }

    private void reshape(int from, int to) {
        for (int height = from; height > Math.max(to, 0); height--) {
            ops(POP);
        }
        for (int height = from; height < to; height++) {
            ops(ICONST_2);
        }
        if (to == HANDLER) {
            code.visitFieldInsn(GETSTATIC, "Tangles", "SHARED", "L" + EXCEPTION + ";");
        }
    }

    /** Ends block `from`, whose stack already suits the next block. */
    private void leave(int from, int height) {
        Label next = blocks[from + 1];
        Label[] cases = IntStream.range(0, 3).mapToObj(i -> target(from, height, next))
                .toArray(Label[]::new);
        int kind = random.nextInt(12);
        if (kind < 6) {
            pushBits(1);
            code.visitJumpInsn(IFEQ, cases[0]);
        } else if (kind == 6) {
            code.visitJumpInsn(GOTO, cases[0]);
        } else if (kind == 7) {
            pushBits(3);
            code.visitTableSwitchInsn(0, 2, next, cases);
        } else if (kind == 8) {
            pushBits(3);
            code.visitLookupSwitchInsn(cases[0], new int[] {-9, 1, 3},
                    new Label[] {cases[1], next, cases[2]});
        } else if (kind == 9 && height == HANDLER) {
            ops(ATHROW);
        }
    }

    private void block(int at, Label[] exits) {
        code.visitLabel(blocks[at]);
        positions.add(blocks[at]);
        int height = heights[at];
        if (fuelled[at]) {
            code.visitIincInsn(fuel, -1);
            code.visitVarInsn(ILOAD, fuel);
            code.visitJumpInsn(IFLE, exits[height + 1]);
        }
        if (height == HANDLER) {
            ops(POP);
            height = 0;
        }
        statements(true);
        if (random.nextInt(3) == 0) {
            countedLoop(at, height);
        }
        if (subroutines && height == 0 && random.nextInt(3) == 0) {
            code.visitJumpInsn(JSR, subroutine);
        }
        reshape(height, heights[at + 1]);
        leave(at, heights[at + 1]);
    }

    private void writeSubroutine() {
        Label second = new Label();
        code.visitLabel(subroutine);
        code.visitVarInsn(ASTORE, index + 1);
        statements(true);
        pushBits(1);
        code.visitJumpInsn(IFEQ, second);
        code.visitIincInsn(B, 1000);
        code.visitLabel(second);
        code.visitVarInsn(RET, index + 1);
    }

    private void addHandlers() {
        for (int n = random.nextInt(5); n > 0; n--) {
            int handler = pick(blocks.length, HANDLER);
            int start = random.nextInt(positions.size() - 1);
            Label end = positions.get(start + 1 + random.nextInt(positions.size() - 1 - start));
            String[] types = {null, EXCEPTION, "java/lang/ArithmeticException"};
            if (handler >= 0 && positions.get(start).getOffset() < end.getOffset()) {
                code.visitTryCatchBlock(positions.get(start), end, blocks[handler],
                        types[random.nextInt(types.length)]);
            }
        }
    }

    /** Writes a graph that starts and ends with an empty stack. */
    private void graph() {
        int count = 2 + random.nextInt(12);
        blocks = IntStream.rangeClosed(0, count).mapToObj(i -> new Label()).toArray(Label[]::new);
        heights = new int[count + 1];
        fuelled = new boolean[count + 1];
        for (int i = 0; i < count; i++) {
            heights[i] = i == 0 ? 0 : new int[] {0, 0, 0, 0, 1, 2, HANDLER}[random.nextInt(7)];
            fuelled[i] = heights[i] == HANDLER || random.nextBoolean();
        }
        Label[] exits = {new Label(), blocks[count], new Label(), new Label()};
        subroutine = new Label();
        positions.clear();
        code.visitIntInsn(BIPUSH, 20);
        code.visitVarInsn(ISTORE, fuel);
        for (int i = 0; i < count; i++) {
            block(i, exits);
        }
        positions.add(here());
        code.visitJumpInsn(GOTO, exits[1]);
        addHandlers();
        if (subroutines) {
            writeSubroutine();
        }
        code.visitLabel(exits[0]);
        ops(ATHROW);
        code.visitLabel(exits[3]);
        ops(POP);
        code.visitLabel(exits[2]);
        ops(POP);
        code.visitLabel(exits[1]);
    }

    private void method() {
        graph();
        code.visitVarInsn(ILOAD, B);
        ops(IRETURN);
    }

    private void constructor() {
        graph();
        code.visitVarInsn(ALOAD, 0);
        pushBits(3);
        code.visitMethodInsn(INVOKESPECIAL, "Tangles", "<init>", "(I)V", false);
        graph();
        ops(RETURN);
    }

    public static void main(String[] args) throws IOException {
        Random random = new Random(Long.parseLong(args[1]));
        int version = Integer.parseInt(args[2]);
        boolean old = version <= V1_6;
        ClassWriter writer = new ClassWriter(
                old ? ClassWriter.COMPUTE_MAXS : ClassWriter.COMPUTE_FRAMES);
        writer.visit(version, ACC_PUBLIC | ACC_SUPER, "Tangle", null, "Tangles", null);
        for (int number = 0; number < METHODS + METHODS / 4; number++) {
            boolean plain = number < METHODS;
            String distinct = "(II" + "[".repeat(Math.max(number - METHODS, 0)) + "[I)V";
            MethodVisitor code = writer.visitMethod(ACC_PUBLIC | (plain ? ACC_STATIC : 0),
                    plain ? "m" + number : "<init>", plain ? "(III)I" : distinct, null, null);
            RandomCode generator = new RandomCode(random, code, plain ? number : 0, old);
            if (plain) {
                generator.method();
            } else {
                generator.constructor();
            }
            code.visitMaxs(0, 0);
        }
        Files.write(Paths.get(args[0], "Tangle.class"), writer.toByteArray());
    }
}
