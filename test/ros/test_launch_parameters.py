"""What the launch files start and with which parameters, without starting anything."""

import pytest

from hazmat_qplanner.errors import HazmatError
from hazmat_qplanner.files import shipped
from hazmat_qplanner.ros.bringup import GazeboLaunch, PlannerLaunch, RobotLaunch, SimLaunch
from hazmat_qplanner.ros.launch_parameters import refuse_unknown, resolve

MAP = str(shipped('plant/map.yaml'))


@pytest.fixture
def with_file(tmp_path):
    def nodes(text, kind=RobotLaunch, **arguments):
        (tmp_path / 'params.yaml').write_text(text)
        return resolve(kind, {'params_file': tmp_path / 'params.yaml', 'drive': True, **arguments})[
            1
        ]

    return nodes


@pytest.mark.parametrize(
    ('kind', 'arguments', 'expected'),
    [
        (PlannerLaunch, {}, 'planner'),
        (PlannerLaunch, {'map': MAP}, 'map planner'),
        (RobotLaunch, {'preset': 'waffle_arm', 'stations': 's.yaml'}, 'planner'),
        (RobotLaunch, {'preset': 'burger', 'drive': 'True'}, 'follower planner'),
        (RobotLaunch, {'preset': 'waffle_arm', 'drive': 'true'}, 'arm follower planner'),
        (
            RobotLaunch,
            {'arm': 1, 'drive': 1, 'stations': 's.yaml'},
            'arm delivery follower planner',
        ),
        (SimLaunch, {}, 'arm delivery follower planner simulator'),
        (SimLaunch, {'map': MAP, 'speed_mask': MAP}, 'arm follower map planner simulator'),
        (GazeboLaunch, {}, 'arm delivery follower gazebo map planner'),
    ],
)
def test_each_launch_starts_its_nodes(kind, arguments, expected):
    assert sorted(resolve(kind, arguments)[1]) == [f'{name}_node' for name in expected.split()]


def test_only_the_simulator_publishes_the_map_in_a_simulation():
    nodes = resolve(SimLaunch, {'map': MAP, 'keepout_mask': MAP})[1]
    assert (nodes['simulator_node']['map'], nodes['map_node']['map']) == (MAP, '')


def test_later_sources_win_whatever_their_sections(with_file):
    text = '/**:\n  ros__parameters: {max_speed: 1e-1, max_accel: 0.2}'
    follower = with_file(text, preset='burger', max_accel='0.3')['follower_node']
    assert [follower[k] for k in ('robot_radius', 'max_speed', 'max_accel')] == [0.1, 0.1, 0.3]


@pytest.mark.parametrize(
    ('namespace', 'speed'), [('', 0.1), ('one', 0.11), ('/site/two/', 0.12), ('three', 0.1)]
)
def test_each_robot_gets_its_own_section(with_file, namespace, speed):
    text = """
        follower_node: {ros__parameters: {max_speed: 0.1}}
        /one/follower_node: {ros__parameters: {max_speed: 0.11}}
        site: {two: {follower_node: {ros__parameters: {max_speed: 0.12}}}}
        /**: {ros__parameters: {max_speed: 0.2}}
        amcl: {ros__parameters: {max_speed: fast}}
    """
    assert with_file(text, namespace=namespace)['follower_node']['max_speed'] == speed


def test_a_map_named_in_the_file_is_the_one_that_gazebo_builds_and_publishes(with_file):
    nodes = with_file('/**: {ros__parameters: {map: mine.yaml}}', GazeboLaunch)
    assert nodes['gazebo_node']['map'] == nodes['map_node']['map'] == 'mine.yaml'


@pytest.mark.parametrize(
    ('text', 'message'),
    [
        ('/**: {ros__parameters: {max_sped: 0.1}}', "did you mean 'max_speed'"),
        ('folower_node: {ros__parameters: {max_speed: 0.1}}', "did you mean 'follower_node'"),
        ('/other/follower_node: {ros__parameters: {max_speed: 0.1}}', 'no section is for a node'),
        ('follower_node: {max_speed: 0.1}', 'not indented under `ros__parameters:`'),
        ('/**: {ros__parameters: {max_speed: "0,1"}}', 'write decimals with a point'),
    ],
)
def test_a_mistake_in_the_file_is_named(with_file, text, message):
    with pytest.raises(HazmatError, match=message):
        with_file(text)


@pytest.mark.parametrize(
    ('kind', 'arguments', 'message'),
    [
        (PlannerLaunch, {'namespace': 'robot-1'}, 'namespace must be'),
        (PlannerLaunch, {'namespace': '1st'}, 'namespace must be'),
        (PlannerLaunch, {'robot_radius': '-1'}, 'robot_radius must be from 0'),
        (RobotLaunch, {'drive': True, 'stations': 's.yaml'}, 'errands need an arm'),
        (GazeboLaunch, {'use_sim_time': 'false'}, 'drop use_sim_time'),
    ],
)
def test_a_wrong_argument_is_named(kind, arguments, message):
    with pytest.raises(HazmatError, match=message):
        resolve(kind, arguments)


def test_an_argument_of_another_launch_file_is_refused():
    refuse_unknown(['drive', 'max_speed'], RobotLaunch)
    with pytest.raises(HazmatError, match="unknown launch argument 'drive'"):
        refuse_unknown(['drive'], PlannerLaunch)
