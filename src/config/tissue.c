#include "config/tissue.h"

#include "base/memory.h"
#include "config/absorber_table.h"
#include "config/measured_spectra.h"
#include "config/section.h"

/* Whole blood has 150 g/L of haemoglobin, at 64,500 g/mol. */
#define BLOOD_MICROMOLAR (1e6 * 150 / 64500)

/* Both power laws are those of Jacques, Phys. Med. Biol. 58, R37 (2013), which refers them to 500 nm. */
#define LAW_WAVELENGTH 500.0
#define MELANOSOME_MUA 51.9
#define MELANOSOME_POWER 3.0

/* As for a `mua` or `musp` that is given. */
#define LARGEST_COEFFICIENT 1e6

static const struct {
    const char *table, *amount, *concentration;
} absorber_keys[MAX_ABSORBERS] = {{"absorber", "absorber_amount", "absorber_concentration"},
                                  {"absorber2", "absorber2_amount", "absorber2_concentration"},
                                  {"absorber3", "absorber3_amount", "absorber3_concentration"}};

const char *absorber_key(int index) { return absorber_keys[index].table; }

SpectrumRow absorber_as_used(const RegionSettings *region, int index) {
    return region->section.origins->absorbers[index];
}

/* Null if the section has none of the keys. */
static const char *first_given(const Section *section, const char *keys) {
    const OptionSet options = section_options(SECTION_region, keys);
    const SectionSpec *spec = section_spec(SECTION_region);
    for (int i = 0; i < spec->option_count; i++)
        if (options & OPTION_BIT(i) && section->origins->given[i]) return spec->options[i].key;
    return NULL;
}

/* `named` is `others` as a message has them. */
static tetmc_status require_with(const Section *section, const char *keys, const char *others,
                                 const char *named, tetmc_error *err) {
    const char *key = first_given(section, keys);
    if (!key || first_given(section, others)) return TETMC_OK;
    char what[128];
    snprintf(what, sizeof what, "`%s`, which `%s` needs", named, key);
    return section_lacks(section, what, err);
}

static tetmc_status check_keys(const RegionSettings *region, tetmc_error *err) {
    const Section *section = &region->section;
    if (region->blood > 0 || region->hbt > 0) TRY(require_with(section, "blood hbt", "so2", "so2", err));
    TRY(require_with(section, "so2", "blood hbt", "blood` or `hbt", err));
    TRY(require_with(section, "musp_500", "scatter_power", "scatter_power", err));
    TRY(require_with(section, "scatter_power", "musp_500", "musp_500", err));
    for (int i = 0; i < MAX_ABSORBERS; i++) {
        TRY(require_with(section, absorber_keys[i].amount, absorber_key(i), absorber_key(i), err));
        TRY(require_with(section, absorber_keys[i].concentration, absorber_key(i), absorber_key(i), err));
    }
    const double shares = region->blood + region->water + region->lipid + region->melanin;
    if (shares <= 1 + 1e-12) return TETMC_OK;
    return BAD_INPUT(err, section->at, "lower them to 100% or less in all; 1% is written `1%` or `0.01`",
                     "the shares of `blood`, `water`, `lipid` and `melanin` in [%s] add up to %.9g%%",
                     section_title(section).text, 100 * shares);
}

static tetmc_status look_up(const Section *section, const char *key, Spectrum spectrum, double wavelength,
                            double *value, tetmc_error *err) {
    if (!spectrum_covers(spectrum, wavelength))
        return BAD_INPUT(err, section_place(section, key),
                         "choose a wavelength in that range, or give a table that has it as `absorber`",
                         "the table of `%s` in [%s] runs from %.9g to %.9g nm, and the wavelength is %.9g nm",
                         key, section_title(section).text, spectrum.rows[0].wavelength,
                         spectrum.rows[spectrum.count - 1].wavelength, wavelength);
    *value = spectrum_at(spectrum, wavelength);
    return TETMC_OK;
}

/* 1/mm, from a decadic extinction in 1/(mm mol/L). */
static double molar_mua(double extinction, double micromolar) {
    return M_LN10 * extinction * micromolar * 1e-6;
}

