#!/bin/sh
# installed.sh BINDIR LIBDIR MANDIR [DATADIR]
# Profiles a program with an installed bprof. Uses nothing of the source or build tree.
set -eu
bprof=$1/bprof libdir=$2 mandir=$3 jar=${4:-$3/..}/java/bprof.jar
jdk_bin=${JAVA_HOME:+$JAVA_HOME/bin/}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "installed copy: $*" >&2
    exit 1
}

expect_calls() {
    calls=$("$bprof" report --view methods --format tsv "$1" | awk -F '\t' '
        NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
        $column["method"] == "Squares.square(I)I" { print $column["calls"] }')
    [ "$calls" = 1000 ] || fail "$1 shows '$calls' calls, not 1000"
}

[ "$(cd "$libdir" && echo libbprof*)" = libbprof.so ] || fail "expected just $libdir/libbprof.so"
[ -s "$mandir/man1/bprof.1" ] || fail "no man page in $mandir"

[ -s "$jar" ] || fail "no $jar"

cat >Squares.java <<'END'
public class Squares {
    static int square(int n) { return n * n; }

    public static void main(String[] args) {
        int sum = 0;
        for (int n = 0; n < 1000; n++) sum += square(n);
        System.out.println(sum);
    }
}
END
cat >Budget.java <<'END'
public class Budget {
    public static void main(String[] args) {
        bprof.InstructionCount count = new bprof.InstructionCount();
        Squares.square(0);
        count.resetAndStart();
        for (int n = 0; n < 1000; n++) Squares.square(n);
        boolean counted = count.collect(); // before System is resolved, which multiplies too
        System.out.println(counted + " " + count.threadCount("imul"));
    }
}
END
"${jdk_bin}javac" -cp "$jar" Squares.java Budget.java

LD_LIBRARY_PATH=$libdir "${jdk_bin}java" -agentlib:bprof=file=agent.hprof -cp . Squares >output
grep -qx 332833500 output || fail "-agentlib:bprof changed the program's output"
expect_calls agent.hprof

"$bprof" run -o run.hprof -- "${jdk_bin}java" -cp . Squares >output 2>summary ||
    fail "bprof run failed: $(cat summary)"
grep -qx 332833500 output || fail "bprof run changed the program's output"
expect_calls run.hprof

"$bprof" run -o api.hprof -- "${jdk_bin}java" -cp "$jar:." Budget >output 2>summary ||
    fail "bprof.jar failed: $(cat summary)"
grep -qx 'true 1000' output || fail "bprof.jar gives '$(cat output)', not 'true 1000'"

echo "installed copy: works"
