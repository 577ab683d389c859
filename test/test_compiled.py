import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hazmat_qplanner


@pytest.mark.parametrize(
    ('fault', 'words'), [('missing', 'not compiled'), ('stale', 'has changed')]
)
def test_a_missing_or_stale_kernel_is_a_clear_error(tmp_path, fault, words):
    package = shutil.copytree(Path(hazmat_qplanner.__file__).parent, tmp_path / 'hazmat_qplanner')
    if fault == 'missing':
        next(package.glob('learning/grid_kernel.*.so')).unlink()
    else:
        (package / 'learning/grid_kernel.py').write_text('# edited')
    command = [sys.executable, '-m', 'hazmat_qplanner', 'plan']

    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert result.returncode == 2
    assert words in result.stderr
    assert 'rebuild' in result.stderr
