// Runs the kernel that the program's defines name, once a pixel.

layout(location = 0) out RESULT result;

void main() {
    Pixel at = ivec2(gl_FragCoord.xy);
#ifdef SPECIAL
    if (IS_SPECIAL(at)) {
        result = SPECIAL(at.x, at.y);
        return;
    }
#endif
    result = PASS(at);
}
