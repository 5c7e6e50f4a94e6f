import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.ArrayList;
import java.util.List;

/** A method with every table that holds code offsets. */
public final class Annotated {
    @Target(ElementType.TYPE_USE)
    @Retention(RetentionPolicy.RUNTIME)
    @interface Visible {
    }

    @Target(ElementType.TYPE_USE)
    @interface Invisible {
    }

    private Annotated() {
    }

    static int tables(Object value, int n) {
        for (int i = 0; i < n; i++) {
            @Visible List<@Invisible String> names = new @Visible ArrayList<>(i > 1 ? 1 : 2);
            try {
                if (value instanceof @Invisible String) {
                    @Invisible long length = ((@Visible String) value).length();
                    n -= length > 3 ? names.size() : 1;
                }
            } catch (@Visible IllegalStateException e) {
                return -1;
            }
        }
        return n;
    }
}
