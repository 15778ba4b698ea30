<mujoco>
  <asset>
    <mesh name="gem" vertex="0 0 -.1  .25 0 0  0 .12 0  -.2 0 0  0 -.12 0  0 0 .15"/>
    <hfield name="mound" nrow="3" ncol="4" size=".3 .2 .2 .001" elevation="0 0 0 0  0 1 .5 0  0 0 0 0"/>
  </asset>
  <worldbody>
    <geom type="plane" size="0 0 1"/>
    <geom type="hfield" hfield="mound" pos=".75 .3 0"/>
    <body name="trunk" pos="0 0 .42">
      <freejoint/>
      <geom type="mesh" mesh="gem" euler="10 0 20"/>
      <geom type="sphere" size=".06" pos=".2 0 .15"/>
      <geom type="capsule" size=".025" fromto="-.15 0 .05 -.35 .1 .2"/>
      <body name="front" pos=".2 0 0">
        <joint name="front" axis="0 1 0" range="-40 40"/>
        <geom type="ellipsoid" size=".04 .08 .17" pos="0 0 -.2" euler="0 -15 0"/>
      </body>
      <body name="rear" pos="-.2 0 0" euler="0 10 0">
        <joint name="rear" type="slide" axis="0 0 1" range="-.05 .05"/>
        <geom type="box" size=".03 .03 .12" pos="0 0 -.12"/>
        <body name="wheel" pos="0 0 -.27">
          <joint name="wheel" axis="0 1 0"/>
          <geom type="cylinder" size=".1 .06" euler="90 0 0"/>
        </body>
      </body>
    </body>
  </worldbody>
</mujoco>
