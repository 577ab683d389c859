# Made from plant.yaml.
# approach and dock: the robot's x, y, yaw. place: x, y, z of the goods' centre.
stations:
  store:
    approach: [0.9, 1.0, 3.14159]
    dock: [0.6, 1.0, 3.14159]
    place: [0.35, 1.0, 0.22]
  reactor:
    approach: [7.1, 4.6, 0.0]
    dock: [7.4, 4.6, 0.0]
    place: [7.65, 4.6, 0.22]
  lab:
    approach: [6.9, 0.9, -1.5708]
    dock: [6.9, 0.6, -1.5708]
    place: [6.9, 0.35, 0.22]
  waste:
    approach: [4.0, 5.1, 1.5708]
    dock: [4.0, 5.4, 1.5708]
    place: [4.0, 5.65, 0.22]
