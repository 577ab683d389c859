"""The ways in which a pick or a place can fail. Each ``code`` appears on ``~/status``."""

from hazmat_qplanner.errors import HazmatError


class ArmError(HazmatError):
    """The request is well formed, but the arm could not carry it out."""

    code = 'refused'
    exit_status = 1


class OutOfReachError(ArmError):
    """No level pose or no clear motion leads to the target."""

    code = 'out_of_reach'


class TooNoisyError(ArmError):
    """The observations do not fix the target to within the tolerance."""

    code = 'too_noisy'


class TargetLostError(ArmError):
    """The detector has fallen silent, or no pose to place at has come."""

    code = 'target_lost'


class ArmNotFollowingError(ArmError):
    """The measured joints do not do what was commanded."""

    code = 'arm_not_following'


class NothingGraspedError(ArmError):
    """The gripper closed all the way."""

    code = 'nothing_grasped'


class EmergencyStopError(ArmError):
    """The emergency stop is engaged."""

    code = 'emergency_stop'


class JointStateError(ArmError):
    """The joint positions are missing, stale or impossible."""

    code = 'bad_joint_states'
