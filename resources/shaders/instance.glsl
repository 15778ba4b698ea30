// Comes before each vertex shader whose instances are solids. solids.py describes them.
layout(location = 0) in vec4 solid_centre;
layout(location = 1) in vec4 solid_turn;
layout(location = 2) in vec4 solid_reach;
layout(location = 3) in vec4 solid_colour;
