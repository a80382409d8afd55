// Runs the kernel that the program's defines name, once a pixel.

layout(location = 0) out RESULT results[OUTPUTS];

void main() {
    Pixel at = ivec2(gl_FragCoord.xy);
#if OUTPUTS == 3
    vec3 triple = PASS(at);
    for (int i = 0; i < 3; i++)
        results[i] = triple[i];
#elif OUTPUTS == 2
    Pair pair = PASS(at);
    results[0] = pair.first;
    results[1] = pair.second;
#elif defined(SPECIAL)
    results[0] = PASS(at);
    if (IS_SPECIAL(at))
        results[0] = SPECIAL(at.x, at.y);
#else
    results[0] = PASS(at);
#endif
}
