// Light on a surface, for every look. Opaque pixels and translucent fragments both come here.

STRUCT(Incident) {
    vvec3 towards_light;
    vvec3 color;
};

KERNEL Incident incident_light(int light, vvec3 position) {
    vvec3 axis = read3(table, light + LIGHT_DIRECTION);
    Incident incident;
    incident.towards_light = scale3(axis, splat(-1.0f));
    incident.color = read3(table, light + LIGHT_COLOR);
    if (table[light + LIGHT_IS_LOCAL] == 0.0f)
        return incident;

    vvec3 offset = subtract3(read3(table, light + LIGHT_POSITION), position);
    vfloat range = sqrt(max(dot3(offset, offset), 1e-20f));
    incident.towards_light = scale3(offset, 1.0f / range);
    vvec3 terms = read3(table, light + LIGHT_ATTENUATION);
    vfloat strength = 1.0f / max(terms.x + range * (terms.y + range * terms.z), 1e-12f);
    float cone = table[light + LIGHT_CONE_COSINE];
    if (cone != NO_CONE) {
        vfloat cosine = -dot3(incident.towards_light, axis);
        if (u.model == MODEL_PBR) {
            vfloat inside = saturate((cosine - cone) / (0.3f * (1.0f - cone) + 1e-7f));
            strength = strength * inside * inside * (3.0f - 2.0f * inside);
        } else {
            strength = strength * pick(cosine >= cone, cosine, 0.0f);
        }
    }
    incident.color = scale3(incident.color, strength);
    return incident;
}

KERNEL vfloat fifth_power(vfloat x) { return x * x * (x * x) * x; }

KERNEL vvec3 reflectance_head_on(Surface s) {
    return mix3(grey3(splat(0.04f)), s.color, s.metallic);
}

// Lambert plus GGX with height-correlated masking and Schlick's Fresnel term, times pi.
KERNEL vvec3 reflectance(Surface s, vvec3 towards_eye, vvec3 towards_light, vfloat n_l) {
    vvec3 halfway = unit3(add3(towards_eye, towards_light));
    vfloat n_v = min(max(dot3(s.normal, towards_eye), 1e-4f), 1.0f);
    vfloat n_h = saturate(dot3(s.normal, halfway));
    vfloat r = u.model == MODEL_PBR ? max(s.roughness, 0.05f) : 0.05f + 0.95f * s.roughness;
    vfloat alpha2 = r * r * (r * r);
    // VTK's masking term takes the roughness where glTF's takes its square.
    vfloat masking2 = u.model == MODEL_PBR ? alpha2 : r * r;

    vfloat lobe = n_h * n_h * alpha2 + (1.0f - n_h * n_h);
    vfloat masking = n_l * sqrt(masking2 + n_v * n_v * (1.0f - masking2)) +
                     n_v * sqrt(masking2 + n_l * n_l * (1.0f - masking2));
    vfloat specular = 0.5f * alpha2 / (lobe * lobe * masking);
    vvec3 fresnel = mix3(reflectance_head_on(s), grey3(splat(1.0f)),
                         fifth_power(1.0f - saturate(dot3(halfway, towards_light))));
    vvec3 diffuse = scale3(s.color, 1.0f - s.metallic);
    return add3(diffuse, multiply3(fresnel, subtract3(grey3(specular), diffuse)));
}

KERNEL vvec3 direct_light(Surface s, vvec3 towards_eye) {
    vvec3 sum = grey3(splat(0.0f));
    for (int i = 0; i < u.light_count; i++) {
        Incident light = incident_light(i * LIGHT_FLOATS, s.position);
        vfloat n_l = saturate(dot3(s.normal, light.towards_light));
        vvec3 reflected = s.color;
        if (u.model != MODEL_DRAKE_PHONG)
            reflected = reflectance(s, towards_eye, light.towards_light, n_l);
        sum = add3(sum, multiply3(reflected, scale3(light.color, n_l)));
    }
    return u.model == MODEL_DRAKE_PBR ? scale3(sum, splat(1.0f / PI)) : sum;
}

// The sky over the ground, blurred: a sharpness of 0.5 is what a matte surface sees.
KERNEL vvec3 surroundings(vvec3 direction, vfloat sharpness) {
    vfloat height = dot3(direction, read3(u.up, 0));
    return mix3(read3(u.ground, 0), read3(u.sky, 0), saturate(0.5f + height * sharpness));
}

KERNEL vvec3 ambient_light(Surface s, vvec3 towards_eye) {
    vvec3 matte = multiply3(s.color, surroundings(s.normal, splat(0.5f)));
    if (u.model != MODEL_PBR)
        return matte;
    vfloat n_v = saturate(dot3(s.normal, towards_eye));
    vfloat gloss = 1.0f - s.roughness;
    vvec3 mirrored = subtract3(scale3(s.normal, 2.0f * n_v), towards_eye);
    vvec3 glossy = surroundings(mirrored, 0.5f + 2.5f * gloss * gloss);
    // What the gloss reflects, the matte layer beneath does not get, so white stays white.
    vfloat grazing = fifth_power(1.0f - n_v) * gloss;
    vvec3 dielectric = mix3(matte, glossy, 0.04f + 0.96f * grazing);
    vvec3 metal = multiply3(glossy, mix3(s.color, grey3(splat(1.0f)), grazing));
    return mix3(dielectric, metal, s.metallic);
}

// The colour of a surface in the space where layers blend: linear and tone-mapped for pbr, and
// gamma-encoded for Drake's look.
KERNEL vvec3 surface_color(Surface s, vfloat ambient_visibility) {
    vvec3 towards_eye = make3(0.0f, 0.0f, -1.0f);
    if (u.orthographic == 0 && u.model != MODEL_DRAKE_PHONG)
        towards_eye = unit3(scale3(s.position, splat(-1.0f)));
    vvec3 lit = add3(add3(direct_light(s, towards_eye), s.emission),
                     scale3(ambient_light(s, towards_eye), ambient_visibility));
    if (u.model == MODEL_PBR)
        lit = tone_map(lit);
    vvec3 color = pick3(s.unlit, s.color, lit);
    return u.model == MODEL_DRAKE_PBR ? power3(color, 1.0f / 2.2f) : color;
}
