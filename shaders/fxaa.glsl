// Fast approximate anti-aliasing, after Lottes (2009), with the thresholds that Drake uses.

#define FXAA_SEARCH_STEPS 12

KERNEL vint fxaa(Pixel at) { return load_int(shaded, at); }

KERNEL vmask fxaa_is_special(Pixel at) {
    vfloat own = byte_of(load_int(shaded, at), 3);
    vfloat north = byte_of(near_int(shaded, at, 0, -1), 3);
    vfloat south = byte_of(near_int(shaded, at, 0, 1), 3);
    vfloat west = byte_of(near_int(shaded, at, -1, 0), 3);
    vfloat east = byte_of(near_int(shaded, at, 1, 0), 3);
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
        vfloat luma = byte_of(shaded_at(x, y), 3) +
                      byte_of(shaded_at(x + edge.across_x, y + edge.across_y), 3);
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
    vfloat c = byte_of(own, 3);
    vfloat n = byte_of(north, 3), s = byte_of(south, 3), w = byte_of(west, 3), e = byte_of(east, 3);
    vfloat nw = byte_of(north_west, 3), ne = byte_of(north_east, 3);
    vfloat sw = byte_of(south_west, 3), se = byte_of(south_east, 3);

    vmask horizontal =
        abs(nw - 2.0f * w + sw) + 2.0f * abs(n - 2.0f * c + s) + abs(ne - 2.0f * e + se) >=
        abs(nw - 2.0f * n + ne) + 2.0f * abs(w - 2.0f * c + e) + abs(sw - 2.0f * s + se);
    vint before = pick_int(horizontal, north, west);
    vint after = pick_int(horizontal, south, east);
    vmask lies_before = abs(byte_of(before, 3) - c) > abs(byte_of(after, 3) - c);
    vint other = pick_int(lies_before, before, after);
    vint side = pick_int(lies_before, -1, 1);

    Edge edge;
    edge.x = x;
    edge.y = y;
    edge.across_x = pick_int(horizontal, 0, side);
    edge.across_y = pick_int(horizontal, side, 0);
    edge.luma = c + byte_of(other, 3);
    edge.contrast = abs(byte_of(other, 3) - c);
    vint along_x = pick_int(horizontal, 1, 0);
    EdgeEnd back = follow_edge(edge, -along_x, along_x - 1);
    EdgeEnd ahead = follow_edge(edge, along_x, 1 - along_x);

    // The true edge crosses this pixel only if, at the nearer end, the other side takes over.
    vfloat change = pick(back.steps < ahead.steps, back.luma_change, ahead.luma_change);
    vfloat coverage = 0.5f - (min(back.steps, ahead.steps) - 0.5f) / (back.steps + ahead.steps - 1.0f);
    coverage = pick(change * (byte_of(other, 3) - c) > 0.0f, coverage, 0.0f);
    vvec3 color = mix3(unpack_levels(own), unpack_levels(other), coverage);

    // A detail of one pixel has no edge to follow, so it is blended with all its neighbours.
    vfloat range = max(c, max(max(n, s), max(w, e))) - min(c, min(min(n, s), min(w, e)));
    vfloat isolation = abs((n + s + w + e) * 0.25f - c) / max(range, 1.0f);
    vfloat blend = min(max(isolation - 0.25f, 0.0f) * (1.0f / 0.75f), 0.75f);
    vvec3 rows = add3(add3(unpack_levels(north_west), add3(unpack_levels(north), unpack_levels(north_east))),
                      add3(unpack_levels(south_west), add3(unpack_levels(south), unpack_levels(south_east))));
    vvec3 block = add3(rows, add3(unpack_levels(west), add3(unpack_levels(own), unpack_levels(east))));
    return pack_levels(mix3(color, scale3(block, splat(1.0f / 9.0f)), blend));
}
