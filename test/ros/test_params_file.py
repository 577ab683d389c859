import re
from importlib import import_module

import pytest
import yaml

from hazmat_qplanner.files import shipped

NOT_OURS = {'use_sim_time', 'start_type_description_service'}


@pytest.mark.parametrize('name', ['planner', 'follower', 'arm', 'delivery', 'simulator'])
def test_the_shipped_file_lists_every_parameter_at_its_default(ros, monkeypatch, name):
    monkeypatch.delenv('ROS_HOME')
    text = re.sub(r'(?m)^    # (\w+: )', r'    \1', shipped('params.yaml').read_text())
    sections = {key: tree['ros__parameters'] for key, tree in yaml.safe_load(text).items()}
    own = sections[f'/**/{name}_node']
    module = import_module(f'hazmat_qplanner.ros.{name}_node')

    parameters = ros.start(getattr(module, f'{name.title()}Node')).get_parameters_by_prefix('')

    declared = {key: item.value for key, item in parameters.items() if key not in NOT_OURS}
    assert declared == {key: sections['/**'][key] for key in declared if key not in own} | own
