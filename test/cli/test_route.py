import pytest
from PIL import Image


@pytest.fixture
def table(tmp_path):
    path = tmp_path / 'lanes.csv'
    path.write_text('from,to,cost\n007,$b$,2\n$b$,Dock,3\n007,Dock,9\n')
    return path


def test_the_eight_node_example_goes_7_2_3(cli):
    result = cli('route', 'eight_nodes.csv', '--from', 7, '--to', 3, '--json').json
    assert (result['nodes'], result['cost'], result['turns']) == (['7', '2', '3'], 2, None)


def test_the_robot_finds_the_study(cli):
    result = cli('route', 'six_rooms.csv', '--from', 'Kitchen', '--to', 'study')
    assert result.out.startswith('kitchen -> dining_room -> hall -> study\ncost 3')


def test_a_discount_gives_the_textbook_matrices(cli):
    query = ['route', 'six_rooms.csv', '--from', 'kitchen', '--to', 'study', '--matrices']
    result = cli(*query, '--set', 'discount=0.8', '--json').json
    assert result['matrix_nodes'][:4] == ['kitchen', 'dining_room', 'living_room', 'hall']
    assert result['reward_matrix'][3] == [None, 0, None, None, None, 100]
    assert result['q_matrix'][1] == pytest.approx([51.2, None, 64, 80, None, None])
    assert 'hall . -3 . . . -1' in ' '.join(cli(*query).out.split())


def test_cost_is_of_the_lanes_and_turns_come_on_top(cli):
    query = ['route', 'plant_lanes.geojson', '--from', 0, '--to', 7, '--json']
    result = cli(*query, '--set', 'turn_cost=2').json
    assert (result['nodes'], result['turns']) == ([0, 1, 2, 6, 7], 2)
    assert (result['cost'], result['cost_with_turns']) == pytest.approx((9.8, 13.8))


def test_edges_are_one_way_unless_undirected(cli, table):
    refused = cli('route', table, '--from', 'Dock', '--to', '007')
    assert (refused.status, refused.err) == (
        1,
        "error: no lanes lead from node 'Dock' to node '007'\n",
    )
    result = cli('route', table, '--from', 'Dock', '--to', '007', '--undirected', '--json').json
    assert (result['nodes'], result['cost']) == (['Dock', '$b$', '007'], 5)


def test_staying_put_costs_nothing(cli, table, tmp_path):
    query = ['route', table, '--from', '007', '--to', '007', '--json', '--matrices']
    result = cli(*query, '--plot', tmp_path / 'route.png').json
    assert (result['nodes'], result['cost']) == (['007'], 0)


def test_an_unknown_node_is_bad_input(cli, table):
    result = cli('route', table, '--from', '7', '--to', 'Dock')
    assert result.status == 2
    assert "unknown node '7'" in result.err
    assert "'007'" in result.err


@pytest.mark.parametrize('graph', ['eight_nodes.csv', 'plant_lanes.geojson'])
def test_the_plot_shows_the_route(cli, tmp_path, graph):
    assert cli('route', graph, '--from', 0, '--to', 7, '--plot', tmp_path / 'a.png').status == 0
    red = (214, 39, 40)
    counts = Image.open(tmp_path / 'a.png').convert('RGB').getcolors(1 << 24)
    assert any(colour == red and count > 200 for count, colour in counts)
