/* Integers and doubles as text that sorts in their order. This is a stored format. */
#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/codec.h"

_Static_assert(sizeof(double) == sizeof(uint64_t) && DBL_MANT_DIG == 53,
               "a double must be IEEE 754 binary64");

enum {
    INTEGER_WIDTH = 20,
    DOUBLE_WIDTH = 16
};

/* Added to a negative integer, so that the further it is from zero, the lower its digits. */
#define NEGATIVE_BIAS UINT64_C(10000000000000000000)
#define SIGN_BIT (UINT64_C(1) << 63)
#define INFINITY_BITS UINT64_C(0x7FF0000000000000)

void sdbs_encode_uint64(sdbs_encoded *out, uint64_t value)
{
    snprintf(out->text, sizeof(out->text), "%0*" PRIu64, INTEGER_WIDTH, value);
}

sdbs_status sdbs_decode_uint64(uint64_t *out, const char *text, size_t length, sdbs_error **err)
{
    if (!out)
        return sdbs__report_null_argument(err);
    *out = 0;
    if (sdbs__text_length(text, length) != INTEGER_WIDTH ||
        !sdbs__parse_u64(out, text, INTEGER_WIDTH))
        return sdbs__report_not_encoded("uint64", "00000000000000000042", text, length, err);
    return SDBS_OK;
}

void sdbs_encode_int64(sdbs_encoded *out, int64_t value)
{
    if (value >= 0)
        sdbs_encode_uint64(out, (uint64_t)value);
    else
        snprintf(out->text, sizeof(out->text), "-%0*" PRIu64, INTEGER_WIDTH - 1,
                 NEGATIVE_BIAS + (uint64_t)value);
}

static bool parse_int64(int64_t *out, const char *text, size_t length)
{
    uint64_t digits = 0;

    if (length != INTEGER_WIDTH || !sdbs__parse_u64(&digits, text + 1, INTEGER_WIDTH - 1))
        return false;
    if (text[0] == '0' && digits <= INT64_MAX)
        *out = (int64_t)digits;
    else if (text[0] == '-' && NEGATIVE_BIAS - 1 - digits <= INT64_MAX)
        *out = -1 - (int64_t)(NEGATIVE_BIAS - 1 - digits);
    else
        return false;
    return true;
}

sdbs_status sdbs_decode_int64(int64_t *out, const char *text, size_t length, sdbs_error **err)
{
    if (!out)
        return sdbs__report_null_argument(err);
    *out = 0;
    if (!parse_int64(out, text, sdbs__text_length(text, length)))
        return sdbs__report_not_encoded("int64", "00000000000000000042", text, length, err);
    return SDBS_OK;
}

/* Doubles are judged by their bits, since a process may be set to treat subnormals as zero. */
static bool is_nan(uint64_t bits)
{
    return (bits & ~SIGN_BIT) > INFINITY_BITS;
}

sdbs_status sdbs_encode_double(sdbs_encoded *out, double value, sdbs_error **err)
{
    uint64_t bits = 0;

    if (!out)
        return sdbs__report_null_argument(err);
    out->text[0] = '\0';
    memcpy(&bits, &value, sizeof(bits));
    if (is_nan(bits))
        return sdbs__report_new(err, SDBS_ERR_INVALID,
                                "NaN has no place in the order of numbers; leave the "
                                "attribute out instead");

    bool below_zero = bits > SIGN_BIT; /* which -0.0 is not */
    snprintf(out->text, sizeof(out->text), "%0*" PRIx64, DOUBLE_WIDTH,
             below_zero ? ~bits : bits | SIGN_BIT);
    return SDBS_OK;
}

static bool parse_double(double *out, const char *text, size_t length)
{
    static const char digits[] = "0123456789abcdef";
    uint64_t key = 0;

    if (length != DOUBLE_WIDTH)
        return false;
    for (size_t i = 0; i < length; i++) {
        const char *digit = memchr(digits, text[i], sizeof(digits) - 1);

        if (!digit)
            return false;
        key = key << 4 | (uint64_t)(digit - digits);
    }

    uint64_t bits = key & SIGN_BIT ? key & ~SIGN_BIT : ~key;
    if (is_nan(bits) || bits == SIGN_BIT)
        return false;
    memcpy(out, &bits, sizeof(bits));
    return true;
}

sdbs_status sdbs_decode_double(double *out, const char *text, size_t length, sdbs_error **err)
{
    if (!out)
        return sdbs__report_null_argument(err);
    *out = 0;
    if (!parse_double(out, text, sdbs__text_length(text, length)))
        return sdbs__report_not_encoded("double", "bff0000000000000", text, length, err);
    return SDBS_OK;
}
