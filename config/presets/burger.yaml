# TurtleBot3 Burger.
/**:
  ros__parameters:
    robot_radius: 0.1
    max_speed: 0.22
    scan_offset: [-0.032, 0.0, 0.0]
    stamped_cmd_vel: true
