// The highlight on a strand of hair, from the sine of its angle to the light.
fn highlight(strand: vec3f, to_light: vec3f) -> f32 {
    let cosine = dot(normalize(strand), normalize(to_light));
    let sine = sqrt(1.0 - cosine * cosine);
    return 0.8 * sine * sine * sine;
}
