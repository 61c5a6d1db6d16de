"""The style that every figure shares.

Class c always has COLORS[c] and MARKERS[c], and curve c has COLORS[c] and DASHES[c], so color is
never the only cue. The colors are from Okabe and Ito's colorblind-safe palette.
"""

from pathlib import Path

from cycler import cycler
from matplotlib import rc_params_from_file
from matplotlib.font_manager import fontManager

ASSETS = Path(__file__).parent / "assets"

COLORS = ("#0072b2", "#d55e00", "#009e73", "#b4558c", "#9a7400")
MARKERS = ("o", "^", "s", "D", "v")
SHAPES = (  # the same markers as SVG paths
    "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0z",
    "M0-6.6L6.2 4.4H-6.2z",
    "M-4.5-4.5h9v9h-9z",
    "M0-6.3L6.3 0L0 6.3L-6.3 0z",
    "M0 6.6L6.2-4.4H-6.2z",
)
DASHES = ("-", (0, (4, 1.6)), (0, (1, 1.4)), (0, (5, 1.4, 1, 1.4)), (0, (8, 2)))
INK = "#1f2933"
MUTED = "#66717e"

for _font in ASSETS.glob("*.otf"):
    fontManager.addfont(_font)

RC = rc_params_from_file(ASSETS.parent / "book.mplstyle", use_default_template=False)
RC["text.color"] = RC["axes.labelcolor"] = INK
RC["axes.prop_cycle"] = cycler(color=COLORS) + cycler(linestyle=DASHES)
