"""Draws images/method.png with the textbook learner. Run it after changing the learner."""

from pathlib import Path

import numpy as np

from hazmat_qplanner.cli.figures import new_figure, save
from hazmat_qplanner.experiments.worlds import MOVES
from hazmat_qplanner.learning.textbook import Action, Task, TextbookConfig, TextbookLearner

START, GOAL = (0, 0), (4, 3)
FREE = {(x, y) for x in range(5) for y in range(4)} - {(2, 1), (2, 2)}


def room(step_reward, goal_reward):
    def actions(cell):
        for move in MOVES:
            to = cell[0] + move[0], cell[1] + move[1]
            if to in FREE:
                yield Action(move, to, goal_reward if to == GOAL else step_reward)

    return Task([START], GOAL, actions)


def draw_room(axes, title):
    walls = [[(x, y) not in FREE for x in range(5)] for y in range(4)]
    axes.pcolormesh(range(5), range(4), walls, cmap='Greys', vmax=1.5, edgecolors='0.8', lw=0.5)
    axes.plot(*START, 'o', color='lightgreen', ms=13)
    axes.plot(*GOAL, '*', color='gold', ms=20)
    axes.set(aspect='equal', xticks=[], yticks=[])
    axes.set_title(title, size=10)


def draw_arrow(axes, cell, step, colour):
    axes.arrow(*cell, *step, color=colour, head_width=0.12, length_includes_head=True, zorder=3)


def draw_episode(axes, learner, epsilon):
    """One epsilon-greedy walk over the finished table."""
    rng, cell, task = np.random.default_rng(5), START, learner.task
    while cell != GOAL:
        state, explores = task.index[cell], rng.random() < epsilon
        index = rng.integers(*task.first[state : state + 2]) if explores else learner.greedy[state]
        action = task.actions[index]
        beside = np.add(cell, 0.1 * np.array([action.name[1], -action.name[0]]))
        draw_arrow(axes, beside, 0.8 * np.array(action.name), 'tab:red' if explores else 'tab:blue')
        cell = action.to


def main():
    figure = new_figure(9, 5.2)
    table, greedy, episode, schedule, update, discount = figure.subplots(2, 3).flat
    task = room(-1.0, -1.0)
    learner = TextbookLearner.solve(task, TextbookConfig())

    draw_room(table, 'A. A Q-value for each action')
    draw_room(greedy, 'B. Greedy actions')
    for state, cell in enumerate(task.states[1:], 1):
        draw_arrow(greedy, cell, 0.45 * np.array(learner.route(cell)[0].name), 'tab:blue')
        for index in range(*task.first[state : state + 2]):
            x, y = np.add(cell, 0.31 * np.array(task.actions[index].name))
            table.text(x, y, f'{learner.q[index]:.0f}', ha='center', va='center', size=7)

    draw_room(episode, 'C. An episode: explore (red), exploit')
    draw_episode(episode, learner, epsilon=0.4)

    schedule.plot([TextbookConfig().epsilon(k) for k in range(50)])
    schedule.set(xlabel='episode', ylabel='epsilon')
    schedule.set_title('D. Decaying epsilon', size=10)

    draw_room(update, 'E. After 3 episodes, discount 0.8')
    young = TextbookLearner(room(0.0, 100.0), TextbookConfig(discount=0.8))
    for _ in range(3):
        young.episode(START, 1000)
    for cell in FREE - {GOAL}:
        update.text(*cell, f'{young.value(cell):.0f}', ha='center', va='center')

    for factor in (1, 0.99, 0.8):
        discount.plot(100 * factor ** np.arange(100.0), label=factor)
    discount.set(xlabel='moves before the reward', ylabel='worth of a reward of 100')
    discount.set_title('F. Discount', size=10)
    discount.legend(loc='lower right')
    save(figure, Path(__file__).parent / 'images/method.png')


if __name__ == '__main__':
    main()
