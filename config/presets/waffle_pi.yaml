# TurtleBot3 Waffle Pi.
/**:
  ros__parameters:
    # More than the usual 0.15: the body lies behind the axle, and swings out in a turn on the spot.
    robot_radius: 0.22
    max_speed: 0.26
    scan_offset: [-0.064, 0.0, 0.0]
    stamped_cmd_vel: true
