"""Writing the XML that URDF and SDF are made of."""

from collections.abc import Iterable
from typing import Any
from xml.etree.ElementTree import Element, SubElement


def add(parent: Element, tag: str, content: Any = None, **attributes: Any) -> Element:
    """Add a child. A dict as ``content`` becomes its children, anything else its text."""
    child = SubElement(parent, tag, {key: text(value) for key, value in attributes.items()})
    if isinstance(content, dict):
        for key, value in content.items():
            add(child, key, value)
    elif content is not None:
        child.text = text(content)
    return child


def add_system(parent: Element, system: str, **options: Any) -> Element:
    """Add one of Gazebo's own plugins, such as ``DiffDrive``."""
    words = ''.join(f'-{c.lower()}' if c.isupper() else c for c in system)
    return add(
        parent,
        'plugin',
        options,
        filename=f'gz-sim{words}-system',
        name=f'gz::sim::systems::{system}',
    )


def box_inertia(mass: float, size: Iterable[float]) -> dict[str, float]:
    """The inertia tensor of a solid box, kg m^2."""
    x, y, z = (mass * side**2 / 12 for side in size)
    return {'ixx': y + z, 'iyy': x + z, 'izz': x + y, 'ixy': 0, 'ixz': 0, 'iyz': 0}


def text(value: Any) -> str:
    """A value as these formats spell it."""
    if isinstance(value, tuple | list):
        return ' '.join(map(text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
