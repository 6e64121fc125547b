/* options.def as tables, and the reading and writing of one value. */
#ifndef TETMC_CONFIG_OPTIONS_H
#define TETMC_CONFIG_OPTIONS_H

#include "base/quantity.h"
#include "config/settings.h"

#include <stdio.h>

// clang-format off
typedef enum {
    KIND_COUNT, KIND_SEED, KIND_REAL, KIND_UNIT, KIND_BOOL, KIND_CHOICE, KIND_FLAGS, KIND_TEXT, KIND_PATH,
    KIND_VECTOR, KIND_TRIPLE, KIND_PAIR, KIND_COUNT_PAIR, KIND_LIST, KIND_SERIES
} ValueKind;
// clang-format on

typedef struct {
    const char *key;
    ValueKind kind;
    Quantity quantity;
    const char *const *words; /* Of a CHOICE or FLAGS; ends with null. */
    const char *initial;
    double lowest, highest;
    const char *meaning;
    size_t offset, size; /* Of its field in the section's struct. */
} Option;

typedef enum {
#define SECTION(name, Struct) SECTION_##name,
#define OPTION(...)
#define END_SECTION(Struct)
#include "config/options.def"
#undef SECTION
#undef OPTION
#undef END_SECTION
    SECTION_KINDS
} SectionKind;

enum { MAX_OPTIONS = 64 };

/* One bit for each option of a section. */
typedef uint64_t OptionSet;
#define OPTION_BIT(index) ((OptionSet)1 << (index))

typedef struct {
    const char *name;
    const Option *options;
    int option_count;
    size_t size;          /* Of its struct. */
    const void *defaults; /* Such a struct. */
} SectionSpec;

const SectionSpec *section_spec(SectionKind kind);

/* Regions, sources and detectors have names; a config has each of the others once. */
static inline bool section_is_named(SectionKind kind) {
    return kind == SECTION_region || kind == SECTION_source || kind == SECTION_detector;
}

/* -1 if the section has no such key. */
int option_index(SectionKind kind, const char *key);

/* The option that a value is meant for: `power = 200 mW/cm` sets `power_per_length`. Mostly it is `option`.
 */
int option_for_value(SectionKind kind, int option, const char *text);

static inline const void *option_field(const Option *option, const Section *section) {
    return (const char *)section + option->offset;
}

/* Fills `field`, of the option's C type. A TEXT or PATH borrows the given text. */
tetmc_status option_parse(const Option *option, GivenValue given, void *field, tetmc_error *err);

/* Writes text that parses to the same bits. */
void option_print(const Option *option, const void *field, FILE *stream);

bool option_equal(const Option *option, const void *a, const void *b);

#endif
