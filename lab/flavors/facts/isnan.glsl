// The sum of the fact `reassociates`, in a shader that calls `isnan`. ANGLE then asks FXC for IEEE
// strictness, and Metal for safe math.
float rounding_error(float large, float small) {
    return isnan(large) ? 0.0 : small - ((large + small) - large);
}
