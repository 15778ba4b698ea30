// One mesh, placed as the one instance says.
layout(location = 4) in vec3 corner;
layout(location = 5) in vec3 outward;
out vec3 point;
out vec3 local;  // the normal
flat out vec4 turn;
flat out vec4 reach;  // nothing, so that solid.frag takes `local` as it is
flat out vec4 colour;
flat out float lit;

void main() {
    turn = solid_turn;
    reach = vec4(0.0);
    colour = solid_colour;
    lit = solid_centre.w;
    local = outward;
    point = solid_centre.xyz + rotate(turn, corner - outward * 0.001 * eye.w * float(colour.a < 1.0));  // as ghosts shrink
    gl_Position = project(point);
}
