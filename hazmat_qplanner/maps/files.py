"""Reading map_server files: a YAML description and its image."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hazmat_qplanner.errors import InputError
from hazmat_qplanner.files import PathLike, boolean, brief, number, numbers, read_yaml
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.maps.grid import FREE, MAX_CELLS, OCCUPIED, UNKNOWN, GridMap, check_size

_KEYS = ('image', 'resolution', 'origin', 'free_thresh', 'occupied_thresh', 'negate')
_MODES = ('trinary', 'scale', 'raw')
_SAVED_UNKNOWN = 205  # the grey that map savers write for unknown cells


def load_map(path: PathLike) -> GridMap:
    """Read a map or a mask by nav2_map_server's rules, except that grey 205 is always unknown."""
    if Path(path).suffix.lower() in ('.pgm', '.png', '.bmp'):
        raise InputError(f"{path} is an image: give the map's YAML file, which names it")
    description = read_yaml(path)
    try:
        missing = [key for key in _KEYS if key not in description]
        if missing:
            raise InputError(f'not a map description: it lacks {", ".join(missing)}')
        image = description['image']
        if not isinstance(image, str) or not image:
            raise InputError(f'image must be a file name, not {brief(image)}')
        resolution = number(description['resolution'], 'resolution')
        origin = Pose(*numbers(description['origin'], 'origin', [3]))
        occupancy = _occupancy_of_greys(description)
        grey, transparent = _read_image(Path(path).expanduser().parent / image)
        cells = occupancy[grey]
        if transparent is not None:
            cells[transparent] = UNKNOWN
        return GridMap(cells[::-1], resolution, origin)
    except InputError as error:
        raise InputError(f'{path}: {error}') from None


def _occupancy_of_greys(description: dict[str, Any]) -> NDArray[np.int8]:
    """The cell value for each of the 256 greys."""
    mode = description.get('mode') or 'trinary'
    if not isinstance(mode, str) or (mode := mode.lower()) not in _MODES:
        raise InputError(f'mode must be one of {", ".join(_MODES)}, not {brief(mode)}')
    grey = np.arange(256)
    if mode == 'raw':
        return np.where(grey <= OCCUPIED, grey, UNKNOWN).astype(np.int8)
    negate = boolean(description['negate'], 'negate')
    free = number(description['free_thresh'], 'free_thresh')
    occupied = number(description['occupied_thresh'], 'occupied_thresh')
    if not 0 <= free <= occupied <= 1:
        raise InputError(
            f'need 0 <= free_thresh <= occupied_thresh <= 1, not {free:g} and {occupied:g}'
        )
    p = (grey if negate else 255 - grey) / 255
    between = np.rint(100 * (p - free) / (occupied - free or 1)) if mode == 'scale' else UNKNOWN
    values = np.where(p >= occupied, OCCUPIED, np.where(p <= free, FREE, between))
    if mode == 'trinary' and not negate:
        values[_SAVED_UNKNOWN] = UNKNOWN
    return values.astype(np.int8)


def _read_image(path: Path) -> tuple[NDArray[np.uint8], NDArray[np.bool_] | None]:
    """The image as 8-bit greys, and which pixels are transparent, if any can be."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter('ignore', Image.DecompressionBombWarning)
            image = Image.open(path)
        with image:
            check_size(*image.size, f'image {path.name}')
            if image.mode.startswith('I'):  # 16 bits, which Pillow's conversion would clip
                deep = np.asarray(image).astype(np.uint32)
                key = image.info.get('transparency')
                return ((deep + 128) // 257).astype(np.uint8), None if key is None else deep == key
            if image.mode in ('RGBA', 'LA', 'PA') or 'transparency' in image.info:
                rgba = image.convert('RGBA')
                return np.asarray(rgba.convert('L')), np.asarray(rgba.getchannel('A')) < 255
            return np.asarray(image.convert('L')), None
    except Image.DecompressionBombError:
        raise InputError(f'image {path.name} is past the limit of {MAX_CELLS:,} cells') from None
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, 'strerror', None) or error
        raise InputError(f'cannot read image {path}: {cause}') from None
