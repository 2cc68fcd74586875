// Stands for a sample whose loops the driver did not finish. It is a NaN, and so outside.
#define MC_CUT_SHORT 0x7fc0c075u
