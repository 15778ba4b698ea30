// A box keeps the sharp outline that the engines collide, and is only lit as if its edges were round.
in vec3 point;
in vec3 local;
flat in vec4 turn;
flat in vec4 reach;
flat in vec4 colour;
flat in float lit;
out vec4 pixel;

void main() {
    vec3 normal = rotate(turn, normalize(sign(local) * max(abs(local) - reach.xyz + reach.w, 1e-6)));
    vec3 towards_eye = normalize(eye.xyz - point);
    float sun = max(dot(normal, SUN), 0.0) * light_at(point + 0.004 * normal).x;
    float fill = 0.54 + 0.1 * normal.z + 0.14 * max(dot(normal, towards_eye), 0.0);
    float gleam = pow(max(dot(normal, normalize(SUN + towards_eye)), 0.0), 28.0);
    vec3 shaded = colour.rgb * (fill + 0.46 * sun) + (0.06 + 0.3 * gleam) * sun;
    pixel = vec4(mix(mix(colour.rgb, shaded, lit), sky.rgb, haze(point)), colour.a);
}
