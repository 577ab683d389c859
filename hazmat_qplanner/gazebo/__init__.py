"""The Gazebo world and robot, made from the plant's description and the robot's URDF."""
