// Converts a flat index to coordinates without integer division, which is slow on every device.

// Returns (quotient, remainder), exactly while the quotient is below a million.
ivec2 divide_exactly(uint number, int divisor) {
    int quotient = int(float(number) * (1.0 / float(divisor)));
    int remainder = int(number) - quotient * divisor;
    int carry = int(remainder >= divisor) - int(remainder < 0);
    return ivec2(quotient + carry, remainder - carry * divisor);
}

// The index varies fastest along x.
ivec3 unflatten(uint index, ivec3 size) {
    ivec2 slice = divide_exactly(index, size.x * size.y);
    ivec2 row = divide_exactly(uint(slice.y), size.x);
    return ivec3(row.y, row.x, slice.x);
}
