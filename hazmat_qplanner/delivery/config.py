"""The settings of delivery_node."""

from dataclasses import dataclass

from hazmat_qplanner.settings import Settings, setting


@dataclass(frozen=True)
class StationsConfig(Settings):
    """Where the stations come from."""

    stations: str | None = setting(None, "stations file; empty for the demo plant's")


@dataclass(frozen=True)
class DeliveryConfig(StationsConfig):
    """How long an errand waits for the other nodes."""

    answer_timeout: float = setting(
        30.0, 'wall time for another node to take up a step, s', low=1, high=3600
    )
