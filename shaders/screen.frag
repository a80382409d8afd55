// Runs the kernel that the program's defines name, once a pixel.

layout(location = 0) out RESULT result;
#ifdef PAIR
layout(location = 1) out int second_result;
#endif

void main() {
    Pixel at = ivec2(gl_FragCoord.xy);
#if defined(PAIR)
    Pair pair = PASS(at);
    result = pair.first;
    second_result = pair.second;
#elif defined(SPECIAL)
    result = PASS(at);
    if (IS_SPECIAL(at))
        result = SPECIAL(at.x, at.y);
#else
    result = PASS(at);
#endif
}
