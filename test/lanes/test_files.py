import json

import pytest

from hazmat_qplanner.errors import InputError
from hazmat_qplanner.lanes.files import MAX_LANES, load_graph
from hazmat_qplanner.lanes.graph import Lane, LaneGraph


@pytest.fixture
def load(tmp_path):
    def run(content, name='graph.csv'):
        if isinstance(content, list):
            content, name = json.dumps({'features': content}), 'graph.geojson'
        (tmp_path / name).write_bytes(content.encode())
        return load_graph(tmp_path / name)

    return run


def node(name, *coordinates):
    return {'properties': {'id': name}, 'geometry': {'type': 'Point', 'coordinates': coordinates}}


def edge(start, end, kind='LineString', **more):
    properties = {'id': 50, 'startid': start, 'endid': end, **more}
    return {'properties': properties, 'geometry': {'type': kind, 'coordinates': [[9, 9], [8, 8]]}}


@pytest.mark.parametrize(
    'text',
    [
        'from,to,cost\n007,Bay A,1.5\nBay A,7,2\n',
        '\ufeffFrom;TO;Cost\r\n\r\n007;Bay A;1.5\r\n;;\r\nBay A;7;2\r\n',
        'from;to;cost\n007;Bay A;1,5\nBay A;7;2\n',
        'from;to;cost\n007;Bay A;1,500\nBay A;7;2,0\n',
        'Lanes and their cost\n\ncost\tnote\tto\tfrom\n1.5\twet\tBay A\t007\n2\t\t7\tBay A',
        'from,to,cost\n007,Bay A,1.5\nBAY\xa0 a,7,2\n',
        '"from", "to", "cost"\n"007", "Bay A", "1.5"\nBay A , 7 , 2e0\n',
    ],
)
def test_a_table_as_spreadsheets_save_it_reads_like_a_clean_one(load, text):
    assert load(text) == LaneGraph(['007', 'Bay A', '7'], [Lane(0, 1, 1.5), Lane(1, 2, 2)])


@pytest.mark.parametrize('text', ['from,to\na,b\n', 'from,to,cost\na,b,\n'])
def test_without_costs_each_lane_costs_one(load, text):
    assert load(text).lanes == [Lane(0, 1, 1)]


@pytest.mark.parametrize(
    ('text', 'message'),
    [
        ('from,to,cost\na,b,1\n\nb,c,-2\n', 'line 4: the cost -2 is negative'),
        ('from,to,cost\na,,1\n', "line 2: .* 'to'"),
        ('from,to\na\n', "line 2: .* 'to'"),
        ('from,to,cost\na,b,1\nb,c,\n', "line 3: .* 'cost'"),
        ('from,to,cost\na,b,nan\n', 'line 2: the cost must be a finite number'),
        ('from,to,cost\na,b,1e308\n', 'line 2: .* past the limit'),
        ('from;to;cost\na;b;1,250\n', "line 2: .*'1,250'"),
        ('from;to;cost\na;b;1,5\nb;c;1.250\n', "line 3: '1.250' has a point"),
        ('from,to,Weight\na,b,3\n', 'Weight just "cost"'),
        ('from,to,cost (m)\na,b,3\n', 'just "cost"'),
        ('from,to\na,A\n', "line 2: 'a' and 'A' are too alike"),
        ('from,to\n', 'empty'),
        ('a,b\nb,c\n', 'no header line'),
    ],
)
def test_a_bad_row_is_named(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_a_table_past_the_limit_is_refused(load):
    with pytest.raises(InputError, match='limit of 1,000,000'):
        load('from,to\n' + 'a,b\n' * (MAX_LANES + 1))


def test_an_edge_costs_the_distance_between_its_nodes_unless_it_says_otherwise(load):
    edges = [edge(1, 'dock'), edge('dock', 1.0, 'MultiLineString', cost=0), edge(1, 1, cost=None)]
    graph = load([*edges, node(1, 0, 0), node('dock', 3, 4, 0)])
    lanes = [Lane(0, 1, 5), Lane(1, 0, 0), Lane(0, 0, 0)]
    assert graph == LaneGraph([1, 'dock'], lanes, [(0, 0), (3, 4)])


def test_geojson_as_editors_save_it_reads_like_a_clean_one(load):
    zone = {'properties': {}, 'geometry': {'type': 'Polygon'}}
    features = [node(1, 0, 0), node(2, 3, 4), edge(1, 2, cost=7)]
    saved = '\ufeff' + json.dumps({'features': [zone, *features]}, indent=2).upper()
    assert load(saved.replace('\n', '\r\n'), 'graph.txt') == load(features)


@pytest.mark.parametrize(
    ('feature', 'message'),
    [
        (edge(1, 9), r"feature 2 \(id 50\): endid '9' is not a node"),
        (edge(1, None), r'feature 2 \(id 50\): .*"endid"'),
        (edge(1, 1, cost=-1), r'feature 2 \(id 50\): the cost -1 is negative'),
        (node(1, 5, 5), r'feature 2 \(id 1\): an earlier node has the same id'),
        (node(2, 5), r'feature 2 \(id 2\): coordinates'),
        (node(None, 5, 5), 'feature 2.*"id"'),
        (None, 'feature 2 has no geometry'),
    ],
)
def test_a_bad_feature_is_named(load, feature, message):
    with pytest.raises(InputError, match=message):
        load([node(1, 0, 0), feature])


@pytest.mark.parametrize(
    ('text', 'message'), [('{\n"features": [,]}', 'line 2'), ('[1]', 'FeatureCollection')]
)
def test_other_json_is_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text, 'graph.json')
