# Every setting of the nodes, at its default. Copy this file, change what you need, and give it as
# `params_file:=FILE` to a launch file or as `--params FILE` to a command.
# A line that starts with `# name:` is off: it has no value by default, or a preset may choose one.

/**:
  ros__parameters:
    # robot_radius: 0.22  # radius of the robot and its load, m
    safety_margin: 0.05  # gap kept beyond the radius, m
    seed: 0  # the same seed and input give the same result
    pose_source: tf  # tf, or odom if that topic is already in the map frame
    map_frame: map  # frame of the map and of plans
    base_frame: base_link  # frame at the robot's centre of rotation
    # scan_offset: [-0.024, 0.0, 0.0]  # x, y and yaw of the lidar on the base, with pose_source odom
    transform_timeout: 2.0  # wait for a late transform, s
    container_radius: 0.02  # inner radius of the container, m
    fill_height: 0.06  # depth of the liquid, m
    arm_joints: ['joint1', 'joint2', 'joint3', 'joint4']  # names of the arm's moving joints
    stow_pose: [0.0, -1.0, 0.7, 0.3]  # position of each of arm_joints for driving, rad or m
    stow_tolerance: 0.1  # largest joint error that counts as stowed, rad or m
    # stamped_cmd_vel: true  # cmd_vel is TwistStamped; if false, Twist
    # stations: ''  # stations file; empty for the demo plant's

/**/planner_node:
  ros__parameters:
    turn_cost: 1.0  # detour worth taking to save one turn, m
    epsilon_start: 0.5  # chance of a random move in episode 0
    epsilon_end: 0.0  # chance of a random move in the long run
    epsilon_decay: 0.9  # share of the gap to epsilon_end that each episode leaves
    learning_rate: 1.0  # share of each surprise that the textbook learner takes on
    discount: 1.0  # worth of a reward one move later, to the textbook learner
    clearance_weight: 2.0  # extra cost per metre at the margin, fading over 0.5 m; 0 is off
    headings: 8  # moves of the grid learner
    straighten: true  # pull the grid route to any angle
    allow_unknown: false  # plan through unknown cells
    occupied_threshold: 65  # map value from which a cell is blocked
    goal_tolerance: 0.1  # how far a goal where the robot does not fit may be moved, m
    replay: 200  # replay updates per step of an episode; 0 is model-free
    max_steps: 200000000  # episode steps after which replay=0 gives up
    # table_dir: ~/.ros/hazmat_qplanner/tables  # folder in which tables are stored and loaded
    table_memory: 64.0  # tables kept in memory, MB
    table_disk: 2000.0  # tables kept in table_dir, MB
    # route_graph: ''  # GeoJSON file of the lanes to keep to
    obstacle_memory: 120.0  # age at which a new goal forgets an obstacle that is out of sight, s
    navigate: true  # act on goal_pose and navigate_to_pose; turn off beside Nav2's bt_navigator

/**/follower_node:
  ros__parameters:
    # max_speed: 0.26  # top speed, m/s
    max_accel: 0.5  # top acceleration and braking, m/s^2
    max_turn_rate: 1.0  # top turn rate, rad/s
    max_turn_accel: 3.0  # top angular acceleration, rad/s^2
    dock_speed: 0.08  # top speed of a docking move, m/s
    shaping: true  # shape the motion against slosh
    base_lag: 0.15  # mean delay from a command to the motion, s
    control_rate: 20.0  # commands per second
    stop_gap: 0.15  # room left in front of an obstacle, m
    input_timeout: 0.5  # age at which a pose or scan is stale, s
    patience: 30.0  # time held up before a plan is given up, s
    speed_mask_base: 100.0  # speed limit at mask value 0, percent of max_speed
    speed_mask_multiplier: -1.0  # change of that limit per mask value, percent

