import unicodedata

import pytest

from hazmat_qplanner.delivery.stations import MAX_STATIONS, load_stations, parse_errand
from hazmat_qplanner.errors import InputError

CLEAN = """\
stations:
  store:
    approach: [1.0, 0.05, 0]
    dock: [1.3, 0.05, 0]
    place: [1.55, 0.05, 0.22]
"""
ENTRY = '{approach: [1, 0, 0], dock: [1.3, 0, 0], place: [1.55, 0, 0.22]}'


@pytest.fixture
def load(tmp_path):
    def load(text):
        path = tmp_path / 'stations de dépôt.yaml'
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_stations(path)

    return load


def named(*names):
    return 'stations:\n' + ''.join(f'  {name}: {ENTRY}\n' for name in names)


def test_the_three_poses_are_read(load):
    store = load(CLEAN)['store']
    assert (store.approach, store.dock) == ((1, 0.05, 0), (1.3, 0.05, 0))
    assert store.place == (1.55, 0.05, 0.22)


@pytest.mark.parametrize(
    'saved',
    [
        CLEAN.encode('utf-8-sig'),
        CLEAN.encode('utf-16'),
        CLEAN.replace('\n', '\r\n'),
        CLEAN.replace('0.05', '5e-2'),
        CLEAN.replace('0.05', "'.05'"),
        CLEAN.replace(' [1.3, 0.05, 0]', '\n      - 1.3\n      - 0.05\n      - 0'),
        CLEAN.replace('[1.3, 0.05, 0]', '{yaw: 0, x: 1.3, y: 0.05}'),
        f'---\n# Hall 2\n{CLEAN}    note: by the door\n\n',
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(load, saved):
    assert load(saved) == load(CLEAN)


@pytest.mark.parametrize(
    ('old', 'new', 'named_cause'),
    [
        ('    dock: [1.3, 0.05, 0]\n', '', r'dock .* is missing'),
        ('[1.3, 0.05, 0]', '[1.3, 0.05]', r'dock .* list of 3 numbers'),
        ('[1.3, 0.05, 0]', '[1,3, 0,05, 0]', r'dock .* list of 3 numbers'),
        ('0.22', '.nan', r'place .* finite number'),
        ('0.22', 'high', r'place .* finite number'),
        ('0.22', '22', r'place is 22.00 m from dock'),
        ('[1.0, 0.05, 0]', '[1.0, 0.05, 90]', r'approach .* radians'),
        ('[1.3, 0.05, 0]', '[0.7, 0.05, 0]', r'dock must be straight ahead'),
        ('[1.3, 0.05, 0]', '[1.3, 0.5, 0]', r'dock must be straight ahead'),
        ('[1.3, 0.05, 0]', '[1.3, 0.05, 1]', r'dock must be straight ahead'),
        ('[1.3, 0.05, 0]', '[13, 0.05, 0]', r'dock is 12.00 m from approach'),
        ('\n    ', '\n  ', r'expected approach, dock, place indented'),
    ],
)
def test_a_mistake_names_the_station_and_the_field(load, old, new, named_cause):
    with pytest.raises(InputError, match=f"station 'store': {named_cause}"):
        load(CLEAN.replace(old, new))


@pytest.mark.parametrize('text', ['', 'stations:', 'stations: [a, b]', f'store: {ENTRY}'])
def test_a_file_without_stations_is_refused(load, text):
    with pytest.raises(InputError, match=r'dépôt\.yaml: expected'):
        load(text)


@pytest.mark.parametrize('other', ['dépôt', unicodedata.normalize('NFD', 'dépôt')])
def test_a_name_given_twice_is_refused(load, other):
    with pytest.raises(InputError, match='twice'):
        load(named('dépôt', other))


def test_the_number_of_stations_is_limited(load):
    assert len(load(named(*range(MAX_STATIONS)))) == MAX_STATIONS
    with pytest.raises(InputError, match=f'the limit is {MAX_STATIONS}'):
        load(named(*range(MAX_STATIONS + 1)))


@pytest.mark.parametrize(
    ('text', 'names'),
    [
        (' no\t007\n', ['no', '007']),
        ("tank 1 Bob's bench", ['tank 1', "Bob's bench"]),
        (unicodedata.normalize('NFD', 'dépôt no'), ['dépôt', 'no']),
    ],
)
def test_an_errand_names_stations_as_the_file_does(load, text, names):
    stations = load(named('no', '007', 'tank 1', "Bob's bench", 'dépôt'))
    assert [station.name for station in parse_errand(stations, text)] == names


@pytest.mark.parametrize(
    ('text', 'cause'),
    [
        ('', 'not two station names'),
        ('store', 'not two station names'),
        ('store a c', 'not two station names'),
        ('stor a', "unknown station 'stor'; try store"),
        ('a b c', 'several ways'),
    ],
)
def test_a_bad_errand_names_the_cause(load, text, cause):
    with pytest.raises(InputError, match=cause):
        parse_errand(load(named('store', 'a', 'a b', 'b c', 'c')), text)