/* What a region has none of is not looked up, so its table does not limit the wavelength. */
static tetmc_status add_standard_absorbers(const RegionSettings *region, double wavelength, double *mua,
                                           tetmc_error *err) {
    const Section *section = &region->section;
    const double haemoglobin = region->hbt + region->blood * BLOOD_MICROMOLAR;
    const char *blood_key = region->hbt > 0 ? "hbt" : "blood";
    double oxy = 0, deoxy = 0, water = 0, lipid = 0;
    if (haemoglobin > 0) {
        TRY(look_up(section, blood_key, oxyhaemoglobin_extinction, wavelength, &oxy, err));
        TRY(look_up(section, blood_key, deoxyhaemoglobin_extinction, wavelength, &deoxy, err));
    }
    if (region->water > 0) TRY(look_up(section, "water", water_imaginary_index, wavelength, &water, err));
    if (region->lipid > 0) TRY(look_up(section, "lipid", lipid_absorption, wavelength, &lipid, err));
    *mua += molar_mua((region->so2 * oxy + (1 - region->so2) * deoxy) / 10, haemoglobin) +
            region->water * 4 * M_PI * water / (wavelength * 1e-6) + region->lipid * lipid / 1000 +
            region->melanin * MELANOSOME_MUA * pow(wavelength / LAW_WAVELENGTH, -MELANOSOME_POWER);
    return TETMC_OK;
}

static const void *field_of(const Section *section, const char *key) {
    return option_field(&section_spec(SECTION_region)->options[option_index(SECTION_region, key)], section);
}

static tetmc_status read_absorber(const Section *section, int index, AbsorberTable *table, tetmc_error *err) {
    const char *key = absorber_key(index), *concentration = absorber_keys[index].concentration;
    const bool molar = section_has(section, concentration);
    NumberTable numbers;
    TRY(section_table(section, key, &numbers, err));
    if (numbers.values) return absorber_table_of_numbers(numbers, section_place(section, key), table, err);
    TRY(absorber_table_read(*(const Value_PATH *)field_of(section, key), table, err));
    if (table->molar == molar) return TETMC_OK;
    char remedy[96];
    snprintf(remedy, sizeof remedy, molar ? "give `%s` instead, or no amount" : "give `%s`, such as `10 uM`",
             molar ? absorber_keys[index].amount : concentration);
    return section_fault(section, key,
                         molar ? "is a table of `mua`, which takes no concentration"
                               : "is a table of molar extinction, which needs a concentration",
                         remedy, err);
}

static tetmc_status add_own_absorber(Section *section, int index, double wavelength, double *mua,
                                     tetmc_error *err) {
    const char *key = absorber_key(index);
    const bool molar = section_has(section, absorber_keys[index].concentration);
    const char *amount_key = molar ? absorber_keys[index].concentration : absorber_keys[index].amount;
    const double amount =
        section_has(section, amount_key) ? *(const Value_REAL *)field_of(section, amount_key) : 1;
    if (!section_has(section, key) || amount == 0) return TETMC_OK;
    AbsorberTable table = {0};
    double value = 0;
    tetmc_status status = read_absorber(section, index, &table, err);
    if (status == TETMC_OK)
        status = look_up(section, key, (Spectrum){table.rows, table.count}, wavelength, &value, err);
    absorber_table_free(&table);
    TRY(status);
    /* A measured table is noise outside its bands, which does no harm until it is used there. */
    if (value < 0)
        return BAD_INPUT(err, section_place(section, key), "set the table's negative rows to 0",
                         "the table of `%s` in [%s] is negative at %.9g nm", key, section_title(section).text,
                         wavelength);
    ((SectionOrigins *)section->origins)->absorbers[index] = (SpectrumRow){wavelength, value};
    *mua += molar ? molar_mua(value, amount) : value * amount;
    return TETMC_OK;
}

static tetmc_status set_coefficient(Section *section, const char *key, double value, double wavelength,
                                    tetmc_error *err) {
    if (!(value <= LARGEST_COEFFICIENT))
        return BAD_INPUT(err, section->at, "check the amounts and their units",
                         "the tissue of [%s] gives `%s` = %g /mm at %.9g nm, and the limit is %g",
                         section_title(section).text, key, value, wavelength, LARGEST_COEFFICIENT);
    section_compute(section, key, value);
    return TETMC_OK;
}

tetmc_status tissue_resolve(RegionSettings *region, double wavelength, tetmc_error *err) {
    Section *section = &region->section;
    const char *first = first_given(section, TISSUE_KEYS);
    if (!first) return TETMC_OK;
    TRY(check_keys(region, err));
    if (wavelength == 0)
        return section_fault(section, first, "needs a wavelength",
                             "add `wavelength = 633 nm` or the like to [run]", err);
    if (section_has(section, "musp_500"))
        TRY(set_coefficient(section, "musp",
                            region->musp_500 * pow(wavelength / LAW_WAVELENGTH, -region->scatter_power),
                            wavelength, err));
    if (!first_given(section, TISSUE_ABSORPTION_KEYS)) return TETMC_OK;
    double mua = region->mua;
    TRY(add_standard_absorbers(region, wavelength, &mua, err));
    for (int i = 0; i < MAX_ABSORBERS; i++) TRY(add_own_absorber(section, i, wavelength, &mua, err));
    return set_coefficient(section, "mua", mua, wavelength, err);
}
