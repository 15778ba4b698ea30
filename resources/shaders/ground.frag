// The sky, and an endless floor.
in vec3 ray;
flat in vec3 colour;
flat in vec3 lines;
out vec4 pixel;

void main() {
    vec3 point = vec3(eye.xy + ray.xy * (eye.z - land.x) / max(-ray.z, 1e-4), land.x);
    pixel = vec4(mix(paved(colour, lines, point.xy, fwidth(point.xy)), sky.rgb, haze(point)), 1.0);
}
