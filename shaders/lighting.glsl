// Light on a surface, for every look. Opaque pixels and each translucent layer come here.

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
    if (table[light + LIGHT_INVERSE_RANGE] > 0.0f) {
        vfloat reached = range * table[light + LIGHT_INVERSE_RANGE];
        strength = strength * saturate(1.0f - reached * reached * (reached * reached));
    }
    float cone = table[light + LIGHT_CONE_COSINE];
    if (cone != NO_CONE) {
        vfloat cosine = -dot3(incident.towards_light, axis);
        if (u.model == MODEL_PBR) {
            vfloat inside = saturate((cosine - cone) * table[light + LIGHT_CONE_FADE]);
            strength = strength * inside * inside;
        } else {
            strength = strength * pick(cosine >= cone, cosine, 0.0f);
        }
    }
    incident.color = scale3(incident.color, strength);
    return incident;
}

KERNEL vfloat fifth_power(vfloat x) { return x * x * (x * x) * x; }

// What one surface has in common for all its lights.
STRUCT(Response) {
    vvec3 towards_eye;
    vfloat n_v;
    vvec3 head_on;     // the Fresnel reflectance
    vvec3 matte;       // the colour beneath the gloss
    vvec3 gloss_share; // of light from all around
    vfloat matte_share;
    vvec3 gloss_gain;  // makes up for light that bounces more than once among the microfacets
};

KERNEL Response response_of(Surface s) {
    Response r;
    r.matte = s.color;
    r.towards_eye = make3(0.0f, 0.0f, -1.0f);
    r.n_v = r.matte_share = splat(1.0f);
    r.head_on = r.gloss_share = grey3(splat(0.0f));
    r.gloss_gain = grey3(splat(1.0f));
    if (u.model == MODEL_DRAKE_PHONG)
        return r;
    if (u.orthographic == 0)
        r.towards_eye = unit3(scale3(s.position, splat(-1.0f)));
    r.n_v = min(max(dot3(s.normal, r.towards_eye), 1e-4f), 1.0f);
    r.head_on = mix3(grey3(splat(0.04f)), s.color, s.metallic);
    r.matte = scale3(s.color, 1.0f - s.metallic);

    // After Karis's fit to the integral of the GGX lobe: `whole` for a perfect mirror material, of
    // which `fresnel` is reflected whatever the material.
    vfloat gloss = 1.0f - s.roughness;
    vfloat whole = 1.0f - 0.55f * s.roughness;
    vfloat grazing = min(gloss * gloss, fifth_power(1.0f - r.n_v) * (1.0f - r.n_v)) * gloss;
    vfloat fresnel = saturate((1.04f * grazing + 0.0042f - 0.0066f * s.roughness) / whole);
    vfloat lost = u.model == MODEL_PBR ? 1.0f / whole - 1.0f : splat(0.0f);
    r.gloss_gain = add3(r.gloss_gain, scale3(r.head_on, lost));
    vfloat of_dielectric = (0.04f + 0.96f * fresnel) * (1.0f + 0.04f * lost) * whole;
    vvec3 of_metal = multiply3(mix3(s.color, grey3(splat(1.0f)), fresnel), scale3(add3(grey3(splat(1.0f)), scale3(s.color, lost)), whole));
    r.gloss_share = mix3(grey3(of_dielectric), of_metal, s.metallic);
    r.matte_share = 1.0f - of_dielectric;
    return r;
}

// Lambert plus GGX with height-correlated masking and Schlick's Fresnel term, times pi.
KERNEL vvec3 reflectance(Surface s, Response r, vvec3 towards_light, vfloat n_l) {
    vvec3 halfway = unit3(add3(r.towards_eye, towards_light));
    vfloat n_h = saturate(dot3(s.normal, halfway));
    vfloat roughness = u.model == MODEL_PBR ? max(s.roughness, 0.05f) : 0.05f + 0.95f * s.roughness;
    vfloat alpha2 = roughness * roughness * (roughness * roughness);
    // VTK's masking term takes the roughness where glTF's takes its square.
    vfloat masking2 = u.model == MODEL_PBR ? alpha2 : roughness * roughness;

    vfloat lobe = n_h * n_h * alpha2 + (1.0f - n_h * n_h);
    vfloat masking = n_l * sqrt(masking2 + r.n_v * r.n_v * (1.0f - masking2)) +
                     r.n_v * sqrt(masking2 + n_l * n_l * (1.0f - masking2));
    vvec3 glossy = scale3(r.gloss_gain, 0.5f * alpha2 / (lobe * lobe * masking));
    vfloat grazing = fifth_power(1.0f - saturate(dot3(halfway, towards_light)));
    vvec3 fresnel = mix3(r.head_on, grey3(splat(1.0f)), grazing);
    vvec3 entering = u.model == MODEL_PBR ? grey3(0.96f - 0.96f * grazing) : subtract3(grey3(splat(1.0f)), fresnel);
    return add3(multiply3(r.matte, entering), multiply3(fresnel, glossy));
}

