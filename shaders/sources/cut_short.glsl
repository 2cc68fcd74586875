// This NaN marks a sample whose loops the driver cut short. Like any NaN, it is outside.
#define MC_CUT_SHORT 0x7fc0c075u
