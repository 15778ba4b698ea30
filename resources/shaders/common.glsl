#version 330 core
// Comes before every shader. renderer.py fills the block, in this order. Lengths are in metres, and z is up.

const int MAX_BOXES = 240;
const int BODIES = 9;  // the first boxes are the robot's head and limbs, and the next is the wall
const vec3 SUN = normalize(vec3(-0.45, -0.35, 0.82));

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
    vec4 target;  // x, y, radius; w: how far the robot reaches from its head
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

// How much sun passes a box, from the length of the ray inside it. The edge softens with distance.
float sun_past(vec3 offset, vec3 sun, vec3 reach) {
    vec3 middle = -offset / sun, span = reach / abs(sun);
    vec3 enters = middle - span, leaves = middle + span;
    float near = max(max(enters.x, enters.y), enters.z), far = min(min(leaves.x, leaves.y), leaves.z);
    float blur = 0.003 + 0.09 * max(near, 0.0);
    return far < 0.0 ? 1.0 : smoothstep(-blur, blur, near - far);
}

// How much light from the sky reaches a point beside a box.
float sky_past(vec3 offset, vec3 reach) {
    float gap = length(max(abs(offset) - reach, 0.0));
    float cover = 1.0 - min(gap / (2.0 * reach.z + 0.01), 1.0);
    return 1.0 - 0.4 * cover * cover * cover;
}

// The shares of sun and of sky that reach a point. Limbs are tested only near the robot, to spare software OpenGL.
vec2 light_at(vec3 point) {
    vec3 offset = point - boxes[BODIES].centre.xyz, reach = boxes[BODIES].reach.xyz;
    vec2 light = vec2(sun_past(offset, SUN, reach), sky_past(offset, vec3(reach.xy, min(reach.z, 0.05))));
    light = mix(vec2(1.0), light, min(reach.z * 400.0, 1.0));  // a wall of no height casts nothing
    int casters = length(cross(boxes[0].centre.xyz - point, SUN)) < target.w ? BODIES : 0;
    for (int i = 0; i < casters; i++) {
        offset = unrotate(boxes[i].turn, point - boxes[i].centre.xyz);
        reach = boxes[i].reach.xyz;
        light.x = min(light.x, sun_past(offset, unrotate(boxes[i].turn, SUN), reach));
        light.y *= sky_past(offset, reach);
    }
    return light;
}

float haze(vec3 point) {
    return smoothstep(1.3, 4.5, distance(point, eye.xyz) / max(ahead.w, 1.5));
}
