#version 330 core
// Comes before every shader. renderer.py fills the block, in this order. Lengths are in metres, and z is up.

const int MAX_SPANS = 32;
const vec3 SUN = normalize(vec3(0.52, -0.3, 0.8));
const float SOFTNESS = 0.07;  // how much a shadow's edge spreads for each metre that it is cast
const float DIMMED = 0.07;    // how far from a solid it dims the light from the sky, for a robot of size 1

layout(std140) uniform Scene {
    vec4 eye;     // w: the robot's size, which is 1 for one that is 0.4 m across
    vec4 right;   // w: half the view's width at a distance of 1
    vec4 up;      // w: half its height
    vec4 ahead;   // w: the distance to what is looked at
    vec4 target;  // x, y, radius; w: the spacing of the grid
    vec4 land;    // the floor's level, half the spans' width, how many spans are opaque, and how many there are
    vec4 sky;
    vec4 ground;
    vec4 grid;
    vec4 goal;
    vec4 wall;    // w: the obstacle's height
    vec4 trunk_centre;
    vec4 trunk_turn;
    vec4 trunk_reach;
    vec4 spans[MAX_SPANS];  // where each starts and ends, and its height at each. Those of glass come last.
};

// By a quaternion: w x y z.
vec3 rotate(vec4 turn, vec3 v) {
    return v + 2.0 * cross(turn.yzw, cross(turn.yzw, v) + turn.x * v);
}

vec3 unrotate(vec4 turn, vec3 v) {
    return rotate(vec4(-turn.x, turn.yzw), v);
}

// Pictures are drawn upside down, so that they are read back top row first.
vec4 project(vec3 point) {
    float near = 0.03 * ahead.w, far = 8.0 * max(ahead.w, 1.5 * eye.w);
    vec3 seen = (point - eye.xyz) * mat3(right.xyz, up.xyz, ahead.xyz);
    float depth = (seen.z * (far + near) - 2.0 * far * near) / (far - near);
    return vec4(seen.x / right.w, -seen.y / up.w, depth, seen.z);
}

// How much sun passes a box, from the length of the ray inside it. All three are in the box's own frame.
float sun_past(vec3 offset, vec3 sun, vec3 reach) {
    vec3 middle = -offset / sun, span = reach / abs(sun);
    vec3 enters = middle - span, leaves = middle + span;
    float near = max(max(enters.x, enters.y), enters.z), far = min(min(leaves.x, leaves.y), leaves.z);
    float blur = 0.003 * eye.w + SOFTNESS * max(near, 0.0);
    return far < 0.0 ? 1.0 : smoothstep(-blur, blur, near - far);
}

float haze(vec3 point) {
    return smoothstep(1.3, 4.5, distance(point, eye.xyz) / max(ahead.w, 1.5 * eye.w));
}

// A level surface's colour in full light, with the grid and the target. One pixel spans `blur`.
vec3 paved(vec3 colour, vec3 lines, vec2 place, vec2 blur) {
    const vec4 WEIGHT = vec4(0.4, 0.4, 1.0, 1.0);
    vec4 density = vec4(1.0, 1.0, 0.2, 0.2) / target.w;
    vec4 width = blur.xyxy * density + 1e-6;
    vec4 away = abs(fract(place.xyxy * density + 0.5) - 0.5) / width;
    vec4 ink = WEIGHT * max(1.0 - away, 0.0) * max(1.0 - 5.0 * width, 0.0);
    colour = mix(colour, lines, max(max(ink.x, ink.y), max(ink.z, ink.w)));

    vec2 outward = place - target.xy;
    float outside = length(outward) - target.z, edge = dot(abs(outward), blur) / (target.z + 1e-6) + 1e-6;
    vec2 discs = clamp(0.5 - vec2(outside, outside + 0.07 * target.z) / edge, 0.0, 1.0) * sign(target.z);
    return mix(colour, goal.rgb, discs.x - 0.75 * discs.y);
}

// What faces up: the floor, or a span's top. Higher is lighter, which tells one stair from the next.
void paint_top(vec4 span, vec3 normal, out vec3 colour, out vec3 lines) {
    float level = max(span.z, span.w);
    vec3 raised = wall.rgb * (0.5 + 0.46 * dot(normal, SUN) + 0.16 * level / max(wall.w, 1e-6));
    colour = level > 0.0 ? raised : level < 0.0 ? 0.84 * mix(ground.rgb, wall.rgb, 0.22) : ground.rgb;
    lines = level == 0.0 ? grid.rgb : 0.85 * colour;
}

// A trench's sides are of the ground, and darken with depth.
vec3 paint_side(float height, vec3 normal) {
    vec3 colour = height < 0.0 ? mix(grid.rgb, wall.rgb, 0.2) * (1.0 + max(height / (0.8 * eye.w), -0.3)) : wall.rgb;
    return colour * (0.7 + 0.25 * max(dot(normal, SUN), 0.0));
}

vec3 top_normal(vec4 span) {
    return normalize(vec3(span.z - span.w, 0.0, span.y - span.x));
}
