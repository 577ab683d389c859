"""Masks: maps with their own size, resolution and origin, which apply by position."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hazmat_qplanner.maps.grid import OCCUPIED, GridMap


def resample(mask: GridMap, grid: GridMap) -> NDArray[np.int8]:
    """The mask's value at each cell of ``grid``; 0 where it is unknown or does not reach."""
    values = np.maximum(mask.cells, 0)
    if (mask.resolution, mask.origin, values.shape) == (
        grid.resolution,
        grid.origin,
        grid.cells.shape,
    ):
        return values
    # Pillow's coordinates put whole numbers on the corners of pixels.
    corner, right, up = mask.to_grid(grid.to_world([(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5)])) + 0.5
    affine = np.column_stack([right - corner, up - corner, corner]).ravel().tolist()
    height, width = grid.cells.shape
    image = Image.fromarray(values.view(np.uint8))
    result = np.array(image.transform((width, height), Image.Transform.AFFINE, affine), np.int8)
    # A forbidden line thinner than a cell could pass between the samples.
    rows, columns = np.nonzero(values >= OCCUPIED)
    result[grid.cells_under(mask.to_world(np.column_stack([columns, rows])))] = OCCUPIED
    return result
