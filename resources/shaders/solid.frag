// A box keeps the sharp outline that the engines collide, and is only lit as if its edges were round.
in vec3 point;
in vec3 local;
flat in vec4 turn;
flat in vec4 reach;
flat in vec4 colour;
flat in float lit;
out vec4 pixel;

// Only the trunk and the obstacles shade solids.
float sun_at(vec3 point) {
    vec3 offset = unrotate(trunk_turn, point - trunk_centre.xyz);
    float sun = trunk_reach.x > 0.0 ? sun_past(offset, unrotate(trunk_turn, SUN), trunk_reach.xyz) : 1.0;
    for (int index = 0; index < int(land.w) && abs(point.y) < land.y; index++) {
        vec2 way = spans[index].xy - point.x;  // to its two top corners, which the ray must clear
        vec2 clear = point.z + way * SUN.z / SUN.x - spans[index].zw;
        vec2 past = max(smoothstep(-1.0, 1.0, clear / (0.003 * eye.w + SOFTNESS * abs(way))), step(way, vec2(0.0)));
        sun = min(sun, min(past.x, past.y));
    }
    return sun;
}

void main() {
    vec3 normal = rotate(turn, normalize(sign(local) * max(abs(local) - reach.xyz + reach.w, 1e-6)));
    vec3 towards_eye = normalize(eye.xyz - point);
    float sun = max(dot(normal, SUN), 0.0) * sun_at(point + 0.004 * eye.w * normal);
    float fill = 0.58 + 0.08 * normal.z + 0.18 * max(dot(normal, towards_eye), 0.0);
    float gleam = pow(max(dot(normal, normalize(SUN + towards_eye)), 0.0), 28.0);
    vec3 shaded = colour.rgb * (fill + 0.36 * sun) + (0.06 + 0.3 * gleam) * sun;
    pixel = vec4(mix(mix(colour.rgb, shaded, lit), sky.rgb, haze(point)), colour.a);
}
