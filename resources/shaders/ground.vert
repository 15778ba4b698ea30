// One triangle that covers the view, behind everything else.
out vec3 ray;
flat out vec3 colour;
flat out vec3 lines;

void main() {
    vec2 corner = vec2(gl_VertexID >> 1, gl_VertexID & 1) * 4.0 - 1.0;
    ray = ahead.xyz + corner.x * right.w * right.xyz - corner.y * up.w * up.xyz;
    paint_top(land.xxxx, vec3(0.0, 0.0, 1.0), colour, lines);
    gl_Position = vec4(corner, 0.99999, 1.0);
}
