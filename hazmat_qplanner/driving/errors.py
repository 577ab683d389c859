"""Why the follower gives up a plan."""

from hazmat_qplanner.errors import HazmatError, InputError


class InvalidPathError(InputError):
    """The path is malformed, past a limit, or too far from the robot."""

    code = 'invalid_path'


class BlockedError(HazmatError):
    """An obstacle or the arm has held the base up for longer than ``patience``."""

    code = 'blocked'
    exit_status = 1


class ArmOutError(BlockedError):
    """The arm is not in its pose for driving."""


class StaleInputError(HazmatError):
    """The pose or the scan is missing, too old or blind."""

    code = 'stale_input'


class PoseJumpError(HazmatError):
    """The pose has changed by more than the robot can have moved."""

    code = 'pose_jump'


class NoProgressError(HazmatError):
    """The base is told to move, and its pose stays the same."""

    code = 'no_progress'
    exit_status = 1
