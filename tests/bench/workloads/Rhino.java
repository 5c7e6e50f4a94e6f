import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import org.mozilla.javascript.Context;
import org.mozilla.javascript.Script;
import org.mozilla.javascript.Scriptable;

/** Runs script.js in Rhino's interpreter. */
final class Rhino implements Workload {
    private final Context context = Context.enter();
    private final Script script;

    Rhino() throws IOException {
        context.setOptimizationLevel(-1);
        try (Reader text = new InputStreamReader(
                 Rhino.class.getResourceAsStream("script.js"), StandardCharsets.UTF_8)) {
            script = context.compileReader(text, "script.js", 1, null);
        }
    }

    @Override
    public long run() {
        Scriptable scope = context.initStandardObjects();
        scope.put("unit", scope, Workload.scaled(1000));
        return Context.toString(script.exec(context, scope)).hashCode();
    }
}
