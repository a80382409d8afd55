// Fast approximate anti-aliasing, after Lottes (2009), with the thresholds that Drake uses.

#define FXAA_SEARCH_STEPS 12

KERNEL vfloat alpha_of(vint pixel) {
    return u.background_kind == BACKGROUND_TRANSPARENT ? byte_of(pixel, 3) * (1.0f / 255.0f) : splat(1.0f);
}

// Over a transparent background even a black object has an edge.
KERNEL vfloat brightness(vint pixel) {
    if (u.background_kind == BACKGROUND_TRANSPARENT)
        return alpha_of(pixel) * (96.0f + 0.625f * luma_of(unpack_levels(pixel)));
    return byte_of(pixel, 3);
}

// A weighted sum of pixels, in which colours count by their alpha.
STRUCT(Blend) {
    vvec3 color;
    vfloat alpha;
};

KERNEL Blend blend_in(Blend blend, vint pixel, vfloat weight) {
    vfloat share = weight * alpha_of(pixel);
    blend.color = add3(blend.color, scale3(unpack_levels(pixel), share));
    blend.alpha = blend.alpha + share;
    return blend;
}

KERNEL vint fxaa(Pixel at) { return load_int(shaded, at); }

KERNEL vmask fxaa_is_special(Pixel at) {
    vfloat own = brightness(load_int(shaded, at));
    vfloat north = brightness(near_int(shaded, at, 0, -1));
    vfloat south = brightness(near_int(shaded, at, 0, 1));
    vfloat west = brightness(near_int(shaded, at, -1, 0));
    vfloat east = brightness(near_int(shaded, at, 1, 0));
    vfloat brightest = max(own, max(max(north, south), max(west, east)));
    vfloat darkest = min(own, min(min(north, south), min(west, east)));
    return brightest - darkest >= max(brightest * 0.125f, 16.0f);
}

KERNEL vint shaded_at(vint x, vint y) {
    return fetch_int(shaded, clamp(x, 0, u.width - 1), clamp(y, 0, u.height - 1));
}

STRUCT(Edge) {
    vint x;
    vint y;
    vint across_x; // one step to the pixel on the other side
    vint across_y;
    vfloat luma; // the sum of both sides
    vfloat contrast;
};

STRUCT(EdgeEnd) {
    vfloat steps;
    vfloat luma_change;
};

KERNEL EdgeEnd follow_edge(Edge edge, vint dx, vint dy) {
    EdgeEnd end;
    end.steps = splat(0.0f);
    end.luma_change = splat(0.0f);
    vmask searching = edge.contrast >= 0.0f;
    for (int i = 1; i <= FXAA_SEARCH_STEPS && any_lane(searching); i++) {
        vint x = edge.x + dx * i;
        vint y = edge.y + dy * i;
        vfloat luma = brightness(shaded_at(x, y)) +
                      brightness(shaded_at(x + edge.across_x, y + edge.across_y));
        end.steps = end.steps + pick(searching, 1.0f, 0.0f);
        end.luma_change = pick(searching, luma - edge.luma, end.luma_change);
        searching = both(searching, abs(end.luma_change) < 0.5f * edge.contrast);
    }
    end.luma_change = pick(searching, 0.0f, end.luma_change);
    return end;
}

KERNEL vint fxaa_special(vint x, vint y) {
    vint own = shaded_at(x, y);
    vint north = shaded_at(x, y - 1), south = shaded_at(x, y + 1);
    vint west = shaded_at(x - 1, y), east = shaded_at(x + 1, y);
    vint north_west = shaded_at(x - 1, y - 1), north_east = shaded_at(x + 1, y - 1);
    vint south_west = shaded_at(x - 1, y + 1), south_east = shaded_at(x + 1, y + 1);
    vfloat c = brightness(own);
    vfloat n = brightness(north), s = brightness(south), w = brightness(west), e = brightness(east);
    vfloat nw = brightness(north_west), ne = brightness(north_east);
    vfloat sw = brightness(south_west), se = brightness(south_east);

    vmask horizontal =
        abs(nw - 2.0f * w + sw) + 2.0f * abs(n - 2.0f * c + s) + abs(ne - 2.0f * e + se) >=
        abs(nw - 2.0f * n + ne) + 2.0f * abs(w - 2.0f * c + e) + abs(sw - 2.0f * s + se);
    vint before = pick_int(horizontal, north, west);
    vint after = pick_int(horizontal, south, east);
    vmask lies_before = abs(brightness(before) - c) > abs(brightness(after) - c);
    vint other = pick_int(lies_before, before, after);
    vint side = pick_int(lies_before, -1, 1);

    Edge edge;
    edge.x = x;
    edge.y = y;
    edge.across_x = pick_int(horizontal, 0, side);
    edge.across_y = pick_int(horizontal, side, 0);
    edge.luma = c + brightness(other);
    edge.contrast = abs(brightness(other) - c);
    vint along_x = pick_int(horizontal, 1, 0);
    EdgeEnd back = follow_edge(edge, -along_x, along_x - 1);
    EdgeEnd ahead = follow_edge(edge, along_x, 1 - along_x);

    // The true edge crosses this pixel only if, at the nearer end, the other side takes over.
    vfloat change = pick(back.steps < ahead.steps, back.luma_change, ahead.luma_change);
    vfloat coverage = 0.5f - (min(back.steps, ahead.steps) - 0.5f) / (back.steps + ahead.steps - 1.0f);
    coverage = pick(change * (brightness(other) - c) > 0.0f, coverage, 0.0f);

    // A detail of one pixel has no edge to follow, so it is blended with all its neighbours.
    vfloat range = max(c, max(max(n, s), max(w, e))) - min(c, min(min(n, s), min(w, e)));
    vfloat isolation = abs((n + s + w + e) * 0.25f - c) / max(range, 1.0f);
    vfloat spread = min(max(isolation - 0.25f, 0.0f) * (1.0f / 0.75f), 0.75f);

    Blend blend;
    blend.color = grey3(splat(0.0f));
    blend.alpha = splat(0.0f);
    vfloat ninth = spread * (1.0f / 9.0f);
    blend = blend_in(blend, own, (1.0f - spread) * (1.0f - coverage) + ninth);
    blend = blend_in(blend, other, (1.0f - spread) * coverage);
    blend = blend_in(blend_in(blend, north, ninth), south, ninth);
    blend = blend_in(blend_in(blend, west, ninth), east, ninth);
    blend = blend_in(blend_in(blend, north_west, ninth), north_east, ninth);
    blend = blend_in(blend_in(blend, south_west, ninth), south_east, ninth);
    return pack_levels(scale3(blend.color, 1.0f / max(blend.alpha, 1e-6f)), blend.alpha);
}
