import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import distance_transform_edt

from hazmat_qplanner import HazmatError, load_map
from hazmat_qplanner.compiled import load_kernel

GREYS = np.array([[0, 254, 205], [255, 100, 30]], np.uint8)
CELLS = [[0, -1, 100], [100, 0, -1]]
YAML = """\
image: map.png
resolution: 0.05
origin: [-1.0, 2.0, 0.5]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.25
"""


def load(folder, text=YAML, image=None):
    if not (folder / 'map.png').exists():
        (image or Image.fromarray(GREYS)).save(folder / 'map.png')
    (folder / 'map.yaml').write_bytes(text.encode() if isinstance(text, str) else text)
    return load_map(folder / 'map.yaml')


def netpbm(magic, top):
    values = np.rint(GREYS * (top / 255)).astype('>u2' if top > 255 else 'u1')
    body = (
        ' '.join(map(str, values.ravel())).encode() + b'\n' if magic == 'P2' else values.tobytes()
    )
    return f'{magic}\n# saved\n3 2\n{top}\n'.encode() + body


@pytest.mark.parametrize('mode', ['L', 'LA', 'P', 'RGB', 'RGBA', 'I;16'])
def test_every_png_form_reads_alike(tmp_path, mode):
    deep = Image.fromarray(GREYS.astype(np.uint16) * 257)
    image = deep if mode == 'I;16' else Image.fromarray(GREYS).convert(mode)

    assert load(tmp_path, image=image).cells.tolist() == CELLS


@pytest.mark.parametrize('magic', ['P2', 'P5'])
@pytest.mark.parametrize('top', [15, 100, 255, 1023, 65535])
def test_every_pgm_form_reads_alike(tmp_path, magic, top):
    (tmp_path / 'map.png').write_bytes(netpbm(magic, top))

    assert load(tmp_path, YAML.replace('0.25', '0.196')).cells.tolist() == CELLS


def test_a_bmp_reads_alike(tmp_path):
    Image.fromarray(GREYS).convert('RGB').save(tmp_path / 'map.png', 'BMP')

    assert load(tmp_path).cells.tolist() == CELLS


def test_any_transparency_is_unknown(tmp_path):
    image = Image.fromarray(GREYS).convert('RGBA')
    image.putpixel((1, 0), (255, 255, 255, 254))

    assert load(tmp_path, image=image).cells.tolist() == [CELLS[0], [100, -1, -1]]


@pytest.mark.parametrize(
    'text',
    [
        '\ufeff' + YAML,
        YAML.replace('\n', '\r\n'),
        YAML.encode('utf-16'),
        YAML.replace('0.05', '5e-2'),
        YAML.replace(' [-1.0, 2.0, 0.5]', '\n  - -1\n  - 2\n  - 0.5'),
        YAML.replace('negate: 0', 'negate: False') + 'mode: Trinary\nsaved_by: a tool\n',
        YAML.replace('map.png', 'étage 2.png'),
    ],
    ids=['bom', 'crlf', 'utf-16', 'exponent', 'block list', 'other spellings', 'accents'],
)
def test_yaml_as_people_save_it_reads_alike(tmp_path, text):
    Image.fromarray(GREYS).save(tmp_path / 'étage 2.png')

    grid = load(tmp_path, text)

    assert (grid.cells.tolist(), grid.resolution, grid.origin) == (CELLS, 0.05, (-1, 2, 0.5))


@pytest.mark.parametrize(
    ('text', 'cells'),
    [
        (YAML.replace('negate: 0', 'negate: 1'), [[100, -1, 0], [0, 100, 100]]),
        (YAML + 'mode: scale', [[0, 89, 100], [100, 0, 0]]),
        (YAML + 'mode: raw', [[-1, 100, 30], [0, -1, -1]]),
    ],
    ids=['negate', 'scale', 'raw'],
)
def test_modes(tmp_path, text, cells):
    assert load(tmp_path, text).cells.tolist() == cells


@pytest.mark.parametrize(
    ('text', 'words'),
    [
        ('', 'key: value'),
        ('image: [', 'not valid YAML'),
        (YAML + 'resolution: 0.1', "'resolution' is given twice"),
        (YAML.replace('resolution: 0.05\n', ''), 'lacks resolution'),
        (YAML.replace('0.05', '0,05'), 'with a point'),
        (YAML.replace('0.05', '0'), 'resolution must be'),
        (YAML.replace('0.5]', '.nan]'), 'origin must be'),
        (YAML.replace(', 0.5]', ']'), 'origin must be a list of 3'),
        (YAML.replace('0.25', '25'), 'free_thresh'),
        (YAML + 'mode: binary', 'mode must be'),
        (YAML.replace('map.png', 'gone.png'), 'gone.png: No such file'),
        (YAML.replace('map.png', 'map.yaml'), 'cannot read image'),
    ],
)
def test_a_malformed_map_names_the_file_and_the_cause(tmp_path, text, words):
    with pytest.raises(HazmatError, match=words) as caught:
        load(tmp_path, text)
    assert 'map.yaml' in str(caught.value)


@pytest.mark.parametrize(
    ('data', 'words'),
    [
        (b'P5 90000 90000 255\n', 'limit'),
        (b'P5 10000 10000 255\n', 'limit'),
        (b'P5 30 30 255\nshort', 'cannot read image'),
    ],
)
def test_a_huge_or_cut_image_is_refused(tmp_path, data, words):
    (tmp_path / 'map.png').write_bytes(data)

    with pytest.raises(HazmatError, match=words):
        load(tmp_path)


def test_grey_205_is_unknown_in_a_real_map_whose_threshold_would_free_it(reference):
    grid = load_map(reference / 'maps/linorobot_playground/playground.yaml')

    assert (grid.cells == -1).mean() == pytest.approx(0.45, abs=0.01)


@pytest.mark.parametrize('shape', [(1, 1), (1, 40), (40, 1), (50, 70)])
@pytest.mark.parametrize('density', [0, 0.01, 0.3, 1])
def test_distances_match_scipys(shape, density):
    blocked = np.random.default_rng(0).random(shape) < density
    expected = distance_transform_edt(~blocked) if blocked.any() else np.full(shape, np.inf)

    squared = load_kernel('maps.distance_kernel').squared_distances(blocked.view(np.uint8), 12)

    assert squared == pytest.approx(np.minimum(expected, 12) ** 2)
