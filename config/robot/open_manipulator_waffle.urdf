<?xml version="1.0"?>
<!-- An OpenMANIPULATOR-X on a TurtleBot3 Waffle, drawn in primitives from the published dimensions. -->
<robot name="open_manipulator_waffle">
  <material name="dark"><color rgba="0.2 0.2 0.22 1"/></material>
  <material name="light"><color rgba="0.7 0.7 0.72 1"/></material>
  <material name="orange"><color rgba="0.95 0.5 0.1 1"/></material>

  <!-- The base -->
  <link name="base_footprint"/>
  <joint name="base_joint" type="fixed">
    <parent link="base_footprint"/>
    <child link="base_link"/>
    <origin xyz="0 0 0.010"/>
  </joint>
  <link name="base_link">
    <visual>
      <origin xyz="-0.064 0 0.047"/>
      <geometry><box size="0.266 0.266 0.094"/></geometry>
      <material name="dark"/>
    </visual>
  </link>

  <joint name="wheel_left_joint" type="continuous">
    <parent link="base_link"/>
    <child link="wheel_left_link"/>
    <origin xyz="0 0.144 0.023"/>
    <axis xyz="0 1 0"/>
  </joint>
  <link name="wheel_left_link">
    <visual>
      <origin xyz="0 0 0" rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.033" length="0.018"/></geometry>
      <material name="light"/>
    </visual>
  </link>

  <joint name="wheel_right_joint" type="continuous">
    <parent link="base_link"/>
    <child link="wheel_right_link"/>
    <origin xyz="0 -0.144 0.023"/>
    <axis xyz="0 1 0"/>
  </joint>
  <link name="wheel_right_link">
    <visual>
      <origin xyz="0 0 0" rpy="1.570796 0 0"/>
      <geometry><cylinder radius="0.033" length="0.018"/></geometry>
      <material name="light"/>
    </visual>
  </link>

  <joint name="scan_joint" type="fixed">
    <parent link="base_link"/>
    <child link="base_scan"/>
    <origin xyz="-0.024 0 0.122"/>
  </joint>
  <link name="base_scan">
    <visual>
      <origin xyz="0 0 -0.009"/>
      <geometry><cylinder radius="0.033" length="0.038"/></geometry>
      <material name="light"/>
    </visual>
  </link>

  <!-- The arm. The gripper is level when joint2 + joint3 + joint4 = 0. -->
  <joint name="arm_mount" type="fixed">
    <parent link="base_link"/>
    <child link="link1"/>
    <origin xyz="-0.092 0 0.091"/>
  </joint>
  <link name="link1">
    <visual>
      <origin xyz="0 0 0.017"/>
      <geometry><box size="0.046 0.034 0.034"/></geometry>
      <material name="light"/>
    </visual>
  </link>

  <joint name="joint1" type="revolute">
    <parent link="link1"/>
    <child link="link2"/>
    <origin xyz="0.012 0 0.017"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.827433" upper="2.827433" velocity="4.8" effort="1"/>
  </joint>
  <link name="link2">
    <visual>
      <origin xyz="0 0 0.044"/>
      <geometry><box size="0.03 0.036 0.055"/></geometry>
      <material name="dark"/>
    </visual>
  </link>

  <joint name="joint2" type="revolute">
    <parent link="link2"/>
    <child link="link3"/>
    <origin xyz="0 0 0.0595"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.790707" upper="1.570796" velocity="4.8" effort="1"/>
  </joint>
  <link name="link3">
    <visual>
      <origin xyz="0 0 0.064"/>
      <geometry><box size="0.024 0.036 0.128"/></geometry>
      <material name="light"/>
    </visual>
    <visual>
      <origin xyz="0.012 0 0.128"/>
      <geometry><box size="0.048 0.036 0.028"/></geometry>
      <material name="dark"/>
    </visual>
  </link>

  <joint name="joint3" type="revolute">
    <parent link="link3"/>
    <child link="link4"/>
    <origin xyz="0.024 0 0.128"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.942477" upper="1.3823" velocity="4.8" effort="1"/>
  </joint>
  <link name="link4">
    <visual>
      <origin xyz="0.062 0 0"/>
      <geometry><box size="0.124 0.036 0.024"/></geometry>
      <material name="light"/>
    </visual>
  </link>

  <joint name="joint4" type="revolute">
    <parent link="link4"/>
    <child link="link5"/>
    <origin xyz="0.124 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.790707" upper="2.042035" velocity="4.8" effort="1"/>
  </joint>
  <link name="link5">
    <visual>
      <origin xyz="0.035 0 0"/>
      <geometry><box size="0.07 0.036 0.03"/></geometry>
      <material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0.076 0 0"/>
      <geometry><box size="0.012 0.092 0.03"/></geometry>
      <material name="dark"/>
    </visual>
  </link>

  <joint name="end_effector_joint" type="fixed">
    <parent link="link5"/>
    <child link="end_effector_link"/>
    <origin xyz="0.126 0 0"/>
  </joint>
  <link name="end_effector_link"/>

  <!-- The gripper. The gap between the fingers is 0.042 m + 2 * gripper_left_joint. -->
  <joint name="gripper_left_joint" type="prismatic">
    <parent link="link5"/>
    <child link="gripper_left_link"/>
    <origin xyz="0.0817 0.021 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.010" upper="0.019" velocity="0.05" effort="1"/>
  </joint>
  <link name="gripper_left_link">
    <visual>
      <origin xyz="0.03 0.003 0"/>
      <geometry><box size="0.06 0.006 0.024"/></geometry>
      <material name="orange"/>
    </visual>
  </link>

  <joint name="gripper_right_joint" type="prismatic">
    <parent link="link5"/>
    <child link="gripper_right_link"/>
    <origin xyz="0.0817 -0.021 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-0.010" upper="0.019" velocity="0.05" effort="1"/>
    <mimic joint="gripper_left_joint"/>
  </joint>
  <link name="gripper_right_link">
    <visual>
      <origin xyz="0.03 -0.003 0"/>
      <geometry><box size="0.06 0.006 0.024"/></geometry>
      <material name="orange"/>
    </visual>
  </link>
</robot>
