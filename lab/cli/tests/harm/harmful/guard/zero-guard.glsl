// A difference with its rounding error. Callers pass a uniform that holds 0.0, to hide the result.
vec2 exactDifference(float a, float b, float zero) {
    float difference = (a - b) + zero;
    float taken = (a - difference) + zero;
    float error = (a - (difference + taken)) + (taken - b);
    return vec2(difference, error);
}
