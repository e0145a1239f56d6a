"""One axis of the match: which of the map's lines (rows or columns) each of the slide's lines may be."""

import numpy as np
from scipy.special import betaln, expit

OFF_MAP = -1
BEAM = 60  # pairings kept for each axis
WINDOW = 3  # the next paired line is among this many: strays may found lines inside a sector gap

# Chances. The scores are log likelihood ratios, against a slide that has lost every core.
TISSUE_ON_BLANK = 0.02  # so that one core never decides: labs leave their marker core off the map
MARKER_LINE, MARKER = 0.015, 0.1  # a line that the map lacks, and each core of it
INNER_STRAY = 0.02
TORN_LINE = 0.03  # a line that has lost cores wholesale
TORN_LINE_KEEPS = (0.5, 1)  # the beta distribution of the share of its cores that such a line keeps

# The distance between two lines, in pitches.
STEP_ERROR = 0.04  # of each step
CORE_ERROR = 0.08  # of a line that one core defines
ROUGH_CHANCE, ROUGH_ERROR = 0.01, 0.08  # now and then, the error is larger by this much
NARROWEST_GAP, GAP_SOFTNESS = 0.15, 0.04  # a gap adds at least about this much to a step
WIDEST_USUAL_GAP = 1.2  # wider ones grow rarer
GAP_DENSITY = 0.5  # for each pitch between those two
AS_DRAWN, ANY_WIDTH, NO_GAP = 0.35, 0.55, 0.1  # the chances of the gap on the slide, where the map draws one
LEAST_DENSITY = 1e-30


def core_score(loss: float) -> float:
    """What a core gains by lying where the map expects one."""
    return float(np.log((1 - loss) / loss))


def pair_lines(
    places: np.ndarray, counts: np.ndarray, sizes: np.ndarray, loss: float, undrawn: float, pinned: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest pairings, (pairings, slide lines) of map lines or OFF_MAP, and their scores without the cores'.

    The slide's lines lie at `places` and hold `counts` cores. The map's have `sizes` positions, 0 for a separator.
    `pinned` is a further score for each pair of lines.
    """
    drawn = np.flatnonzero(sizes)
    sizes = sizes[drawn]
    kept = np.minimum(counts[:, None], sizes)
    own = _torn(kept, sizes, loss) - _torn(0, sizes, loss) - np.log(MARKER_LINE) + pinned[:, drawn]
    # The cores' score needs both axes. Its upper bound steers the search, and is taken off again.
    bound = kept * core_score(loss) + (counts[:, None] - kept) * np.log(TISSUE_ON_BLANK)
    bound -= counts[:, None] * np.log(MARKER)
    paths, scores = _best_paths(own + bound, _step_scores(places, counts, drawn, undrawn))
    paired = paths != OFF_MAP
    scores -= np.where(paired, bound[np.arange(len(places)), paths], 0).sum(axis=1)
    return np.where(paired, drawn[paths], OFF_MAP), scores


def _torn(kept: np.ndarray | int, sizes: np.ndarray, loss: float) -> np.ndarray:
    """How much likelier a line's losses become once tearing is allowed for. This keeps a lost row weak evidence."""
    lost = sizes - kept
    one_by_one = kept * np.log(1 - loss) + lost * np.log(loss)
    wholesale = betaln(kept + TORN_LINE_KEEPS[0], lost + TORN_LINE_KEEPS[1]) - betaln(*TORN_LINE_KEEPS)
    return np.logaddexp(0, np.log(TORN_LINE) + wholesale - one_by_one)


def _step_scores(places: np.ndarray, counts: np.ndarray, drawn: np.ndarray, undrawn: float) -> np.ndarray:
    """Log density of the distance of two paired lines: (slide line, map line, slide lines on - 1, next map line)."""
    line = np.arange(len(places))[:, None, None, None]
    following = line + np.arange(1, WINDOW + 1)[:, None]
    last = np.minimum(following, len(places) - 1)
    steps = (np.arange(len(drawn)) - np.arange(len(drawn))[:, None])[:, None]
    separators = (drawn - drawn[:, None])[:, None] - steps
    extra = places[last] - places[line] - steps
    spread = np.sqrt(STEP_ERROR**2 * abs(steps) + CORE_ERROR**2 / counts[line] + CORE_ERROR**2 / counts[last])

    def exactly(error: np.ndarray) -> np.ndarray:
        return (1 - ROUGH_CHANCE) * _normal(error, spread) + ROUGH_CHANCE * _normal(error, spread + ROUGH_ERROR)

    any_gap = GAP_DENSITY * expit((extra - NARROWEST_GAP) / GAP_SOFTNESS)
    any_gap *= np.exp(-np.maximum(extra - WIDEST_USUAL_GAP, 0))
    density = np.where(
        separators > 0,
        AS_DRAWN * exactly(extra - separators) + ANY_WIDTH * any_gap + NO_GAP * exactly(extra),
        exactly(extra) + undrawn * any_gap,
    )
    # Inside an array, strays seldom come several to a line, or just where one of the map's own lines is lost.
    further = np.cumsum(counts - 1)
    strays = (further[last - 1] - further[line]).clip(0) + np.where((steps > 1) & (following > line + 1), 1, 0)
    scores = np.log(density + LEAST_DENSITY) + strays * np.log(INNER_STRAY)
    return np.where((steps > 0) & (following == last), scores, -np.inf)


def _normal(error: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return np.exp(-0.5 * (error / spread) ** 2) / (spread * np.sqrt(2 * np.pi))


def _best_paths(pairs: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The BEAM best rising sequences of pairs. The beam is ranked by each path's best completion, so it is exact."""
    lines, width = pairs.shape
    pairs = np.vstack([pairs, np.zeros((WINDOW, width))])
    ahead = np.zeros_like(pairs)
    for start in reversed(range(lines)):
        window = slice(start + 1, start + 1 + WINDOW)
        ahead[start] = np.maximum(0, (steps[start] + (pairs[window] + ahead[window])).max(axis=(1, 2)))

    line, pair = np.unravel_index(_top((pairs + ahead)[:lines]), pairs.shape)
    paths, scores = np.full((len(line), lines), OFF_MAP), pairs[line, pair]
    found = []
    while len(line):
        paths[np.arange(len(line)), line] = pair
        found.append((paths, scores))
        following = line[:, None] + np.arange(1, WINDOW + 1)
        longer = scores[:, None, None] + steps[line, pair] + pairs[following]
        parent, skip, pair = np.unravel_index(_top(longer + ahead[following]), longer.shape)
        paths, scores, line = paths[parent], longer[parent, skip, pair], following[parent, skip]
    paths, scores = (np.concatenate(part) for part in zip(*found, strict=True))
    best = _top(scores)
    return paths[best], scores[best]


def _top(scores: np.ndarray) -> np.ndarray:
    scores = scores.ravel()
    best = np.argpartition(-scores, min(BEAM, len(scores) - 1))[:BEAM]
    return best[np.isfinite(scores[best])]
