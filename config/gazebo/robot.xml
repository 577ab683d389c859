<?xml version="1.0"?>
<!-- What Gazebo needs beyond the robot's URDF. hazmat_qplanner.gazebo.robot joins the two. -->
<robot>
  <link name="caster">
    <visual><geometry><sphere radius="0.008"/></geometry><material name="light"/></visual>
  </link>
  <joint name="caster_joint" type="fixed">
    <parent link="base_footprint"/>
    <child link="caster"/>
    <origin xyz="-0.177 0 0.008"/>
  </joint>
  <gazebo reference="caster"><mu1>0</mu1><mu2>0</mu2></gazebo>

  <!-- An LDS-01 -->
  <gazebo reference="base_scan">
    <sensor name="lidar" type="gpu_lidar">
      <topic>/scan</topic>
      <gz_frame_id>base_scan</gz_frame_id>
      <update_rate>5</update_rate>
      <lidar>
        <scan>
          <horizontal>
            <samples>360</samples>
            <min_angle>-3.141593</min_angle>
            <max_angle>3.124139</max_angle>
          </horizontal>
        </scan>
        <range><min>0.12</min><max>3.5</max></range>
        <noise><type>gaussian</type><mean>0</mean><stddev>0.005</stddev></noise>
      </lidar>
    </sensor>
  </gazebo>

  <gazebo>
    <!-- The grip, since Gazebo's friction now and then lets a container turn in the fingers -->
    <plugin filename="gz-sim-detachable-joint-system" name="gz::sim::systems::DetachableJoint">
      <parent_link>link5</parent_link>
      <child_model>container</child_model>
      <child_link>container</child_link>
      <attach_topic>/attach</attach_topic>
      <detach_topic>/detach</detach_topic>
      <output_topic>/grip</output_topic>
    </plugin>
    <!-- That joint starts attached, so the world stays paused until gazebo_node has undone it.
         On a busy machine the second plugin may hold back its call until its next input, so the
         first one gives it another. -->
    <plugin filename="gz-sim-triggered-publisher-system"
            name="gz::sim::systems::TriggeredPublisher">
      <input type="gz.msgs.StringMsg" topic="/grip"><match field="data">"detached"</match></input>
      <output type="gz.msgs.StringMsg" topic="/grip">data: "free"</output>
    </plugin>
    <plugin filename="gz-sim-triggered-publisher-system"
            name="gz::sim::systems::TriggeredPublisher">
      <input type="gz.msgs.StringMsg" topic="/grip">
        <match field="data" logic_type="negative">"attached"</match>
      </input>
      <service name="/world/plant/control" reqType="gz.msgs.WorldControl" repType="gz.msgs.Boolean"
               timeout="60000" reqMsg="pause: false"/>
    </plugin>
    <!-- The true pose, which stands in for a localiser -->
    <plugin filename="gz-sim-odometry-publisher-system" name="gz::sim::systems::OdometryPublisher">
      <odom_topic>/odom</odom_topic>
      <odom_frame>odom</odom_frame>
      <robot_base_frame>base_footprint</robot_base_frame>
      <odom_publish_frequency>40</odom_publish_frequency>
    </plugin>
    <plugin filename="gz-sim-joint-state-publisher-system"
            name="gz::sim::systems::JointStatePublisher">
      <topic>/joint_states</topic>
    </plugin>
  </gazebo>
</robot>
