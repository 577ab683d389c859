# TurtleBot3 Waffle with the OpenMANIPULATOR-X, under turtlebot3_manipulation.
/**:
  ros__parameters:
    robot_radius: 0.22
    max_speed: 0.26
    scan_offset: [-0.024, 0.0, 0.0]
    stamped_cmd_vel: false
    gripper_interface: action
