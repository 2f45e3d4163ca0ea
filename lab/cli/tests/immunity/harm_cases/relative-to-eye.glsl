// broken: relativeToEye
// Relative to eye, the way a globe engine writes it
uniform vec3 eyeHigh;
uniform vec3 eyeLow;
vec3 relativeToEye(vec3 high, vec3 low) {
    return (high - eyeHigh) + (low - eyeLow); //~ relative-to-eye
}
