"""Seeded Java 1.4 programs with tangled control flow. Every one ends, and repeats itself exactly in
each of args[0] rounds."""
import random

METHODS = 40
FRAME = """
public final class %(name)s {
    static final RuntimeException SHARED = new IllegalStateException();
    static final Object LOCK = new Object();
    static final int[] CELLS = new int[8];
    static int fuel, shared;
    int field;

    %(name)s(int a) { field = 100 / (a & 7); }
    %(name)s(int a, int b) { this(a > b ? a / (b & 3) : b); field += CELLS[b & 9]; }
    %(methods)s
    static int attempt(int method, int a, int b) {
        switch (method) { %(cases)s }
        return 0;
    }

    public static void main(String[] args) {
        int sum = 0;
        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            java.util.Arrays.fill(CELLS, 3);
            shared = 0;
            for (int i = 0; i < %(count)d * 12; i++) {
                fuel = 12;
                try {
                    sum = sum * 31 + attempt(i / 12, i * 7 %% 23, i %% 12);
                } catch (RuntimeException e) {
                    sum++;
                }
            }
        }
        System.out.println(sum);
    }
}
"""


class Method:
    """Writes one method. `loops` names the loops around a statement; `calls` allows calls."""

    def __init__(self, rng, owner, number):
        self.rng, self.owner, self.number = rng, owner, number
        self.names = 0

    def text(self):
        modifier = self.rng.choice(["", "", "", "synchronized"])
        return (f"static {modifier} int m{self.number}(int a, int b) {{\nlong w = b;\n"
                f"int[] t = a == 5 ? null : CELLS;\n{self.block(4, [], True)}\n"
                "return a + b + (int) w;\n}\n")

    def value(self, loops, calls):
        x, y = (self.rng.choice(["a", "b", "shared", *loops, *loops]) for _ in range(2))
        choices = [x, f"({x} + {y})", f"({x} * 3 ^ {y})", f"({x} > {y} ? {x} : 2)", f"t[{x} & 7]"]
        choices = 2 * choices + [f"CELLS[({x} & 63) % 9]", f"({y} / ({x} % 11))"]
        if calls:
            choices += [f"new {self.owner}({x} < 9 ? {y} : 1, {x}).field", f"Math.abs({x})"]
        if calls and self.number:
            choices += 2 * [f"(fuel-- > 0 ? m{self.rng.randrange(self.number)}({x}, {y}) : 0)"]
        return self.rng.choice(choices)

    def condition(self, *where):
        test = f"({self.value(*where)} & {self.rng.choice([1, 3, 7])}) == {self.rng.randrange(2)}"
        if self.rng.random() < 0.25:
            return f"{test} {self.rng.choice(['&&', '||'])} {self.condition(*where)}"
        return test

    def block(self, depth, *where):
        kinds = [self.assign, self.assign, self.jump]
        if depth:
            kinds += [self.branch, self.loop, self.loop, self.loop, self.switch, self.guard,
                      self.lock]
        return "{\n%s\n}" % "\n".join(self.rng.choice(kinds)(depth - 1, *where)
                                      for _ in range(self.rng.randint(1, 3)))

    def assign(self, _, *where):
        target = self.rng.choice(["a +=", "b ^=", "w +=", "shared =", "t[b & 7] ="])
        return f"{target} {self.value(*where)};"

    def jump(self, _, loops, calls):
        choices = ["return a", "throw SHARED"]
        for loop in loops:
            choices += [f"break loop_{loop}", f"continue loop_{loop}"]
        return f"if ({self.condition(loops, calls)}) {self.rng.choice(choices)};"

    def branch(self, depth, *where):
        otherwise = f" else {self.block(depth, *where)}" if self.rng.random() < 0.5 else ""
        return f"if ({self.condition(*where)}) {self.block(depth, *where)}{otherwise}"

    def loop(self, depth, loops, calls):
        self.names += 1
        i, bound = f"i{self.names}", self.rng.choice(["3", "5", "(b & 3)", "(a & 3) + 1"])
        body = self.block(depth, [*loops, i], calls and self.rng.random() < 0.4)
        return self.rng.choice([
            f"loop_{i}: for (int {i} = 0; {i} < {bound}; {i}++) {body}",
            f"loop_{i}: for (int {i} = 0; {i} < t.length; {i} += 3) {body}",
            f"loop_{i}: for (int {i} = {bound}; {i} >= 0; {i}--) {body}",
            f"loop_{i}: for (int {i} = 0; {i} <= 5; {i}++) {{ {i} += a & 1; {body} }}",
            f"int {i} = 0; loop_{i}: do {body} while (++{i} < {bound});",
            f"int {i} = {bound}; loop_{i}: while ({i}-- > 0) {body}",
            f"int {i} = 0; loop_{i}: while (true) {{ if (++{i} > 3) break; {body} }}",
        ])

    def switch(self, depth, *where):
        scale = self.rng.choice([1, 100])
        labels = [f"case {key * scale}:" for key in self.rng.sample(range(5), 3)] + ["default:"]
        self.rng.shuffle(labels)
        cases = [f"{label} {self.block(max(depth - 1, 0), *where)} break;"
                 if self.rng.random() < 0.6 else label + self.assign(0, *where)
                 for label in labels[:self.rng.randint(2, 4)]]
        return f"switch (({self.value(*where)} & 7) * {scale}) {{ {' '.join(cases)} }}"

    def guard(self, depth, *where):
        self.names += 1
        kind = self.rng.choice(["ArithmeticException", "IllegalStateException", "RuntimeException"])
        catch = f"catch ({kind} e{self.names}) {self.block(min(depth, 1), *where)}"
        cleanup = f"finally {self.block(min(depth, 1), *where)}"
        return f"try {self.block(depth, *where)} " + self.rng.choice([catch, cleanup,
                                                                      f"{catch} {cleanup}"])

    def lock(self, depth, *where):
        return f"synchronized ({self.rng.choice(['LOCK', 't'])}) {self.block(depth, *where)}"


def program(name, seed):
    rng = random.Random(seed)
    return FRAME % {
        "name": name, "count": METHODS,
        "methods": "".join(Method(rng, name, number).text() for number in range(METHODS)),
        "cases": " ".join(f"case {n}: return m{n}(a, b);" for n in range(METHODS)),
    }
