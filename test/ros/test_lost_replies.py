"""Fast DDS drops a reply if the server has yet to discover the client, as just after a start."""

from errand_rig import Robot
from rcl_interfaces.srv import GetParameterTypes
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_srvs.srv import Trigger


def lose_first_reply(node, kind, name):
    """Take over a service. Returns a list that grows with its requests."""
    requests = []

    async def answer(request, response):
        requests.append(request)
        if len(requests) == 1:
            await Future()
        return response

    node.destroy_service(next(s for s in node.services if s.srv_name.endswith(name)))
    node.create_service(kind, f'~/{name}', answer, callback_group=ReentrantCallbackGroup())
    return requests


def test_an_errand_starts_though_the_reply_to_its_halt_is_lost(ros):
    robot = Robot(ros)
    requests = lose_first_reply(robot.nodes['arm'], Trigger, 'cancel')
    ros.until(lambda: not robot.nodes['delivery']._crew.awaited(), 'the crew')
    robot.send('store reactor')
    robot.reach('docking')
    assert len(requests) > 1


def test_the_simulator_calls_the_roll_again_after_a_lost_reply(ros):
    robot = Robot(ros)
    requests = lose_first_reply(robot.nodes['planner'], GetParameterTypes, 'get_parameter_types')
    robot.send('store reactor')
    robot.reach('picking')
    assert len(requests) > 1
