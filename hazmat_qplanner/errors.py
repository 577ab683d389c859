"""Every error that a user can cause. Each message is one line that names the cause."""


class HazmatError(Exception):
    """The root. ``code`` names the kind on ``~/status``; ``exit_status`` is the command line's."""

    code = 'error'
    exit_status = 2


class InputError(HazmatError):
    """A file, message or argument is malformed, ambiguous or past a stated limit."""

    code = 'bad_input'


class SettingError(InputError):
    """A setting has an unknown name or an invalid value."""

    code = 'bad_setting'


class StartOutsideMapError(InputError):
    """The start is not on the map."""

    code = 'start_outside_map'


class GoalOutsideMapError(InputError):
    """The goal is not on the map."""

    code = 'goal_outside_map'


class FrameError(HazmatError):
    """A transform is unknown or late."""

    code = 'no_transform'


class InstallationError(HazmatError):
    """A package, a data file or a compiled kernel is missing or stale."""

    code = 'not_installed'


class NoRouteError(HazmatError):
    """The request is well formed, but nothing leads from the start to the goal."""

    code = 'no_route'
    exit_status = 1


class StartBlockedError(NoRouteError):
    """The start is inside an obstacle, or has no way out of the margin around one."""

    code = 'start_blocked'


class GoalBlockedError(NoRouteError):
    """The robot does not fit at the goal, or within the goal tolerance of it."""

    code = 'goal_blocked'


class TrainingLimitError(NoRouteError):
    """Training reached its step limit before it could certify a route."""

    code = 'training_limit'


class CancelledError(HazmatError):
    """The caller withdrew the request."""

    code = 'cancelled'
    exit_status = 1
