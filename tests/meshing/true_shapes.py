"""The shapes of a shapes file, and the volumes of their regions from rays through the exact surfaces."""

from dataclasses import dataclass, field

import numpy as np

RAY = np.array([0.36, 0.48, 0.8])
ACROSS = np.array([[0.8, -0.6, 0], [0.48, 0.64, -0.6]])


def unit(vector):
    return np.asarray(vector) / np.linalg.norm(vector)


def within_slab(offsets, step, lower, upper):
    ends = np.sort([(lower - offsets) / step, (upper - offsets) / step], axis=0)
    return ends[0], ends[1]


def within_unit_ball(offsets, step):
    middle = -offsets @ step / (step @ step)
    miss = np.sum((offsets + np.outer(middle, step)) ** 2, axis=1)
    half = np.sqrt(np.maximum(0, 1 - miss) / (step @ step))
    return middle - half, middle + half


@dataclass
class Shape:
    kind: str
    keys: dict
    options: dict = field(default_factory=dict)

    def section(self, name):
        keys = {**self.keys, **self.options}
        lines = (f"{key} = {' '.join(map(str, np.ravel(value)))}\n" for key, value in keys.items())
        return f"[{self.kind}.{name}]\n" + "".join(lines)

    def tube(self, reach):
        """The ends of a cylinder, or of `reach` of a vessel to each side."""
        if self.kind == "cylinder":
            return np.array([self.keys["start"], self.keys["end"]], dtype=float)
        return self.keys["center"] + np.outer([-reach, reach], unit(self.keys["direction"]))

    def chords(self, starts):
        """Where each ray enters and leaves. It leaves no later than it enters if it misses."""
        if self.kind == "box":
            enter, leave = within_slab(starts, RAY, np.array(self.keys["min"]), np.array(self.keys["max"]))
            return enter.max(axis=1), leave.min(axis=1)
        if self.kind in ("sphere", "ellipsoid"):
            radii = np.array(self.keys.get("radii", self.keys.get("radius")))
            return within_unit_ball((starts - self.keys["center"]) / radii, RAY / radii)
        start, end = self.tube(1e3)
        axis, offsets = unit(end - start), starts - start
        radial = (np.eye(3) - np.outer(axis, axis)) / self.keys["radius"]
        enter, leave = within_unit_ball(offsets @ radial, RAY @ radial)
        first, last = within_slab(offsets @ axis, RAY @ axis, 0, np.linalg.norm(end - start))
        return np.maximum(enter, first), np.minimum(leave, last)

    def shadow(self, reach):
        """Two directions across the rays, and the least and most along each that the shape covers."""
        if self.kind == "box":
            corners = np.array(np.meshgrid(*zip(self.keys["min"], self.keys["max"], strict=True))).reshape(
                3, -1
            )
            return ACROSS, (ACROSS @ corners).min(axis=1), (ACROSS @ corners).max(axis=1)
        radius = np.max(self.keys.get("radii", self.keys.get("radius")))
        if self.kind in ("sphere", "ellipsoid"):
            return ACROSS, ACROSS @ self.keys["center"] - radius, ACROSS @ self.keys["center"] + radius
        ends = self.tube(reach)
        aside = unit(np.cross(ends[1] - ends[0], RAY))
        frame = np.array([aside, np.cross(aside, RAY)])
        return frame, (frame @ ends.T).min(axis=1) - radius, (frame @ ends.T).max(axis=1) + radius


def shapes_file(shapes):
    """Shape i, from 0, is region i + 1."""
    return "".join(shape.section(f"s{number}") for number, shape in enumerate(shapes, 1))


def kept_lengths(shapes, index, starts):
    """Of each ray: what lies in the shape and the body, and in no later shape."""
    body, own, *later = (shape.chords(starts) for shape in [shapes[0], *shapes[index:]])
    first = np.maximum(own[0], body[0])
    last = np.maximum(first, np.minimum(own[1], body[1]))
    enter, leave = np.clip(np.reshape(later, (-1, 2, len(starts))), first, last).transpose(1, 0, 2)
    order = np.argsort(enter, axis=0)
    kept, reached = last - first, first
    for begins, ends in zip(*(np.take_along_axis(each, order, 0) for each in (enter, leave)), strict=True):
        kept -= np.maximum(0, ends - np.maximum(begins, reached))
        reached = np.maximum(reached, ends)
    return kept


def true_volume(shapes, index, side=96, sets=6):
    """The mean and its standard error, from sets of rays with one at random in each cell of a grid."""
    rng = np.random.default_rng(index)
    _, lower, upper = shapes[0].shadow(0)
    frame, lower, upper = shapes[index].shadow(np.linalg.norm(upper - lower))
    cells = np.indices((side, side)).reshape(2, -1).T
    volumes = []
    for _ in range(sets):
        starts = (lower + (upper - lower) * (cells + rng.random(cells.shape)) / side) @ frame
        volumes.append(kept_lengths(shapes, index, starts).mean() * np.prod(upper - lower))
    return np.mean(volumes), np.std(volumes, ddof=1) / np.sqrt(sets)
