// Each instance is a solid. It gets two patches for the floor and for each opaque span: the parts of the top and of the
// sunny side that it can darken. Testing no other pixel spares software OpenGL.
out vec3 point;
out vec3 offset;  // from the solid's centre, in its own frame
flat out vec3 colour;
flat out vec3 lines;
flat out vec3 sun;
flat out vec4 reach;
flat out float summit;  // it dims the sky for what is lower than this

void main() {
    int index = gl_VertexID / 12 - 1;
    bool top = gl_VertexID % 12 < 6;
    vec4 span = index < 0 ? vec4(eye.x - 1e3, eye.x + 1e3, land.xx) : spans[index];
    float width = index < 0 ? 1e6 : land.y, near = DIMMED * eye.w;
    vec2 levels = top ? vec2(min(span.z, span.w), max(span.z, span.w)) : vec2(land.x, span.w);

    reach = solid_reach;
    mat3 edges = mat3(reach.x, 0, 0, 0, reach.y, 0, 0, 0, reach.z);
    vec3 bounds = abs(rotate(solid_turn, edges[0])) + abs(rotate(solid_turn, edges[1])) + abs(rotate(solid_turn, edges[2]));
    float highest = solid_centre.z + bounds.z - levels.x, lowest = max(solid_centre.z - bounds.z - levels.y, 0.0);
    vec4 slant = vec4(SUN.xy, -SUN.xy) / SUN.z;
    vec4 beyond = max(max(slant * highest, slant * lowest) + SOFTNESS * highest, lowest < near ? near : -1e3);
    vec2 low = max(solid_centre.xy - bounds.xy - beyond.xy, vec2(span.x, -width));
    vec2 high = min(solid_centre.xy + bounds.xy + beyond.zw, vec2(span.y, width));

    vec2 corner = vec2((ivec2(0x1a, 0x34) >> gl_VertexID % 6) & 1);
    if (top) {
        point.xy = mix(low, high, corner);
        point.z = mix(span.z, span.w, (point.x - span.x) / (span.y - span.x));
    } else {
        point = vec3(span.y, mix(low.y, high.y, corner.x), mix(levels.x, levels.y, corner.y));
    }
    vec3 normal = top ? top_normal(span) : vec3(1.0, 0.0, 0.0);
    paint_top(span, normal, colour, lines);
    if (!top) {
        colour = lines = paint_side(levels.y - 1e-6, normal);
    }
    vec3 lifted = point + 0.001 * eye.w * normal;
    offset = unrotate(solid_turn, lifted - solid_centre.xyz);
    sun = unrotate(solid_turn, SUN);
    summit = top ? solid_centre.z + bounds.z : -1e3;
    bool missed = highest < 1e-4 || any(greaterThan(low, high)) || (!top && high.x < span.y);
    gl_Position = missed ? vec4(0.0) : project(mix(point, eye.xyz, 0.0005));  // just in front of what it lies on
}
