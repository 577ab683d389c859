"""Build the package for pip and for colcon, compiling every ``*_kernel.py`` with Cython."""

import hashlib
import os
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

PACKAGE = 'hazmat_qplanner'
NODES = ['planner', 'follower', 'arm', 'delivery', 'simulator', 'map', 'gazebo']
ROS = ['ros-jazzy-rclpy[fastrtps]==7.1.6', 'ros-jazzy-common-interfaces==5.3.6']


class BuildKernels(build_ext):
    """Compile each kernel with its source's digest inside, so that a stale build is noticed."""

    def build_extension(self, ext: Extension) -> None:
        from Cython.Build import cythonize

        source = Path(ext.sources[0]).read_bytes()
        stamped = Path(self.build_temp, ext.sources[0])
        stamped.parent.mkdir(parents=True, exist_ok=True)
        digest = hashlib.sha256(source).hexdigest()
        stamped.write_bytes(source + f'\nSOURCE_DIGEST = {digest!r}\n'.encode())
        checked = os.environ.get('HAZMAT_BOUNDS_CHECKS') == '1'
        directives = {
            'language_level': 3,
            'boundscheck': checked,
            'initializedcheck': checked,
            'wraparound': False,
            'cdivision': True,
        }
        module = Extension(ext.name, [str(stamped)])
        ext.sources = cythonize(module, compiler_directives=directives, force=True)[0].sources
        ext.extra_compile_args = ['-O3', '-g0']
        self.force = True
        super().build_extension(ext)


def shared_files() -> list[tuple[str, list[str]]]:
    """The ament index entry, the manifest, and everything in launch/ and config/."""
    files = [
        ('share/ament_index/resource_index/packages', [f'resource/{PACKAGE}']),
        (f'share/{PACKAGE}', ['package.xml']),
    ]
    for path in sorted([*Path('launch').glob('*.py'), *Path('config').rglob('*.*')]):
        files.append((f'share/{PACKAGE}/{path.parent}', [str(path)]))
    return files


setup(
    name=PACKAGE,
    version='0.1.0',
    description='Turn-minimised routes and slosh-free driving for robots with hazardous goods',
    license='Apache-2.0',
    packages=find_packages(include=[PACKAGE, f'{PACKAGE}.*']),
    data_files=shared_files(),
    ext_modules=[
        Extension('.'.join(path.with_suffix('').parts), [str(path)])
        for path in sorted(Path(PACKAGE).rglob('*_kernel.py'))
    ],
    cmdclass={'build_ext': BuildKernels},
    install_requires=[
        'matplotlib',
        'networkx',
        'numpy>=1.26',
        'Pillow',
        'PyYAML',
        'scipy',
        'tqdm',
        'urdfdom-py',
    ],
    extras_require={
        'ros': ROS,
        'test': ['hypothesis', 'pytest'],
        'dev': ['Cython', 'ikpy', 'mypy', 'pin', 'ruff', 'tcod', 'types-PyYAML', 'types-tqdm'],
    },
    entry_points={
        'console_scripts': [
            f'hazmat-qplanner = {PACKAGE}.cli.main:main',
            *(f'{node}_node = {PACKAGE}.ros.{node}_node:main' for node in NODES),
        ]
    },
    zip_safe=False,
)
