from hazmat_qplanner.ros.node import HazmatNode
from hazmat_qplanner.ros.status import Peer, watch_errand


def reporter(ros, name, **values):
    node = ros.start(lambda **options: HazmatNode(name, **options))
    node.status.report('idle', 'nothing to do', **values)
    return node


def silence(ros, node):
    ros.executor.remove_node(node)


def test_a_silent_node_is_named_and_a_living_or_absent_one_is_not(ros):
    deaths = []
    silent, _ = reporter(ros, 'silent'), reporter(ros, 'living')
    peers = [
        Peer(ros.probe, name, lambda error, _: deaths.append(str(error)))
        for name in ('living', 'absent', 'silent')
    ]
    ros.until(lambda: peers[0].status and peers[2].status)
    silence(ros, silent)
    ros.until(lambda: deaths)
    assert deaths == ['silent has died: no status for 3.5 s']
    assert [peer.status is not None for peer in peers] == [True, False, False]


def test_a_restart_in_the_middle_of_an_errand_loses_it(ros):
    losses = []
    first = reporter(ros, 'delivery_node', busy=True)
    watch_errand(ros.probe, losses.append)
    heard = ros.statuses('delivery_node')
    ros.until(lambda: len(heard) > 1)
    silence(ros, first)
    reporter(ros, 'delivery_node', busy=False)
    ros.until(lambda: losses)
    assert losses[0].code == 'node_died'
    assert str(losses[0]) == 'delivery_node has died and been restarted'
