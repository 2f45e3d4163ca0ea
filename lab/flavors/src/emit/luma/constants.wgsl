// Each constant is the nearest f32, and the nearest to what that leaves. The second is ln 2.
const luma_E_FP64 = vec2f(2.7182817, 8.2548404e-8);
const luma_LOG2_FP64 = vec2f(6.931472e-1, -1.9046542e-9);
const luma_PI_FP64 = vec2f(3.1415927, -8.742278e-8);
const luma_TWO_PI_FP64 = vec2f(6.2831855, -1.7484555e-7);
const luma_PI_2_FP64 = vec2f(1.5707964, -4.371139e-8);
const luma_PI_4_FP64 = vec2f(7.853982e-1, -2.1855694e-8);
const luma_PI_16_FP64 = vec2f(1.9634955e-1, -5.4639235e-9);
const luma_PI_16_2_FP64 = vec2f(3.926991e-1, -1.0927847e-8);
const luma_PI_16_3_FP64 = vec2f(5.890486e-1, -1.4906101e-9);
const luma_PI_180_FP64 = vec2f(1.7453292e-2, 1.351996e-10);

// The sines and cosines of 1 to 4 times pi / 16.
const luma_SIN_TABLE_0_FP64 = vec2f(1.9509032e-1, -1.6704714e-9);
const luma_SIN_TABLE_1_FP64 = vec2f(3.8268343e-1, 6.2233507e-9);
const luma_SIN_TABLE_2_FP64 = vec2f(5.5557024e-1, -1.1769521e-8);
const luma_SIN_TABLE_3_FP64 = vec2f(7.0710677e-1, 1.21016175e-8);
const luma_COS_TABLE_0_FP64 = vec2f(9.8078525e-1, 2.9739473e-8);
const luma_COS_TABLE_1_FP64 = vec2f(9.238795e-1, 2.830749e-8);
const luma_COS_TABLE_2_FP64 = vec2f(8.314696e-1, 1.6870263e-8);
const luma_COS_TABLE_3_FP64 = vec2f(7.0710677e-1, 1.21016175e-8);

const luma_INVERSE_FACTORIAL_3_FP64 = vec2f(1.6666667e-1, -4.967054e-9);
const luma_INVERSE_FACTORIAL_4_FP64 = vec2f(4.1666668e-2, -1.2417635e-9);
const luma_INVERSE_FACTORIAL_5_FP64 = vec2f(8.333334e-3, -4.346172e-10);
const luma_INVERSE_FACTORIAL_6_FP64 = vec2f(1.3888889e-3, -3.3631094e-11);
const luma_INVERSE_FACTORIAL_7_FP64 = vec2f(1.984127e-4, -2.7255969e-12);
const luma_INVERSE_FACTORIAL_8_FP64 = vec2f(2.4801588e-5, -3.406996e-13);
const luma_INVERSE_FACTORIAL_9_FP64 = vec2f(2.7557319e-6, 3.7935712e-14);
const luma_INVERSE_FACTORIAL_10_FP64 = vec2f(2.755732e-7, -7.575112e-15);
