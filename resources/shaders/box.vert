// Each instance is a box, as a strip of 14 corners.
out vec3 point;
out vec3 local;
flat out vec4 turn;
flat out vec4 reach;
flat out vec4 colour;
flat out float lit;

const ivec3 STRIP = ivec3(0x287a, 0x02af, 0x31e3);  // bit n says on which side of each axis corner n lies

void main() {
    turn = solid_turn;
    reach = solid_reach;
    colour = solid_colour;
    lit = solid_centre.w;
    local = (vec3((STRIP >> gl_VertexID) & 1) * 2.0 - 1.0) * reach.xyz;
    point = solid_centre.xyz + rotate(turn, local);
    gl_Position = project(point);
}
