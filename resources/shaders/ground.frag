// The sky, and an endless ground with its grid and the target.
in vec3 ray;
out vec4 pixel;

void main() {
    vec3 point = vec3(eye.xy + ray.xy * eye.z / max(-ray.z, 1e-3), 0.0);
    pixel = vec4(mix(ground_at(point.xy, fwidth(point.xy)), sky.rgb, haze(point)), 1.0);
}
