import math

import pytest

from hazmat_qplanner.learning.textbook import Action, Task, TextbookConfig, TextbookLearner


def corridor(length, prize=0.0, step=-1.0):
    """States 0..length in a row, with the goal at the far end."""

    def actions(state):
        yield Action('back', max(state - 1, 0), step)
        yield Action('on', state + 1, prize if state + 1 == length else step)

    return Task([0], length, actions)


def test_one_update_follows_the_formula():
    task = Task(['a'], 'c', lambda state: [Action('go', {'a': 'b', 'b': 'c'}[state], 10.0)])
    learner = TextbookLearner(task, TextbookConfig(learning_rate=0.5, discount=0.8))
    learner.episode('a', 10)
    assert (learner.value('a'), learner.value('b')) == (5, 5)
    learner.episode('a', 10)
    assert learner.value('a') == pytest.approx(5 + 0.5 * (10 + 0.8 * 5 - 5))
    assert learner.steps == [2, 2]


def test_episodes_alone_learn_discounted_values():
    config = TextbookConfig(epsilon_end=0.5, learning_rate=0.8, discount=0.9)
    learner = TextbookLearner(corridor(6, prize=100.0, step=0.0), config)
    for _ in range(200):
        learner.episode(0, 1000)
    assert [action.name for action in learner.route(0)] == ['on'] * 6
    assert learner.value(0) == pytest.approx(100 * 0.9**5)


def test_a_greedy_agent_wanders_until_it_has_learned_something():
    config = TextbookConfig(epsilon_start=0, discount=0.9)
    learner = TextbookLearner(corridor(6, prize=100.0, step=0.0), config)
    learner.episode(0, 100_000)
    assert learner.value(5) == 100


def test_episodes_shorten_as_epsilon_falls():
    learner = TextbookLearner(corridor(10), TextbookConfig(epsilon_start=1, epsilon_decay=0.9))
    for _ in range(150):
        learner.episode(0, 10_000)
    assert sum(learner.steps[:10]) > 200
    assert learner.steps[-10:] == [10] * 10


def test_the_seed_decides_the_episodes():
    def steps(seed):
        learner = TextbookLearner(corridor(10), TextbookConfig(seed=seed))
        for _ in range(10):
            learner.episode(0, 10_000)
        return learner.steps

    assert steps(1) == steps(1) != steps(2)


def test_a_greedy_walk_in_circles_is_no_route():
    task = Task(['a'], 'goal', lambda state: [Action('stay', 'a', -1.0)])
    learner = TextbookLearner(task, TextbookConfig())
    learner.episode('a', 5)
    assert learner.steps == [5]
    assert learner.route('a') is None


@pytest.mark.parametrize('learning_rate', [1, 0.3])
def test_solving_leaves_no_entry_that_an_update_would_change(learning_rate):
    task = corridor(300, prize=-1.0)
    learner = TextbookLearner.solve(task, TextbookConfig(learning_rate=learning_rate))
    assert learner.q == pytest.approx(task.rewards + learner.values[task.targets], abs=1e-9)
    assert learner.value(0) == pytest.approx(-300)


def test_a_dead_end_is_worth_nothing_even_with_no_regard_for_the_future():
    exits = {'a': [Action(1, 'pit', 0.0), Action(2, 'goal', -5.0)], 'pit': []}
    learner = TextbookLearner.solve(Task(['a'], 'goal', exits.get), TextbookConfig(discount=0))
    assert learner.value('pit') == -math.inf
    assert [action.name for action in learner.route('a')] == [2]
