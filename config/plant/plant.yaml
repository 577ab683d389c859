# The demo plant. The map, the stations file and the Gazebo world are all made from this file.
# After an edit, run: python -m hazmat_qplanner.simulation.plant
# Metres and radians in the map frame, whose origin is the outer south-west corner.
size: [8.0, 6.0]
resolution: 0.05
start: [1.6, 2.7, -1.5708]  # the robot's x, y, yaw

# box: [x_min, y_min, x_max, y_max]; cylinder: [x, y, radius]. All stand on the floor.
solids:
  wall_south: {kind: wall, box: [0.0, 0.0, 8.0, 0.1], height: 0.6}
  wall_north: {kind: wall, box: [0.0, 5.9, 8.0, 6.0], height: 0.6}
  wall_west: {kind: wall, box: [0.0, 0.1, 0.1, 5.9], height: 0.6}
  wall_east: {kind: wall, box: [7.9, 0.1, 8.0, 5.9], height: 0.6}
  bund_south: {kind: bund, box: [0.1, 3.9, 3.1, 4.0], height: 0.25}
  bund_east: {kind: bund, box: [3.0, 4.0, 3.1, 5.9], height: 0.25}
  acid_tank: {kind: tank, cylinder: [0.9, 4.95, 0.55], height: 1.3}
  solvent_tank: {kind: tank, cylinder: [2.25, 4.95, 0.55], height: 1.1}
  reactor_vessel: {kind: tank, cylinder: [6.3, 5.3, 0.45], height: 1.2}
  store_rack: {kind: rack, box: [2.4, 0.1, 2.9, 1.9], height: 0.9}
  process_rack: {kind: rack, box: [4.9, 3.3, 5.4, 5.9], height: 0.9}
  drum_rack: {kind: rack, box: [3.9, 0.1, 5.7, 0.6], height: 0.9}

# Each station is a stand: x, y of the goods on it, and the yaw of a robot that faces them.
stands:
  store: [0.35, 1.0, 3.14159]
  reactor: [7.65, 4.6, 0.0]
  lab: [6.9, 0.35, -1.5708]
  waste: [4.0, 5.65, 1.5708]

# The container, which starts on a stand.
goods: {station: store, radius: 0.02, height: 0.1}

# The demo's errand, and a box on its route that the map does not show.
errand: [store, reactor]
unmapped:
  stray_box: {kind: crate, box: [3.8, 2.35, 4.2, 2.75], height: 0.4}
