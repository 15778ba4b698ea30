// The ground as one solid shades it. Where patches overlap, blending keeps the darkest.
// renderer.py defines ROUND, and makes one program for each kind of solid.
in vec3 point;
in vec3 offset;
flat in vec3 colour;
flat in vec3 lines;
flat in vec3 sun;
flat in vec4 reach;
flat in float summit;
out vec4 pixel;

// Stretched so that its ends are spheres of radius 1, a round solid is a capsule.
float sun_past_round() {
    vec3 from = offset / reach.xyw, along = sun / reach.xyw;
    float core = reach.z / reach.w - 1.0;
    float travel = -dot(from.xy, along.xy) / (dot(along.xy, along.xy) + 1e-9);
    travel = max(dot(vec3(0.0, 0.0, clamp(from.z + travel * along.z, -core, core)) - from, along) / dot(along, along), 0.0);
    vec3 nearest = from + travel * along;
    float blur = 0.002 * eye.w + 0.4 * SOFTNESS * travel;
    return smoothstep(-blur, blur, (length(vec3(nearest.xy, max(abs(nearest.z) - core, 0.0))) - 1.0) * min(reach.x, reach.y));
}

void main() {
    float radius = float(ROUND) * min(min(reach.x, reach.y), reach.w);
    float gap = max(length(max(abs(offset) - reach.xyz + radius, 0.0)) - radius, 0.0);
    float cover = 1.0 - min((gap + 1e-6) / clamp(summit - point.z, 1e-6, DIMMED * eye.w), 1.0);
    float sunlit = ROUND ? sun_past_round() : sun_past(offset, sun, reach.xyz);
    vec3 light = mix(vec3(0.66, 0.69, 0.77), vec3(1.0), sunlit) * (1.0 - 0.3 * cover * cover * cover);
    pixel = vec4(mix(paved(colour, lines, point.xy, fwidth(point.xy)) * light, sky.rgb, haze(point)), 1.0);
}
