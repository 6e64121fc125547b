"""Seeded sets of shapes that come close to each other: coats, vessel walls, and shapes just inside a face."""

import numpy as np

from .true_shapes import Shape, unit

HALF = np.array([6.0, 6.0, 4.0])


class Scene:
    """A box about the origin and its shapes. `apart` lists regions that must not touch; 0 is outside."""

    def __init__(self, seed, features):
        self.rng = np.random.default_rng(seed)
        self.shapes = [Shape("box", {"min": -HALF, "max": HALF}, {"element_size": 2})]
        self.apart = []
        for _ in range(features):
            self.rng.choice([self.coat, self.walled_vessel, self.under_a_face, self.neighbours, self.inset])()

    def add(self, kind, **keys):
        """Returns the region's number."""
        options = {"element_size": round(self.rng.uniform(0.7, 2), 2)}
        self.shapes.append(Shape(kind, keys, options if kind == "vessel" else {**options, "outside": "cut"}))
        return len(self.shapes)

    def place(self):
        return self.rng.uniform(-0.8, 0.8, 3) * HALF

    def direction(self):
        """Along an axis as often as not, which is what users type."""
        return np.eye(3)[self.rng.integers(3)] if self.rng.random() < 0.5 else unit(self.rng.normal(size=3))

    def gap(self, radius):
        return radius * 10 ** self.rng.uniform(-3, -1)

    def nest(self, inner, outer):
        self.apart += [(inner, region) for region in range(1, outer)]

    def coat(self):
        centre, radius, axis = self.place(), self.rng.uniform(0.5, 2.5), self.direction()
        kind, stretch = self.rng.choice(["sphere", "ellipsoid", "cylinder"]), self.rng.uniform(0.6, 1.4, 3)
        for depth in range(self.rng.integers(2, 4)):
            keys = {
                "sphere": {"center": centre, "radius": radius},
                "ellipsoid": {"center": centre, "radii": radius * stretch},
                "cylinder": {
                    "start": centre - radius * axis,
                    "end": centre + radius * axis,
                    "radius": radius,
                },
            }
            region = self.add(kind, **keys[kind])
            if depth:
                self.nest(region, region - 1)
            gap = self.gap(radius)
            centre, radius = centre + self.rng.choice([0, 0.5]) * gap * self.direction(), radius - gap

    def walled_vessel(self):
        centre, radius, axis = self.place(), self.rng.uniform(0.2, 1), self.direction()
        wall, gap = self.add("vessel", center=centre, direction=axis, radius=radius), self.gap(radius)
        centre = centre + self.rng.choice([0, 0.8]) * gap * self.direction()
        self.nest(self.add("vessel", center=centre, direction=-axis, radius=radius - gap), wall)

    def under_a_face(self):
        radius, axis, side = self.rng.uniform(0.4, 2), self.rng.integers(3), self.rng.choice([-1, 1])
        centre = self.rng.uniform(-0.9, 0.9, 3) * (HALF - radius)
        centre[axis] = side * (HALF[axis] - radius - self.gap(radius))
        self.apart.append((self.add("sphere", center=centre, radius=radius), 0))

    def neighbours(self):
        """A sphere beside another, or beside a vessel."""
        centre, (first, second), axis = self.place() / 2, self.rng.uniform(0.4, 1.5, 2), self.direction()
        if self.rng.random() < 0.5:
            region = self.add("sphere", center=centre, radius=first)
        else:
            region = self.add("vessel", center=centre, direction=axis, radius=first)
        away = unit(np.cross(axis, self.rng.normal(size=3))) * (first + second + self.gap(second))
        self.apart.append((self.add("sphere", center=centre + away, radius=second), region))

    def inset(self):
        """A smaller sphere, or the rim of a cylinder, just inside a sphere."""
        centre, radius, axis = self.place(), self.rng.uniform(1, 2.5), self.direction()
        outer, room = self.add("sphere", center=centre, radius=radius), radius - self.gap(radius)
        inner = room * self.rng.uniform(0.1, 0.8)
        if self.rng.random() < 0.5:
            region = self.add("sphere", center=centre + (room - inner) * axis, radius=inner)
        else:
            half = np.sqrt(room**2 - inner**2) * axis
            region = self.add("cylinder", start=centre - half, end=centre + half, radius=inner)
        self.nest(region, outer)
