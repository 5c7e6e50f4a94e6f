import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.function.Consumer;

import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Writes classes at the limits of the format into FOLDER, in a class file VERSION. programs/Tangles
 * runs them, with a number from 0 to 11 in local 1.
 */
public final class OddClasses implements Opcodes {
    private static final int N = 1;
    private static final int SUM = 2;

    private final ClassWriter writer;
    private MethodVisitor code;

    private OddClasses(String name, String parent, int version) {
        writer = new ClassWriter(
                version > V1_5 ? ClassWriter.COMPUTE_FRAMES : ClassWriter.COMPUTE_MAXS);
        writer.visit(version, ACC_PUBLIC | ACC_SUPER, name, null, parent, null);
    }

    private void member(int access, String name, String descriptor, Runnable body) {
        code = writer.visitMethod(ACC_PUBLIC | access, name, descriptor, null, null);
        body.run();
        code.visitMaxs(0, 0);
    }

    private void method(String name, Runnable body) {
        member(ACC_STATIC, name, "(III)I", () -> {
            body.run();
            code.visitVarInsn(ILOAD, SUM);
            code.visitInsn(IRETURN);
        });
    }

    private Label here() {
        Label label = new Label();
        code.visitLabel(label);
        return label;
    }

    private void jumpOn(int bits, Label target) {
        code.visitVarInsn(ILOAD, N);
        code.visitIntInsn(BIPUSH, bits);
        code.visitInsn(IAND);
        code.visitJumpInsn(IFEQ, target);
    }

    /** Writes exactly `size` bytes, in which `branches` need a probe each. */
    private void filler(int size, int branches) {
        int end = here().getOffset() + size;
        for (int i = 0; i < branches; i++) {
            Label skip = new Label();
            jumpOn(1 + i % 7, skip);
            code.visitIincInsn(SUM, 1);
            code.visitLabel(skip);
        }
        for (int at = here().getOffset(); at < end; at++) {
            code.visitInsn(NOP);
        }
    }

    private void small() {
        method("small", () -> filler(30, 3));
    }

    private void superCall(int bits) {
        code.visitVarInsn(ILOAD, N);
        code.visitIntInsn(BIPUSH, bits);
        code.visitInsn(IAND);
        code.visitMethodInsn(INVOKESPECIAL, "Tangles", "<init>", "(I)V", false);
    }

    private void farForward() {
        Label far = new Label();
        jumpOn(1, far);
        filler(32767 - 3, 200);
        code.visitLabel(far);
    }

    private void farBackward() {
        code.visitInsn(ICONST_2);
        code.visitVarInsn(ISTORE, 0);
        Label start = here();
        Label[] cases = {new Label(), new Label(), new Label()};
        filler(1001, 33);
        code.visitVarInsn(ILOAD, N);
        code.visitTableSwitchInsn(0, 1, cases[2], cases[0], cases[1]);
        for (Label label : cases) {
            code.visitLabel(label);
            filler(10003, 50);
        }
        filler(32768 - 4 - (here().getOffset() - start.getOffset()), 0);
        code.visitIincInsn(0, -1);
        code.visitVarInsn(ILOAD, 0);
        code.visitJumpInsn(IFGT, start);
    }

    /** Each jump fits until the one that it spans has been widened. */
    private void chain() {
        Label[] targets = new Label[40];
        for (int i = 0; i < targets.length; i++) {
            targets[i] = new Label();
            jumpOn(1 + i % 11, targets[i]);
        }
        filler(32767 - 3 - 7 * (targets.length - 1) - 40, 1);
        for (Label target : targets) {
            code.visitLabel(target);
            filler(7, 0);
        }
    }

    private void farJumps() {
        method("forward", this::farForward);
        method("backward", this::farBackward);
        method("chain", this::chain);
        method("unconstructed", () -> {
            code.visitInsn(LCONST_1);
            code.visitTypeInsn(NEW, "Tangles");
            farForward();
            superCall(3);
            code.visitInsn(POP2);
        });
        member(0, "<init>", "(II[I)V", () -> {
            code.visitVarInsn(ALOAD, 0);
            farForward();
            superCall(3);
            code.visitInsn(RETURN);
        });
    }

    private void unconstructed() {
        method("inLocal", () -> {
            filler(20, 2);
            code.visitTypeInsn(NEW, "Tangles");
            code.visitVarInsn(ASTORE, 3);
            filler(20, 2);
            code.visitVarInsn(ALOAD, 3);
            superCall(3);
        });
        member(0, "<init>", "(II[I)V", () -> {
            Label other = new Label();
            jumpOn(4, other);
            code.visitVarInsn(ALOAD, 0);
            superCall(3);
            code.visitInsn(RETURN);
            code.visitLabel(other);
            code.visitTypeInsn(NEW, "Tangles");
            superCall(9);
            code.visitVarInsn(ALOAD, 0);
            superCall(1);
            code.visitInsn(RETURN);
        });
    }

    private void movedThis() {
        small();
        member(0, "<init>", "(II[I)V", () -> {
            code.visitVarInsn(ALOAD, 0);
            code.visitVarInsn(ASTORE, 3);
            code.visitInsn(ACONST_NULL);
            code.visitVarInsn(ASTORE, 0);
            code.visitVarInsn(ILOAD, N);
            code.visitMethodInsn(INVOKESTATIC, "Tangles", "failOnZero", "(I)I", false);
            code.visitVarInsn(ISTORE, SUM);
            filler(20, 2);
            code.visitVarInsn(ALOAD, 3);
            superCall(3);
            code.visitInsn(RETURN);
        });
    }

    private void fullPool() {
        small();
        writer.newUTF8("Code");
        writer.newUTF8("StackMapTable");
        int index = 0;
        while (index < 65533) {
            index = writer.newConst(index);
        }
    }

    /** What programs/Linkage finds in place of the class that it was compiled against. */
    private void linkagePeer() {
        writer.visitField(ACC_PRIVATE, "nowPrivate", "I", null, null);
        writer.visitMethod(ACC_NATIVE, "unbound", "()I", null, null);
        member(0, "<init>", "()V", () -> {
            code.visitVarInsn(ALOAD, 0);
            code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
            code.visitInsn(RETURN);
        });
    }

    private static void write(String[] args, String name, Consumer<OddClasses> members)
            throws IOException {
        String parent = name.equals("LinkagePeer") ? "java/lang/Object" : "Tangles";
        OddClasses odd = new OddClasses(name, parent, Integer.parseInt(args[1]));
        members.accept(odd);
        Files.write(Paths.get(args[0], name + ".class"), odd.writer.toByteArray());
    }

    public static void main(String[] args) throws IOException {
        write(args, "FarJumps", OddClasses::farJumps);
        write(args, "Unconstructed", OddClasses::unconstructed);
        write(args, "MovedThis", OddClasses::movedThis);
        write(args, "FullPool", OddClasses::fullPool);
        write(args, "LinkagePeer", OddClasses::linkagePeer);
        write(args, "LongestMethod", odd -> {
            odd.small();
            odd.method("longest", () -> odd.filler(65535 - 2, 2000));
        });
        write(args, "MostLocals", odd -> {
            odd.small();
            odd.method("widest", () -> {
                odd.code.visitInsn(ICONST_1);
                odd.code.visitVarInsn(ISTORE, 65534);
                odd.code.visitTypeInsn(NEW, "Tangles");
                odd.superCall(3);
            });
        });
        write(args, "NearlyHuge", odd -> odd.method("hot", () -> odd.filler(8000 - 2, 100)));
    }
}
