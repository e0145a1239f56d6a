"""Small TMA overviews, drawn to order. Places are x + iy in pixels."""

import numpy as np
from scipy import ndimage

from tmasurv.slides.reader import Overview

# Optical density in red, green and blue.
HE = (0.35, 0.75, 0.3)
PALE_IHC = (0.09, 0.085, 0.04)
DAB = (0.9, 1.5, 1.9)
GREY = (1, 1, 1)


class Drawing:
    """An array of `rows` x `columns` positions, still without tissue."""

    def __init__(self, rows=4, columns=5, radius=12, pitch=1.5, turn=3, margin=4, seed=0):
        self.radius, self.rng = radius, np.random.default_rng(seed)
        places = (np.arange(columns) + 1j * np.arange(rows)[:, None]) * 2 * radius * pitch
        places *= np.exp(1j * np.radians(turn))
        self.places = places - places.real.min() - 1j * places.imag.min() + margin * radius * (1 + 1j)
        height, width = (int(side.max() + margin * radius) for side in (self.places.imag, self.places.real))
        self.grid = np.arange(width) + 0.5 + 1j * (np.arange(height)[:, None] + 0.5)
        self.density = np.zeros((height, width, 3))
        grain = ndimage.gaussian_filter(self.rng.normal(size=(height, width)), radius / 14)
        self.grain = np.exp(0.25 * grain / grain.std())
        self.truth = []

    def disc(self, place, radii=1):
        return abs(self.grid - place) < radii * self.radius

    def line(self, start, end, radii):
        along = np.clip(((self.grid - start) / (end - start)).real, 0, 1)
        return abs(self.grid - start - along * (end - start)) < radii * self.radius / 2

    def core(self, place, stain=HE, radii=1, keep=True):
        mask = self.disc(place, radii) & keep
        self.density[mask] += self.grain[mask, None] * stain
        self.truth.append(place)
        return self

    def fill(self, stain=HE, but=()):
        for index in np.ndindex(self.places.shape):
            if index not in but:
                self.core(self.places[index], stain)
        return self

    def mark(self, mask, density, blur=0):
        self.density += ndimage.gaussian_filter(mask.astype(float), blur * self.radius)[..., None] * density
        return self

    def pixels(self, glass=(243, 243, 243), noise=1):
        light = ndimage.gaussian_filter(np.exp(-self.density), (0.5, 0.5, 0)) * glass
        return np.clip(light + self.rng.normal(0, noise, light.shape), 0, 255).round().astype(np.uint8)

    def overview(self, pixels=None, diameter_um=1000):
        pixels = self.pixels() if pixels is None else pixels
        return Overview(pixels, np.ones(pixels.shape[:2], bool), (0, 0), 1.0, diameter_um / 2 / self.radius)
