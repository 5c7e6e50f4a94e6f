"""The counts of smali/Closed.smali, worked out from its source."""
from control.live import LiveCase

WORK, DOWN, DIVIDE = "Closed.work(I)V", "Closed.down(I)I", "Closed.divide(I)I"


class ClosedCase(LiveCase):
    def assert_closed_form(self, dump, rounds, calls):
        """After `calls` of work(rounds). A quarter of its rounds take each way through it."""
        q = rounds * calls // 4
        expected = {
            WORK: [("rem-int/lit8", 4 * q), ("packed-switch", 4 * q), ("neg-int", 2 * q),
                   ("sparse-switch", 2 * q), ("nop", q), ("invoke-static", 3 * q),
                   ("add-int/lit8", 4 * q), ("if-nez", 4 * q), ("return-void", calls),
                   ("const/4", q), ("invoke-static", q), ("goto", q)],
            DOWN: [("if-eqz", 4 * q), ("add-int/lit8", 3 * q), ("invoke-static", 3 * q),
                   ("move-result", 3 * q), ("return", 4 * q)],
            DIVIDE: [("const/16", 3 * q), ("div-int/2addr", 3 * q), ("return", 2 * q)]}
        self.assertEqual({name: [(opcode, count) for (method, _, opcode), count
                                 in sorted(dump.instructions.items()) if method == name]
                          for name in expected}, expected)
        self.assertEqual([dump.calls[name] for name in expected], [calls, 4 * q, 3 * q])
        self.assertEqual([dump.pairs["packed-switch", "neg-int"],
                          dump.pairs["neg-int", "sparse-switch"],
                          dump.pairs["sparse-switch", "nop"], dump.pairs["if-nez", "rem-int/lit8"]],
                         [2 * q, 2 * q, q, 4 * q - calls])
        lines = dump.totals("lines", lambda row: (row["method"], row["line"]), "bytecodes")
        self.assertEqual([lines[WORK, line] for line in ("10", "11", "12", "14")],
                         [8 * q, 5 * q, 3 * q, 3 * q])
