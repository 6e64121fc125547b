/* What the parts of settings_resolve share. */
#ifndef TETMC_CONFIG_SECTION_H
#define TETMC_CONFIG_SECTION_H

#include "config/config.h"
#include "config/scatterers.h"
#include "config/tissue.h"

/* How a section came by its values. */
typedef struct SectionOrigins {
    SectionKind kind;
    const Statement *header; /* Null if the config does not mention the section. */
    const Statement *given[MAX_OPTIONS];
    OptionSet valued; /* Options that have a value that counts: given, by default or derived. */
    /* Options whose values follow from other keys. Where one was also given, its statement has that value. */
    OptionSet computed;
    SpectrumRow absorbers[MAX_ABSORBERS]; /* What a region's own tables have at the run's wavelength. */
    char label[24];                       /* A region's, as its Section.name. */
    char *text; /* Owned: a region's name from the mesh, or `precision_of` in its usual spelling. */
} SectionOrigins;

/* Gives the section its defaults. */
void section_start(Section *section, SectionOrigins *origins, SectionKind kind, const char *name,
                   Location at);

/* Takes a statement of the config. */
tetmc_status section_apply(Section *section, const Statement *statement, tetmc_error *err);

/* Takes the options' values away, as if they had never been given and had no default. */
void section_drop(Section *section, OptionSet options);

/* Sets an option that the user did not give. */
void section_derive(Section *section, const char *key, const void *value);

/* Sets a REAL option to what follows from other keys. The config's text keeps those, and not this value. */
void section_compute(Section *section, const char *key, double value);

/* The same as section_derive for a text, which is copied. A section has room for one. */
tetmc_status section_derive_text(Section *section, const char *key, const char *text, tetmc_error *err);

/* Keys separated by spaces, as a set. */
OptionSet section_options(SectionKind kind, const char *keys);

typedef struct {
    char text[280];
} SectionTitle;

/* "run", "region.2" or "source". */
SectionTitle section_title(const Section *section);

/* Bad input: "[section] lacks what". */
tetmc_status section_lacks(const Section *section, const char *what, tetmc_error *err);

/* Bad input at the key: "`key` of [section] complaint". */
tetmc_status section_fault(const Section *section, const char *key, const char *complaint, const char *remedy,
                           tetmc_error *err);

/* "`key` of [section] has no effect reason", if it is given. */
void section_warn_unused(const Section *section, const char *key, const char *reason, const tetmc_log *log);

bool settings_use_wavelength(const Settings *settings);

int settings_section_count(const Settings *settings, SectionKind kind);
Section *settings_section(const Settings *settings, SectionKind kind, int index);

/* The rules between keys. Those that need the mesh's regions apply only `with_mesh`. */
tetmc_status settings_check(Settings *settings, bool with_mesh, const tetmc_log *log, tetmc_error *err);

/* Computes each source's `power` and each region's `dose_threshold`. */
tetmc_status settings_check_powers(Settings *settings, tetmc_error *err);

tetmc_status settings_check_aim(Settings *settings, bool with_mesh, tetmc_error *err);

tetmc_status settings_require_region(const Settings *settings, const char *name, Location at,
                                     tetmc_error *err);

#endif
