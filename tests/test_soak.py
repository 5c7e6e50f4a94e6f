"""A few seconds of the soak. tests/soak/soak.py runs it for longer, and judges memory too."""
from control.live import LiveCase
from harness import MAIN, each, jdk
from soak.soak import MODES, Soak


class Soaking(LiveCase):
    @each(MAIN, jdk(25))
    def test_totals_stay_exact(self, vm):
        soak = Soak(self, vm, 3, vm.version // 8, [mode for mode in MODES if "--include" in mode])
        soak.run()
        self.assertGreater(soak.tally["exact totals"], 0)