/**/arm_node:
  ros__parameters:
    # low x, y, z and high x, y, z of each box of the body, m
    body_boxes: [-0.197, -0.133, -0.01, 0.069, 0.133, 0.094, -0.033, -0.153, -0.01, 0.033, 0.153, 0.056, -0.057, -0.033, 0.094, 0.009, 0.033, 0.132]
    floor_height: -0.01  # z of the floor in base_frame, m
    link_radius: 0.02  # half the thickness of the arm's links and load, m
    load_depth: 0.05  # how far the load reaches below the grasp point, m
    scheme: discretised  # how the automata learn
    actions: 3  # forward and backward, or also stay
    keep_level: true  # hold the gripper level; false for an arm that cannot
    tool_up: [0.0, 0.0, 1.0]  # direction in tip_link that points up when the load is upright
    grasp_tolerance: 0.01  # error that the gripper forgives, m; the estimate gets half
    max_observations: 4000  # most observations to spend on one target
    # urdf: ''  # URDF file; by default an OpenMANIPULATOR-X on a Waffle
    tip_link: end_effector_link  # link of the URDF that lies between the fingers
    goods_offset: [0.0, 0.0, 0.0]  # from the detected marker to the grasp point, in the marker's frame, m
    tool_forward: [1.0, 0.0, 0.0]  # direction in tip_link along which the gripper approaches
    stand_off: 0.05  # length of the straight approach, m
    lift_height: 0.03  # straight lift after the grasp, m
    joint_speed: 1.5  # cap on the URDF's joint speeds, rad/s or m/s
    tip_speed: 0.15  # top speed of the gripper, m/s
    tip_accel: 0.4  # its acceleration along the path, m/s^2
    follow_tolerance: 0.15  # how far a joint may stray from its trajectory, rad or m
    joint_timeout: 0.5  # age at which joint_states is stale, s
    target_timeout: 3.0  # longest wait for a usable goods_pose or place_pose, s
    observe_timeout: 300.0  # longest time to observe the goods, s
    gripper_joint: gripper_left_joint  # the gripper's joint in joint_states
    gripper_open: 0.019  # its position when open, m or rad
    gripper_closed: -0.01  # its position when closed on nothing, m or rad
    gripper_time: 1.0  # time that it takes to open or close, s
    # gripper_interface: auto  # the GripperCommand action or a joint trajectory; auto takes the action if it is served
    gripper_effort: 5.0  # max_effort of the GripperCommand action, N
    # robot_description: ''  # URDF as text; without it or urdf, the topic of this name is heard

/**/delivery_node:
  ros__parameters:
    answer_timeout: 30.0  # wall time for another node to take up a step, s

/**/simulator_node:
  ros__parameters:
    detection_noise: 0.005  # standard deviation of a simulated detection on each axis, m
    drive_latency: 0.05  # time until a command takes effect, s
    drive_lag: 0.1  # time constant of the wheel speeds, s
    wheel_error: 0.03  # largest share of a wheel's speed error
    odometry_drift: 0.3  # share of the wheel error that the odometry does not see
    localisation_error: 0.0  # largest error of the map pose, m
    command_timeout: 0.5  # silence on cmd_vel after which the base stops, s; 0 for never
    # map: ''  # map file of the simulated world; empty for the demo plant
    publish_map: true  # give the robot the map; if false, it has only its scans
    # start_pose: ''  # x, y and yaw at the start; empty to have it chosen
    # goods_station: ''  # where the goods start; empty for the first station
    stray_box: true  # in the demo plant, drop a box ahead of the loaded robot
    slosh_error: 0.05  # share by which the liquid's true frequency is off
    simulation_seed: 0  # seed of the simulated noise and wheel errors
    # obstacles: ''  # boxes that are not on the map: x_min, y_min, x_max, y_max of each
    # cut_sensors: ''  # sensors that are silent: scan, pose, detections
    real_time_factor: 1.0  # simulated seconds a second
    fast_forward: 3.0  # the same during a drive or an errand, if that is faster
