// A box keeps the sharp outline that the engines collide, and is only lit as if its edges were round.
in vec3 point;
in vec3 local;
flat in vec4 turn;
flat in vec4 reach;
flat in vec4 colour;
flat in float lit;
out vec4 pixel;

// Only the head and the wall shade other boxes.
float sun_at(vec3 point) {
    vec4 turn = boxes[HEAD].turn;
    float head = sun_past(unrotate(turn, point - boxes[HEAD].centre.xyz), unrotate(turn, SUN), boxes[HEAD].reach.xyz);
    return min(head, sun_past(point - boxes[WALL].centre.xyz, SUN, boxes[WALL].reach.xyz));
}

void main() {
    vec3 normal = rotate(turn, normalize(sign(local) * max(abs(local) - reach.xyz + reach.w, 1e-6)));
    vec3 towards_eye = normalize(eye.xyz - point);
    float sun = max(dot(normal, SUN), 0.0) * sun_at(point + 0.004 * normal);
    float fill = 0.58 + 0.08 * normal.z + 0.18 * max(dot(normal, towards_eye), 0.0);
    float gleam = pow(max(dot(normal, normalize(SUN + towards_eye)), 0.0), 28.0);
    vec3 shaded = colour.rgb * (fill + 0.36 * sun) + (0.06 + 0.3 * gleam) * sun;
    pixel = vec4(mix(mix(colour.rgb, shaded, lit), sky.rgb, haze(point)), colour.a);
}
