#include "picture/scale.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double clamped(double fraction) { return fmin(1.0, fmax(0.0, fraction)); }

double scale_fraction(const Scale *scale, double value) {
    if (!scale->log) return clamped((value - scale->low) / (scale->high - scale->low));
    const double fraction = clamped(log(fabs(value) / scale->low) / log(scale->high / scale->low));
    return scale->positive && scale->negative ? 0.5 + copysign(0.5 * fraction, value) : fraction;
}

static void add_tick(Ticks *ticks, const Scale *scale, double value, const char *magnitude) {
    if (ticks->count == MAX_TICKS) return;
    ticks->at[ticks->count].fraction = scale_fraction(scale, value);
    snprintf(ticks->at[ticks->count++].text, sizeof ticks->at[0].text, "%s%.40s", value < 0.0 ? "−" : "",
             magnitude);
}

static void add_round_ticks(Ticks *ticks, const Scale *scale, double sign, int most) {
    const double low = fmin(scale->low, scale->high), high = fmax(scale->low, scale->high);
    const double least = (high - low) / most, decade = pow(10.0, floor(log10(least)));
    const double step = decade * (least > 5 * decade ? 10 : least > 2 * decade ? 5 : least > decade ? 2 : 1);
    const double first = ceil(low / step - 1e-6);
    for (int i = 0; i <= most && first + i <= high / step + 1e-6; i++) {
        const double value = (first + i) * step;
        char text[40];
        snprintf(text, sizeof text, high < 1e7 && low > -1e7 ? "%.12g" : "%.7g", fabs(value));
        add_tick(ticks, scale, sign * value, text);
    }
}

static void add_decade_ticks(Ticks *ticks, const Scale *scale, double sign, int most) {
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    const int lowest = (int)ceil(log10(scale->low) - 1e-6), highest = (int)floor(log10(scale->high) + 1e-6);
    const int stride = highest > lowest ? (highest - lowest + most - 1) / most : 1;
    for (int exponent = highest; exponent >= lowest; exponent -= stride) {
        const int digits = abs(exponent);
        char text[40];
        snprintf(text, sizeof text, "10%s%s%s%s", exponent < 0 ? "⁻" : "",
                 digits > 99 ? raised[digits / 100] : "", digits > 9 ? raised[digits / 10 % 10] : "",
                 raised[digits % 10]);
        add_tick(ticks, scale, sign * pow(10.0, exponent), text);
    }
}

static void add_125_ticks(Ticks *ticks, const Scale *scale, double sign) {
    static const int multiples[] = {1, 2, 5};
    const double decade = pow(10.0, floor(log10(scale->low)));
    for (int i = 0; i < 9; i++) {
        const double value = decade * (i < 3 ? 1 : i < 6 ? 10 : 100) * multiples[i % 3];
        char text[40];
        snprintf(text, sizeof text, "%g", value);
        if (value > 0.999999 * scale->low && value < 1.000001 * scale->high)
            add_tick(ticks, scale, sign * value, text);
    }
}

static void add_log_ticks(Ticks *ticks, const Scale *scale, double sign, int most) {
    if (scale->high >= 100.0 * scale->low)
        add_decade_ticks(ticks, scale, sign, most);
    else if (scale->high >= 10.0 * scale->low)
        add_125_ticks(ticks, scale, sign);
    else
        add_round_ticks(ticks, scale, sign, most);
}

Ticks scale_ticks(const Scale *scale, int most) {
    Ticks ticks = {0};
    if (!scale->log) add_round_ticks(&ticks, scale, 1.0, most);
    if (scale->positive && scale->negative) most = (most + 1) / 2;
    if (scale->log && scale->positive) add_log_ticks(&ticks, scale, 1.0, most);
    if (scale->log && scale->negative) add_log_ticks(&ticks, scale, -1.0, most);
    return ticks;
}

void value_range_add(ValueRange *range, double value) {
    if (!isfinite(value)) return;
    range->lowest = fmin(range->lowest, value);
    range->highest = fmax(range->highest, value);
    if (value != 0.0) range->least_magnitude = fmin(range->least_magnitude, fabs(value));
}

Scale scale_fitted(const ValueRange *range, bool log) {
    if (!isfinite(range->least_magnitude)) return (Scale){log, log ? 1e-6 : 0.0, 1.0, true, false};
    if (!log) {
        const double margin = range->highest > range->lowest ? 0.0 : 0.5 * fabs(range->highest);
        return (Scale){.low = range->lowest - margin, .high = range->highest + margin};
    }
    const double high = fmax(range->highest, -range->lowest), low = fmax(range->least_magnitude, 1e-6 * high);
    return (Scale){true, low < high ? low : 0.1 * high, high, range->highest > 0.0, range->lowest < 0.0};
}

Scale scale_from_zero(const ValueRange *range) {
    const double high = isfinite(range->least_magnitude) ? fmax(range->highest, -range->lowest) : 1.0;
    const bool is_signed = range->lowest < 0.0;
    return (Scale){false, is_signed ? -high : 0.0, high, true, is_signed};
}
