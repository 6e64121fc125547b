#include "study/fit_keys.h"

#include "base/text.h"
#include "config/section.h"
#include "config/tissue.h"

#include <math.h>

static const Option *option_of(const KeyPath *key) { return &section_spec(key->kind)->options[key->option]; }

static tetmc_status add_key(Parameter *parameter, const char *key, Location at, tetmc_error *err) {
    if (parameter->key_count == MAX_TIED_KEYS)
        return BAD_INPUT(err, at, "tie fewer", "more than %d keys share one value", MAX_TIED_KEYS);
    KeyPath *path = &parameter->keys[parameter->key_count++];
    TRY(config_parse_key(key, at, path, err));
    if (path->kind != SECTION_region || option_of(path)->kind != KIND_REAL)
        return BAD_INPUT(err, at, "vary a key such as region.2.mua; a free scale stands for an unknown power",
                         "`%s` is not a number of a region", key);
    if (!parameter->option) parameter->option = option_of(path);
    if (option_of(path)->quantity != parameter->option->quantity)
        return BAD_INPUT(err, at, "vary them apart", "`%s` has another unit than the key that it is tied to",
                         key);
    const size_t used = strlen(parameter->title);
    snprintf(parameter->title + used, sizeof parameter->title - used, "%s%s", used ? "," : "", key);
    return TETMC_OK;
}

/* As in a sweep, the unit of the upper bound holds for a bare lower one. */
static tetmc_status parse_bounds(Parameter *parameter, char *low, const char *high, Location at,
                                 tetmc_error *err) {
    const char *unit = quantity_first_unit(low) ? NULL : quantity_first_unit(high);
    char with_unit[1100];
    snprintf(with_unit, sizeof with_unit, "%s%s%s", text_trim(low), unit ? " " : "", unit ? unit : "");
    for (int i = 0; i < parameter->key_count; i++) {
        const Option *option = option_of(&parameter->keys[i]);
        TRY(option_parse(option, (GivenValue){option->key, high, at}, &parameter->high, err));
        TRY(option_parse(option, (GivenValue){option->key, with_unit, at}, &parameter->low, err));
    }
    if (parameter->high - parameter->low > 1e-6 * fabs(parameter->high) + 1e-100) return TETMC_OK;
    return BAD_INPUT(err, at, "give the lower bound first; a fixed value belongs in the config",
                     "the upper bound is not above the lower one");
}

tetmc_status parameters_add(Parameters *parameters, const char *text, tetmc_error *err) {
    const Location at = IN_FILE(text);
    if (parameters->count == MAX_PARAMETERS)
        return BAD_INPUT(err, at, "fix some of them", "more than %d values are varied", MAX_PARAMETERS);
    char copy[sizeof parameters->items->title + 100];
    const bool fits = snprintf(copy, sizeof copy, "%s", text) < (int)sizeof copy;
    char *equals = strchr(copy, '='), *colon = equals ? strchr(equals, ':') : NULL;
    if (!fits || strcspn(copy, "=") >= sizeof parameters->items->title)
        return BAD_INPUT(err, at, "name the regions by their numbers", "this is too long");
    if (!colon || strchr(colon + 1, ':'))
        return BAD_INPUT(err, at, "write it as region.2.mua=0.001:1", "a varied key needs its two bounds");
    *equals = *colon = '\0';
    Parameter *parameter = &parameters->items[parameters->count];
    *parameter = (Parameter){0};
    for (char *rest = copy; rest;) TRY(add_key(parameter, text_trim(strsep(&rest, ",")), at, err));
    TRY(parse_bounds(parameter, equals + 1, text_trim(colon + 1), at, err));
    const Spacing spacing = parameter_spacing(parameter, parameter->low > 0 ? 0 : parameter->high / 10);
    parameter->start = parameter->middle = spacing_value(
        spacing,
        (spacing_position(spacing, parameter->low) + spacing_position(spacing, parameter->high)) / 2);
    parameters->count++;
    return TETMC_OK;
}

tetmc_status parameters_apply(const Parameters *parameters, const double *values, tetmc_config *config,
                              tetmc_error *err) {
    for (int i = 0; i < parameters->count; i++) {
        const Parameter *parameter = &parameters->items[i];
        for (int j = 0; j < parameter->key_count && !isnan(values[i]); j++) {
            char key[sizeof parameter->keys->name + 64];
            snprintf(key, sizeof key, "region.%s.%s", parameter->keys[j].name,
                     option_of(&parameter->keys[j])->key);
            TRY(config_set(config, key, number_text(values[i], 0).text, err));
        }
    }
    return TETMC_OK;
}

/* A key that is not listed is merely slower to fit, as its derivatives come from differences of runs. */
bool parameter_is_optical(const Parameter *parameter) {
    const OptionSet optical = section_options(SECTION_region, "mua mus musp g sphere_density") |
                              section_options(SECTION_region, TISSUE_KEYS);
    for (int i = 0; i < parameter->key_count; i++)
        if (!(optical & OPTION_BIT(parameter->keys[i].option))) return false;
    return true;
}

Spacing parameter_spacing(const Parameter *parameter, double offset) {
    const Option *option = parameter->option;
    if (option->lowest == -1 && option->highest == 1) return (Spacing){-1, 1.01};
    if (parameter->low < 0) return (Spacing){0, (parameter->high - parameter->low) / 2};
    return (Spacing){1, offset};
}

double spacing_slope(Spacing spacing, double value) { return spacing.sign * value + spacing.offset; }

double spacing_position(Spacing spacing, double value) {
    return spacing.sign ? spacing.sign * log(spacing_slope(spacing, value)) : value / spacing.offset;
}

double spacing_value(Spacing spacing, double position) {
    return spacing.sign ? spacing.sign * (exp(spacing.sign * position) - spacing.offset)
                        : position * spacing.offset;
}
