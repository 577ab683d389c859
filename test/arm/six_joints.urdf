<?xml version="1.0" encoding="UTF-8"?>
<!-- A made-up arm with every kind of joint, turned origins and a slanted axis. -->
<robot name="six_joints">
  <link name="base_link"/>
  <link name="plate"/>
  <link name="carriage"/>
  <link name="turret"/>
  <link name="upper_arm"/>
  <link name="forearm"/>
  <link name="wrist"/>
  <link name="hand"/>
  <link name="tool"/>
  <joint name="mount" type="fixed">
    <parent link="base_link"/><child link="plate"/>
    <origin xyz="0.02 0 0.15" rpy="0 0 0.3"/>
  </joint>
  <joint name="lift" type="prismatic">
    <parent link="plate"/><child link="carriage"/>
    <axis xyz="0 0.6 0.8"/>
    <limit lower="0" upper="0.15" velocity="0.05" effort="100"/>
  </joint>
  <joint name="pan" type="continuous">
    <parent link="carriage"/><child link="turret"/>
    <origin xyz="0 0 0.05" rpy="0 0 -0.3"/>
    <axis xyz="0 0 1"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper_arm"/>
    <origin xyz="0 0.02 0.06" rpy="-1.5707963268 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.5" upper="0.5" velocity="2" effort="10"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/>
    <origin xyz="0.22 0 -0.02" rpy="0.25 0.1 0.05"/>
    <axis xyz="0 0 1"/>
    <limit lower="-0.5" upper="2.7" velocity="2" effort="10"/>
  </joint>
  <joint name="roll" type="revolute">
    <parent link="forearm"/><child link="wrist"/>
    <origin xyz="0.1 0 0"/>
    <limit lower="-2.8" upper="2.8" velocity="0.5" effort="10"/>
  </joint>
  <joint name="pitch" type="revolute">
    <parent link="wrist"/><child link="hand"/>
    <origin xyz="0.1 0 0" rpy="1.5707963268 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" velocity="3" effort="10"/>
  </joint>
  <joint name="flange" type="fixed">
    <parent link="hand"/><child link="tool"/>
    <origin xyz="0.1 0 0" rpy="0 1.5707963268 0"/>
  </joint>
</robot>
