"""The demo's animation, as a GIF."""

from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.patches import Circle
from PIL import Image

from hazmat_qplanner.cli.demo_picture import EMPTY, LOADED, PLANNED, draw_plant, outline
from hazmat_qplanner.cli.figures import new_figure
from hazmat_qplanner.simulation.trace import Trace

_FRAMES, _FRAME_MS, _LAST_FRAME_MS = 120, 100, 2000


def draw_animation(trace: Trace, path: Path) -> None:
    """The robot on the map, with its current route and the errand's state."""
    figure = new_figure(5.4, 4.4)
    canvas = FigureCanvasAgg(figure)
    axes = figure.add_subplot()
    draw_plant(axes, trace.world)
    axes.set_axis_off()
    title = axes.set_title(' ')
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)

    (route,) = axes.plot([], [], '--', color=PLANNED)
    (track,) = axes.plot([], [], color=EMPTY, linewidth=1)
    (arm,) = axes.plot([], [], color='black', linewidth=2)
    (goods,) = axes.plot([], [], 'o', color=LOADED, markeredgecolor='black')
    body = Circle((0, 0), trace.world.config.robot_radius, color=PLANNED, alpha=0.5)
    axes.add_patch(body)
    (returns,) = axes.plot([], [], 'k.', markersize=1.5)
    poses, frames, drawn = trace.column('pose'), [], 0
    for index in np.linspace(0, len(poses) - 1, _FRAMES).astype(int):
        moment = trace.moments[index]
        driving = moment.routes and moment.state in ('fetching', 'carrying')
        route.set_data(trace.routes[moment.routes - 1].T[:2] if driving else ([], []))
        track.set_data(poses[: index + 1, :2].T)
        body.set_center(moment.pose[:2])
        arm.set_data([moment.pose.x, moment.tip[0]], [moment.pose.y, moment.tip[1]])
        goods.set_data(moment.goods[:2, None])
        state = trace.state if moment is trace.moments[-1] else moment.state
        title.set_text(f'{moment.time - trace.moments[0].time:.0f} s: {state}')
        boxes = [axes.add_patch(outline(solid)) for solid in moment.obstacles]
        returns.set_data(trace.returns(slice(drawn, index)).T)
        canvas.restore_region(background)
        axes.draw_artist(returns)  # these stay, so they become part of the background
        background, drawn = canvas.copy_from_bbox(figure.bbox), index
        for artist in (*boxes, route, track, body, arm, goods, title):
            axes.draw_artist(artist)
        frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert('RGB'))

    palette = frames[-_FRAMES // 3].quantize(64, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [_FRAME_MS] * len(rest) + [_LAST_FRAME_MS]
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0, optimize=False)