// What the gloss reflects, the matte layer beneath does not get, so white stays white.
KERNEL vvec3 ambient_light(Pixel at, Surface s, Response r) {
    vvec3 normal = transform3(u.to_environment, 0, s.normal);
    vvec3 mirrored = subtract3(scale3(normal, 2.0f * r.n_v), transform3(u.to_environment, 0, r.towards_eye));
    vvec3 lookup = u.ambient_lookup == ALONG_REFLECTION ? unit3(mirrored) : normal;
    if (u.ambient_lookup == ALONG_BENT_NORMAL) {
        // By the difference, so that a normal map still shows.
        vvec3 bend = subtract3(unpack_normal(load_int(bent_normal, at)), unpack_normal(load_int(normal, at)));
        lookup = unit3(add3(normal, transform3(u.to_environment, 0, bend)));
    }
    vvec3 matte = irradiance(lookup);
    if (u.model == MODEL_DRAKE_PHONG || (u.model == MODEL_DRAKE_PBR && u.environment_side == 0))
        return multiply3(r.matte, matte);
    // A rough lobe leans from the mirror direction towards the normal.
    vfloat lean = s.roughness * s.roughness;
    vvec3 glossy = surroundings(unit3(mix3(mirrored, lookup, lean * lean)), s.roughness);
    return add3(multiply3(r.matte, scale3(matte, r.matte_share)), multiply3(r.gloss_share, glossy));
}

STRUCT(Lighting) {
    vvec3 unshadowed; // direct light, with emission
    vvec3 direct;
    vvec3 ambient;
};

KERNEL Lighting light_surface(Pixel at, Surface s, Response r) {
    Lighting light;
    light.unshadowed = light.direct = s.emission;
    for (int row = 0; row < u.light_count * LIGHT_FLOATS; row += LIGHT_FLOATS) {
        Incident incident = incident_light(row, s.position);
        vfloat n_l = saturate(dot3(s.normal, incident.towards_light));
        vvec3 reflected = r.matte;
        if (u.model != MODEL_DRAKE_PHONG)
            reflected = reflectance(s, r, incident.towards_light, n_l);
        reflected = multiply3(reflected, scale3(incident.color, u.model == MODEL_DRAKE_PBR ? n_l * (1.0f / PI) : n_l));
        light.unshadowed = add3(light.unshadowed, reflected);
        if (table[row + LIGHT_SHADOW] != NO_SHADOW)
            reflected = scale3(reflected, load_shadow(uniform_int(table[row + LIGHT_SHADOW]), at));
        light.direct = add3(light.direct, reflected);
    }
    if (u.model == MODEL_DRAKE_PBR) { // VTK's occlusion maps dim direct light too
        light.direct = mix3(s.emission, light.direct, s.occlusion);
        light.unshadowed = mix3(s.emission, light.unshadowed, s.occlusion);
    }
    light.ambient = u.has_ambient != 0 ? scale3(ambient_light(at, s, r), s.occlusion) : grey3(splat(0.0f));
    return light;
}

// Into the space where layers blend: linear and tone-mapped for pbr, gamma-encoded for Drake's look.
KERNEL vvec3 to_blending_space(vvec3 radiance) {
    if (u.model == MODEL_PBR)
        return tone_map(radiance);
    return u.model == MODEL_DRAKE_PBR ? power3(radiance, 1.0f / 2.2f) : radiance;
}

KERNEL vfloat lay_over(vfloat below, vfloat above) {
    vfloat screened = 1.0f - (1.0f - below) * (1.0f - above);
    return u.mix_mode == MIX_SCREEN ? screened : pick(below < 0.5f, 2.0f * below * above, 2.0f * screened - 1.0f);
}

KERNEL vvec3 as_displayed(vvec3 radiance) {
    return u.model == MODEL_PBR ? encode_srgb3(tone_map(radiance)) : saturate3(to_blending_space(radiance));
}

// The classic composites work on displayed colours, as a paint program does.
KERNEL vvec3 surface_color(Surface s, vvec3 direct, vvec3 ambient) {
    vvec3 color;
    if (u.mix_mode >= MIX_SCREEN) {
        vvec3 below = as_displayed(direct);
        vvec3 above = as_displayed(ambient);
        color = make3(lay_over(below.x, above.x), lay_over(below.y, above.y), lay_over(below.z, above.z));
        if (u.model == MODEL_PBR)
            color = make3(decode_srgb(color.x), decode_srgb(color.y), decode_srgb(color.z));
    } else {
        color = to_blending_space(add3(direct, ambient));
    }
    vmask unlit = s.kind == splat(MATERIAL_UNLIT);
    if (any_lane(unlit))
        color = pick3(unlit, u.model == MODEL_PBR ? s.color : to_blending_space(s.color), color);
    return color;
}
