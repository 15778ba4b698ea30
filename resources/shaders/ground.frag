// The sky, and an endless ground with its grid, its shadows and the target.
in vec3 ray;
out vec4 pixel;

float lines(vec2 place, vec2 blur, float spacing) {
    vec2 away = abs(fract(place / spacing + 0.5) - 0.5) * spacing / blur;
    vec2 ink = max(1.0 - away, 0.0) * max(1.0 - 5.0 * blur / spacing, 0.0);
    return max(ink.x, ink.y);
}

void main() {
    vec3 point = vec3(eye.xy + ray.xy * eye.z / max(-ray.z, 1e-3), 0.0);
    vec2 blur = fwidth(point.xy) + 1e-6;
    float ink = max(0.4 * lines(point.xy, blur, 0.1), lines(point.xy, blur, 0.5));
    vec3 colour = mix(ground.rgb, grid.rgb, ink);

    float outside = distance(point.xy, target.xy) - target.z, edge = fwidth(outside) + 1e-6;
    float disc = clamp(0.5 - outside / edge, 0.0, 1.0), inner = clamp(0.5 - (outside + 0.014) / edge, 0.0, 1.0);
    colour = mix(colour, goal.rgb, disc - 0.75 * inner);

    vec2 light = light_at(point);
    colour *= mix(vec3(0.66, 0.69, 0.77), vec3(1.0), light.x) * light.y;
    pixel = vec4(mix(colour, sky.rgb, haze(point)), 1.0);
}
