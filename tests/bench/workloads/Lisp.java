import clojure.java.api.Clojure;
import clojure.lang.IFn;

/** Runs life.clj in Clojure. */
final class Lisp implements Workload {
    private final IFn play;

    Lisp() {
        Clojure.var("clojure.core", "require").invoke(Clojure.read("life"));
        play = Clojure.var("life", "play");
    }

    @Override
    public long run() {
        return ((Number) play.invoke(300)).longValue();
    }
}
