import org.mozilla.javascript.Context;
import org.mozilla.javascript.Scriptable;

/** Runs a script in Rhino's interpreter, and then as a class that Rhino generates. */
public final class UsesRhino {
    private static final String SCRIPT = String.join("\n",
            "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }",
            "var out = [fib(10)];",
            "for (var i = 0; i < 20; i++) {",
            "  try { if (i % 3 == 0) throw i; if (i % 7 == 0) null.x; out.push(i * i); }",
            "  catch (e) { out.push(typeof e); } finally { out.push('.'); }",
            "}",
            "JSON.stringify(out.sort()).split('1').join('one');");

    private UsesRhino() {
    }

    public static void main(String[] args) {
        for (int level : new int[] {-1, 9}) {
            Context context = Context.enter();
            context.setOptimizationLevel(level);
            Scriptable scope = context.initSafeStandardObjects();
            System.out.println(context.evaluateString(scope, SCRIPT, "s", 1, null));
            Context.exit();
        }
    }
}
