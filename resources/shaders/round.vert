// Each instance is an ellipsoid whose halves are drawn apart along z, as a strip that winds from pole to pole.
out vec3 point;
out vec3 local;  // the normal
flat out vec4 turn;
flat out vec4 reach;  // nothing, so that solid.frag takes `local` as it is
flat out vec4 colour;
flat out float lit;

const int AROUND = 20, RINGS = 5;  // RINGS bands make each half. renderer.py counts the corners.

void main() {
    int column = gl_VertexID / 2, ring = column / (AROUND + 1) + 1 - (gl_VertexID & 1);
    float end = ring > RINGS ? 1.0 : -1.0;
    float latitude = radians(90.0) * float(ring - RINGS - int(ring > RINGS)) / float(RINGS);
    float longitude = radians(360.0) * float(column % (AROUND + 1) % AROUND) / float(AROUND);
    vec3 outward = vec3(cos(latitude) * vec2(cos(longitude), sin(longitude)), sin(latitude));
    vec3 radii = solid_reach.xyw;
    turn = solid_turn;
    reach = vec4(0.0);
    colour = solid_colour;
    lit = solid_centre.w;
    local = normalize(outward / radii);
    point = solid_centre.xyz + rotate(turn, outward * radii + vec3(0.0, 0.0, end * (solid_reach.z - radii.z)));
    gl_Position = project(point);
}
