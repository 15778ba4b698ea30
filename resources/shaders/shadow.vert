// Each instance is the patch of ground that one box can darken. Testing no other pixel spares software OpenGL.
out vec2 place;
out vec3 offset;  // from the box's centre, in its own frame
flat out vec3 sun;
flat out vec3 reach;

void main() {
    Box box = boxes[gl_InstanceID];
    reach = box.reach.xyz;
    mat3 edges = mat3(reach.x, 0, 0, 0, reach.y, 0, 0, 0, reach.z);
    vec3 bounds = abs(rotate(box.turn, edges[0])) + abs(rotate(box.turn, edges[1])) + abs(rotate(box.turn, edges[2]));
    vec2 side = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    float top = box.centre.z + bounds.z, bottom = box.centre.z - bounds.z;
    vec2 slant = -side * SUN.xy / SUN.z;
    vec2 beyond = max(max(slant * top, slant * bottom) + SOFTNESS * top, bottom < DIMMED ? DIMMED : -FAR);
    place = box.centre.xy + side * (bounds.xy + beyond) * sign(reach.z);  // a wall of no height casts nothing
    offset = unrotate(box.turn, vec3(place, 0.0) - box.centre.xyz);
    sun = unrotate(box.turn, SUN);
    gl_Position = project(vec3(place, 0.0));
}
