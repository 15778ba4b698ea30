// One triangle that covers the view.
out vec3 ray;

void main() {
    vec2 corner = vec2(gl_VertexID >> 1, gl_VertexID & 1) * 4.0 - 1.0;
    ray = ahead.xyz + corner.x * right.w * right.xyz - corner.y * up.w * up.xyz;
    gl_Position = vec4(corner, 0.0, 1.0);
}
