"""Small chains, and their results as sums over all paths in mpmath."""

import itertools

import mpmath
import numpy as np

SCORES = "emissions", "transitions", "start", "end"

# For a batch of [2, 3], with four steps and three states.
TRANSITIONS = {
    "shared": (3, 3),
    "own": (2, 3, 1, 3, 3),
    "varying": (3, 3, 3),
    "partly shared": (2, 1, 3, 3, 3),
    "rank one": (3,),
}


def unavoidable(score):
    """Every path takes one move with that score, at a step of its choice."""
    random = np.random.default_rng(2)
    scores = {
        "emissions": random.normal(size=(2, 4, 2)),
        "transitions": np.array([[0.3, score], [-np.inf, -0.4]]),
        "start": np.array([0.1, -np.inf]),
        "end": np.array([-np.inf, 0.2]),
    }
    return scores, np.array([4, 3])


def sample(kind, dtype=np.float64, seed=0, masks=(-np.inf, -1e4)):
    """One sequence has no path, and the steps that are not read hold NaN."""
    random = np.random.default_rng(seed)
    shapes = (2, 3, 4, 3), TRANSITIONS[kind], (3,), (2, 1, 3)
    scores = {name: 2 * random.normal(size=s) for name, s in zip(SCORES, shapes, strict=True)}
    for name, mask in itertools.product(SCORES[:2], masks):
        scores[name].flat[random.integers(scores[name].size, size=1 + scores[name].size // 20)] = (
            mask
        )
    lengths = np.array([[4, 1, 3], [2, 4, 3]])
    scores["emissions"][1, 2, 1] = -np.inf
    scores["emissions"][np.arange(4) >= lengths[..., None]] = np.nan
    return {name: each.astype(dtype) for name, each in scores.items()}, lengths


class Paths:
    """Each operand is a part of one flat vector, and a path is a list of places in that."""

    @mpmath.workprec(256)
    def __init__(self, scores, lengths):
        self.shapes = [np.shape(scores[name]) for name in SCORES]
        *batch, steps, states = self.shapes[0]
        values = self.flat([scores[name] for name in SCORES])
        wholes = (steps, states), (steps - 1, states, states), (states,), (states,)
        emission, move, start, end = (
            np.broadcast_to(places, (*batch, *whole))
            for places, whole in zip(self.apart(np.arange(len(values))), wholes, strict=True)
        )
        self.size, self.paths = len(values), {}
        self.total, self.best = np.full((2, *batch), -np.inf)
        self.path = np.full((*batch, steps), -1)
        for at in np.ndindex(*batch):
            found = []
            for path in itertools.product(range(states), repeat=lengths[at]):
                places = [start[at][path[0]], end[at][path[-1]]]
                places += [emission[at][each] for each in enumerate(path)]
                places += [move[at][t, i, j] for t, (i, j) in enumerate(itertools.pairwise(path))]
                if values[places].min() > -np.inf:
                    found.append((mpmath.fsum(values[places]), path, places))
            self._add_up(at, found)

    def _add_up(self, at, found):
        self.paths[at] = []
        if found:
            best, path, _ = min(found, key=lambda each: (-each[0], each[1][::-1]))
            rest = mpmath.fsum(mpmath.exp(score - best) for score, _, _ in found)
            self.total[at], self.best[at] = best + mpmath.log(rest), best
            self.path[at][: len(path)] = path
            self.paths[at] = [(mpmath.exp(s - best) / rest, places) for s, _, places in found]

    @staticmethod
    def flat(arrays):
        return np.concatenate([np.asarray(each, np.float64).ravel() for each in arrays])

    def apart(self, vector):
        parts = np.split(vector, np.cumsum([np.prod(shape, dtype=int) for shape in self.shapes]))
        return [part.reshape(shape) for part, shape in zip(parts, self.shapes, strict=False)]

    @mpmath.workprec(256)
    def gradients(self, weights=1.0, steps=None, order=0):
        """Of the weighted totals' derivative of that order, up to 2, along the steps."""
        sums = np.full(self.size, mpmath.mpf(0))
        direction = np.zeros(self.size) if steps is None else self.flat(steps)
        for at, paths in self.paths.items():
            weight = float(np.broadcast_to(weights, self.total.shape)[at])
            terms = [mpmath.fsum(direction[places]) for _, places in paths]
            probabilities = [p for p, _ in paths]
            mean = mpmath.fdot(probabilities, terms)
            terms = [(term - mean) ** order for term in terms]
            mean = mpmath.fdot(probabilities, terms) if order else 0
            for (p, places), term in zip(paths, terms, strict=True):
                for place in places:
                    sums[place] += weight * p * (term - mean)
        return self.apart(sums.astype(float))
