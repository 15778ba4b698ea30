// Each instance is one span of an obstacle, standing on the floor: its top, its back, its front and its two ends.
uniform int first;
out vec3 point;
flat out vec3 normal;
flat out vec3 colour;
flat out vec3 lines;
flat out vec2 ends;
flat out float opacity;

// Each face's corner, and its two edges, in a cube from 0 to 1.
const mat3 FACES[5] = mat3[](
    mat3(0, 0, 1, 1, 0, 0, 0, 1, 0), mat3(1, 0, 0, 0, 1, 0, 0, 0, 1), mat3(0, 0, 0, 0, 0, 1, 0, 1, 0),
    mat3(0, 0, 0, 1, 0, 0, 0, 0, 1), mat3(0, 1, 0, 0, 0, 1, 1, 0, 0)
);

void main() {
    vec4 span = spans[first + gl_InstanceID];
    mat3 face = FACES[gl_VertexID / 6];
    vec3 corner = face * vec3(1.0, (ivec2(0x1a, 0x34) >> gl_VertexID % 6) & 1);
    point = vec3(mix(span.x, span.y, corner.x), mix(-land.y, land.y, corner.y), 0.0);
    point.z = mix(land.x, mix(span.z, span.w, corner.x), corner.z);
    normal = gl_VertexID < 6 ? top_normal(span) : cross(face[1], face[2]);
    paint_top(span, normal, colour, lines);
    ends = span.xy;
    opacity = first + gl_InstanceID < int(land.z) ? 1.0 : 0.5;
    gl_Position = project(point);
}
