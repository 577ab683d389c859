from PIL import Image

from hazmat_qplanner.arm.automata import AutomataConfig


def test_the_estimator_beats_the_published_method_and_the_default_is_quickest(cli, tmp_path):
    plot = tmp_path / 'automata.png'
    outcome = cli(
        'experiment', 'automata', '--trials', 40, '--noise', 0, 0.01, '--json', '--plot', plot
    )
    rows = outcome.json['rows']
    assert outcome.status == 0 and len({row['method'] for row in rows}) == 12
    for row in rows:
        clean, noisy = row['levels']
        assert noisy['success'] >= 0.95 if row['estimator'] else noisy['success'] <= 0.1
        assert clean['error'] < noisy['error']
    best = min(rows, key=lambda row: row['steps'])
    assert best['scheme'] == AutomataConfig.scheme
    assert Image.open(plot).width > 500


def test_a_bad_size_is_refused(cli):
    outcome = cli('experiment', 'automata', '--trials', 0)
    assert outcome.status == 2 and '--trials' in outcome.err
