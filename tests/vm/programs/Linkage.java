/** Linkage errors in the middle of blocks and loops. tools/OddClasses replaces LinkagePeer. */
public final class Linkage {
    private static int sum;

    private Linkage() {
    }

    private static int inLoop(LinkagePeer peer, int kind) {
        int total = 0;
        for (int i = 0; i < 5; i++) {
            total += i;
            if (i == 3 && kind == 0) {
                total += peer.gone;
            } else if (i == 2 && kind == 1) {
                total += LinkagePeer.goneStatic;
            } else if (i == 4) {
                total += (Object) peer instanceof LinkageAbsent ? 1 : 2;
            }
        }
        return total;
    }

    private static Object attempt(LinkagePeer peer, int kind) {
        sum++;
        switch (kind) {
            case 0: return sum + peer.goneMethod() + sum;
            case 1: return sum + peer.nowPrivate + sum;
            case 2: return sum + peer.unbound() + sum;
            case 3: return new LinkageAbsent();
            case 4: return LinkageAbsent.class;
            case 5: return new LinkageAbsent[sum];
            case 6: return new LinkageAbsent[1][sum];
            case 7: return (LinkageAbsent) (Object) peer;
            case 8: return new LinkagePeer(sum);
            case 9: return new LinkageChild();
            case 10: return (java.util.function.IntSupplier) peer::goneMethod;
            default: return inLoop(peer, kind - 11);
        }
    }

    public static void main(String[] args) {
        LinkagePeer peer = new LinkagePeer();
        StringBuilder errors = new StringBuilder();
        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            errors.setLength(0);
            for (int kind = 0; kind < 14; kind++) {
                try {
                    attempt(peer, kind);
                } catch (LinkageError e) {
                    errors.append(e.getClass().getName()).append('\n');
                }
            }
        }
        System.out.print(errors);
    }
}

class LinkagePeer {
    static int goneStatic;
    int gone;
    int nowPrivate;

    LinkagePeer() {
    }

    LinkagePeer(int value) {
        gone = value;
    }

    int goneMethod() {
        return gone;
    }

    native int unbound();
}

final class LinkageChild extends LinkagePeer {
    LinkageChild() {
        super(1);
    }
}

final class LinkageAbsent {
}
