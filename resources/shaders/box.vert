// Each instance is one of the scene's boxes, as a strip of 14 corners.
out vec3 point;
out vec3 local;
flat out vec4 turn;
flat out vec4 reach;
flat out vec4 colour;
flat out float lit;

const ivec3 STRIP = ivec3(0x287a, 0x02af, 0x31e3);  // bit n says on which side of each axis corner n lies

void main() {
    Box box = boxes[gl_InstanceID];
    turn = box.turn;
    reach = box.reach;
    colour = box.colour;
    lit = box.centre.w;
    local = (vec3((STRIP >> gl_VertexID) & 1) * 2.0 - 1.0) * reach.xyz * step(0.0, lit);
    point = box.centre.xyz + rotate(turn, local);
    gl_Position = project(point);
}
