#version 330 core
// Comes before every shader. renderer.py fills the block, in this order. Lengths are in metres, and z is up.

const int MAX_BOXES = 240;
const int HEAD = 0, WALL = 9;  // the robot's limbs are the boxes between them
const float NEAR = 0.05, FAR = 100.0;
const vec3 SUN = normalize(vec3(0.52, -0.3, 0.8));
const float SOFTNESS = 0.07;  // how much a shadow's edge spreads for each metre that it is cast
const float DIMMED = 0.07;    // how far from a box it dims the light from the sky

struct Box {
    vec4 centre;  // w: 1 if it is lit, 0 for a flat marking, -1 if only its shadow is seen
    vec4 turn;    // a quaternion: w x y z
    vec4 reach;   // half of each edge; w: the radius of its edges
    vec4 colour;
};

layout(std140) uniform Scene {
    vec4 eye;
    vec4 right;   // w: half the view's width at a distance of 1
    vec4 up;      // w: half its height
    vec4 ahead;   // w: the distance to what is looked at
    vec4 target;  // x, y, radius
    vec4 sky;
    vec4 ground;
    vec4 grid;
    vec4 goal;
    Box boxes[MAX_BOXES];
};

vec3 rotate(vec4 turn, vec3 v) {
    return v + 2.0 * cross(turn.yzw, cross(turn.yzw, v) + turn.x * v);
}

vec3 unrotate(vec4 turn, vec3 v) {
    return rotate(vec4(-turn.x, turn.yzw), v);
}

// Pictures are drawn upside down, so that they are read back top row first.
vec4 project(vec3 point) {
    vec3 seen = (point - eye.xyz) * mat3(right.xyz, up.xyz, ahead.xyz);
    float depth = (seen.z * (FAR + NEAR) - 2.0 * FAR * NEAR) / (FAR - NEAR);
    return vec4(seen.x / right.w, -seen.y / up.w, depth, seen.z);
}

// How much sun passes a box, from the length of the ray inside it. All three are in the box's own frame.
float sun_past(vec3 offset, vec3 sun, vec3 reach) {
    vec3 middle = -offset / sun, span = reach / abs(sun);
    vec3 enters = middle - span, leaves = middle + span;
    float near = max(max(enters.x, enters.y), enters.z), far = min(min(leaves.x, leaves.y), leaves.z);
    float blur = 0.003 + SOFTNESS * max(near, 0.0);
    return far < 0.0 ? 1.0 : smoothstep(-blur, blur, near - far);
}

float haze(vec3 point) {
    return smoothstep(1.3, 4.5, distance(point, eye.xyz) / max(ahead.w, 1.5));
}

// The ground's colour in full light, where one pixel spans `blur`.
vec3 ground_at(vec2 place, vec2 blur) {
    const vec4 SPACING = vec4(0.1, 0.1, 0.5, 0.5), WEIGHT = vec4(0.4, 0.4, 1.0, 1.0);
    vec4 width = blur.xyxy / SPACING + 1e-6;
    vec4 away = abs(fract(place.xyxy / SPACING + 0.5) - 0.5) / width;
    vec4 ink = WEIGHT * max(1.0 - away, 0.0) * max(1.0 - 5.0 * width, 0.0);
    vec3 colour = mix(ground.rgb, grid.rgb, max(max(ink.x, ink.y), max(ink.z, ink.w)));

    vec2 outward = place - target.xy;
    float outside = length(outward) - target.z, edge = dot(abs(outward), blur) / target.z + 1e-6;
    vec2 discs = clamp(0.5 - vec2(outside, outside + 0.014) / edge, 0.0, 1.0);
    return mix(colour, goal.rgb, discs.x - 0.75 * discs.y);
}
