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
    bool top = normal.z > 0.0;
    vec3 side = paint_side(land.x < 0.0 ? point.z - 1e-3 : max(point.z, 0.0), normal);
    vec2 place = top ? point.xy : vec2(target.x + 2.0 * target.z + 9.0 * target.w, point.y);  // the grid runs down a side
    vec3 shade = paved(top ? colour : side, top ? lines : 0.8 * side, place, top ? blur : vec2(target.w, blur.y));
    shade *= top ? mix(0.78, 1.0, inside) : 1.0;
    pixel = vec4(mix(shade, sky.rgb, haze(point)), opacity);
}
