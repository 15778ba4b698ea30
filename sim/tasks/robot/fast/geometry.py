"""What differs between planar robots and the rest. All else is written once, and compiled for each."""

from sim.lanes import by_record
from sim.tasks.robot.fast import planar, spatial

turn = by_record(PlanarLink=planar.turn, SpatialLink=spatial.turn)
screw = by_record(PlanarLink=planar.screw, SpatialLink=spatial.screw)
inertia_of = by_record(PlanarLink=planar.inertia_of, SpatialLink=spatial.inertia_of)
rolling_way = by_record(PlanarLink=planar.rolling_way, SpatialLink=spatial.rolling_way)
lay_edges = by_record(PlanarContact=planar.lay_edges, SpatialContact=spatial.lay_edges)
go_outward = by_record(PlanarWorld=planar.go_outward, SpatialWorld=spatial.go_outward)
damp_base = by_record(PlanarWorld=planar.damp_base, SpatialWorld=spatial.damp_base)
note_base = by_record(PlanarWorld=planar.note_base, SpatialWorld=spatial.note_base)
