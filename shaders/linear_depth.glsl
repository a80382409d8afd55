// Turns the reversed float depth buffer into distance along the optical axis.

KERNEL vfloat linear_depth(Pixel at) {
    vfloat window = load_float(window_depth, at);
    vfloat depth = u.orthographic != 0 ? window * u.window_depth_scale + u.window_depth_offset
                                       : u.window_depth_scale / max(window, 1e-30f);
    return pick(window > u.window_depth_of_nothing, depth, NOTHING);
}
