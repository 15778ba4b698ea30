// The ground as one box shades it. Where patches overlap, blending keeps the darkest.
in vec2 place;
in vec3 offset;
flat in vec3 sun;
flat in vec3 reach;
out vec4 pixel;

void main() {
    float cover = 1.0 - min(length(max(abs(offset) - reach, 0.0)) / min(DIMMED, 2.0 * reach.z), 1.0);
    vec3 light = mix(vec3(0.66, 0.69, 0.77), vec3(1.0), sun_past(offset, sun, reach)) * (1.0 - 0.3 * cover * cover * cover);
    pixel = vec4(mix(ground_at(place, fwidth(place)) * light, sky.rgb, haze(vec3(place, 0.0))), 1.0);
}
