#include "config/options.h"

#include "base/memory.h"

#include <pthread.h>
#include <string.h>

static const char *const words_KeepBatches[] = {"auto", "always", "never", NULL};
static const char *const words_BoundaryChoice[] = {"fresnel",  "absorbing", "mirror",
                                                   "periodic", "diffuse",   NULL};
static const char *const words_SourceType[] = {
    "pencil",  "isotropic", "disk", "diffuse",  "gaussian", "cone", "fiber", "rectangle",
    "pattern", "led",       "line", "cylinder", "volume",   "ring", "slit",  NULL};
static const char *const words_ScattererChoice[] = {"rayleigh", NULL};
static const char *const words_DetectorType[] = {"disk",      "rings", "camera", "lens",
                                                 "isotropic", "fiber", "oct",    NULL};
static const char *const words_EstimateChoice[] = {"exact", "diffuse", NULL};
static const char *const words_EmissionRule[] = {"depolarising", NULL};
static const char *const words_PolarisationRule[] = {"rayleigh_like", "depolarising", NULL};
static const char *const words_SamplingChoice[] = {"aimed", "plain", NULL};
static const char *const words_DerivativeFlags[] = {"mua", "mus", "g", NULL};
static const char *const words_MatrixFlags[] = {"mua", "musp", "dye", NULL};
static const char *const words_BasisChoice[] = {"tets", "nodes", "grid", NULL};
static const char *const words_JacobianFlags[] = {"mua", "mus", NULL};

/* An option's third argument names a list of words or a quantity, depending on its kind. */
#define DOMAIN_CHOICE(list) QUANTITY_PLAIN, words_##list
#define DOMAIN_FLAGS(list) QUANTITY_PLAIN, words_##list
#define DOMAIN_COUNT(name) QUANTITY_##name, NULL
#define DOMAIN_SEED DOMAIN_COUNT
#define DOMAIN_REAL DOMAIN_COUNT
#define DOMAIN_UNIT DOMAIN_COUNT
#define DOMAIN_BOOL DOMAIN_COUNT
#define DOMAIN_TEXT DOMAIN_COUNT
#define DOMAIN_PATH DOMAIN_COUNT
#define DOMAIN_VECTOR DOMAIN_COUNT
#define DOMAIN_TRIPLE DOMAIN_COUNT
#define DOMAIN_PAIR DOMAIN_COUNT
#define DOMAIN_COUNT_PAIR DOMAIN_COUNT
#define DOMAIN_LIST DOMAIN_COUNT
#define DOMAIN_SERIES DOMAIN_COUNT

static SectionSpec specs[SECTION_KINDS];

static void parse_defaults(const SectionSpec *spec, void *defaults) {
    for (const Option *option = spec->options; option < spec->options + spec->option_count; option++)
        if (option->initial)
            option_parse(option, (GivenValue){option->key, option->initial, NOWHERE},
                         (char *)defaults + option->offset, NULL);
}

static void build_specs(void) {
    // clang-format off
#define SECTION(section_name, Struct)                                                                        \
    {                                                                                                        \
        typedef Struct Fields;                                                                               \
        static Fields defaults;                                                                              \
        SectionSpec *spec = &specs[SECTION_##section_name];                                                  \
        const char *name = #section_name;                                                                    \
        static const Option options[] = {
#define OPTION(key, kind, domain, initial, lowest, highest, meaning)                                         \
            {#key, KIND_##kind, DOMAIN_##kind(domain), initial, lowest, highest, meaning,                    \
             offsetof(Fields, key), sizeof(Value_##kind)},
#define END_SECTION(Struct)                                                                                  \
        };                                                                                                   \
        _Static_assert(COUNT_OF(options) < MAX_OPTIONS, "an OptionSet has a bit for each option");           \
        *spec = (SectionSpec){name, options, COUNT_OF(options), sizeof defaults, &defaults};                 \
        parse_defaults(spec, &defaults);                                                                     \
    }
#include "config/options.def"
    // clang-format on
}

const SectionSpec *section_spec(SectionKind kind) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_specs);
    return &specs[kind];
}

int option_index(SectionKind kind, const char *key) {
    const SectionSpec *spec = section_spec(kind);
    for (int i = 0; i < spec->option_count; i++)
        if (strcasecmp(spec->options[i].key, key) == 0) return i;
    return -1;
}

int option_for_value(SectionKind kind, int option, const char *text) {
    static const char *const densities[] = {"power_per_length", "irradiance"};
    const Option *options = section_spec(kind)->options;
    const char *unit = options[option].quantity == QUANTITY_POWER ? quantity_first_unit(text) : NULL;
    for (size_t i = 0; unit && i < COUNT_OF(densities); i++) {
        const int density = option_index(kind, densities[i]);
        double size = 0;
        if (density >= 0 && quantity_parse_unit((GivenValue){densities[i], unit, NOWHERE},
                                                options[density].quantity, &size, NULL) == TETMC_OK)
            return density;
    }
    return option;
}
