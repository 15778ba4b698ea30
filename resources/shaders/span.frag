in vec3 point;
flat in vec3 normal;
flat in vec3 colour;
flat in vec3 lines;
flat in vec2 ends;
flat in float opacity;
out vec4 pixel;

void main() {
    vec2 blur = fwidth(point.xy);
    float inside = clamp(min(point.x - ends.x, ends.y - point.x) / (1.5 * blur.x + 1e-9), 0.0, 1.0);
    vec3 top = paved(colour, lines, point.xy, blur) * mix(0.78, 1.0, inside);
    pixel = vec4(mix(normal.z > 0.0 ? top : paint_side(land.x < 0.0 ? point.z - 1e-3 : max(point.z, 0.0), normal), sky.rgb, haze(point)), opacity);
}
